"""A linear-chain conditional random field (Lafferty et al. 2001).

A path of tags y scores sum_t emissions[t, y_t] + transitions[y_(t-1), y_t], and its probability is proportional to
exp(score). Every path sets out from tag 0, before the first token. A score of -inf forbids a tag or a transition.
"""

from typing import NamedTuple

import numpy as np

# In place of a tag: any tag is right for this token.
UNKNOWN = -1


class Posterior(NamedTuple):
    log_partition: np.ndarray  # (batch,)
    marginals: np.ndarray  # (batch, tokens, tags), zero past each length
    transition_counts: np.ndarray  # (tags, tags): expected, summed over the batch


class Loss(NamedTuple):
    value: np.ndarray  # (batch,)
    emission_gradient: np.ndarray
    transition_gradient: np.ndarray


def posterior(emissions: np.ndarray, transitions: np.ndarray, lengths: np.ndarray) -> Posterior:
    """Forward-backward on emissions of (batch, tokens, tags), rescaled at each token so that a step is one product."""
    n_texts, n_tokens, n_tags = emissions.shape
    present = np.arange(n_tokens)[:, None] < lengths
    scores = np.where(present[..., None], emissions.swapaxes(0, 1), np.zeros(1))
    peaks = scores.max(axis=2, keepdims=True)
    local, moves = np.exp(scores - peaks), np.exp(transitions, dtype=np.float64)

    forward, scales = np.zeros((n_tokens + 1, n_texts, n_tags)), np.empty((n_tokens, n_texts, 1))
    forward[0, :, 0] = 1
    for token in range(n_tokens):
        reached = forward[token] @ moves * local[token]
        scales[token] = reached.sum(axis=1, keepdims=True)
        forward[token + 1] = reached / scales[token]

    local *= present[..., None] / scales
    backward = np.ones_like(local)
    for token in range(n_tokens - 1, 0, -1):
        np.copyto(backward[token - 1], (local[token] * backward[token]) @ moves.T, where=present[token, :, None])

    return Posterior(
        ((np.log(scales) + peaks)[..., 0] * present).sum(axis=0),
        (forward[1:] * backward * present[..., None]).swapaxes(0, 1),
        moves * (forward[:-1].reshape(-1, n_tags).T @ (local * backward).reshape(-1, n_tags)),
    )


def negative_log_likelihood(
    emissions: np.ndarray, transitions: np.ndarray, tags: np.ndarray, lengths: np.ndarray
) -> Loss:
    """-log P of all paths that agree with `tags`, (batch, tokens), and the gradients of its sum."""
    agrees = (tags[..., None] == np.arange(emissions.shape[2])) | (tags[..., None] == UNKNOWN)
    free = posterior(emissions, transitions, lengths)
    bound = posterior(np.where(agrees, emissions, -np.inf), transitions, lengths)
    return Loss(*(everywhere - agreeing for everywhere, agreeing in zip(free, bound, strict=True)))


def viterbi(emissions: np.ndarray, transitions: np.ndarray) -> list[int]:
    """The best path through emissions of (tokens, tags)."""
    into = np.ascontiguousarray(transitions.T)
    every_tag = np.arange(len(into))
    best, origins = transitions[0] + emissions[0], []
    for scores in emissions[1:]:
        candidates = into + best
        origins.append(candidates.argmax(axis=1))
        best = candidates[every_tag, origins[-1]] + scores
        best -= best.max()  # float32 would lose the differences on a long text
    path = [int(best.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]
