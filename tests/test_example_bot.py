"""The example bot, through Rasa's real command line."""

import asyncio
import os
import shutil
import subprocess
import sys

import pytest

from tests.project import ROOT, Bot


def rasa(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "RASA_CACHE_DIRECTORY"}
    done = subprocess.run(
        [sys.executable, "-m", "rasa", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def warnings_in(output):
    """All but two kinds, which Rasa gives for the questions of every form and for every retrieval intent."""
    unavoidable = "utterance 'utter_ask_", "found across multiple domain files: faq"
    return [line for line in output.splitlines() if "UserWarning" in line and not any(x in line for x in unavoidable)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ignored = shutil.ignore_patterns("models", ".rasa", "results")
    return shutil.copytree(ROOT / "example_bot", tmp_path_factory.mktemp("example") / "bot", ignore=ignored)


@pytest.fixture(scope="module")
def training_output(folder):
    return rasa(folder, "train", "--fixed-model-name", "bot")


@pytest.fixture(scope="module")
def bot(folder, training_output):
    return Bot(folder / "models" / "bot.tar.gz")


def test_the_data_is_valid(folder):
    assert warnings_in(rasa(folder, "data", "validate", "--fail-on-warnings")) == []


def test_training_warns_of_nothing(training_output):
    assert warnings_in(training_output) == []


def test_the_test_stories_pass(folder, training_output):
    rasa(folder, "test", "core", "--stories", "tests", "--fail-on-prediction-errors", "--no-plot")


@pytest.mark.parametrize(
    ("messages", "slots"),
    [
        (["book a pedelec to Stadium from the main station"], ("e-bike", "Central Station", "Stadium")),
        (["I want to rent a bike", "a tandem", "West Gate", "City Library"], ("tandem", "West Gate", "City Library")),
        (["I need a cargo bike to get to Harbour", "Old Town"], ("cargo bike", "Old Town", "Harbour")),
    ],
)
def test_the_form_fills_its_slots_from_entities(bot, messages, slots):
    replies = [asyncio.run(bot.agent.handle_text(text, sender_id=messages[0])) for text in messages]
    assert replies[-1][-1]["text"] == "Your {} is held at {} for 15 minutes. Return it at {}.".format(*slots)
