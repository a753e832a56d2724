"""What LVQClassifier makes of examples that it was not trained on."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from rasa_nlu_ext.checks.likeness import sample
from rasa_nlu_ext.cli.intent_data import Encoded, Line, held_out_parts
from rasa_nlu_ext.cpus import usable_cpus
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.models.confidence import confidences, fit_sharpness
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq

# One intent in this many is kept out of an extra training, and stands for what the bot does not cover.
_UNKNOWN_EVERY = 5
_PREDICTED_AT_ONCE = 500
_MAX_CALIBRATED = 1500
_MAX_TRAININGS_AT_ONCE = 4  # each holds its own arrays


class Scored(NamedTuple):
    """Lines that a training left out, and its (lines, labels) scores for them."""

    lines: list[Line]
    scores: np.ndarray
    ceilings: np.ndarray


def held_out_part(
    examples: list[Example], lines: list[Line], encoded: Encoded, settings: LVQSettings, n_folds: int
) -> dict[str, Any] | None:
    """The folds are those of `compare`. None if there is but one label, or no label has an example to spare."""
    names = sorted({line.label for line in lines})
    if not 1 < len(names) < len({line[:2] for line in lines}):
        return None
    random = np.random.default_rng(0)
    splits = [(training, test) for training, test, _ in held_out_parts(lines, n_folds, random)]
    n_folds = len(splits)
    if left_out := {names[index] for index in random.permutation(len(names))[: len(names) // _UNKNOWN_EVERY]}:
        splits.append(([line for line in lines if line.label not in left_out], _strangers(lines, left_out)))
    with ThreadPoolExecutor(min(usable_cpus(), _MAX_TRAININGS_AT_ONCE)) as pool:
        trainings = pool.map(lambda split: _score(split[0], split[1], encoded, settings), splits)
        results = list(tqdm(trainings, "Cross-validating", len(splits), delay=2, leave=False, disable=None))
    folds, unknown = results[:n_folds], results[n_folds:]

    number_of = {name: index for index, name in enumerate(names)}
    sharpness = _sharpness(folds, number_of)
    row_of = {
        Line(label, example.text, example.place): row
        for row, example in enumerate(examples)
        for label in (example.intent, example.label)
    }
    predictions = [
        {"row": row_of[line], "label": number_of[line.label], "guess": guess, **certainty}
        for fold in folds
        for line, guess, certainty in zip(
            fold.lines, fold.scores.argmax(axis=1).tolist(), _certainties(fold, sharpness), strict=True
        )
    ]
    return {
        "names": names,
        "folds": n_folds,
        "untested": len(lines) - len(predictions),
        "predictions": predictions,
        "unknownIntents": len(left_out),
        "unknown": [certainty for scored in unknown for certainty in _certainties(scored, sharpness)],
    }


def _strangers(lines: list[Line], left_out: set[str]) -> list[Line]:
    """No more of a label than the median one has, or one large intent would stand for all unknown topics."""
    usual = median_high(Counter(line.label for line in lines).values())
    groups = [list(own) for label, own in groupby(lines, lambda line: line.label) if label in left_out]
    return [own[row] for own in groups for row in sample(np.arange(len(own)), usual)]


def _score(training: list[Line], test: list[Line], encoded: Encoded, settings: LVQSettings) -> Scored:
    data = encoded.training_set(training)
    model = train_lvq(data.inputs, data.labels, settings, is_name=data.is_name, calibrate=False)
    chunks = (test[start : start + _PREDICTED_AT_ONCE] for start in range(0, len(test), _PREDICTED_AT_ONCE))
    parts = [model.scores_and_ceilings(encoded.inputs([line.text for line in chunk])) for chunk in chunks]
    return Scored(test, *map(np.concatenate, zip(*parts, strict=True)))


def _sharpness(folds: list[Scored], number_of: dict[str, int]) -> float:
    """`rasa train` calibrates on folds of its own. Those at hand serve, which spares each fold up to five more fits."""
    labels = np.array([number_of[line.label] for fold in folds for line in fold.lines])
    rows = np.random.default_rng(0).permutation(len(labels))[:_MAX_CALIBRATED]
    return fit_sharpness(np.concatenate([fold.scores for fold in folds])[rows], labels[rows], typical=LVQ.sharpness)


def _certainties(scored: Scored, sharpness: float) -> Iterator[dict[str, float]]:
    """Each line's best confidence, and its lead over the second best."""
    for second, best in np.partition(confidences(scored.scores, sharpness, scored.ceilings), -2)[:, -2:].tolist():
        yield {"confidence": round(best, 4), "lead": round(best - second, 4)}
