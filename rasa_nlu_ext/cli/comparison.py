"""The result of `compare`, for people and for programs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import stdev
from typing import Any, NamedTuple

import numpy as np

from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.cli.tables import text_table


class Column(NamedTuple):
    key: str
    title: str
    decimals: int | None = None  # None for text


@dataclass(frozen=True)
class Comparison:
    """A row's value is text, a number, or a `score`."""

    setup: dict[str, Any]
    heading: str
    columns: list[Column]
    rows: list[dict[str, Any]]
    notes: list[str]

    def as_json(self) -> str:
        return json.dumps({**self.setup, "rows": self.rows, "notes": self.notes}, indent=2)

    def as_text(self) -> str:
        cells = [[_cell(row[column.key], column.decimals) for column in self.columns] for row in self.rows]
        n_left = sum(column.decimals is None for column in self.columns)
        table = text_table([[column.title for column in self.columns], *cells], n_left=n_left)
        return "\n".join([printable(self.heading), "", table, "", *map(printable, self.notes)])


def score(folds: Sequence[np.ndarray]) -> dict[str, Any]:
    """The mean of all the values, that of each fold, and the standard deviation among the folds."""
    means = [float(fold.mean()) for fold in folds if len(fold)]
    return {
        "mean": round(float(np.concatenate(folds).mean()), 4),
        "spread": round(stdev(means), 4) if len(means) > 1 else None,
        "folds": [round(mean, 4) for mean in means],
    }


def short_name(model: str) -> str:
    return model.partition("@")[0].removeprefix("sentence-transformers/")


def _cell(value: Any, decimals: int | None) -> str:
    if isinstance(value, dict):
        return " ± ".join(_cell(value[key], decimals) for key in ("mean", "spread") if value[key] is not None)
    return str(value) if decimals is None else f"{value:.{decimals}f}"
