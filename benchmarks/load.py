"""Put `rasa run --enable-api` under load with the root config.yml. Linux only; run nothing else meanwhile.

    python -m benchmarks.load DATA

DATA is a folder with train.yml and test.yml, or a bot's data folder, which then gives the messages too.
Prints a JSON line for each result, and exits with 1 if one is past its limit.
"""

import argparse
import asyncio
import json
import logging
import os
import random
import shutil
import string
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import onnx

from benchmarks.load_server import Reply, Server, serving
from benchmarks.pipelines import CONFIGS, measure_training
from benchmarks.verdicts import Results, add_choice, run_checks
from rasa_nlu_ext.components.storage import write_manifest
from rasa_nlu_ext.data.load import load_examples

N_CLIENTS = 16
N_REPLACEMENTS = 20
MIN_TIMES_DIET = 3
MAX_GROWTH_MB = 10
MAX_LONG_SECONDS, MAX_LONG_MB = 5, 400
_MEGABYTE = 10**6
_N_STRETCHES = 10


@dataclass
class Bench:
    training_data: Path
    texts: list[str]
    n_requests: int
    folder: Path

    def archive(self, name: str = "ours") -> Path:
        folder = self.folder / name
        if not (folder / "models").exists():
            folder.mkdir(parents=True, exist_ok=True)
            config = Path(__file__).parents[1] / "config.yml" if name == "ours" else CONFIGS / f"{name}.yml"
            # The number of epochs has no bearing on how fast DIET parses.
            (folder / "source.yml").write_text(config.read_text().replace("epochs: 100", "epochs: 1"))
            measure_training(folder / "source.yml", self.training_data, folder)
        return folder / "models" / "model.tar.gz"


def throughput(bench: Bench) -> Results:
    """Rasa's empty pipeline and DIET get a quarter of the requests, which is enough for a rate."""
    figures = {}
    for name, n_requests in ("floor", bench.n_requests // 4), ("diet", bench.n_requests // 4):
        with serving(bench.archive(name)) as server:
            figures[name] = _crowd(server, bench.texts, n_requests)
        yield {"config": name, **figures[name], "ok": not figures[name]["errors"]}
    with serving(bench.archive()) as server:
        ours = _crowd(server, bench.texts, bench.n_requests)
    times_diet = ours["per_second"] / figures["diet"]["per_second"]
    ok = _is_right(ours) and ours["growth_mb"] < MAX_GROWTH_MB and times_diet >= MIN_TIMES_DIET
    yield {"config": "ours", **ours, "times_diet": times_diet, "ok": ok}


def workers(bench: Bench) -> Results:
    with serving(bench.archive(), n_workers=2) as server:
        before = server.workers_cpu_ticks()
        figures = _crowd(server, bench.texts[:200], bench.n_requests // 4)
        ticks = np.subtract(server.workers_cpu_ticks(), before)
    n_busy = int((ticks > 0.1 * ticks.sum()).sum())
    del figures["memory_mb"], figures["growth_mb"]  # they are the idle parent's
    yield {"busy_workers": n_busy, **figures, "ok": _is_right(figures) and n_busy == 2}


def fork(bench: Bench) -> Results:
    texts = [*bench.texts[:50], " ".join(islice(cycle(bench.texts), 400))]  # the last is encoded on several threads
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        n_agreeing = fresh.submit(_count_agreeing_forks, bench.archive(), texts).result()
    yield {"forks": 2, "with_the_same_answers": n_agreeing, "ok": n_agreeing == 2}


def replacements(bench: Bench) -> Results:
    memory, replies = [], []
    with serving(bench.archive()) as server, tempfile.TemporaryDirectory() as scratch:
        wanted = _bodies(server.parse(bench.texts[:50]))
        at_start, n_changed = server.memory_mb(), 0
        for archive in _with_new_encoders(bench.archive(), Path(scratch)):
            replies.append(server.replace_model(archive))
            n_changed += _bodies(server.parse(bench.texts[:50])) != wanted
            memory.append(server.memory_mb())
        encoders_mb = sum(path.stat().st_size for path in Path(scratch).rglob("*.onnx")) / 2**20
    # Old and new are in memory together for a moment, and the allocator keeps that room. So the first few are left out.
    growth = float(np.median(memory[-5:]) - np.median(memory[2:7]))
    n_errors = sum(reply.status != 204 for reply in replies)
    yield {
        "errors": n_errors,
        "changed": n_changed,
        "seconds_each": float(np.median([reply.seconds for reply in replies])),
        "encoders_mb": encoders_mb,
        "memory_mb": [round(value) for value in (at_start, *memory)],
        "growth_mb": growth,
        "ok": not n_errors and not n_changed and growth < 2 * encoders_mb,
    }


def damaged_replacement(bench: Bench) -> Results:
    with serving(bench.archive()) as server, tempfile.TemporaryDirectory() as scratch:
        wanted, unpacked = _bodies(server.parse(bench.texts[:50])), Path(scratch, "unpacked")
        shutil.unpack_archive(bench.archive(), unpacked)
        arrays = next(unpacked.glob("components/*LVQ*/arrays.safetensors"))
        arrays.write_bytes(arrays.read_bytes()[:-4000] + bytes(4000))
        status = server.replace_model(Path(shutil.make_archive(f"{scratch}/altered", "gztar", unpacked))).status
        unharmed = _bodies(server.parse(bench.texts[:50])) == wanted
    yield {"status": status, "old_model_kept": unharmed, "ok": status == 400 and unharmed}


def long_messages(bench: Bench) -> Results:
    kinds = {"words": " ".join(bench.texts), "one word": "a", "signs": "!", "Chinese": "打开设置", "emoji": "👍🏽"}
    kinds |= {"marks": "\u0301", "spaces": " "}
    with serving(bench.archive()) as server:
        wanted, at_start = _bodies(server.parse(bench.texts[:50])), server.memory_mb()
        for kind, unit in kinds.items():
            text = "a" + (unit.encode() * (_MEGABYTE // len(unit) + 1))[:_MEGABYTE].decode(errors="ignore")
            server.forget_peak_memory()
            (reply,) = server.parse([text])
            peak = server.memory_mb("VmHWM") - at_start
            unharmed = _bodies(server.parse(bench.texts[:50])) == wanted
            yield {
                "kind": kind,
                "status": reply.status,
                "seconds": reply.seconds,
                "peak_extra_mb": peak,
                "kept_extra_mb": server.memory_mb() - at_start,
                "ok": reply.status == 200 and unharmed and reply.seconds < MAX_LONG_SECONDS and peak < MAX_LONG_MB,
            }


def distinct_messages(bench: Bench) -> Results:
    """Each message has a word that was never seen, so anything that remembers texts or words grows."""
    draw = random.Random(0)
    texts = [
        f"{draw.choice(bench.texts)} {''.join(draw.choices(string.ascii_lowercase, k=draw.randint(8, 20)))}"
        for _ in range(bench.n_requests // 2)
    ]
    with serving(bench.archive()) as server:
        _, figures = _stream(server, texts)
    yield {**figures, "ok": not figures["errors"] and figures["growth_mb"] < MAX_GROWTH_MB}


def _crowd(server: Server, texts: list[str], n_requests: int) -> dict[str, Any]:
    """Many clients' answers are compared, byte for byte, with those that one client got."""
    alone = server.parse(texts)
    replies, figures = _stream(server, list(islice(cycle(texts), n_requests)))
    n_changed = sum(reply.body != wanted.body for reply, wanted in zip(replies, cycle(alone)))
    return {**figures, "changed": n_changed, "alone_ms": _percentile_ms(alone, 50)}


def _stream(server: Server, texts: list[str]) -> tuple[list[Reply], dict[str, Any]]:
    replies, memory, began = [], [], perf_counter()
    for stretch in range(_N_STRETCHES):
        start, stop = (len(texts) * edge // _N_STRETCHES for edge in (stretch, stretch + 1))
        replies += server.parse(texts[start:stop], n_clients=N_CLIENTS)
        memory.append(server.memory_mb())
    return replies, {
        "requests": len(replies),
        "errors": sum(reply.status != 200 for reply in replies),
        "per_second": len(replies) / (perf_counter() - began),
        "median_ms": _percentile_ms(replies, 50),
        "p99_ms": _percentile_ms(replies, 99),
        "memory_mb": memory[-1],
        "growth_mb": max(memory) - memory[0],
    }


def _is_right(figures: dict[str, Any]) -> bool:
    return not figures["errors"] and not figures["changed"]


def _bodies(replies: Sequence[Reply]) -> list[bytes]:
    return [reply.body for reply in replies]


def _percentile_ms(replies: Sequence[Reply], percent: int) -> float:
    return 1000 * float(np.percentile([reply.seconds for reply in replies], percent))


def _with_new_encoders(archive: Path, scratch: Path) -> Iterator[Path]:
    """Copies whose encoder files all differ. Equal files share their memory, which would hide a leak."""
    unpacked, copy = scratch / "unpacked", scratch / "copy.tar.gz"
    shutil.unpack_archive(archive, unpacked)
    for number in range(N_REPLACEMENTS):
        for path in unpacked.glob("components/*/*.onnx"):
            with path.open("ab") as file:  # protocol buffers that follow each other are merged
                file.write(onnx.ModelProto(model_version=number).SerializeToString())
            old = json.loads((path.parent / "manifest.json").read_bytes())
            (path.parent / "manifest.json").unlink()
            write_manifest(path.parent, format_version=old["format"], options=old["options"], state=old["state"])
        with tarfile.open(copy, "w:gz", compresslevel=0) as packed:
            packed.add(unpacked, arcname="")
        yield copy


def _count_agreeing_forks(archive: Path, texts: list[str]) -> int:
    """Load and parse, then fork, as a preloading application server does. A fork that hangs does not agree."""
    from rasa.core.agent import Agent
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(logging.ERROR)
    agent = Agent.load(str(archive))

    def answers() -> list[dict]:
        return [asyncio.run(agent.parse_message(text)) for text in texts]

    wanted = answers()
    forks = [get_context("fork").Process(target=lambda: os._exit(answers() != wanted)) for _ in range(2)]
    for process in forks:
        process.start()
    for process in forks:
        process.join(60)
        process.kill()
    return sum(process.exitcode == 0 for process in forks)


CHECKS = [throughput, workers, fork, replacements, damaged_replacement, long_messages, distinct_messages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--requests", type=int, default=20_000, help="default: 20000")
    parser.add_argument("--models", type=Path, help="keep the trained models in this folder, and use those it has")
    add_choice(parser, CHECKS)
    arguments = parser.parse_args()

    os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
    data = arguments.data.resolve()
    train, test = (data / "train.yml", data / "test.yml") if (data / "test.yml").exists() else (data, data)
    texts = [example.text for example in load_examples([test])]
    random.Random(0).shuffle(texts)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(train, texts[:1000], arguments.requests, Path(arguments.models or scratch).resolve())
        run_checks(CHECKS, arguments.only, bench)


if __name__ == "__main__":
    main()
