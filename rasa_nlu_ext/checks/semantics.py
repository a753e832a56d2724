"""What the examples' vectors say about them; shared by `outlier`, `mislabel` and `overlap`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.checks.comparison import tidy
from rasa_nlu_ext.checks.likeness import intent_rows, views_of
from rasa_nlu_ext.checks.mixing import Overlap, overlaps
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.checks.suspicion import UNRELATED, chances, measure
from rasa_nlu_ext.cpus import one_blas_thread
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import count, quote
from rasa_nlu_ext.encoders.embed import embed

MIN_EXAMPLES = 4
# Chosen on planted faults, and by reading what public bots get.
_LOW_CHANCE, _MIN_CHANCE, _HIGH_CHANCE = 0.25, 0.45, 0.9
# An intent that may hold anything loses an example only to another that has nearly the same text.
_MIN_COSINE_FROM_CATCH_ALL = 0.75
_CATCH_ALL_NAME = re.compile(
    r"(?:^|[\W_])(?:out[\W_]?of[\W_]?(?:scope|domain)|oos|ood|off[\W_]?topic|fallback|gibberish|nonsense)(?:$|[\W_])"
    r"|^(?:chit[\W_]?chat|small[\W_]?talk|faq|others?|none|unknown|junk|misc|inform|enter[\W_]?data)$",
    re.IGNORECASE,
)
# Encoders know little about "y" or "cu".
_MIN_BYTES = 4
_MAX_NAMED = 20
_CODE = re.compile(r"(?<![!-~])[!-~]*[0-9@][!-~]*")
_MIN_SHARE_OF_WORDS = 0.3


class Suspect(NamedTuple):
    """`nearest` is the most similar example of the intent that it seems to belong to; None for an outlier."""

    example: Example
    chance: float
    nearest: Example | None
    nearest_at_home: Example


class Semantics:
    """Copies of a text within an intent count once. Rows are sorted, so the order of files does not matter."""

    def __init__(self, keys: dict[Example, str], settings: Settings) -> None:
        copies: dict[tuple[str, str], list[Example]] = {}
        for example, key in keys.items():
            copies.setdefault((example.label, key), []).append(example)
        rows = sorted(copies)
        self._copies = [copies[row] for row in rows]
        self.examples = [min(examples, key=lambda example: example.text) for examples in self._copies]
        self.names, self._labels = _numbered([label for label, _ in rows])
        texts = [tidy(example.text) for example in self.examples]
        self._views = views_of(texts, embed(texts, settings.model), self._labels)
        self.measures = measure(texts, self._views, self._labels, _numbered([key for _, key in rows])[1])
        self._is_value = np.array([_is_mostly_values(example) for example in self.examples])
        self._is_large = np.bincount(self._labels) >= MIN_EXAMPLES
        self._is_catch_all = np.array(
            [
                bool(_CATCH_ALL_NAME.search(name) or {name, name.partition("/")[0]} & set(settings.catch_all))
                or self._is_value[rows].mean() > 0.5
                for name, rows in zip(self.names, intent_rows(self._labels), strict=True)
            ]
        )

    def notes(self) -> Iterator[str]:
        small = [name for name, is_large in zip(self.names, self._is_large, strict=True) if not is_large]
        if small:
            names = ", ".join(map(quote, small[:_MAX_NAMED]))
            rest = f" and {len(small) - _MAX_NAMED:,} more" if len(small) > _MAX_NAMED else ""
            yield (
                f"{count(len(small), 'intent is', 'intents are')} too small to judge for outliers, mislabels and "
                f"overlap, with under {MIN_EXAMPLES} different examples: {names}{rest}."
            )

    @cached_property
    def overlaps(self) -> list[Overlap]:
        # Threads that share each of many small products stall when a core is busy.
        with one_blas_thread():
            return list(overlaps(self._views, self._labels, self.measures, self._is_large & ~self._is_catch_all))

    @cached_property
    def suspects(self) -> list[Suspect]:
        mislabelled, foreign = chances(self.measures)
        overlapping = {frozenset((overlap.first, overlap.second)) for overlap in self.overlaps}
        is_judged = self._is_large[self._labels] & ~(self._is_value & self._is_catch_all[self._labels])
        needed = np.where(self.measures.own.in_meaning < UNRELATED, _LOW_CHANCE, _MIN_CHANCE)
        suspects = []
        for row in np.flatnonzero((mislabelled + foreign >= needed) & is_judged):
            chance, nearest = float(mislabelled[row] + foreign[row]), int(self.measures.rival.nearest[row])
            pair = frozenset(self._labels[[row, nearest]].tolist())
            if mislabelled[row] > foreign[row] and len(pair) == 2:
                # Between overlapping intents, the fault is with the pair and not with the line.
                if pair in overlapping or not self._is_convincing(row, nearest, chance):
                    continue
                better: Example | None = self.examples[nearest]
            elif self._is_catch_all[self._labels[row]] or self._says_little(row):
                continue
            else:
                better = None
            at_home = self.examples[int(self.measures.own.nearest[row])]
            suspects += [Suspect(example, chance, better, at_home) for example in self._copies[row]]
        return suspects

    def _is_convincing(self, row: int, nearest: int, chance: float) -> bool:
        if self._is_catch_all[self._labels[row]]:
            is_close = self._views.meaning[row] @ self._views.meaning[nearest] >= _MIN_COSINE_FROM_CATCH_ALL
            return is_close and chance >= _HIGH_CHANCE and not self._is_catch_all[self._labels[nearest]]
        # An encoder puts slang and rare words that it does not know near almost anything.
        is_doubtful = self.measures.has_faint_rival[row] or self._says_little(row)
        return chance >= (_HIGH_CHANCE if is_doubtful else _MIN_CHANCE)

    def _says_little(self, row: int) -> bool:
        return self._is_value[row] or len(self.examples[row].text.encode(errors="replace")) < _MIN_BYTES


def _numbered(names: list[str]) -> tuple[list[str], np.ndarray]:
    """The different names in order of appearance, and each one's number."""
    numbers: dict[str, int] = {}
    numbered = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return list(numbers), numbered


def _is_mostly_values(example: Example) -> bool:
    """Whether annotations, numbers and addresses leave few words for the encoder to go by."""
    text = example.text
    spans = [entity[:2] for entity in example.entities] + [match.span() for match in _CODE.finditer(text)]
    if not spans:
        return not any(map(str.isalpha, text))
    covered = {index for start, end in spans for index in range(max(start, 0), min(end, len(text)))}
    n_free = sum(character.isalpha() for index, character in enumerate(text) if index not in covered)
    return n_free < _MIN_SHARE_OF_WORDS * sum(map(str.isalnum, text))
