"""Fits how sharply scores should turn into class probabilities, allowing that some labels are wrong."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

_MIN_NOISE, _MAX_NOISE = 1e-3, 0.45


def fit_softmax(scores: np.ndarray, labels: np.ndarray, *, typical: float) -> tuple[np.ndarray, float]:
    """Weights w and a noise rate e that make `labels` most likely, for (kinds, examples, classes) held-out `scores`.

    The true class has the probabilities softmax(w . scores). The label is that class or, with probability e, any other.
    A weak prior holds each weight near `typical`, which matters where the examples are few or all easy.
    """
    examples, n_others = np.arange(len(labels)), scores.shape[2] - 1

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        noise, weights = expit(parameters[0]), typical * np.exp(parameters[1:])
        probabilities = softmax(np.tensordot(weights.astype(scores.dtype), scores, 1), axis=1)
        own = probabilities[examples, labels].astype(float)
        likelihoods = (1 - noise) * own + noise * (1 - own) / n_others
        advantages = scores[:, examples, labels] - np.einsum("kec,ec->ke", scores, probabilities)
        by_weights = weights * (advantages @ ((1 - noise - noise / n_others) * own / likelihoods))
        by_noise = (((1 - own) / n_others - own) / likelihoods).sum() * noise * (1 - noise)
        prior = 2 * parameters[1:] @ parameters[1:]
        return prior - np.log(likelihoods).sum(), np.append(-by_noise, 4 * parameters[1:] - by_weights)

    bounds = [(logit(_MIN_NOISE), logit(_MAX_NOISE))] + [(-5, 5)] * len(scores)
    best = minimize(loss, [logit(0.1)] + [0] * len(scores), jac=True, bounds=bounds).x
    return typical * np.exp(best[1:]), float(expit(best[0]))
