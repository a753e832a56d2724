"""Which examples each epoch shows, and how fast the weights move."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from rasa_nlu_ext.models.tagging import Example

_MIN_EPOCHS, _MAX_EPOCHS = 3, 40
# The numbers below were chosen on dev sets for an encoder of this shape, and are scaled for others.
_WIDTH, _DEPTH = 384, 6
_ENCODER_RATE = 3.5e-4
_EPOCHS_TIMES_ROOT_OF_EXAMPLES = 400

_MIN_PLAIN_EXAMPLES = 60
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.15, 400


def automatic_epochs(n_examples: int, *, width: int) -> int:
    """Work grows as the root of the data. A wider encoder learns more from each pass."""
    epochs = _EPOCHS_TIMES_ROOT_OF_EXAMPLES / math.sqrt(n_examples) * min(1, _WIDTH / width) ** 0.8
    return min(max(round(epochs), _MIN_EPOCHS), _MAX_EPOCHS)


def automatic_batch_size(n_examples: int) -> int:
    return 8 if n_examples < 200 else 16


def automatic_rate(*, width: int, depth: int) -> float:
    return _ENCODER_RATE * min(1, _WIDTH / width) * math.sqrt(_DEPTH / max(depth, _DEPTH))


def piece_drop_rate(n_epochs: int) -> float:
    """The share of sub-words that is blanked. The more often an example is seen, the more it needs disguising."""
    return min(0.2, 0.014 * n_epochs)


def epoch_examples(examples: Sequence[Example], rng: random.Random, *, for_intents: bool) -> list[Example]:
    """Shuffled. Unless intents are wanted, examples without entities are sampled: they may be nearly all there is."""
    annotated = [example for example in examples if example.spans]
    plain = [example for example in examples if not example.spans]
    if not for_intents:
        plain = rng.sample(plain, min(len(plain), max(len(annotated), _MIN_PLAIN_EXAMPLES)))
    return rng.sample(annotated + plain, len(annotated) + len(plain))


def held_out_examples(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """A sample that leaves each intent at least two examples."""
    by_intent = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_intent[example.intent].append(example)
    spare = [example for found in by_intent.values() for example in found[2:]]
    return rng.sample(spare, min(len(spare), round(_HELD_OUT_SHARE * len(examples)), _MAX_HELD_OUT))
