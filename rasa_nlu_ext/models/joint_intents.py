"""The joint model's confidences in its intents.

The linear layer is as sure of gibberish as of anything else. So LVQ prototypes are placed among the fine-tuned vectors,
which give the ceiling that the other classifiers have, and a second opinion that also knows spelling.
"""

from dataclasses import dataclass

import numpy as np

from rasa_nlu_ext.models import confidence
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq
from rasa_nlu_ext.models.metric import Inputs

_PREFIX = "lvq."
# The ceilings were fitted on pretrained vectors, and fine-tuning draws even gibberish a little toward the prototypes.
_CEILING_POWER = 1.25


@dataclass(frozen=True)
class JointIntents:
    lvq: LVQ
    sharpness: float  # of the linear layer's logits

    @classmethod
    def fit(
        cls, inputs: Inputs, labels: np.ndarray, held_out: tuple[np.ndarray, np.ndarray] | None, *, seed: int
    ) -> "JointIntents":
        """`held_out` has the logits and labels of examples that the encoder had not yet seen."""
        lvq = train_lvq(inputs, labels, LVQSettings.beside_a_network(seed))
        return cls(lvq, confidence.fit_sharpness(*held_out, typical=1.0) if held_out else 1.0)

    def confidences(self, logits: np.ndarray, inputs: Inputs) -> np.ndarray:
        """(messages, intents), from the mean of the two calibrated scores."""
        scores, ceilings = self.lvq.scores_and_ceilings(inputs)
        both = self.sharpness * logits + self.lvq.sharpness * scores
        return confidence.confidences(both, 0.5, ceilings**_CEILING_POWER)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"sharpness": np.array([self.sharpness])} | {_PREFIX + k: v for k, v in self.lvq.arrays().items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "JointIntents":
        own = {name.removeprefix(_PREFIX): array for name, array in arrays.items() if name.startswith(_PREFIX)}
        return cls(LVQ.from_arrays(own), arrays["sharpness"].item())
