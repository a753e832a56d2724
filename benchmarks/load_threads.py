"""Count the threads that training, serving and the checker use when they are limited to one CPU.

    python -m benchmarks.load_threads BOT

BOT has a data folder, and is trained with the root config.yml. The quota is a cgroup file in a mount namespace of our
own: libraries read it as in a container, and nothing is throttled. It needs Linux, `unshare` and two CPUs or more.
Prints a JSON line for each run, and exits with 1 if a limited one keeps several threads busy.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.verdicts import Results, add_choice, enter_own_mounts, run_checks

# numpy's and SciPy's BLAS threads spin for a moment on import, and threads overlap when they hand work over.
MAX_CROWDED_PERCENT = 10
_CGROUP = Path("/sys/fs/cgroup")
_PARSE = """
import asyncio, logging, sys
from rasa.core.agent import Agent
from rasa.utils.log_utils import configure_structlog
configure_structlog(logging.ERROR)
agent = Agent.load("models")
for text in ["a table for two tomorrow"] * 500 + ["a table for two tomorrow " * 2000] * 2:
    asyncio.run(agent.parse_message(text))
"""
_COMMANDS = {
    "train": ["-m", "rasa", "train", "nlu"],
    "parse": ["-c", _PARSE],
    "validate": ["-m", "rasa_nlu_ext", "validate"],
}


def unlimited(bot: Path) -> Results:
    """Shows that the count can tell: with no limit, training does keep several threads busy."""
    for figures in _measure(bot):
        yield {**figures, "ok": figures["command"] != "train" or figures["crowded_percent"] > MAX_CROWDED_PERCENT}


def quota(bot: Path) -> Results:
    with _quota_of_one_cpu():
        yield from _limited(bot)


def affinity(bot: Path) -> Results:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    yield from _limited(bot)
    os.sched_setaffinity(0, allowed)


@contextmanager
def _quota_of_one_cpu() -> Iterator[None]:
    subprocess.run(["mount", "-t", "tmpfs", "quota", _CGROUP], check=True)
    (_CGROUP / "cpu.max").write_text("100000 100000")
    yield
    subprocess.run(["umount", _CGROUP], check=True)


def _limited(bot: Path) -> Results:
    return ({**figures, "ok": figures["crowded_percent"] <= MAX_CROWDED_PERCENT} for figures in _measure(bot))


def _measure(bot: Path) -> Results:
    """`crowded_percent` is the share of the time in which two threads or more want a CPU."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(bot / "data", Path(scratch, "data"))
        shutil.copy(Path(__file__).parents[1] / "config.yml", scratch)
        for name, command in _COMMANDS.items():
            with tempfile.TemporaryDirectory() as cache, Path(scratch, "log").open("w") as log:
                variables = os.environ | {"XDG_CACHE_HOME": cache}
                process = subprocess.Popen(
                    [sys.executable, *command], cwd=scratch, env=variables, stdout=log, stderr=log
                )
                samples = list(_thread_states(process))
            if process.returncode > (name == "validate"):  # its 1 means findings
                sys.exit(Path(log.name).read_text())
            yield {
                "command": name,
                "most_threads": max(map(len, samples)),
                "crowded_percent": 100 * sum(states.count("R") > 1 for states in samples) / len(samples),
            }


def _thread_states(process: subprocess.Popen) -> Iterator[list[str]]:
    while process.poll() is None:
        with suppress(OSError):  # a thread has just ended
            yield [path.read_text().rpartition(") ")[2][0] for path in Path(f"/proc/{process.pid}").glob("task/*/stat")]
        time.sleep(0.02)


CHECKS = [unlimited, quota, affinity]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bot", type=Path, metavar="BOT")
    add_choice(parser, CHECKS)
    arguments = parser.parse_args()

    enter_own_mounts()
    os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
    os.environ.setdefault("HF_HOME", f"{os.environ.get('XDG_CACHE_HOME', Path.home() / '.cache')}/huggingface")
    run_checks(CHECKS, arguments.only, arguments.bot)


if __name__ == "__main__":
    main()
