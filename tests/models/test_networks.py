"""The capsule and induction networks, on arrays."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models import capsules, descent
from rasa_nlu_ext.models.capsule_task import CapsuleTask, capsule_scores
from rasa_nlu_ext.models.capsules import CapsuleSettings
from rasa_nlu_ext.models.induction import InductionSettings, InductionTask, induction_scores
from rasa_nlu_ext.models.labels import membership
from rasa_nlu_ext.models.lstm import bilstm
from rasa_nlu_ext.models.metric import NGRAM_WIDTH, Entries, Points
from rasa_nlu_ext.models.multi_intent import label_parts, label_scores
from rasa_nlu_ext.vectors import unit_rows


def train(task, settings, **changes):
    arguments = {"epochs": settings.epochs, "learning_rate": settings.learning_rate, "seed": 0, "title": "Network"}
    return descent.train(task, np.zeros(len(task.labels), bool), **arguments | changes)


def test_margin_loss_by_hand():
    loss = capsules.margin_loss(
        tf.constant([[0.95, 0.05, 0.1], [0.6, 0.5, 0.8]]), tf.constant([[1.0, 0, 0], [1, 0, 1]])
    )
    np.testing.assert_allclose(loss, [0, 0.3**2 + 0.5 * 0.4**2 + 0.1**2], atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"use_bilstm": False}, {"use_capsules": False}])
def test_training_and_use_agree_and_padding_has_no_effect(options):
    random, settings = np.random.default_rng(0), CapsuleSettings(**options)
    tokens, sentences = (random.normal(size=shape).astype(np.float32) for shape in [(4, 9, 6), (4, 5)])
    weights = capsules.initial_weights(settings, tokens[0], unit_rows(sentences[:3]), random)
    weights["votes"] *= 30
    counts = np.array([9, 4, 1, 0], np.int32)  # what lies past them is noise, not zeros

    def lengths(rows, width, kind=np.asarray):
        whole = sentences[rows] / 5, np.zeros((4, NGRAM_WIDTH), np.float32)[rows]
        inputs = map(kind, [tokens[rows, :width], counts[rows], *whole])
        return capsules.capsule_lengths(settings, {name: kind(x) for name, x in weights.items()}, *inputs)

    together = lengths(slice(None), 9)
    np.testing.assert_allclose(lengths(slice(None), 9, tf.constant), together, atol=1e-5)
    for row, count in enumerate(counts):
        np.testing.assert_allclose(lengths([row], max(count, 1))[0], together[row], atol=1e-5)
    tokens[1, 3] += 1
    assert np.abs(lengths([1], 9)[0] - together[1]).max() > 1e-4


@pytest.mark.parametrize(
    ("options", "learns"), [({}, True), ({"use_capsules": False}, True), ({"use_bilstm": False}, False)]
)
def test_only_the_bilstm_learns_word_order(options, learns):
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    words = random.normal(size=(12, 8)).astype(np.float32)
    tokens = [words[[random.integers(2, 12), label, 1 - label, random.integers(2, 12)]] for label in labels]
    no_ngrams = Entries(np.zeros(0, np.float32), np.zeros(0, np.int32), np.zeros(201, np.int32))
    blank = Points(np.zeros((200, 3), np.float32), no_ngrams, labels)
    settings = CapsuleSettings(epochs=12, learning_rate=0.01, **options)
    weights = train(CapsuleTask(settings, tokens, blank, labels, np.eye(2, dtype=np.float32)), settings)
    accuracy = np.mean(capsule_scores(settings, weights, tokens, blank).argmax(axis=1) == labels)
    assert accuracy > 0.95 if learns else accuracy < 0.7


def test_the_lstm_in_use_is_tensorflows_even_where_cells_fill_up():
    random = np.random.default_rng(0)
    kernels, biases, inputs = (random.normal(size=x).astype(np.float32) for x in [(2, 9, 12), (2, 12), (2, 30, 6)])
    arguments = kernels, 3 + biases, inputs, np.array([30, 30], np.int32)
    np.testing.assert_allclose(bilstm(*arguments), bilstm(*map(tf.constant, arguments)), atol=1e-5)


def test_a_pair_wins_only_where_both_its_intents_are_present():
    labels = ["a", "a+b", "b", "c++"]
    evidence = np.array([[0.9, 0.8, 0.1], [0.9, 0.4, 0.1], [0.1, 0.3, 0.2], [0.2, 0.2, 0.9], [0.9, 0.1, 0.8]])
    best = label_scores(evidence, label_parts(labels, "+")).argmax(axis=1)
    assert [labels[index] for index in best] == ["a+b", "a", "b", "c++", "a"]
    np.testing.assert_array_equal(label_parts(labels, None), np.eye(4))


@given(st.lists(st.text("ab+", min_size=1, max_size=5), min_size=1, unique=True))
def test_every_label_can_win(labels):
    parts = label_parts(labels, "+")
    assert label_scores(parts, parts).argmax(axis=1).tolist() == list(range(len(labels)))


def clusters(n_each, seed):
    """Twelve classes that differ in eight columns, beside eight columns of louder noise."""
    labels = np.arange(12).repeat(n_each)
    centres = np.random.default_rng(0).normal(size=(12, 16)) * np.repeat([1, 0], 8)
    noise = np.random.default_rng(seed).normal(size=(len(labels), 16)) * np.repeat([0.5, 1.5], 8)
    return unit_rows(centres[labels] + noise).astype(np.float32), labels


@pytest.mark.parametrize("relation", ["cosine", "neural_tensor"])
def test_induction_beats_class_means_and_is_calibrated(relation, capsys):
    (vectors, labels), (new, answers) = clusters(20, 1), clusters(50, 2)
    settings = InductionSettings(relation=relation, epochs=20)
    weights = train(InductionTask(settings, vectors, labels), settings)
    probabilities = softmax(weights["sharpness"] * induction_scores(settings, weights, new), axis=1)
    accuracy = np.mean(probabilities.argmax(axis=1) == answers)
    assert accuracy > np.mean((new @ unit_rows(membership(labels, 12) @ vectors).T).argmax(axis=1) == answers) + 0.05
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)
    assert weights["classes"].shape == (12, 16)
    assert "Network: 100%" in capsys.readouterr().err


@pytest.mark.parametrize("n_each", [2, 7, 3000])
def test_an_episode_has_a_bounded_size_and_never_asks_what_it_shows(n_each):
    (vectors, labels), random = clusters(n_each, 1), np.random.default_rng(0)
    task = InductionTask(InductionSettings(intents_per_episode=4), vectors, labels)
    support, present, queries, wanted = task.batch(task.epoch(np.arange(len(labels)), random)[0], random)
    assert support.shape == (4, 5, 16)
    assert wanted.sum(axis=0).tolist() == [min(2, n_each // 2)] * 4
    assert not (support[present > 0][:, None] == queries).any()


def test_seeds_decide_and_fine_tuning_goes_on_from_the_earlier_weights():
    (vectors, labels), settings = clusters(6, 1), InductionSettings(epochs=2, routing_iterations=1)
    task = InductionTask(settings, vectors, labels)
    first, again, other = (train(task, settings, seed=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first["transform"], again["transform"])
    assert np.abs(first["transform"] - other["transform"]).max() > 1e-3
    tuned = train(task, settings, earlier=first, learning_rate=1e-6)
    np.testing.assert_allclose(tuned["transform"], first["transform"], atol=1e-4)
    assert tuned["sharpness"] == first["sharpness"]
    with pytest.raises(UserError, match=r"other features.*without --finetune"):
        train(InductionTask(settings, vectors[:, :9], labels), settings, earlier=first)
