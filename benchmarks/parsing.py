"""Time trained models on the same messages through Rasa's Agent, and print a JSON line for each.

They take turns, a few messages at a time, so that a machine whose speed drifts slows them all alike.
"""

import argparse
import asyncio
import json
import logging
import os
from pathlib import Path
from time import perf_counter

import numpy as np

os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")

TURN = 50


async def time_models(archives: list[Path], texts: list[str]) -> dict[Path, list[float]]:
    from rasa.core.agent import Agent

    agents = {archive: Agent.load(str(archive)) for archive in archives}
    seconds: dict[Path, list[float]] = {archive: [] for archive in archives}
    for first in range(0, len(texts), TURN):
        for archive, agent in agents.items():
            for text in texts[first : first + TURN]:
                began = perf_counter()
                await agent.parse_message(text)
                seconds[archive].append(perf_counter() - began)
    return seconds


def main() -> None:
    from rasa.shared.nlu.training_data.loading import load_data
    from rasa.utils.log_utils import configure_structlog

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nlu", type=Path, help="an NLU file, whose examples are the messages")
    parser.add_argument("archives", nargs="+", type=Path)
    arguments = parser.parse_args()
    configure_structlog(logging.ERROR)
    texts = [example.get("text") for example in load_data(str(arguments.nlu)).training_examples]
    for archive, seconds in asyncio.run(time_models(arguments.archives, texts)).items():
        median, tail = (1000 * np.percentile(seconds, [50, 99])).round(2)
        print(json.dumps({"model": archive.name, "parse_ms": median, "p99_ms": tail}))


if __name__ == "__main__":
    main()
