import logging
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest
from rasa.shared.exceptions import InvalidConfigException, RasaException
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

import rasa_nlu_ext
from rasa_nlu_ext.encoders.runtime import OnnxEncoder
from tests.checkpoints import WIDTH, make_checkpoint
from tests.project import ROOT, ours

DATA = {"greet": ["hello", "hello there", "hi"], "pay": ["pay 100", "pay my bill", "I want to pay"]}


def pipeline(model, tokenizer="rasa_nlu_ext.Tokenizer", **options):
    return [tokenizer, ours("EncoderFeaturizer", model=str(model), **options), ours("LVQClassifier")]


def component(bot, name):
    nodes = bot.agent.processor.graph_runner._instantiated_nodes
    return [node._component for key, node in nodes.items() if name in key]


def featurized(bot, *texts):
    (tokenizer,), (featurizer,) = component(bot, "Tokenizer"), component(bot, "EncoderFeaturizer")
    return featurizer.process(tokenizer.process([Message({"text": text}) for text in texts]))


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], OnnxEncoder.encode
    monkeypatch.setattr(OnnxEncoder, "encode", lambda self, batch: texts.extend(batch) or encode(self, batch))
    return texts


@pytest.mark.parametrize(
    ("tokenizer", "language"),
    [("rasa_nlu_ext.Tokenizer", "zh"), ("JiebaTokenizer", "zh"), ("WhitespaceTokenizer", "en")],
)
def test_one_feature_row_a_token_with_any_tokenizer(project, tiny_model, tokenizer, language):
    data = {"open": ["帮我打开 wifi 设置", "打开设置"], "book": ["订两张去成都的票", "please help " * 400]}
    bot = project.train(pipeline(tiny_model, tokenizer), data, language=language)
    for message in featurized(bot, "帮我打开 wifi 设置", "  ", "👍", "a\u200bb \x00"):
        sequence, sentence = message.get_dense_features("text")
        assert sequence.features.shape == (len(message.get("text_tokens")), WIDTH)
        assert sentence.features.shape == (1, WIDTH)
    assert bot.intent("帮我打开 wifi 设置")[0] == "open"


def test_the_tokenizer_splits_intents_as_rasa_does():
    options = {"intent_tokenization_flag": True, "intent_split_symbol": "+", "prefix_separator_symbol": "."}
    message = Message.build("hi", "chat.greet+ask")
    rasa_nlu_ext.Tokenizer(options).process_training_data(TrainingData([message]))
    assert [token.text for token in message.get("intent_tokens")] == ["chat", "greet", "ask"]


def test_the_tokenizer_refuses_a_broken_pattern():
    with pytest.raises(InvalidConfigException, match=r"Tokenizer.*token_pattern"):
        rasa_nlu_ext.Tokenizer({"token_pattern": "("})


def test_retraining_encodes_only_new_lines_and_parsing_stores_nothing(project, tiny_model, empty_cache, encoded):
    project.train(pipeline(tiny_model), DATA)
    encoded.clear()
    bot = project.train(pipeline(tiny_model), DATA | {"pay": [*DATA["pay"], "settle up"]})
    assert set(encoded) - {"hello"} == {"settle up"}  # `hello` warms the encoder up

    stored = list(sqlite3.connect(empty_cache / "vectors-1.sqlite").iterdump())
    bot.parse("my password is swordfish")
    assert list(sqlite3.connect(empty_cache / "vectors-1.sqlite").iterdump()) == stored


def test_a_dialogue_is_encoded_once(project, tiny_model, encoded):
    bot = project.train(pipeline(tiny_model), DATA)
    encoded.clear()
    featurized(bot, "first turn", "second turn")
    featurized(bot, "first turn", "second turn", "third turn")
    assert encoded == ["first turn", "second turn", "third turn"]


def test_two_featurizers_share_one_encoder(project, tiny_model):
    first, second, classifier = pipeline(tiny_model, alias="a")
    bot = project.train([first, second, second | {"alias": "b"}, classifier], DATA)
    one, other = component(bot, "EncoderFeaturizer")
    assert one._encoder.session is other._encoder.session


def test_the_archive_needs_no_cache_network_or_home(project, tmp_path):
    bot = project.train(pipeline(make_checkpoint(tmp_path / "model")), DATA)
    shutil.rmtree(tmp_path / "model")
    (tmp_path / "file").touch()  # nothing can be written below a file, even by root
    home = str(tmp_path / "file" / "home")
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": home, "HF_HOME": home, "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, ROOT / "scripts/parse.py", bot.archive, "pay my bill"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert result.stdout.split()[3:] == ["pay", f"{bot.intent('pay my bill')[1]:.2f}"]


def test_rasas_cache_is_used_but_never_stale(project, tmp_path, caplog, monkeypatch):
    def retrains(**options):
        caplog.clear()
        with caplog.at_level(logging.INFO):
            project.train(pipeline(tmp_path / "model", **options), DATA)
        return "Restored component 'LVQClassifier'" not in caplog.text

    make_checkpoint(tmp_path / "model")
    assert retrains()
    assert not retrains()
    make_checkpoint(tmp_path / "model", seed=1)
    assert retrains()
    assert retrains(precision="float32")
    monkeypatch.setattr("rasa_nlu_ext.components.base.code_digest", lambda: "another version")
    assert retrains()


def test_fine_tuning_on_other_weights_is_refused(project, tmp_path):
    bot = project.train(pipeline(make_checkpoint(tmp_path / "model")), DATA)
    with pytest.raises(RasaException, match=r"other weights.*without --finetune"):
        project.train(pipeline(make_checkpoint(tmp_path / "model", seed=1)), DATA, finetune=bot)


def test_stock_diet_and_response_selector_learn_from_our_features(project, tiny_model):
    data = """version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hello there
- intent: faq/hours
  examples: |
    - 9 to 5
    - 10 to 4
- intent: faq/price
  examples: |
    - pay $$$
    - pay $
responses:
  utter_faq/hours: [{text: all day}]
  utter_faq/price: [{text: free}]
"""
    small = {"epochs": 40, "learning_rate": 0.01, "random_seed": 1, "constrain_similarities": True, "run_eagerly": True}
    diet = {"name": "DIETClassifier", "number_of_transformer_layers": 0, "entity_recognition": False, **small}
    bot = project.train([*pipeline(tiny_model)[:2], diet, {"name": "ResponseSelector", **small}], data)
    assert bot.intent("hello there")[0] == "greet"
    assert bot.parse("9 to 5")["response_selector"]["default"]["response"]["intent_response_key"] == "faq/hours"
