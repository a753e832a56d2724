"""What LVQClassifier makes of examples that it was not trained on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from rasa_nlu_ext.cli.intent_data import Encoded, Line, held_out_parts
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.models.lvq import LVQSettings, train_lvq

# One intent in this many is kept out of an extra training, and stands for what the bot does not cover.
_UNKNOWN_EVERY = 5
_PREDICTED_AT_ONCE = 500


class Prediction(NamedTuple):
    line: Line
    guess: str
    confidence: float
    lead: float  # over the second-best confidence


def held_out_part(
    examples: list[Example], lines: list[Line], encoded: Encoded, settings: LVQSettings, n_folds: int
) -> dict[str, Any] | None:
    """The folds are those of `compare`. None if there is but one label, or no label has an example to spare."""
    names = sorted({line.label for line in lines})
    if not 1 < len(names) < len({line[:2] for line in lines}):
        return None
    random = np.random.default_rng(0)
    splits = [(training, test) for training, test, _ in held_out_parts(lines, n_folds, random)]
    left_out = {names[index] for index in random.permutation(len(names))[: len(names) // _UNKNOWN_EVERY]}
    strangers = [line for line in lines if line.label in left_out]
    splits.append(([line for line in lines if line.label not in left_out], strangers))
    progress = tqdm(splits, desc="Cross-validating", delay=2, leave=False, disable=None)
    *folds, unknown = [list(_predict(training, test, encoded, settings)) if test else [] for training, test in progress]

    known = [prediction for fold in folds for prediction in fold]
    number_of = {name: index for index, name in enumerate(names)}
    row_of = {
        Line(label, example.text, example.place): row
        for row, example in enumerate(examples)
        for label in (example.intent, example.label)
    }
    return {
        "names": names,
        "folds": len(folds),
        "untested": len(lines) - len(known),
        "predictions": [
            {"row": row_of[line], "label": number_of[line.label], "guess": number_of[guess], **_certainty(*certainty)}
            for line, guess, *certainty in known
        ],
        "unknownIntents": len(left_out),
        "unknown": [_certainty(prediction.confidence, prediction.lead) for prediction in unknown],
    }


def _predict(training: list[Line], test: list[Line], encoded: Encoded, settings: LVQSettings) -> Iterator[Prediction]:
    data = encoded.training_set(training)
    model = train_lvq(data.inputs, data.labels, settings, is_name=data.is_name)
    for start in range(0, len(test), _PREDICTED_AT_ONCE):
        chunk = test[start : start + _PREDICTED_AT_ONCE]
        for line, confidences in zip(chunk, model.confidences(encoded.inputs([x.text for x in chunk])), strict=True):
            second, best = np.partition(confidences, -2)[-2:].tolist()
            yield Prediction(line, data.names[confidences.argmax()], best, best - second)


def _certainty(confidence: float, lead: float) -> dict[str, float]:
    return {"confidence": round(confidence, 4), "lead": round(lead, 4)}
