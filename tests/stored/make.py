"""Adds the archives that are missing here, with their answers: python -m tests.stored.make

A released archive is never made again. A new format version gets a new name in PIPELINES.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

os.environ["RASA_TELEMETRY_ENABLED"] = "false"

from tests.checkpoints import make_checkpoint
from tests.project import Project, ours

HERE = Path(__file__).resolve().parent
FEATURES = [ours("Tokenizer"), ours("EncoderFeaturizer", model="encoder")]
PIPELINES = {
    "lvq-1": [*FEATURES, ours("LVQClassifier", explain=True)],
    "joint-1": [ours("Tokenizer"), ours("BertCRFExtractor", model="encoder", intent_classification=True)],
    "capsule-1": [*FEATURES, ours("CapsuleClassifier")],
    "induction-1": [*FEATURES, ours("InductionClassifier")],
    "selector-1": [*FEATURES, ours("RetrievalSelector")],
    "corpus-1": [
        *FEATURES,
        ours("RetrievalSelector", model="encoder", corpus="chat.jsonl", corpus_intent="greet"),
    ],
}
DATA = """version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hello there
    - well hello 👋
- intent: travel
  examples: |
    - from [oslo]{"entity": "city", "role": "from"} to [rome]{"entity": "city", "role": "to"}
    - go to [lima]{"entity": "city", "role": "to"}
    - 去[成都]{"entity": "city", "role": "to"}的票
- intent: faq/hours
  examples: |
    - open 9 to 5?
    - open at 10?
- intent: faq/price
  examples: |
    - pay $5?
    - what do I pay?
- lookup: city
  examples: |
    - graz
    - 北京
responses:
  utter_faq/hours: [{text: all day}]
  utter_faq/price: [{text: nothing}]
"""
MESSAGES = ["hello there", "go to graz", "去北京的票", "open at 11?", "pay $7.50", "qzxv 👍"]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # archives record the paths in their config
        make_checkpoint(Path("encoder"))
        Path("chat.jsonl").write_text('{"turns": ["hello there", "good day"]}\n{"turns": ["1234", "5678"]}\n')
        for name, pipeline in PIPELINES.items():
            if not (HERE / f"{name}.tar.gz").exists():
                bot = Project(Path(name)).train(pipeline, DATA)
                shutil.copyfile(bot.archive, HERE / f"{name}.tar.gz")
                answers = ",\n".join(json.dumps(bot.parse(text), ensure_ascii=False) for text in MESSAGES)
                (HERE / f"{name}.json").write_text(f"[\n{answers}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
