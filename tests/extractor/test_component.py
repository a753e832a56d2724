"""The component through Rasa, on a tiny random encoder."""

import json
import warnings
from functools import partial

import numpy as np
import pytest
from rasa.model_training import train_nlu
from rasa.shared.exceptions import InvalidConfigException, RasaException
from safetensors.numpy import load

from rasa_nlu_ext.encoders import runtime
from rasa_nlu_ext.encoders.checkpoint import read_checkpoint
from rasa_nlu_ext.encoders.graph_layers import read_layers
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import locate
from tests.extractor.helpers import found, pipeline, stored
from tests.project import Project, nlu_yaml, ours

TICKETS = {
    "ticket": ["ticket [T-1042](ticket)", 'close [T-2210]{"entity": "ticket", "role": "old"} now'],
    "meet": ["meet at [Hall 2, East Wing](place)", "see you at [the lobby](place)"],
    "greet": ["hello", "good day"],
}
REGEX = "- regex: ticket\n  examples: |\n    - T-\\d{4}\n"
SCRIPTS = {
    "book": [
        "订[两](count)张去[成都](city)的票",
        "订[三](count)张去[北京](city)的票",
        "我要去[成都](city)",
        "帮我订票",
    ],
    "go": ["मुझे [दिल्ली](city) जाना है", "मुझे घर जाना है"],
    "weigh": ["send [50](count)kg", 'to [Oslo][{"entity": "city"}, {"entity": "stop"}]'],
}


def lookup(name, values):
    return f"- lookup: {name}\n  examples: |\n" + "".join(f"    - {value}\n" for value in values)


def train_and_listen(project, *arguments, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        bot = project.train(*arguments, **keywords)
    return bot, [str(warning.message) for warning in caught if warning.category is UserWarning]


class TestOtherScripts:
    @pytest.fixture(scope="class")
    def trained(self, tmp_path_factory, tiny_model):
        data = nlu_yaml(SCRIPTS) + lookup("cities", ["成都", "北京", "乌鲁木齐", "乌鲁", "上海"])
        steps = ["JiebaTokenizer", ours("BertCRFExtractor", model=tiny_model, epochs=100)]
        return train_and_listen(Project(tmp_path_factory.mktemp("scripts")), steps, data, language="zh")

    def test_spans_need_not_agree_with_the_segmenter(self, trained):
        assert found(trained[0], "订两张去成都的票") == [("两", "count"), ("成都", "city")]

    def test_the_longest_listed_value_is_found_in_unspaced_text(self, trained):
        assert found(trained[0], "订三张去乌鲁木齐的票") == [("三", "count"), ("乌鲁木齐", "city")]

    def test_vowel_signs_stay_in_the_value(self, trained):
        assert found(trained[0], "मुझे दिल्ली जाना है") == [("दिल्ली", "city")]

    def test_annotated_values_are_not_stored_as_text(self, trained):
        content = str(json.loads(stored(trained[0], "tagger.json"))).lower()
        assert "上 海" in content  # of the lookup
        assert "oslo" not in content

    def test_the_intent_is_left_alone(self, trained):
        assert trained[0].intent("帮我订票") == (None, 0)

    def test_what_cannot_be_learnt_is_reported_once(self, trained):
        (report,) = (warning for warning in trained[1] if "cannot learn" in warning)
        assert "'50' (count) in 'send 50kg' starts or ends inside a word" in report
        assert "'Oslo' (stop) in 'to Oslo' overlaps" in report

    def test_rasa_does_not_call_the_data_unused(self, trained):
        assert not [warning for warning in trained[1] if "You have defined training data" in warning]


def test_rasa_still_warns_of_data_that_nothing_uses(project, tiny_model):
    _, said = train_and_listen(project, [ours("Tokenizer"), "KeywordIntentClassifier"], TICKETS)
    assert any("consisting of entity examples" in warning for warning in said)
    _, said = train_and_listen(project, pipeline(model=tiny_model), nlu_yaml({"greet": ["hi", "hello"]}) + REGEX)
    assert any("with regexes" in warning for warning in said)


def test_a_bot_without_entities_needs_no_encoder(project, monkeypatch):
    monkeypatch.setattr("rasa_nlu_ext.components.bert_crf_extractor.model_source", None)
    bot = project.train(pipeline(), {"greet": ["hello", "hi"], "bye": ["bye", "ciao"]})
    assert found(bot, "hello") == []
    with pytest.raises(ValueError, match="not enough values"):
        stored(bot, "encoder.onnx")


def test_an_earlier_extractor_has_precedence_and_commas_split_on_request(project, tiny_model):
    steps = pipeline("RegexEntityExtractor", model=tiny_model, epochs=80, split_entities_by_comma=True, use_crf=False)
    bot = project.train(steps, nlu_yaml(TICKETS) + REGEX)
    (entity,) = bot.parse("close T-2210 now")["entities"]
    assert (entity["value"], entity["extractor"], entity["role"]) == ("T-2210", "RegexEntityExtractor", "old")
    assert found(bot, "meet at Hall 2, East Wing") == [("Hall 2", "place"), ("East Wing", "place")]
    assert not load(stored(bot, "arrays.safetensors"))["transitions"].any()


def test_a_frozen_encoder_is_shared_with_the_featurizer(project, tiny_model):
    options = {"model": tiny_model, "precision": "float32"}
    before = set(runtime._sessions)
    bot = project.train(pipeline(ours("EncoderFeaturizer", **options), freeze_encoder=True, **options), TICKETS)
    assert found(bot, "ticket T-1042") == [("T-1042", "ticket")]
    nodes = bot.agent.processor.graph_runner._instantiated_nodes.values()
    first, second = (node._component._encoder.session for node in nodes if hasattr(node._component, "_encoder"))
    assert first is second
    assert len(set(runtime._sessions) - before) <= 1


def test_training_is_seeded_whatever_the_order_and_tunes_the_encoder(tmp_path, tiny_model, capsys):
    backwards = {intent: lines[::-1] for intent, lines in reversed(TICKETS.items())}
    steps = pipeline(model=tiny_model, epochs=3, batch_size=2, gradient_accumulation_steps=2, learning_rate=0.01)
    first, second = (Project(tmp_path / str(n)).train(steps, data) for n, data in enumerate([TICKETS, backwards]))
    for name in "encoder.onnx", "arrays.safetensors":
        assert stored(first, name) == stored(second, name)
    assert stored(first, "encoder.onnx") != open_encoder(tiny_model).path.read_bytes()
    assert "epoch 3.0/3" in capsys.readouterr().err


def test_finetuning_goes_on_from_the_earlier_model(project, tiny_model, tmp_path, capsys, monkeypatch):
    steps = pipeline(model=tiny_model, learning_rate=0.01)
    first = project.train(steps, TICKETS)
    data = nlu_yaml({**TICKETS, "greet": ["hello", "good day", "hey"]}) + REGEX
    monkeypatch.setattr("tests.project.train_nlu", partial(train_nlu, finetuning_epoch_fraction=0.01))
    second = project.train(steps, data, finetune=first)
    assert "epoch 1.0/1 " in capsys.readouterr().err
    assert found(second, "meet at Hall 2, East Wing") == [("Hall 2, East Wing", "place")]

    def weights(bot):
        (tmp_path / "graph").write_bytes(stored(bot, "encoder.onnx"))
        return read_layers(tmp_path / "graph")[-1]["up"].weight

    pretrained = read_checkpoint(locate(tiny_model)).layers[-1]["up"].weight
    assert 0 < np.abs(weights(second) - weights(first)).mean() < np.abs(weights(second) - pretrained).mean()


def test_the_joint_model_needs_no_entities_and_takes_long_examples(project, tiny_model):
    data = {"help": ["please help " * 400, "please help"], "count": ["1 2 3", "4 5 6 7"]}
    bot = project.train(pipeline(model=tiny_model, intent_classification=True, epochs=10, ranking_length=1), data)
    parsed = bot.parse("1 2 3")
    assert ([entry["name"] for entry in parsed["intent_ranking"]], parsed["entities"]) == (["count"], [])


def test_an_invalid_regex_is_named(project, tiny_model):
    with pytest.raises(RasaException, match=r"regex 'zip' has an invalid pattern, \(\\d"):
        project.train(pipeline(model=tiny_model), nlu_yaml(TICKETS) + "- regex: zip\n  examples: |\n    - (\\d\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use_cfr": False}, "nearest valid one is 'use_crf'"),
        ({"split_entities_by_comma": {"place": "no"}}, "split_entities_by_comma"),
        ({"intent_classification": True, "intent_loss_weight": 0}, "must be above 0"),
    ],
)
def test_bad_options_are_refused(project, options, message):
    with pytest.raises(InvalidConfigException, match=message):
        project.train(pipeline(**options), TICKETS)


def test_one_example_is_enough(project, tiny_model):
    bot = project.train(pipeline(model=tiny_model, intent_classification=True), {"go": ["to [Oslo](city)"]})
    assert (bot.intent("to Oslo")[0], found(bot, "to Oslo")) == ("go", [("Oslo", "city")])
