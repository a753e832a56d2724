"""Encoders against classifiers, on labelled examples."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from rasa_nlu_ext.cli.arguments import distinct
from rasa_nlu_ext.cli.compare_classifiers import CLASSIFIERS, Task
from rasa_nlu_ext.cli.comparison import Column, Comparison, score, short_name
from rasa_nlu_ext.cli.intent_data import Encoded, Line, held_out_parts, load_lines, lone_labels, lvq_settings
from rasa_nlu_ext.cli.tables import write_spreadsheet
from rasa_nlu_ext.data.wording import count
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.folds import deal_folds, with_wrong_labels
from rasa_nlu_ext.models.lvq import LVQSettings

_PREDICTED_AT_ONCE = 500


class Split(NamedTuple):
    """One training, and the lines that test it."""

    training: list[Line]
    spoiled: list[Line] | None
    test: list[Line]
    folds: np.ndarray  # of the test lines
    seed: int


@dataclass
class Outcome:
    """How one classifier did on one encoder's vectors. `clean` and `spoiled` hold 100 or 0 for each line, by fold."""

    clean: list[np.ndarray] = field(default_factory=list)
    spoiled: list[np.ndarray] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    mistakes: dict[Line, str] = field(default_factory=dict)


def compare_intents(arguments: argparse.Namespace) -> Comparison:
    settings = lvq_settings(arguments.lvq)
    if settings.rule != LVQSettings().rule:
        raise UserError(f"Each LVQ rule is a classifier of its own here. Write --classifiers {settings.rule}.")
    names = distinct(arguments.classifiers or [name for name, kind in CLASSIFIERS.items() if kind.by_default])
    lines, answers = load_lines(arguments.paths, answers=arguments.answers)
    test = load_lines([arguments.test], answers=answers)[0] if arguments.test else []
    n_labels = len({line.label for line in lines})
    if n_labels < 2:
        raise UserError(f"All the examples have the label '{lines[0].label}'. Give data with two intents or more.")
    splits = list(_splits(lines, test, arguments))

    rows, mistakes = [], []
    for model in distinct(arguments.model or [default_model(line.text for line in lines)]):
        encoder, began = open_encoder(model), perf_counter()
        encoded = Encoded(encoder, lines + test, with_pieces=any(CLASSIFIERS[name].reads_pieces for name in names))
        encoding_seconds = round(perf_counter() - began, 3)
        for name, outcome in _run(names, splits, encoded, settings).items():
            row: dict[str, Any] = {"encoder": short_name(model), "model": model, "classifier": name}
            row["accuracy"] = score(outcome.clean)
            if outcome.spoiled:
                row["spoiled_accuracy"] = score(outcome.spoiled)
                row["loss"] = round(row["accuracy"]["mean"] - row["spoiled_accuracy"]["mean"], 4)
            rows.append(row | {"encode_seconds": encoding_seconds, "train_seconds": round(mean(outcome.seconds), 3)})
            by_place = sorted(outcome.mistakes.items(), key=lambda mistake: mistake[0].place)
            mistakes += [
                (*line.place[:2], line.text, line.label, guess, row["encoder"], name) for line, guess in by_place
            ]

    notes = [f"Accuracy is in percent, ± the standard deviation over folds{' of the test file' if test else ''}."]
    notes += _caveats(lines, test)
    if arguments.errors:
        header = "file", "line", "text", "label", "predicted", "encoder", "classifier"
        write_spreadsheet(arguments.errors, [header, *mistakes])
        notes.append(f"Wrote {count(len(mistakes), 'mistake')} to {arguments.errors}.")
    labels = count(n_labels, "answer" if answers else "intent")
    method = f"tested on {count(len(test), 'example')}" if test else f"{arguments.folds}-fold cross-validation"
    setup = {"kind": "intents", "examples": len(lines), "labels": n_labels, "test_examples": len(test)}
    setup |= {
        "folds": arguments.folds,
        "repeats": arguments.repeats or 1,
        "seed": arguments.seed,
        "noise": arguments.noise,
    }
    heading = f"{count(len(lines), 'example')} of {labels}, {method}, seed {arguments.seed}"
    return Comparison(setup, heading, _columns(arguments.noise), rows, notes)


def _columns(noise: float | None) -> list[Column]:
    spoiled = [Column("spoiled_accuracy", f"{noise:.0%} wrong labels", 1), Column("loss", "Loss", 1)] if noise else []
    names = [Column("encoder", "Encoder"), Column("classifier", "Classifier")]
    times = [Column("encode_seconds", "Encode, s", 2), Column("train_seconds", "Train, s", 2)]
    return [*names, Column("accuracy", "Accuracy", 1), *spoiled, *times]


def _splits(lines: list[Line], test: list[Line], arguments: argparse.Namespace) -> Iterator[Split]:
    for seed in range(arguments.seed, arguments.seed + (arguments.repeats or 1)):
        random = np.random.default_rng(seed)
        if test:
            parts = [(lines, test, deal_folds([line.label for line in test], arguments.folds, random))]
        else:
            parts = list(held_out_parts(lines, arguments.folds, random))
        for training, held_out, folds in parts:
            spoiled = None
            if arguments.noise:
                labels = with_wrong_labels([line.label for line in training], arguments.noise, random)
                spoiled = [line._replace(label=label) for line, label in zip(training, labels, strict=True)]
            yield Split(training, spoiled, held_out, folds, seed)


def _run(names: Sequence[str], splits: list[Split], encoded: Encoded, lvq: LVQSettings) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = defaultdict(Outcome)
    trainings = [(split, lines) for split in splits for lines in (split.training, split.spoiled) if lines]
    with tqdm(total=len(trainings) * len(names), desc="Training", delay=2, leave=False, disable=None) as progress:
        for split, lines in trainings:
            task = Task(encoded.training_set(lines), encoded, lvq, split.seed)
            texts = [line.text for line in split.test]
            chunks = [texts[start : start + _PREDICTED_AT_ONCE] for start in range(0, len(texts), _PREDICTED_AT_ONCE)]
            inputs = [encoded.inputs(chunk) for chunk in chunks]
            for name in names:
                outcome, began = outcomes[name], perf_counter()
                predict = CLASSIFIERS[name].train(task)
                outcome.seconds.append(perf_counter() - began)
                guesses = [task.data.names[label] for labels in map(predict, chunks, inputs) for label in labels]
                wrong = {line: guess for line, guess in zip(split.test, guesses, strict=True) if guess != line.label}
                points = np.array([0.0 if line in wrong else 100.0 for line in split.test])
                by_fold = [points[split.folds == fold] for fold in np.unique(split.folds)]
                if lines is split.training:
                    outcome.clean += by_fold
                    outcome.mistakes = wrong | outcome.mistakes
                else:
                    outcome.spoiled += by_fold
                progress.update()
    return outcomes


def _caveats(lines: list[Line], test: list[Line]) -> Iterator[str]:
    labels, texts = {line.label for line in lines}, {line.text for line in lines}
    if not test and (lone := lone_labels(lines)):
        yield f"Trained on but not tested, for having one example: {count(len(lone), 'label')}, such as '{min(lone)}'."
    if unknown := [line for line in test if line.label not in labels]:
        yield (
            f"Counted as wrong, for a label that training lacks: {count(len(unknown), 'test example')}, "
            f"such as '{unknown[0].label}' at {unknown[0].place}."
        )
    if seen := [line for line in test if line.text in texts]:
        yield f"Also in the training data, which flatters every row: {count(len(seen), 'test example')}."
