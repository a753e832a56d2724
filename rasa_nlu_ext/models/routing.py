"""Squash and dynamic routing (Sabour et al. 2017), for the capsule classifier and the induction network."""

from typing import Literal

from rasa_nlu_ext.models.arrays import Array, library, softmax

_TINY = 1e-12  # keeps the gradient of a length finite at zero


def length(vectors: Array) -> Array:
    xp = library(vectors)
    return xp.sqrt(xp.sum(vectors * vectors, axis=-1) + _TINY)


def squash(vectors: Array) -> Array:
    """Keeps each vector's direction, and turns its length n into n² / (1 + n²)."""
    norms = length(vectors)[..., None]
    return vectors * (norms / (1 + norms * norms))


def route(
    votes: Array,
    *,
    iterations: int,
    among: Literal["outputs", "inputs"],
    gain: float = 1.0,
    present: Array | None = None,
) -> Array:
    """Output capsules of (batch, outputs, width), from `votes` of (batch, inputs, outputs, width).

    From zero logits, repeat: couplings = softmax(logits); outputs = squash(gain * sum(couplings * votes));
    logits += votes . outputs. The softmax makes either the outputs compete for each input, or the inputs for each
    output. `present`, (batch, inputs), is 0 where an input is padding.
    """
    xp = library(votes)
    logits = xp.zeros_like(votes[..., 0])
    if present is not None:
        votes = votes * present[:, :, None, None]
        logits += (present[:, :, None] - 1) * 1e9
    for remaining in reversed(range(iterations)):
        couplings = softmax(logits, axis=2 if among == "outputs" else 1)
        outputs = squash(gain * xp.sum(couplings[..., None] * votes, axis=1))
        if remaining:
            logits += xp.sum(votes * outputs[:, None], axis=3)
    return outputs
