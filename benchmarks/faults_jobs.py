"""What a user runs, each time in a process of its own that can be killed.

Processes are forked from one that has imported Rasa, so that a kill falls in the work and not in the imports.
"""

import asyncio
import hashlib
import json
import os
import resource
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from tests.hub import MODEL

_PROCESSES = get_context("forkserver")
_PROCESSES.set_forkserver_preload(["rasa.__main__", "rasa.engine.recipes.default_components", "onnx", "__main__"])
_MAX_SECONDS = 300
_MESSAGES = ["hello", "a table for two tomorrow", "when do you open?", "cancel it please", "我要订位"]

# A job returns its result in a form that can be compared.
Job = Callable[[], str]


def encode() -> str:
    """The path from a hub name to vectors that training and the checker share, through all three caches."""
    from rasa_nlu_ext.encoders.loading import open_encoder
    from rasa_nlu_ext.encoders.vector_cache import cached_encodings

    texts = [f"{number} {'long ' * 9 * (number % 100 == 0)}" for number in range(1200)]
    encodings = cached_encodings(open_encoder(MODEL), texts, with_pieces=True)
    return hashlib.sha256(b"".join(array.tobytes() for encoding in encodings for array in encoding)).hexdigest()


def train() -> str:
    from rasa.__main__ import main

    sys.argv = ["rasa", "train", "nlu"]
    main()
    return serve()


def serve() -> str:
    """The answers of the newest model, which is the one that `rasa run` takes."""
    from rasa.core.agent import Agent

    agent = Agent.load("models")
    return json.dumps([asyncio.run(agent.parse_message(text)) for text in _MESSAGES])


def fix() -> str:
    from rasa_nlu_ext.cli.main import main

    if status := main(["validate", "untidy", "--fix", "--select", "duplicate"]):
        sys.exit(status)
    return "".join(path.read_text() for path in sorted(Path("untidy").glob("*.yml")))


class Outcome(NamedTuple):
    result: str | None  # None if the job failed or was killed
    output: str
    seconds: float
    killed: bool


def run(
    job: Job, folder: Path, variables: dict[str, str], *, kill_after: float | None = None, kill_at_byte: int = -1
) -> Outcome:
    """`kill_at_byte` has the kernel end the process in mid-write, as soon as any file reaches that size."""
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    reader, writer = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_run_here, args=(job, folder, variables, kill_at_byte, sender, writer))
    process.start()
    began = perf_counter()
    sender.close()
    writer.close()
    with ThreadPoolExecutor(2) as pool, receiver, reader:
        result, output = pool.submit(_read_all, receiver), pool.submit(_read_all, reader)
        process.join(_MAX_SECONDS if kill_after is None else kill_after)
        process.kill()
        process.join()
        killed = process.exitcode in (-signal.SIGKILL, -signal.SIGXFSZ)
        return Outcome(None if process.exitcode else result.result(), output.result(), perf_counter() - began, killed)


def _read_all(pipe: Connection) -> str:
    return b"".join(iter(lambda: os.read(pipe.fileno(), 1 << 16), b"")).decode(errors="replace")


def _run_here(
    job: Job, folder: Path, variables: dict[str, str], kill_at_byte: int, results: Connection, output: Connection
) -> None:
    if "huggingface_hub" in sys.modules:
        sys.exit("The hub's client was imported too early to be sent to the stand-in.")
    os.chdir(folder)
    os.environ.update(variables)
    tempfile.tempdir = variables["TMPDIR"]  # left to itself, it would pass over a full one
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output.fileno(), stream.fileno())
    sys.stdout = os.fdopen(1, "w", closefd=False)  # the old one may take itself for a file
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (kill_at_byte, kill_at_byte))
    try:
        result = job()
    except Exception:
        traceback.print_exc()
        sys.exit(1)
    with os.fdopen(results.fileno(), "w", closefd=False) as file:
        file.write(result)
