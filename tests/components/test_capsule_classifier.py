from tests.project import ours

BOOK = ["book a table for two", "reserve a table tonight", "I need a table", "can I book dinner", "table for six"]
PAY = ["pay my bill", "settle the invoice", "I want to pay", "charge my card", "make a payment"]
DATA = {
    "book": BOOK,
    "pay": PAY,
    "weather": ["will it rain", "is it sunny", "what is the weather", "how cold is it", "do I need an umbrella"],
    "book+pay": [f"{first} and {second}" for first, second in zip(BOOK, PAY, strict=True)],
}


def test_it_returns_several_intents_as_the_labels_that_the_data_has(project, capsys):
    bot = project.train([ours("Tokenizer"), ours("EncoderFeaturizer"), ours("CapsuleClassifier")], DATA)
    assert "CapsuleClassifier: 100%" in capsys.readouterr().err
    texts = ["reserve a table for four and pay the invoice", "reserve a table for four", "pay the invoice"]
    assert [bot.intent(text)[0] for text in texts] == ["book+pay", "book", "pay"]
    assert {entry["name"] for entry in bot.parse("pay my bill and will it rain")["intent_ranking"]} == set(DATA)
    assert bot.intent("qzxv plomk")[1] < 0.4 < 0.7 < bot.intent("pay my bill")[1]
