import math

import numpy as np
import pytest
import tensorflow as tf

from rasa_nlu_ext.models.routing import length, route, squash


def test_squash_by_hand():
    found = squash(tf.constant([[3.0, 4.0], [0.0, -1.0], [0.0, 0.0]]))
    np.testing.assert_allclose(found, [[0.6 * 25 / 26, 0.8 * 25 / 26], [0, -0.5], [0, 0]], atol=1e-6)


def test_a_zero_vector_has_a_finite_gradient():
    zero = tf.Variable([[0.0, 0.0]])
    with tf.GradientTape() as tape:
        result = length(squash(zero))
    assert np.isfinite(tape.gradient(result, zero)).all()


# Both inputs vote (1, 0) for the first output. For the second they vote (0, 1) and (0, -1), which cancel.
VOTES = tf.constant([[[[1.0, 0], [0, 1]], [[1, 0], [0, -1]]]])


def test_outputs_competing_by_hand():
    # Couplings of a half give the sum (1, 0), and so the length 1/2.
    np.testing.assert_allclose(route(VOTES, iterations=1, among="outputs")[0], [[0.5, 0], [0, 0]], atol=1e-6)
    # The logits become (0.5, 0), the couplings 0.62246, the sum 1.24492, and its length 1.54982 / 2.54982.
    np.testing.assert_allclose(route(VOTES, iterations=2, among="outputs")[0], [[0.60782, 0], [0, 0]], atol=1e-5)
    # A gain of 2 gives the sum (2, 0).
    np.testing.assert_allclose(route(VOTES, iterations=1, among="outputs", gain=2)[0, 0], [0.8, 0], atol=1e-6)


def test_inputs_competing_by_hand():
    votes = tf.constant([[[[3.0, 0]], [[3, 0]], [[-3, 0]]]])
    # The mean (1, 0) squashes to 1/2, so the logits become (1.5, 1.5, -1.5) and the odd one out loses its say.
    total = 3 * (2 * math.exp(1.5) - math.exp(-1.5)) / (2 * math.exp(1.5) + math.exp(-1.5))
    assert route(votes, iterations=1, among="inputs")[0, 0, 0].numpy() == pytest.approx(0.5)
    assert route(votes, iterations=2, among="inputs")[0, 0, 0].numpy() == pytest.approx(total**2 / (1 + total**2))


@pytest.mark.parametrize("among", ["inputs", "outputs"])
def test_padding_has_no_say(among):
    votes = np.random.default_rng(0).normal(size=(1, 5, 3, 4)).astype(np.float32)
    padded = route(tf.constant(votes), iterations=3, among=among, present=tf.constant([[1.0, 1, 1, 0, 0]]))
    np.testing.assert_allclose(padded, route(tf.constant(votes[:, :3]), iterations=3, among=among), atol=1e-6)
