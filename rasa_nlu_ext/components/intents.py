"""Writes a classifier's confidences to a message."""

from collections.abc import Sequence

import numpy as np
from rasa.shared.nlu.constants import INTENT, INTENT_RANKING_KEY
from rasa.shared.nlu.training_data.message import Message


def ranking(labels: Sequence[str], confidences: np.ndarray, length: int) -> list[tuple[str, float]]:
    """The `length` best labels (all for 0), best first, with Python floats: the server cannot send NumPy's."""
    best = np.argsort(-confidences, kind="stable")[: length or None]
    return [(labels[index], confidence) for index, confidence in zip(best, confidences[best].tolist(), strict=True)]


def set_intent(message: Message, ranked: list[tuple[str, float]]) -> None:
    """An empty ranking gives what Rasa's own classifiers give when they have no model."""
    entries = [{"name": name, "confidence": confidence} for name, confidence in ranked]
    message.set(INTENT, dict(entries[0]) if entries else {"name": None, "confidence": 0.0}, add_to_output=True)
    message.set(INTENT_RANKING_KEY, entries, add_to_output=True)
