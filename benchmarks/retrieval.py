"""Time replies from a dialogue corpus through Rasa, and print a JSON line.

CORPUS is trained on with `rasa train nlu`. The dialogues of MESSAGES then play the user's side, and each message is
parsed with its conversation so far. `recall` is the share of exact search's best three pairs that the index finds.
Training starts with our caches and Rasa's empty; downloads are kept.
"""

import argparse
import asyncio
import json
import logging
import os
import random
import re
import resource
import tarfile
import tempfile
from itertools import cycle
from pathlib import Path
from time import perf_counter

import numpy as np
from pipelines import measure_training
from safetensors.numpy import load

from rasa_nlu_ext.data.corpus_files import read_corpus
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.embed import embed
from rasa_nlu_ext.encoders.vectorisers import centred
from rasa_nlu_ext.models.replies import ContextIndex

# With one intent, every message is classified and then goes to the corpus.
NLU = 'version: "3.1"\nnlu:\n- intent: chat\n  examples: |\n    - hello there\n    - how are you today?\n'


def enlarged(corpus: Path, n_pairs: int, path: Path) -> Path:
    """Its dialogues, then copies in which each turn has a random sentence of the corpus added, so that turns differ."""
    dialogues, choose = list(read_corpus(corpus).by_dialogue().values()), random.Random(0)
    sentences = [sentence for turns in dialogues for turn in turns for sentence in re.split(r"(?<=[.?!]) ", turn)]
    with path.open("w", encoding="utf-8") as file:
        for number, turns in enumerate(cycle(dialogues)):
            if number >= len(dialogues):
                turns = [f"{turn} {choose.choice(sentences)}" for turn in turns]
            print(json.dumps(turns), file=file)
            if (n_pairs := n_pairs - len(turns) + 1) <= 0:
                break
    return path


def train(corpus: Path, folder: Path) -> dict[str, float]:
    pipeline = [{"name": f"rasa_nlu_ext.{name}"} for name in ("Tokenizer", "EncoderFeaturizer", "LVQClassifier")]
    pipeline.append({"name": "rasa_nlu_ext.RetrievalSelector", "corpus": str(corpus), "corpus_intent": "chat"})
    config = {"recipe": "default.v1", "assistant_id": "benchmark", "language": "en", "pipeline": pipeline}
    (folder / "chat.yml").write_text(json.dumps(config))
    (folder / "nlu.yml").write_text(NLU)
    return measure_training(folder / "chat.yml", folder / "nlu.yml", folder)


def measure_replies(archive: Path, dialogues: list[list[str]]) -> dict[str, float]:
    from rasa.core.agent import Agent
    from rasa.core.channels import UserMessage
    from rasa.shared.core.events import BotUttered, UserUttered
    from rasa.shared.core.slots import TextSlot
    from rasa.shared.core.trackers import DialogueStateTracker
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(logging.ERROR)
    began = perf_counter()
    processor = Agent.load(str(archive)).processor
    load_seconds, seconds, replies = perf_counter() - began, [], []

    async def talk() -> None:
        for number, turns in enumerate(dialogues):
            tracker = DialogueStateTracker(str(number), [TextSlot("corpus_reply", [])])
            for text in turns[::2]:
                began = perf_counter()
                await processor.parse_message(UserMessage(text), tracker)
                seconds.append(perf_counter() - began)
                replies.append(tracker.get_slot("corpus_reply"))
                tracker.update(UserUttered(text))
                tracker.update(BotUttered(replies[-1] or "Sorry?"))

    asyncio.run(talk())
    return {
        "load_s": load_seconds,
        "reply_ms": 1000 * np.median(seconds),
        "reply_p99_ms": 1000 * np.percentile(seconds, 99),
        "replied": np.mean([reply is not None for reply in replies]),
        "serving_peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def measure_recall(archive: Path, model: str, dialogues: list[list[str]]) -> dict[str, float]:
    with tarfile.open(archive) as files:
        name = next(name for name in files.getnames() if name.endswith("chatbot/arrays.safetensors"))
        arrays = load(files.extractfile(name).read())
    vectors, contexts = arrays["vectors"].astype(np.float32), arrays["pairs"][:, 1:]
    index, exact = ContextIndex(vectors, contexts), ContextIndex(vectors, contexts, max_exact=len(contexts))
    found = []
    for turns in dialogues:
        query = centred(embed(turns[2::-1], model), arrays["centre"])
        found += list(index.search(query).scores[:3] >= exact.search(query).scores[2] - 1e-5)
    return {"pairs": len(contexts), "turns": len(vectors), "recall": np.mean(found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    parser.add_argument("messages", type=Path, metavar="MESSAGES")
    parser.add_argument("--dialogues", type=int, default=200, help="how many of MESSAGES to play (default: 200)")
    parser.add_argument("--pairs", type=int, help="make CORPUS this large, with varied copies of its dialogues")
    arguments = parser.parse_args()

    os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")
    os.environ.setdefault("HF_HOME", f"{os.environ.get('XDG_CACHE_HOME', Path.home() / '.cache')}/huggingface")
    dialogues = list(read_corpus(arguments.messages).by_dialogue().values())[: arguments.dialogues]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        corpus = arguments.corpus.resolve()
        if arguments.pairs:
            corpus = enlarged(corpus, arguments.pairs, Path(scratch, "corpus.jsonl"))
        figures = train(corpus, Path(scratch))
        archive = Path(scratch, "models", "model.tar.gz")
        figures |= measure_replies(archive, dialogues)
        figures |= measure_recall(archive, default_model(read_corpus(arguments.corpus).turns), dialogues)
    print(json.dumps({key: round(float(value), 3) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
