import numpy as np
from sklearn.neighbors import LocalOutlierFactor

from rasa_nlu_ext.models import leaders

DISTANCES = np.array(
    [
        [0, 0.198413, 0.307763, 0.971798, 0.679368],
        [0.198413, 0, 0.187032, 0.897253, 0.637271],
        [0.307763, 0.187032, 0, 0.887289, 0.714970],
        [0.971798, 0.897253, 0.887289, 0, 1.024240],
        [0.679368, 0.637271, 0.714970, 1.024240, 0],
    ]
)


def unit_vectors(n_rows, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(n_rows, 6))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_worked_case():
    clustering = leaders.leader_clustering(np.linalg.cholesky(1 - DISTANCES), radius=0.4, n_neighbours=2)
    np.testing.assert_allclose(clustering.outlier_factors, [0.9112, 1.2160, 0.9112, 3.2124, 2.3701], atol=1e-4)
    assert clustering.leaders.tolist() == [0, 4, 3]
    assert clustering.leader_of.tolist() == [0, 0, 0, 3, 4]


def test_outlier_factors_match_scikit_learn_when_computed_in_parts(monkeypatch):
    monkeypatch.setattr(leaders, "_CELLS_AT_ONCE", 500)
    vectors = unit_vectors(80)
    expected = -LocalOutlierFactor(n_neighbors=5, metric="cosine").fit(vectors).negative_outlier_factor_
    np.testing.assert_allclose(leaders.leader_clustering(vectors).outlier_factors, expected, rtol=1e-4)


def test_leaders_cover_their_followers_and_not_each_other():
    vectors = unit_vectors(200)
    heads, leader_of, _ = leaders.leader_clustering(vectors, radius=0.3)
    assert (1 - (vectors * vectors[leader_of]).sum(axis=1)).max() <= 0.3
    assert (1 - vectors[heads] @ vectors[heads].T + np.eye(len(heads))).min() > 0.3


def test_one_row_and_equal_rows():
    for n_rows in (1, 4):
        clustering = leaders.leader_clustering(np.tile(unit_vectors(1), (n_rows, 1)))
        assert clustering.leaders.tolist() == [0]
        np.testing.assert_allclose(clustering.outlier_factors, 1)


def test_intent_distances_match_the_definition(monkeypatch):
    monkeypatch.setattr(leaders, "_CELLS_AT_ONCE", 20)
    intents = [unit_vectors(size, seed=size) for size in (1, 3, 7)]
    expected = [[np.mean([*(1 - a @ b.T).min(axis=1), *(1 - a @ b.T).min(axis=0)]) for b in intents] for a in intents]
    np.testing.assert_allclose(leaders.intent_distances(intents), expected, atol=1e-9)
