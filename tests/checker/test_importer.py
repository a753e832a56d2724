"""The importer, inside Rasa's own commands."""

import json
import logging
from pathlib import Path

import pytest
from rasa.__main__ import create_argument_parser
from rasa.shared.exceptions import RasaException

from rasa_nlu_ext.components import validating_importer
from tests.checker.samples import nlu, padded

ROOT = Path(__file__).parents[2]
CLEAN = nlu(a=padded("a"), b=padded("b"))


@pytest.fixture
def rasa(bot, tiny_model):
    def run(*words, **options):
        config = {
            "recipe": "default.v1",
            "assistant_id": "test",
            "language": "en",
            "importers": [{"name": "rasa_nlu_ext.ValidatingImporter", "model": tiny_model, **options}],
            "pipeline": [{"name": "KeywordIntentClassifier"}],
            "policies": [],
        }
        bot.write(json.dumps(config), "config.yml").write('version: "3.1"\nintents: [a, b]\n', "domain.yml")
        arguments = create_argument_parser().parse_args(words)
        arguments.func(arguments)

    return run


@pytest.mark.parametrize("command", ["data validate", "train", "train nlu"])
def test_errors_stop_rasa(bot, rasa, command):
    bot.write(CLEAN + "    - A one!\n")
    with pytest.raises(RasaException, match=r"nlu\.yml:5:7: error\[conflict\]"):
        rasa(*command.split())
    assert not Path("models").exists()


def test_a_file_that_rasa_skips_or_cannot_open_is_named(bot, rasa):
    bot.write(CLEAN).write(CLEAN.replace("nlu:", "NLU:"), "data/skipped.yml").write(b"\n\xe9", "data/latin.yml")
    with pytest.raises(RasaException, match=r"(?s)latin\.yml:2.*skipped\.yml:2"):
        rasa("data", "validate")


def test_training_checks_once_and_logs_warnings(bot, rasa, caplog, monkeypatch):
    monkeypatch.setenv("RASA_CACHE_DIRECTORY", str(Path(".rasa").resolve()))
    bot.write(CLEAN + "    - /affirm\n")
    with caplog.at_level(logging.WARNING, validating_importer.logger.name):
        rasa("train")
    assert caplog.text.count("warning[placeholder]") == 1
    assert len(list(Path("models").iterdir())) == 1


def test_options_and_the_baseline_apply(bot, rasa):
    bot.write(CLEAN + "    - /affirm\n")
    with pytest.raises(RasaException, match="placeholder"):
        rasa("data", "validate", fail_on_warnings=True)
    with pytest.raises(RasaException, match="Did you mean 'ignore'"):
        rasa("data", "validate", ignor=["conflict"])
    with pytest.raises(RasaException, match="statistical rules did not run"):
        rasa("data", "validate", model="./data")
    bot.run("--write-baseline")
    rasa("data", "validate", fail_on_warnings=True, select=["placeholder"])


def test_the_example_bot_is_clean(bot):
    assert bot.findings(str(ROOT / "example_bot"), "--fail-on-warnings", encoder=True) == []
    assert bot.status == 0
