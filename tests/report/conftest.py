import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from rasa_nlu_ext.cli.main import main


class Written(NamedTuple):
    path: Path

    @property
    def html(self):
        return self.path.read_text(encoding="utf-8")

    @property
    def contents(self):
        return json.loads(re.search(r'<script id="contents"[^>]*>(.*?)</script>', self.html, re.DOTALL)[1])


@pytest.fixture(scope="session")
def write_report(tmp_path_factory):
    """Runs the command in a new bot's folder. A file is text, or the examples by intent."""

    def write(files, *words):
        folder = tmp_path_factory.mktemp("bot")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes((content if isinstance(content, str) else as_yaml(content)).encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            assert main(["report", *words]) == 0
        return Written(folder / "report.html")

    return write


def as_yaml(intents):
    lines = ['version: "3.1"', "nlu:"]
    for name, texts in intents.items():
        lines += [f"- intent: {json.dumps(name, ensure_ascii=False)}", "  examples: |"]
        lines += [f"    - {text}" for text in texts]
    return "\n".join(lines) + "\n"
