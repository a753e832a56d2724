"""Annotated spans as one tag a token, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.models.crf import UNKNOWN

Tokens = Sequence[tuple[int, int]]
OUTSIDE = 0


class Label(NamedTuple):
    entity: str
    role: str = ""
    group: str = ""


class Span(NamedTuple):
    start: int
    end: int
    label: Label


class Example(NamedTuple):
    text: str
    intent: str
    spans: tuple[Span, ...]  # in order, and not overlapping
    unclear: tuple[tuple[int, int], ...] = ()  # stretches that are taught neither as an entity nor as none


class Entity(NamedTuple):
    start: int
    end: int
    label: Label
    confidences: tuple[float, ...]  # one for each field of the label


def covered(tokens: Tokens, start: int, end: int) -> range:
    """The tokens that overlap a stretch of text."""
    return range(
        bisect_right(tokens, start, key=lambda token: token[1]), bisect_left(tokens, end, key=lambda token: token[0])
    )


def whole_tokens(tokens: Tokens, start: int, end: int) -> range | None:
    """The tokens of a stretch of text, unless it has none or cuts through one."""
    found = covered(tokens, start, end)
    return found if found and tokens[found[0]][0] >= start and tokens[found[-1]][1] <= end else None


class TagScheme:
    """BIO tags: 0 is outside, and label n begins with 2n + 1 and continues with 2n + 2.

    A tag's score is the sum of its parts' scores. So what is learnt of one role, one type, or of where entities begin,
    serves every tag that shares the part.
    """

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = sorted(set(labels))
        self._begin = {label: 2 * index + 1 for index, label in enumerate(self.labels)}
        parts_of = [["outside"], *(_parts(label, place) for label in self.labels for place in "BI")]
        self.parts = sorted({part for parts in parts_of for part in parts})
        # (parts, tags)
        self.membership = np.array([[part in parts for parts in parts_of] for part in self.parts], np.float32)

        tags = np.arange(len(parts_of))
        continues, label_of = (tags > 0) & (tags % 2 == 0), (tags - 1) // 2
        self.barriers = np.where(continues & (label_of[:, None] != label_of), -np.inf, 0).astype(np.float32)
        # (field, label, label): whether two labels agree in type, in role and in group.
        fields = np.array(self.labels, dtype=object).reshape(-1, len(Label._fields)).T
        self._alike = (fields[:, :, None] == fields[:, None, :]).astype(np.float64)

    def tags(self, example: Example, tokens: Tokens) -> np.ndarray:
        tags = np.full(len(tokens), OUTSIDE, np.int32)
        for start, end in example.unclear:
            tags[covered(tokens, start, end)] = UNKNOWN
        for start, end, label in example.spans:
            if inside := whole_tokens(tokens, start, end):
                tags[inside] = self._begin[label] + 1
                tags[inside[0]] = self._begin[label]
            else:  # a swapped value has fused with the word beside it
                tags[covered(tokens, start, end)] = UNKNOWN
        # A fused value may have taken the token on which its neighbour began.
        return without_loose_ends(tags)

    def entities(self, path: Sequence[int], marginals: np.ndarray, tokens: Tokens) -> list[Entity]:
        """A type's confidence is the least of: it begins here, it continues on each token, and it stops there."""
        begins, continues = marginals[:, 1::2], marginals[:, 2::2]
        found = []
        for first, tag in enumerate(path):
            if tag % 2:
                stop = first + 1
                while stop < len(path) and path[stop] == tag + 1:
                    stop += 1
                alike = self._alike[:, tag // 2]
                rows = np.concatenate([begins[first : first + 1], continues[first + 1 : stop]])
                confidences = (rows @ alike.T).min(axis=0, initial=1).tolist()
                if stop < len(path):
                    confidences[0] = min(confidences[0], max(0.0, 1 - float(continues[stop] @ alike[0])))
                found.append(Entity(tokens[first][0], tokens[stop - 1][1], self.labels[tag // 2], tuple(confidences)))
        return found


def without_loose_ends(tags: np.ndarray) -> np.ndarray:
    """`tags` with UNKNOWN for the rest of any entity whose beginning is missing."""
    result, previous = tags.tolist(), OUTSIDE
    for index, tag in enumerate(result):
        if tag > 0 and tag % 2 == 0 and previous not in (tag - 1, tag):
            result[index] = UNKNOWN
        previous = result[index]
    return np.array(result, np.int32)


def type_part(entity: str, place: str) -> str:
    return f"{place} of type {entity}"


def _parts(label: Label, place: str) -> list[str]:
    parts = [place, f"type {label.entity}", type_part(label.entity, place)]
    parts += [f"{field} {value}" for field, value in (("role", label.role), ("group", label.group)) if value]
    return [*parts, f"label {list(label)}"]
