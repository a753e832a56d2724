from rasa.shared.nlu.training_data.message import Message
from threadpoolctl import threadpool_info, threadpool_limits

from rasa_nlu_ext import Tokenizer
from rasa_nlu_ext.encoders.runtime import MAX_PIECES
from rasa_nlu_ext.models.lvq import LVQ
from tests.project import ours


def test_the_tokenizer_stops_where_the_encoder_does():
    tokens = Tokenizer(Tokenizer.get_default_config()).tokenize(Message({"text": "!" * 10**6}), "text")
    assert len(tokens) == MAX_PIECES


def test_a_message_is_classified_on_one_thread(project, tiny_model, monkeypatch):
    pipeline = [ours("Tokenizer"), ours("EncoderFeaturizer", model=tiny_model), ours("LVQClassifier")]
    bot, confidences, seen = project.train(pipeline, {"hi": ["hi", "hey"], "bye": ["bye", "ciao"]}), LVQ.confidences, []

    def watched(*arguments):
        seen.extend(library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"])
        return confidences(*arguments)

    monkeypatch.setattr(LVQ, "confidences", watched)
    with threadpool_limits(2):
        bot.parse("hi")
    assert seen == [1]
