"""Trains and runs bots through Rasa's own entry points, in this process, which saves importing Rasa each time."""

import asyncio
import json
import logging
import os
import tarfile
from pathlib import Path
from unittest import mock

from rasa.core.agent import Agent
from rasa.model_training import train_nlu
from rasa.utils.log_utils import configure_structlog

ROOT = Path(__file__).parents[1]
EXAMPLE_NLU = ROOT / "example_bot" / "data" / "nlu.yml"

configure_structlog(logging.ERROR)


def ours(name, **options):
    return {"name": f"rasa_nlu_ext.{name}", **options}


def nlu_yaml(intents):
    """{intent: lines} as a training file."""
    blocks = (
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {x}\n" for x in xs) for name, xs in intents.items()
    )
    return 'version: "3.1"\nnlu:\n' + "".join(blocks)


class Bot:
    def __init__(self, archive):
        self.archive = Path(archive)
        self.agent = Agent.load(str(archive))

    def parse(self, text):
        return asyncio.run(self.agent.parse_message(text))

    def intent(self, text):
        intent = self.parse(text)["intent"]
        return intent["name"], intent["confidence"]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self._runs = 0
        folder.mkdir(parents=True, exist_ok=True)

    def train(self, pipeline, data, *, language="en", finetune=None):
        """`data` is {intent: lines}, YAML text or a path. A step of `pipeline` is a name or a mapping."""
        steps = [{"name": step} if isinstance(step, str) else step for step in pipeline]
        config = self.folder / "config.yml"
        config.write_text(
            json.dumps({"recipe": "default.v1", "assistant_id": "test", "language": language, "pipeline": steps})
        )
        if not isinstance(data, Path):
            text, data = data if isinstance(data, str) else nlu_yaml(data), self.folder / "nlu.yml"
            data.write_text(text, encoding="utf-8")
        self._runs += 1
        with mock.patch.dict(os.environ, RASA_CACHE_DIRECTORY=str(self.folder / ".rasa")):
            archive = train_nlu(
                str(config),
                str(data),
                str(self.folder / "models"),
                fixed_model_name=f"run-{self._runs}",
                model_to_finetune=finetune and str(finetune.archive),
            )
        return Bot(archive)

    def altered(self, bot, alter):
        """The path of a copy of the bot's archive, after `alter` has had its `components` folder."""
        self._runs += 1
        unpacked = self.folder / f"unpacked-{self._runs}"
        with tarfile.open(bot.archive) as archive:
            archive.extractall(unpacked)
        alter(unpacked / "components")
        with tarfile.open(f"{unpacked}.tar.gz", "w:gz", compresslevel=1) as archive:
            archive.add(unpacked, arcname="")
        return f"{unpacked}.tar.gz"
