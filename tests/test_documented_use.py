"""Runs the pipelines, commands and code that the manual shows, with a small checkpoint for each named encoder."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rasa_nlu_ext.cli.main import main
from tests.project import ROOT, nlu_yaml, ours
from tests.retrieval.samples import TOPICS, lines, topics, write_dialogues

MANUAL = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


def block_with(language, text):
    (block,) = (block for block in blocks(language) if text in block)
    return block


PIPELINES = [yaml.safe_load(block)["pipeline"] for block in blocks("yaml") if block.startswith("pipeline:")]
# The export to OpenSearch has tests of its own, against a server that they start.
COMMANDS = sorted(
    {
        shlex.join(shlex.split(line, comments=True)[1:])
        for line in "".join(blocks("sh")).splitlines()
        if line.startswith("rasa-nlu-ext ") and "--opensearch" not in line
    }
)


def test_the_manual_shows_pipelines_and_every_command():
    assert len(PIPELINES) >= 5
    assert {command.split()[0] for command in COMMANDS} == {"validate", "report", "compare", "prototypes"}


@pytest.mark.parametrize("pipeline", PIPELINES, ids=lambda steps: "-".join(step["name"][13:20] for step in steps))
def test_a_pipeline_trains(pipeline, project, tiny_model):
    steps = [step | {"model": tiny_model} if re.search("Encoder|BertCRF", step["name"]) else step for step in pipeline]
    data = {"greet": ["hello", "hello there", "hi there"], "pay": ["pay 100", "pay my bill", "I want to pay"]}
    assert project.train(steps, data).intent("pay my bill")[0] == "pay"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(command, tiny_model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ".", "path/to/bot", "DATA/hwu64-10":
        Path(folder, "data").mkdir(parents=True)
        for name in "data/nlu.yml", "train.yml", "test.yml":
            Path(folder, name).write_text(nlu_yaml(topics(6)))
    shutil.copytree(ROOT / "example_bot", "example_bot", ignore=shutil.ignore_patterns("models", ".rasa"))
    for first, name in enumerate(["chats", "validation", "test"]):
        write_dialogues(Path(f"{name}.jsonl"), [lines(topic, 3, n) for topic in TOPICS for n in range(first, 60, 3)])
    before = set(tmp_path.iterdir())
    words = shlex.split(re.sub(r"--model \S+", f"--model {tiny_model}", command))
    assert main(words) == 0
    assert capsys.readouterr().out or set(tmp_path.iterdir()) > before


def test_the_quickstart_bot_answers_as_it_says(project):
    pipeline = yaml.safe_load((ROOT / "config.yml").read_bytes())["pipeline"]
    bot = project.train(pipeline, block_with("yaml", "report_damage"))
    assert [bot.intent(text)[0] for text in ("the saddle is broken", "qzxv")] == ["report_damage", "nlu_fallback"]


def test_a_classifier_is_one_file(project, tiny_model, tmp_path, monkeypatch):
    (tmp_path / "class_means.py").write_text(block_with("python", "class ClassMeans"))
    monkeypatch.syspath_prepend(tmp_path)
    steps = [ours("Tokenizer"), ours("EncoderFeaturizer", model=tiny_model), "class_means.ClassMeans"]
    bot = project.train(steps, {"greet": ["hello"], "pay": ["pay my bill"]})
    assert [bot.intent(text)[0] for text in ("hello", "pay my bill")] == ["greet", "pay"]


def test_a_rule_is_one_file(tmp_path):
    package = shutil.copytree(ROOT / "rasa_nlu_ext", tmp_path / "rasa_nlu_ext")
    (package / "checks/rules/shouting.py").write_text(block_with("python", "An example in capitals"))
    (tmp_path / "nlu.yml").write_text(nlu_yaml({"greet": ["hello", "HELLO THERE"]}))
    command = [sys.executable, "-m", "rasa_nlu_ext", "validate", "nlu.yml", "--select", "shouting"]
    assert "nlu.yml:6:7: warning[shouting]" in subprocess.check_output(command, cwd=tmp_path, text=True)
