"""The example bot's FAQ and small talk, through the REST channel of `rasa run`, and in `rasa shell`."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request

import pexpect
import pytest

from tests.servers import ROOT, direct, free_port, serving

RASA = [sys.executable, "-m", "rasa"]
CORPUS = ROOT / "example_bot" / "small_talk.jsonl"
REPHRASE = "Sorry, I didn't get that. Could you put it another way?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ignored = shutil.ignore_patterns("models", ".rasa", "results")
    folder = shutil.copytree(ROOT / "example_bot", tmp_path_factory.mktemp("server") / "bot", ignore=ignored)
    config = folder / "config.yml"  # the extractor takes most of the training time, and has its own tests
    config.write_text(config.read_text().replace("- name: rasa_nlu_ext.BertCRFExtractor\n", ""))
    environment = {name: value for name, value in os.environ.items() if name != "RASA_CACHE_DIRECTORY"}
    done = subprocess.run([*RASA, "train"], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (folder / CORPUS.name).unlink()  # it travels in the archive
    return folder


@pytest.fixture(scope="module")
def say(folder):
    port = free_port()

    def say(sender, text):
        body = json.dumps({"sender": sender, "message": text}).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{port}/webhooks/rest/webhook", body)
        with direct.open(request, timeout=120) as response:
            (message,) = json.load(response)
        return message["text"]

    command = [*RASA, "run", "--interface", "127.0.0.1", "--port", str(port)]
    with serving(command, f"http://127.0.0.1:{port}/", folder):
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


def test_a_reply_reaches_the_shell(folder):
    arguments = [*RASA[1:], "shell", "--interface", "127.0.0.1", "--port", str(free_port())]
    with pexpect.spawn(RASA[0], arguments, cwd=folder, timeout=300, encoding="utf-8", dimensions=(24, 200)) as shell:
        shell.expect_exact("Your input ->")
        shell.sendline("what is your name?")
        assert shell.expect_exact(["My template says {name}.", REPHRASE]) == 0
