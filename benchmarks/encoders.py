"""Compare our ONNX encoders with transformers' own output on real checkpoints, and time one message."""

import argparse
import json
import os
from pathlib import Path
from timeit import timeit

import numpy as np

from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import locate

os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="3")

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
]


def compare(model: str, texts: list[str]) -> dict[str, float]:
    """Mean-pooled vectors are compared, so the model must have no dense layer after its pooling."""
    from transformers import AutoTokenizer, TFAutoModel

    tokenizer, reference = AutoTokenizer.from_pretrained(locate(model)), TFAutoModel.from_pretrained(locate(model))
    batch = tokenizer(texts, padding=True, return_tensors="np")
    wanted = (reference(dict(batch)).last_hidden_state.numpy() * batch["attention_mask"][..., None]).sum(axis=1)
    figures = {}
    for precision in "float32", "int8":
        encoder = open_encoder(model, precision)
        ours = np.stack([encoding.sentence for encoding in encoder.encode(texts)])
        cosines = (ours * wanted).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(wanted, axis=1)
        seconds = [timeit(lambda: encoder.encode([text]), number=1) for text in texts]  # noqa: B023
        figures |= {f"{precision}_mean": cosines.mean(), f"{precision}_worst": cosines.min()}
        figures[f"{precision}_ms"] = 1000 * np.median(seconds)
    return figures


def main() -> None:
    from rasa.shared.nlu.training_data.loading import load_data

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nlu", type=Path, help="an NLU file, of which about 60 examples are used")
    parser.add_argument("--models", nargs="+", default=MODELS)
    arguments = parser.parse_args()
    texts = [example.get("text") for example in load_data(str(arguments.nlu)).training_examples]
    for model in arguments.models:
        figures = compare(model, texts[:: max(1, len(texts) // 60)])
        print(json.dumps({"model": model, **{key: round(float(x), 5) for key, x in figures.items()}}), flush=True)


if __name__ == "__main__":
    main()
