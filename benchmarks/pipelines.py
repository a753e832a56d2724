"""Train configs with `rasa train nlu`, parse through Rasa's Agent, and print a JSON line for each config and set.

DATA holds a folder for each set, with train.yml, test.yml and, optionally, out-of-scope messages in oos.yml.
Each run starts with our caches and Rasa's empty; downloads are kept. Run nothing else meanwhile.
"""

import argparse
import asyncio
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np

CONFIGS = Path(__file__).parent / "configs"


def measure_training(config: Path, data: Path, folder: Path) -> dict[str, float]:
    shutil.copy(config, folder / "config.yml")  # Rasa may rewrite it
    command = [sys.executable, "-m", "rasa", "train", "nlu", "--nlu", str(data), "--fixed-model-name", "model"]
    with (folder / "log").open("w") as log:
        began = perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    return {"train_s": perf_counter() - began, "peak_mb": usage.ru_maxrss / 1024}


def measure_parsing(archive: Path, data_set: Path) -> dict[str, float]:
    from rasa.core.agent import Agent
    from rasa.shared.nlu.training_data.loading import load_data
    from rasa.utils.log_utils import configure_structlog
    from sklearn.metrics import f1_score, roc_auc_score

    configure_structlog(logging.ERROR)

    async def parse_all(texts: list[str]) -> list[dict]:
        results = []
        for text in texts:
            began = perf_counter()
            results.append(await agent.parse_message(text) | {"seconds": perf_counter() - began})
        return results

    def parse_file(name: str) -> tuple[list, list[dict]]:
        examples = load_data(str(data_set / name)).training_examples
        return examples, asyncio.run(parse_all([example.get("text") for example in examples]))

    began = perf_counter()
    agent = Agent.load(str(archive))
    asyncio.run(parse_all(["hello"]))
    figures = {"load_s": perf_counter() - began}

    examples, results = parse_file("test.yml")
    wanted, given = [example.get_full_intent() for example in examples], [full_intent(result) for result in results]
    right = np.array(wanted) == np.array(given)
    confidences = np.array([result["intent"]["confidence"] for result in results])
    gaps, _ = np.histogram(confidences, bins=10, range=(0, 1), weights=confidences - right)
    figures |= {
        "parse_ms": 1000 * np.median([result["seconds"] for result in results]),
        "accuracy": 100 * right.mean(),
        "macro_f1": 100 * f1_score(wanted, given, average="macro"),
        "calibration_error": 100 * np.abs(gaps).sum() / len(right),
    }
    annotated, found = entity_set([example.data for example in examples]), entity_set(results)
    if annotated:
        figures["entity_f1"] = 200 * len(annotated & found) / (len(annotated) + len(found))
        figures["all_slots_right"] = 100 - 100 * len({entity[0] for entity in annotated ^ found}) / len(results)
    if (data_set / "oos.yml").exists():
        foreign = [result["intent"]["confidence"] for result in parse_file("oos.yml")[1]]
        in_scope = np.arange(len(results) + len(foreign)) < len(results)
        figures["out_of_scope_auroc"] = 100 * roc_auc_score(in_scope, np.append(confidences, foreign))
    return figures


def full_intent(result: dict) -> str:
    intent, selected = result["intent"]["name"], result.get("response_selector", {})
    retrieval_intents = selected.get("all_retrieval_intents", [])
    if retrieval_intents and intent in (None, *retrieval_intents):
        answer = selected.get(intent or retrieval_intents[0]) or selected["default"]
        return answer["response"]["intent_response_key"] or ""
    return intent or ""


def entity_set(messages: list[dict]) -> set[tuple]:
    return {
        (index, *map(entity.get, ("start", "end", "entity", "role", "group")))
        for index, message in enumerate(messages)
        for entity in message.get("entities", [])
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--sets", nargs="+", help="folder names (default: all)")
    defaults = [CONFIGS / f"{name}.yml" for name in ("floor", "lvq", "diet")]
    parser.add_argument("--configs", nargs="+", type=Path, default=defaults, help="default: floor, lvq and diet")
    arguments = parser.parse_args()

    os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
    os.environ.setdefault("HF_HOME", f"{os.environ.get('XDG_CACHE_HOME', Path.home() / '.cache')}/huggingface")
    for name in arguments.sets or sorted(path.parent.name for path in arguments.data.glob("*/test.yml")):
        data_set = (arguments.data / name).resolve()
        for config in arguments.configs:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
                figures = measure_training(config, data_set / "train.yml", Path(scratch))
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    figures |= fresh.submit(measure_parsing, Path(scratch, "models/model.tar.gz"), data_set).result()
            rounded = {key: round(float(value), 2) for key, value in figures.items()}
            print(json.dumps({"config": config.stem, "set": name, **rounded}), flush=True)


if __name__ == "__main__":
    main()
