import asyncio
import json
import tarfile
import warnings

import pytest
from rasa.core.channels import UserMessage
from rasa.core.nlg.interpolator import interpolate_text
from rasa.model_testing import test_nlu as run_rasa_test_nlu
from rasa.shared.core.events import BotUttered, Restarted, UserUttered
from rasa.shared.core.slots import TextSlot
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import RasaException

from tests.project import Project, nlu_yaml, ours
from tests.retrieval.samples import lines, topics, write_dialogues

FAQ = topics(prefix="faq/") | {"shop/open": ["when open", "opening hours"], "shop/park": ["parking lot", "car park"]}
TWO_ANSWERS = "rain song money"
FAQ["faq/music"].append(TWO_ANSWERS)
FAQ["faq/bank"].append(TWO_ANSWERS)
GREET = {"greet": ["hello", "hi there", "good morning"]}
DIALOGUES = [
    ["tell me a joke", "joke one"],
    ["tell me a joke", "joke two"],
    ["tell me a joke!", "Joke two."],
    ["talk about cats", "cats purr", "go on", "cats climb"],
    ["talk about trains", "trains whistle", "go on", "trains are late"],
    ["show some code", "write {name} or x0[1] or {{}}"],
    ["who can help", "@maria_k the desk can"],
    ["give their number", "ring +49 170 5550123"],
]


def faq_yaml(intents):
    keys = [name for name in intents if "/" in name]
    return (
        nlu_yaml(intents) + "responses:\n" + "".join(f"  utter_{key}:\n  - text: A\n  - text: {key}\n" for key in keys)
    )


def front(model):
    return [ours("Tokenizer"), ours("EncoderFeaturizer", model=model)]


def chatbot(corpus, **options):
    return ours("RetrievalSelector", corpus=str(corpus), corpus_intent="chat", **options)


class Chat:
    """A conversation in which the bot says what the slot holds."""

    def __init__(self, bot, sender="user"):
        self.bot = bot
        self.tracker = DialogueStateTracker(sender, [TextSlot("corpus_reply", [])])

    def say(self, text):
        self.parsed = asyncio.run(self.bot.agent.processor.parse_message(UserMessage(text), self.tracker))
        self.tracker.update(UserUttered(text))
        if self.tracker.get_slot("corpus_reply"):
            self.tracker.update(BotUttered(interpolate_text("{corpus_reply}", self.tracker.current_slot_values())))
            return self.tracker.latest_bot_utterance.text
        return None


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("selector"))


@pytest.fixture(scope="module")
def faq_bot(shared, tiny_model):
    fallback = {"name": "FallbackClassifier", "threshold": 0.6, "ambiguity_threshold": 0.0}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        bot = shared.train(
            [*front(tiny_model), ours("LVQClassifier"), ours("RetrievalSelector"), fallback], faq_yaml(FAQ | GREET)
        )
    assert not [warning for warning in caught if "response selector" in str(warning.message)]
    return bot


@pytest.fixture(scope="module")
def chat_bot(shared):
    """Its corpus is gone once it is trained."""
    corpus = write_dialogues(shared.folder / "chat.jsonl", DIALOGUES)
    bot = shared.train([chatbot(corpus, vectoriser="tfidf", language="none")], {"chat": ["hi", "yo"]})
    corpus.unlink()
    return bot


def test_it_writes_what_rasa_reads(faq_bot):
    parsed = json.loads(json.dumps(faq_bot.parse(FAQ["faq/music"][0])))
    selected = parsed["response_selector"]
    assert parsed["intent"]["full_retrieval_intent_name"] == "faq/music"
    assert selected["all_retrieval_intents"] == ["faq", "shop"]
    assert selected["default"] == selected["faq"]
    response, ranking = selected["faq"]["response"], selected["faq"]["ranking"]
    assert response["utter_action"] == "utter_faq/music"
    assert response["responses"] == [{"text": "A"}, {"text": "faq/music"}]
    assert ranking[0] == {"intent_response_key": "faq/music", "confidence": response["confidence"]}
    assert {entry["intent_response_key"] for entry in selected["shop"]["ranking"]} == {"shop/open", "shop/park"}


def test_a_guessed_answer_falls_back_and_keeps_its_intent(faq_bot, shared, tiny_model):
    text = TWO_ANSWERS
    sure = shared.train([*front(tiny_model), ours("LVQClassifier")], faq_yaml(FAQ | GREET)).intent(text)
    assert sure[0] == "faq" and sure[1] > 0.6
    parsed = faq_bot.parse(text)
    fallback, *ranking = parsed["intent_ranking"]
    assert parsed["intent"]["name"] == fallback["name"] == "nlu_fallback"
    assert ranking[0]["name"] == "faq"
    assert ranking[0]["confidence"] == pytest.approx(parsed["response_selector"]["faq"]["response"]["confidence"])
    assert ranking == sorted(ranking, key=lambda entry: -entry["confidence"])


def test_other_intents_keep_their_confidence(faq_bot):
    parsed = faq_bot.parse("hi there")
    assert parsed["intent"]["name"] == "greet"
    assert parsed["intent"]["confidence"] > parsed["response_selector"]["default"]["response"]["confidence"]


@pytest.mark.parametrize("text", ["", " ", "/faq", "\ud83d"])
def test_odd_messages_parse(faq_bot, chat_bot, text):
    assert "intent" in faq_bot.parse(text)
    assert Chat(chat_bot).say(text) is None


def test_rasa_scores_it_without_a_classifier(project, tiny_model):
    bot = project.train([*front(tiny_model), ours("RetrievalSelector"), "FallbackClassifier"], faq_yaml(FAQ))
    assert bot.parse("car park")["response_selector"]["default"]["response"]["intent_response_key"] == "shop/park"
    assert bot.intent("car park")[0] is None
    results = project.folder / "results"
    arguments = {"disable_plotting": True}
    asyncio.run(run_rasa_test_nlu(str(bot.archive), str(project.folder / "nlu.yml"), str(results), arguments))
    assert json.loads((results / "response_selection_report.json").read_text())["accuracy"] > 0.9


def test_selectors_for_one_intent_each_share_the_output(project, tiny_model):
    selectors = [ours("RetrievalSelector", retrieval_intent=name) for name in ("faq", "shop")]
    bot = project.train([*front(tiny_model), *selectors], faq_yaml(FAQ))
    for text, name in ("car park", "shop"), (FAQ["faq/weather"][0], "faq"):
        parsed = bot.parse(text)
        assert set(parsed["response_selector"]) == {"all_retrieval_intents", "faq", "shop"}
        assert parsed["intent"]["confidence"] == parsed["response_selector"][name]["response"]["confidence"]


def test_a_bot_without_retrieval_intents_is_untouched(project):
    bot = project.train([ours("Tokenizer"), ours("RetrievalSelector")], GREET)
    assert set(bot.parse("hello")) == {"text", "intent", "entities", "text_tokens"}


def test_it_never_repeats_itself_until_a_restart(chat_bot):
    chat = Chat(chat_bot)
    replies = [chat.say("tell me a joke") for _ in range(3)]
    assert sorted(reply.lower().rstrip(".") for reply in replies[:2]) == ["joke one", "joke two"]
    assert replies[2] is None
    chat.tracker.update(Restarted())
    assert chat.say("tell me a joke")


def test_it_samples_among_the_best_and_is_seeded(chat_bot):
    first, again = ([Chat(chat_bot, f"user{n}").say("tell me a joke") for n in range(12)] for _ in range(2))
    assert first == again
    assert {reply.lower().rstrip(".") for reply in first} == {"joke one", "joke two"}


@pytest.mark.parametrize(("topic", "reply"), [("cats", "cats climb"), ("trains", "trains are late")])
def test_earlier_turns_choose_the_reply(chat_bot, topic, reply):
    for sender in "abcd":
        chat = Chat(chat_bot, sender)
        chat.say(f"talk about {topic}")
        assert chat.say("go on") == reply


def test_it_declines_whatever_came_before(chat_bot):
    chat = Chat(chat_bot)
    assert chat.say("talk about cats") == "cats purr"
    assert chat.say("qzxv plomk") is None
    assert chat.parsed["intent"] == {"name": None, "confidence": 0}


def test_a_reply_is_no_template(chat_bot):
    assert Chat(chat_bot).say("show some code").replace("\u2060", "") == "write {name} or x0[1] or {{}}"


def test_contacts_are_neither_said_nor_stored(chat_bot):
    assert Chat(chat_bot).say("who can help") == "the desk can"
    assert Chat(chat_bot).say("give their number") is None
    with tarfile.open(chat_bot.archive) as archive:
        content = b"".join(archive.extractfile(member).read() for member in archive if member.isfile())
    assert b"the desk can" in content
    assert b"maria" not in content and b"5550123" not in content


def test_a_missing_slot_is_named(chat_bot):
    chat = Chat(chat_bot)
    chat.tracker = DialogueStateTracker("user", [TextSlot("other", [])])
    with pytest.warns(UserWarning, match="no slot 'corpus_reply'"):
        chat.say("tell me a joke")


def test_a_changed_corpus_retrains_and_only_its_intent_is_answered(project, tiny_model):
    data = {"chat": lines("music", 6), "bank": lines("bank", 6)}
    for reply in "old", "new":
        corpus = write_dialogues(project.folder / "chat.jsonl", [[data["chat"][0], reply], [data["bank"][0], "no"]])
        bot = project.train([*front(tiny_model), ours("LVQClassifier"), chatbot(corpus, model=tiny_model)], data)
        chat = Chat(bot)
        assert chat.say(data["chat"][0]) == reply
        assert chat.parsed["intent"]["name"] == "chat"
    assert chat.say(data["bank"][0]) is None
    assert "corpus_reply" not in chat.parsed


def test_a_corpus_can_answer_what_falls_back_after_it(project, tiny_model):
    corpus = write_dialogues(project.folder / "chat.jsonl", [[TWO_ANSWERS, "no idea"]])
    selector = chatbot(corpus, model=tiny_model) | {"corpus_intent": "nlu_fallback"}
    fallback = {"name": "FallbackClassifier", "threshold": 0.6, "ambiguity_threshold": 0.0}
    chat = Chat(project.train([*front(tiny_model), ours("LVQClassifier"), selector, fallback], faq_yaml(FAQ | GREET)))
    assert chat.say(TWO_ANSWERS) == "no idea"
    assert chat.parsed["intent"]["name"] == "nlu_fallback"
    assert chat.say("hi there") is None
    assert chat.parsed["intent"]["name"] == "greet"


@pytest.mark.parametrize("vectoriser", ["word2vec", "tfidf-word2vec", "fasttext"])
def test_word_vectors_serve(project, vectoriser):
    corpus = write_dialogues(project.folder / "chat.jsonl", DIALOGUES)
    bot = project.train([chatbot(corpus, vectoriser=vectoriser, bigrams=True, sample_from=1)], {"chat": ["hi", "yo"]})
    assert bot.parse("Talking about CATS?")["corpus_reply"]["text"] == "cats purr"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"corpus": "chat.jsonl"}, "go together"),
        ({"corpus": "none.jsonl", "corpus_intent": "greet"}, "no corpus file 'none.jsonl'"),
        ({"corpus": "chat.jsonl", "corpus_intent": "gret"}, "Did you mean 'greet'"),
        ({"retrieval_intent": "faq"}, "no example is labelled 'faq/"),
        ({"bigrams": True}, "'encoder' takes no 'bigrams'"),
        ({"vectoriser": "tf-idf"}, "nearest valid one is 'tfidf'"),
    ],
)
def test_bad_options_are_named(project, monkeypatch, options, message):
    monkeypatch.chdir(project.folder)
    write_dialogues(project.folder / "chat.jsonl", DIALOGUES)
    with pytest.raises(RasaException, match=message):
        project.train([ours("RetrievalSelector", **options)], GREET)
