"""The hook, run by the real pre-commit from real commits."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checker.samples import nlu, padded

ROOT = Path(__file__).parents[2]


def git(folder, *words, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *words], cwd=folder, capture_output=True, text=True, check=check)


def commit(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content, encoding="utf-8")
    git(folder, "add", ".")
    return git(folder, "commit", "-m", "Change", check=False)


@pytest.mark.parametrize(("data", "args"), [("data", []), ("bots/shop/data", ["bots/shop"])])
def test_staged_files_are_judged_against_the_whole_data_set(tmp_path, monkeypatch, tiny_model, data, args):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    hooks, bot = tmp_path / "hooks", tmp_path / "bot"
    for folder in (hooks, bot):
        git(tmp_path, "init", folder.name)
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    commit(hooks, {})
    # The installed command stands in for an environment that pre-commit would download.
    hook = {"id": "rasa-nlu-ext-validate", "language": "system", **({"args": args} if args else {})}
    config = {"repos": [{"repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD").stdout.strip(), "hooks": [hook]}]}
    old = {
        ".pre-commit-config.yaml": json.dumps(config),
        "rasa-nlu-ext.toml": f"model = {json.dumps(tiny_model)}",
        f"{data}/../config.yml": "language: en",
        f"{data}/old.yml": nlu(greet=padded("greet", "good day", "an old fault # from logs")),
    }
    (bot / data).mkdir(parents=True)
    commit(bot, old)
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=bot, check=True, capture_output=True)

    refused = commit(bot, {f"{data}/new.yml": nlu(bye=padded("bye", "Good day!"))})
    assert refused.returncode == 1
    assert f"{data}/new.yml:5" in refused.stderr
    assert f"{data}/old.yml:5" in refused.stderr
    assert "misread-line" not in refused.stderr

    elsewhere = {"tests/nlu.yml": nlu(other=["good day"])}
    assert commit(bot, {f"{data}/new.yml": nlu(bye=padded("bye")), **elsewhere}).returncode == 0

    everything = subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "-a"], cwd=bot, capture_output=True, text=True
    )
    assert (everything.returncode, "misread-line" in everything.stdout) == (1, True)


def test_a_staged_domain_shows_what_it_lacks(bot):
    bot.write(nlu(greet=padded("greet"))).write("intents: []", "domain.yml").write("", "config.yml")
    assert bot.where("--staged", "config.yml") == []
    assert bot.where("--staged", "domain.yml") == [("not-in-domain", 3)]


def test_the_hook_says_when_it_needs_a_path(bot):
    assert bot.write(nlu(greet=padded("greet")), "shop/data/nlu.yml").run("--staged", "shop/data/nlu.yml") == 2
    assert "args" in bot.err


def test_a_commit_that_touches_no_input_needs_no_encoder(bot):
    inputs = {
        "data/nlu.yml": nlu(greet=padded("greet")),
        "domain/intents.yml": "intents: [greet]",
        "rasa-nlu-ext.toml": "",
        "rasa-nlu-ext-baseline.json": '{"version": 1, "accepted": []}',
    }
    for path, content in {**inputs, "package.json": "{}"}.items():
        bot.write(content, path)
    Path("empty").mkdir()
    words = ("--staged", "--model", "./empty", "package.json")
    assert (bot.run(*words, encoder=True), bot.out, bot.err) == (0, "", "")
    assert [bot.run(*words, path, encoder=True) for path in inputs] == [2, 2, 2, 2]
