"""A user's machine in a scratch folder, and the judging of what happens on it."""

import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchmarks import faults_jobs
from benchmarks.faults_jobs import Job, Outcome
from tests.hub import MODEL

_ROOT = Path(__file__).parents[1]


class Machine:
    """It has a home, a temporary folder and a bot, and reaches no hub but the stand-in."""

    def __init__(self, root: Path, hub_url: str) -> None:
        self.root, self._hub_url = root, hub_url
        self.home, self.temporary, self.bot = root / "home", root / "tmp", root / "bot"
        self.hub_cache, self.our_cache = self.home / ".cache/huggingface/hub", self.home / ".cache/rasa-nlu-ext"

    def set_up(self) -> None:
        for folder in (self.home, self.temporary, self.bot / "untidy"):
            folder.mkdir(parents=True)
        shutil.copytree(_ROOT / "example_bot" / "data", self.bot / "data")
        config = yaml.safe_load((_ROOT / "config.yml").read_text())
        options = {"EncoderFeaturizer": {"model": MODEL}, "BertCRFExtractor": {"model": MODEL, "epochs": 1}}
        for step in config["pipeline"]:
            step |= options.get(step["name"].removeprefix("rasa_nlu_ext."), {})
        (self.bot / "config.yml").write_text(yaml.safe_dump(config))
        for number in range(20):
            lines = "".join(f"    - line {number} {line}\n" for line in [0, *range(20 + 40 * number)])
            text = f'version: "3.1"\nnlu:\n- intent: intent_{number}\n  examples: |\n{lines}'
            (self.bot / "untidy" / f"{number}.yml").write_text(text)

    def become(self, other: "Machine") -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(other.root, self.root, symlinks=True)

    def run(self, job: Job, *, offline: bool = False, hub_home: Path | None = None, **kill: Any) -> Outcome:
        variables = {
            "HOME": self.home,
            "XDG_CACHE_HOME": self.home / ".cache",
            "TMPDIR": self.temporary,
            "HF_HOME": hub_home or self.hub_cache.parent,
            "HF_ENDPOINT": self._hub_url,
            "HF_HUB_OFFLINE": int(offline),
        }
        return faults_jobs.run(job, self.bot, {name: str(value) for name, value in variables.items()}, **kill)

    def user_files(self) -> dict[Path, bytes]:
        return {path.relative_to(self.bot): path.read_bytes() for path in self.bot.rglob("*.yml")}


@contextmanager
def small_disk(folder: Path, *, free_bytes: int = 2**26, read_only: bool = False) -> Iterator[None]:
    """Put `folder` on a disk of its own. What is written there stays, as it would once room has been made."""
    spare = folder.with_name("spare")
    shutil.copytree(folder, spare, symlinks=True)
    subprocess.run(["mount", "-t", "tmpfs", "small", folder], check=True)
    try:
        shutil.copytree(spare, folder, symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(spare)
        size = max(shutil.disk_usage(folder).used + free_bytes, 1)  # 0 would mean no limit
        options = f"remount,size={size},{'ro' if read_only else 'rw'}"
        subprocess.run(["mount", "-o", options, folder], check=True)
        yield
        shutil.copytree(folder, spare, symlinks=True)
    finally:
        subprocess.run(["umount", folder], check=True)
    shutil.rmtree(folder)
    spare.rename(folder)


def damage(path: Path, draw: random.Random) -> str:
    """Cut a file short, alter a bit of it or blank a page of it, and say which."""
    content, kind = bytearray(path.read_bytes()), draw.choice(["cut", "altered", "blanked"])
    # Half the time near the start, where the headers are.
    place = draw.randrange(min(len(content), draw.choice([4096, len(content)])))
    if kind == "cut":
        del content[place:]
    elif kind == "altered":
        content[place] ^= 1 << draw.randrange(8)
    else:
        content[place : place + 4096] = bytes(len(content[place : place + 4096]))
    path.write_bytes(content)
    return f"{path.name} {kind} at {place}"


@dataclass
class Tally:
    """Counts runs that gave the right result, runs that stopped with the expected message, and faults."""

    case: str
    counts: Counter[str] = field(default_factory=Counter)

    def judge(self, what: str, outcome: Outcome, wanted: str | None, *, may_say: str | None = None) -> None:
        if outcome.result is not None:
            self.require(outcome.result == wanted, f"{what}: a wrong result")
            self.counts["right"] += outcome.result == wanted
        else:
            explained = bool(may_say and not outcome.killed and re.search(may_say, outcome.output))
            self.require(explained, f"{what}: {outcome.output[-700:]}")
            self.counts["stopped_and_explained"] += explained

    def require(self, condition: bool, fault: str) -> None:
        if not condition:
            self.counts["faults"] += 1
            print(f"FAULT in {self.case}, {fault}", file=sys.stderr)

    def result(self) -> dict[str, Any]:
        return {"case": self.case, **self.counts, "ok": not self.counts["faults"]}
