"""What users stored with a release opens in every later one. The files in stored/ are never made again."""

import json

import pytest

from rasa_nlu_ext.cli.main import main
from tests.project import ROOT, Bot

STORED = ROOT / "tests/stored"


def assert_kept(then, now):
    """New keys may appear, and int8 products round differently from one processor to the next."""
    if isinstance(then, dict):
        for key, value in then.items():
            if not key.endswith("ranking"):  # near ties in its tail may swap
                assert_kept(value, now[key])
    elif isinstance(then, list):
        for pair in zip(then, now, strict=True):
            assert_kept(*pair)
    else:
        assert now == (pytest.approx(then, abs=0.03) if isinstance(then, float) else then)


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.json")))
def test_an_archive_gives_the_answers_that_it_gave(name):
    bot = Bot(STORED / f"{name}.tar.gz")
    for answer in json.loads((STORED / f"{name}.json").read_bytes()):
        assert_kept(answer, bot.parse(answer["text"]))


def test_a_baseline_still_accepts_its_findings(monkeypatch):
    monkeypatch.chdir(STORED / "baseline-1")
    command = ["validate", "--fail-on-warnings", "--select", "conflict,duplicate,broken-annotation,stale-baseline"]
    assert main(command) == 0
    assert main([*command, "--no-baseline"]) == 1
