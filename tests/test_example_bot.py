"""The example bot, through Rasa's real command line and its REST channel."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import urllib.request

import pexpect
import pytest

from tests.project import ROOT, Bot
from tests.servers import direct, free_port, serving

RASA = [sys.executable, "-m", "rasa"]
CORPUS = ROOT / "example_bot" / "small_talk.jsonl"
REPHRASE = "Sorry, I didn't get that. Could you put it another way?"


def rasa(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "RASA_CACHE_DIRECTORY"}
    done = subprocess.run([*RASA, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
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


@pytest.fixture(scope="module")
def deployed(folder, training_output, tmp_path_factory):
    """Without the data and the corpus, which travels in the archive."""
    ignored = shutil.ignore_patterns(CORPUS.name, "data", ".rasa")
    return shutil.copytree(folder, tmp_path_factory.mktemp("deployed") / "bot", ignore=ignored)


@pytest.fixture(scope="module")
def say(deployed):
    port = free_port()

    def say(sender, text):
        body = json.dumps({"sender": sender, "message": text}).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{port}/webhooks/rest/webhook", body)
        with direct.open(request, timeout=120) as response:
            (message,) = json.load(response)
        return message["text"]

    command = [*RASA, "run", "--interface", "127.0.0.1", "--port", str(port)]
    with serving(command, f"http://127.0.0.1:{port}/", deployed):
        yield say


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("are you open on Saturday evening?", "The stations are open day and night, all year."),
        ("must I put on a helmet?", "We don't lend helmets. The law doesn't ask for one, but we recommend it."),
        ("is my son old enough at 15?", "Riders must be 16 or older."),
        ("do you sell gift cards", REPHRASE),
    ],
)
def test_the_faq_answers_or_falls_back(say, question, answer):
    assert say(question, question) == answer


def test_small_talk_does_not_repeat_itself(say):
    known = {turn for line in CORPUS.read_text().splitlines() for turn in json.loads(line)["turns"]}
    *replies, last = [say("jokes", "tell me a joke") for _ in range(8)]
    told = [reply for reply in replies if reply != REPHRASE]
    assert len(told) == len(set(told)) >= 2
    assert set(told) <= known
    assert last == REPHRASE


def test_small_talk_follows_the_conversation(say):
    assert say("facts", "tell me a fact") == "A bike at speed can stay upright with nobody on it."
    assert say("facts", "tell me another one").startswith("The first bicycles")


def test_braces_reach_the_user(say):
    assert say("name", "what is your name?") == "My template says {name}. Nobody ever filled it in."


def test_a_button_gets_no_stale_reply(say):
    assert say("button", "I'm bored") == "The Botanic Garden is ten minutes away by bike."
    assert say("button", "/small_talk") == "I have nothing to say to that. Ask me about bikes!"


def test_a_reply_reaches_the_shell(deployed):
    arguments = [*RASA[1:], "shell", "--interface", "127.0.0.1", "--port", str(free_port())]
    with pexpect.spawn(RASA[0], arguments, cwd=deployed, timeout=300, encoding="utf-8", dimensions=(24, 200)) as shell:
        shell.expect_exact("Your input ->")
        shell.sendline("what is your name?")
        assert shell.expect_exact(["My template says {name}.", REPHRASE]) == 0
