"""Writes dense features to messages and reads them back.

Beside the features that Rasa's components read, a message carries some for our classifiers alone, under attributes
that Rasa's never look at: the encoder's inner vector, and in training the vectors of the label's name.
"""

import hashlib

import numpy as np
from rasa.shared.nlu.constants import FEATURE_TYPE_SENTENCE
from rasa.shared.nlu.training_data.features import Features
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.encoders.encoder import Encoding


class DenseFeatures(Features):
    def fingerprint(self) -> str:
        """Rasa hashes the printed form of every array in training, which takes longer than encoding."""
        digest = hashlib.sha1(repr((self.type, self.origin, self.attribute)).encode(), usedforsecurity=False)
        digest.update(self.features.tobytes())
        return digest.hexdigest()


def name_attribute(label_attribute: str) -> str:
    return f"{label_attribute}_as_text"


def add_sentence_features(message: Message, attribute: str, encoding: Encoding, origin: str) -> None:
    message.add_features(DenseFeatures(encoding.sentence[None], FEATURE_TYPE_SENTENCE, attribute, origin))
    if encoding.inner.size:
        message.add_features(DenseFeatures(encoding.inner[None], FEATURE_TYPE_SENTENCE, f"{attribute}_inner", origin))


def dense_parts(message: Message, attribute: str, kind: str, featurizers: list[str] | None) -> list[np.ndarray]:
    """The dense arrays of `kind`, sentence or sequence, in pipeline order. Unlike Rasa's getter, it copies nothing."""
    attributes = attribute, f"{attribute}_inner"
    return [
        features.features
        for features in message.features
        if features.type == kind
        and features.attribute in attributes
        and isinstance(features.features, np.ndarray)
        and (not featurizers or features.origin in featurizers)
    ]
