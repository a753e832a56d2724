import json
from pathlib import Path

import pytest

from rasa_nlu_ext.cli.main import main

STATISTICAL = "outlier,mislabel,overlap"


class Bot:
    """A folder that is the working directory, and the command run in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, content, path="data/nlu.yml"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, path="data/nlu.yml"):
        return Path(path).read_bytes().decode()

    def run(self, *words, encoder=False):
        """Leaves the exit status and both streams on the bot, and returns the status."""
        self.status = main(["validate", *words, *([] if encoder else ["--ignore", STATISTICAL])])
        self.out, self.err = self._capsys.readouterr()
        return self.status

    def findings(self, *words, encoder=False):
        self.run(*words, "--format", "json", encoder=encoder)
        self.result = json.loads(self.out)
        return self.result["findings"]

    def where(self, *words, encoder=False):
        return [(finding["rule"], finding["line"]) for finding in self.findings(*words, encoder=encoder)]


@pytest.fixture
def bot(tmp_path, monkeypatch, capsys):
    (tmp_path / "bot" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "bot")
    return Bot(capsys)
