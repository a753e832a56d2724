from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from rasa_nlu_ext.models import crf
from rasa_nlu_ext.models.tagging import Label, TagScheme

BARRIERS = TagScheme([Label("a"), Label("b")]).barriers
N_TAGS = len(BARRIERS)
LENGTHS = np.array([4, 1, 3])


@pytest.fixture(params=range(6))
def case(request):
    random = np.random.default_rng(request.param)
    transitions = random.normal(0, 1, BARRIERS.shape) + (BARRIERS if request.param % 2 else 0)
    return random.normal(0, 3, (len(LENGTHS), max(LENGTHS), N_TAGS)), transitions


def every_path(emissions, transitions):
    paths = np.array(list(product(range(N_TAGS), repeat=len(emissions))))
    scores = [
        sum(emissions[t, y] + transitions[path[t - 1] if t else 0, y] for t, y in enumerate(path)) for path in paths
    ]
    return paths, np.array(scores)


def test_partition_and_marginals_match_brute_force(case):
    emissions, transitions = case
    found = crf.posterior(emissions, transitions, LENGTHS)
    for index, length in enumerate(LENGTHS):
        paths, scores = every_path(emissions[index, :length], transitions)
        assert found.log_partition[index] == pytest.approx(logsumexp(scores))
        expected = np.einsum("p,pty->ty", np.exp(scores - logsumexp(scores)), np.eye(N_TAGS)[paths])
        np.testing.assert_allclose(found.marginals[index, :length], expected, atol=1e-12)
        assert not found.marginals[index, length:].any()


TAGS = np.array([[1, 2, 0, 3], [3, 0, 0, 0], [0, crf.UNKNOWN, 1, 0]])


def test_likelihood_matches_brute_force(case):
    emissions, transitions = case
    found = crf.negative_log_likelihood(emissions, transitions, TAGS, LENGTHS).value
    for index, length in enumerate(LENGTHS):
        paths, scores = every_path(emissions[index, :length], transitions)
        agree = ((paths == TAGS[index, :length]) | (TAGS[index, :length] == crf.UNKNOWN)).all(axis=1)
        assert found[index] == pytest.approx(logsumexp(scores) - logsumexp(scores[agree]))


def test_gradients_match_finite_differences(case):
    gradients = crf.negative_log_likelihood(*case, TAGS, LENGTHS)[1:]
    for array, gradient in zip(case, gradients, strict=True):
        for place in np.ndindex(array.shape):
            values = []
            for step in 1e-5, -2e-5:
                array[place] += step
                values.append(crf.negative_log_likelihood(*case, TAGS, LENGTHS).value.sum())
            array[place] += 1e-5
            assert gradient[place] == pytest.approx((values[0] - values[1]) / 2e-5, abs=1e-6)


def test_viterbi_matches_brute_force(case):
    emissions, transitions = case
    for rows, length in zip(emissions, LENGTHS, strict=True):
        paths, scores = every_path(rows[:length], transitions)
        assert crf.viterbi(rows[:length], transitions) == paths[scores.argmax()].tolist()


def test_an_entity_cannot_continue_what_never_began():
    emissions = np.float32([[0, 1, 50, 0, 0], [0, 0, 0, 1, 40]])
    assert crf.viterbi(emissions, BARRIERS) == [3, 4]


def test_long_and_extreme_input_stays_finite():
    emissions = np.random.default_rng(0).normal(0, 40, (1, 3000, N_TAGS)).astype(np.float32)
    found = crf.posterior(emissions, BARRIERS, np.array([3000]))
    np.testing.assert_allclose(found.marginals.sum(axis=2), 1)
