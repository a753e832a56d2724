"""Labels such as `book+pay`, which stand for several intents at once."""

from collections import Counter
from collections.abc import Sequence

import numpy as np


def label_parts(labels: Sequence[str], symbol: str | None) -> np.ndarray:
    """(labels, intents), with a one where a label has the intent. No two rows are equal."""
    parts = [_split(label, symbol) for label in labels]
    uses = Counter(parts)
    # `a+b` and `b+a` are two labels to Rasa, so each gets one more intent, of its own.
    parts = [found | {label} if uses[found] > 1 else found for label, found in zip(labels, parts, strict=True)]
    intents = sorted(frozenset().union(*parts))
    return np.array([[intent in found for intent in intents] for found in parts], np.float32)


def _split(label: str, symbol: str | None) -> frozenset[str]:
    parts = label.split(symbol) if symbol else [label]
    return frozenset(parts if all(parts) else [label])  # `learn_c++` is one intent


def label_scores(evidence: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """(messages, labels), from each intent's evidence of 0 to 1: `a+b` beats `a` where that for b is over a half."""
    return (evidence - 0.5) @ parts.T
