"""How hard two intents are to tell apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.checks.likeness import Views, intent_rows, sample
from rasa_nlu_ext.checks.suspicion import Measures
from rasa_nlu_ext.models.leaders import intent_distances, leader_clustering, nearest_neighbours
from rasa_nlu_ext.vectors import unit_rows

# These were chosen on intents that had been cut in two at random.
_MAX_SAMPLE = 100
_N_CANDIDATES = 3
_N_NEIGHBOURS = 3
_SPELLING_SHARE = 0.25
_GAP_WEIGHT = 2.0
_LEADER_WEIGHT = 0.25
_MIN_EVIDENCE = 0.1
_N_CLOSEST_PAIRS = 3


class Overlap(NamedTuple):
    """`score` runs from 0.5, just worth reporting, towards 1. `closest` holds pairs of rows."""

    first: int
    second: int
    score: float
    leader_distance: float
    share_crossing: float
    closest: list[tuple[int, int]]


def overlaps(views: Views, labels: np.ndarray, measures: Measures, is_judged: np.ndarray) -> Iterator[Overlap]:
    """Each judged intent is tried against the few with the nearest means, and those most often its examples' rivals."""
    rivals = labels[measures.rival.nearest.astype(int)]
    members = intent_rows(labels)
    if len(members) < 2:
        return
    means = np.stack([views.meaning[rows].mean(axis=0) for rows in members])
    nearest, _ = nearest_neighbours(unit_rows(means), _N_CANDIDATES)
    pairs, samples = set(), []
    for intent, rows in enumerate(members):
        at_home = rows[measures.is_at_home[rows]]
        samples.append(sample(at_home if len(at_home) > _N_NEIGHBOURS else rows, _MAX_SAMPLE))
        frequent = [rival for rival, _ in Counter(rivals[rows].tolist()).most_common(_N_CANDIDATES)]
        for rival in (*frequent, *nearest[intent].tolist()):
            if rival != intent and is_judged[intent] and is_judged[rival]:
                pairs.add((min(intent, rival), max(intent, rival)))
    centre = views.meaning.mean(axis=0)
    for first, second in sorted(pairs):
        if overlap := _overlap(views, centre, (first, second), samples[first], samples[second]):
            yield overlap


def _overlap(
    views: Views, centre: np.ndarray, pair: tuple[int, int], ones: np.ndarray, others: np.ndarray
) -> Overlap | None:
    rows, split = np.concatenate([ones, others]), len(ones)
    meaning, spelling = views.meaning[rows], views.spelling[rows]
    cosines = (1 - _SPELLING_SHARE) * meaning @ meaning.T + _SPELLING_SHARE * spelling @ spelling.T
    np.fill_diagonal(cosines, 0)
    across = cosines[:split, split:].copy()
    # How much more alike examples are inside the two than across them, out of all that sets them off from the bot.
    inside = np.mean(
        [part.sum() / (len(part) * (len(part) - 1)) for part in (cosines[:split, :split], cosines[split:, split:])]
    )
    gap = (inside - across.mean()) / max(inside - (1 - _SPELLING_SHARE) * (meaning @ centre).mean(), 0.1)
    # How often a near neighbour is in the other intent, where 1 is as often as if the two were shuffled.
    np.fill_diagonal(cosines, -np.inf)
    neighbours = np.argpartition(-cosines, _N_NEIGHBOURS - 1, axis=1)[:, :_N_NEIGHBOURS]
    share_crossing = float(((neighbours >= split) != (np.arange(len(rows)) >= split)[:, None]).mean())
    mixing = share_crossing / (2 * across.size / (len(rows) * (len(rows) - 1)))
    evidence = mixing - _GAP_WEIGHT * gap - _MIN_EVIDENCE
    if evidence < 0:
        return None
    leaders = [vectors[leader_clustering(vectors).leaders] for vectors in (meaning[:split], meaning[split:])]
    leader_distance = float(intent_distances(leaders)[0, 1])
    evidence -= _LEADER_WEIGHT * leader_distance
    if evidence < 0:
        return None
    closest = []
    for _ in range(_N_CLOSEST_PAIRS):
        one, other = np.unravel_index(across.argmax(), across.shape)
        closest.append((int(ones[one]), int(others[other])))
        across[one], across[:, other] = -np.inf, -np.inf
    return Overlap(*pair, float(1 / (1 + np.exp(-3 * evidence))), leader_distance, share_crossing, closest)
