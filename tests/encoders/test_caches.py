import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rasa_nlu_ext.encoders import graph_cache, vector_cache
from rasa_nlu_ext.encoders.loading import open_encoder
from tests.checkpoints import make_checkpoint


class Counting:
    def __init__(self, model):
        self.encoder = open_encoder(model)
        self.digest = self.encoder.digest
        self.seen = []

    def encode(self, texts):
        self.seen += texts
        return self.encoder.encode(texts)

    def vectors(self, texts):
        encodings = vector_cache.cached_encodings(self, texts, with_pieces=True)
        return np.vstack([rows for encoding in encodings for rows in (encoding.sentence, encoding.pieces)])


def test_only_new_lines_are_encoded_and_results_stay_the_same(tiny_model, empty_cache):
    encoder = Counting(tiny_model)
    cold = encoder.vectors(["one", "two", "one"])
    assert np.array_equal(encoder.vectors(["one", "two", "one", "three"])[: len(cold)], cold)
    assert encoder.seen == ["one", "two", "three"]


def test_other_weights_get_other_vectors(tmp_path, empty_cache):
    before = Counting(str(make_checkpoint(tmp_path / "model"))).vectors(["one"])
    after = Counting(str(make_checkpoint(tmp_path / "model", seed=1))).vectors(["one"])
    assert not np.allclose(before, after)


def test_the_oldest_vectors_make_room(tiny_model, empty_cache, monkeypatch):
    monkeypatch.setattr(vector_cache, "MAX_BYTES", 300_000)
    encoder = Counting(tiny_model)
    for round_ in range(15):
        encoder.vectors([f"line {round_} {number}" for number in range(100)])
    assert (empty_cache / "vectors-1.sqlite").stat().st_size < 500_000
    encoder.seen.clear()
    encoder.vectors(["line 0 0", "line 14 99"])
    assert encoder.seen == ["line 0 0"]


def test_an_altered_vector_is_encoded_again(tiny_model, empty_cache):
    encoder = Counting(tiny_model)
    wanted = encoder.vectors(["one"])
    with sqlite3.connect(empty_cache / "vectors-1.sqlite") as database:
        database.execute("UPDATE vectors SET value = zeroblob(length(value))")
    assert np.array_equal(encoder.vectors(["one"]), wanted)


@pytest.mark.parametrize(("old", "new"), [(b"SQLite", b"ruined"), (b"checksum", b"checksun")])
def test_a_ruined_database_is_replaced(tiny_model, empty_cache, old, new):
    encoder = Counting(tiny_model)
    wanted = encoder.vectors(["one"])
    path = empty_cache / "vectors-1.sqlite"
    path.write_bytes(path.read_bytes().replace(old, new))
    for _ in range(3):
        assert np.array_equal(encoder.vectors(["one"]), wanted)
    assert len(encoder.seen) == 3  # at first, with no cache, and into the new one


def test_a_locked_database_is_kept(tiny_model, empty_cache, monkeypatch):
    encoder, connect = Counting(tiny_model), sqlite3.connect
    encoder.vectors(["one"])
    monkeypatch.setattr(sqlite3, "connect", lambda path, timeout: connect(path, timeout=0))
    with connect(empty_cache / "vectors-1.sqlite") as other_run:
        other_run.execute("BEGIN EXCLUSIVE")
        encoder.vectors(["one"])
    encoder.vectors(["one"])
    assert encoder.seen == ["one", "one"]


def test_concurrent_runs_agree(tiny_model, empty_cache, caplog):
    texts = [f"line {number}" for number in range(600)]
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: Counting(tiny_model).vectors(texts), range(4))
    assert all(np.array_equal(first, other) for other in others)
    assert "cache" not in caplog.text


def test_everything_works_where_no_cache_can_be_written(tiny_model, tmp_path, monkeypatch):
    wanted = Counting(tiny_model).vectors(["one"])
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert np.array_equal(Counting(tiny_model).vectors(["one"]), wanted)


def test_a_damaged_graph_is_built_again(tiny_model, empty_cache):
    path = open_encoder(tiny_model).path
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    assert open_encoder(tiny_model).path.read_bytes() == whole


def test_the_oldest_graphs_make_room(tiny_model, empty_cache, tmp_path, monkeypatch):
    oldest = open_encoder(tiny_model).path
    monkeypatch.setattr(graph_cache, "MAX_BYTES", 2.5 * oldest.stat().st_size)
    newer = [open_encoder(str(make_checkpoint(tmp_path / str(seed), seed=seed))).path for seed in (1, 2)]
    assert set(oldest.parent.iterdir()) == set(newer)
