import gzip
import pickle
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from scipy import sparse

from rasa_nlu_ext.encoders.terms import Terms, main_language
from rasa_nlu_ext.encoders.vectorisers import VectoriserSettings, fit_word_vectoriser
from rasa_nlu_ext.encoders.word_vectors import load_word_vectors
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.ranking import draw_candidates, true_ranks
from rasa_nlu_ext.models.replies import ContextIndex, context_vectors
from rasa_nlu_ext.rows import unit_length

DIALOGUES = [["kittens purr", "puppies bark"], ["kittens sleep", "trains whistle"]]


def fitted(name, **options):
    return fit_word_vectoriser(VectoriserSettings(name, language="en", **options), DIALOGUES, seed=0)


@pytest.mark.parametrize(
    ("language", "bigrams", "text", "expected"),
    [
        ("en", False, "The CATS aren't running!", ["cat", "run"]),
        ("en", True, "cats are running", ["cat", "run", "cat run"]),
        ("en", False, "How are you?", ["how", "are", "you"]),
        ("ru", False, "Кошки и собаки", ["кошк", "собак"]),
        ("none", True, "北京。", ["北", "京", "北 京"]),
    ],
)
def test_terms(language, bigrams, text, expected):
    assert Terms.for_language(language, bigrams=bigrams)(text) == expected


def test_the_language_is_detected_or_checked():
    assert main_language(["Wie geht es dir heute?", "Mir geht es sehr gut, danke."]) == "de"
    with pytest.raises(UserError, match="Choose from: ar"):
        Terms.for_language("english", bigrams=False)


def test_tfidf_equals_scikit_learns():
    from sklearn.feature_extraction.text import TfidfVectorizer

    ours, texts = fitted("tfidf"), ["kittens kittens bark", "unheard", "trains"]
    theirs = TfidfVectorizer(analyzer=ours.terms).fit([turn for turns in DIALOGUES for turn in turns])
    assert ours(texts).toarray() == pytest.approx(theirs.transform(texts).toarray(), abs=1e-6)


def test_weighting_favours_the_rare_word_and_only_fasttext_reads_typos():
    plain, weighted = fitted("word2vec"), fitted("tfidf-word2vec")
    assert np.array_equal(plain.word_vectors.table, weighted.word_vectors.table)
    by_mean, by_weight = (each(["kittens purr"])[0] @ each(["purr"])[0] for each in (plain, weighted))
    assert by_weight > by_mean
    assert not plain(["kittenz"]).any()
    assert (fitted("fasttext")(["kittenz", "kittens", "trains"]) @ fitted("fasttext")(["kittenz"])[0])[1:].argmax() == 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("w.txt", "w.vec.gz")),
        *((name, {"binary": True}) for name in ("w.bin", "w.bin.gz")),
        ("w.glove", {"write_header": False}),
    ],
)
def test_word_vectors_come_from_a_file(tmp_path, name, options):
    vectors = KeyedVectors(3)
    vectors.add_vectors(["Kittens", "cats", "trains"], np.array([[1, 0, 0], [1, 0.1, 0], [0, 0, 1]], np.float32))
    vectors.save_word2vec_format(str(tmp_path / name), **options)
    rows = fitted("word2vec", word_vectors=str(tmp_path / name))(["cats", "kittens", "trains"])
    assert rows[1:] @ rows[0] == pytest.approx([1, 0], abs=0.1)
    with pytest.raises(UserError, match="no character n-grams"):
        fitted("fasttext", word_vectors=str(tmp_path / name))


@pytest.mark.parametrize("header", ["", "2 2\r\n"])
def test_word_vectors_saved_on_windows(tmp_path, header):
    (tmp_path / "w.txt").write_bytes(f"\ufeff{header}cats 1 0\r\ncafé\t0\t1 \r\n\r\n".encode())
    assert load_word_vectors(tmp_path / "w.txt").words == ["cats", "café"]


def test_vectors_of_other_words_are_refused(tmp_path):
    (tmp_path / "w.txt").write_text("kittens_NOUN 1 0\n")
    with pytest.raises(UserError, match="none of the corpus's words"):
        fitted("word2vec", word_vectors=str(tmp_path / "w.txt"))


def test_fasttext_files_spell_unknown_words_as_gensim_does(tmp_path):
    model = FastText([["kittens", "purr"]], vector_size=4, min_count=1, bucket=500, workers=1)
    save_facebook_model(model, str(tmp_path / "cc.bin"))
    (tmp_path / "cc.bin.gz").write_bytes(gzip.compress((tmp_path / "cc.bin").read_bytes()))
    with pytest.raises(UserError, match="Unpack it"):
        load_word_vectors(tmp_path / "cc.bin.gz")
    table = load_word_vectors(tmp_path / "cc.bin", ["котята"])
    assert table.table[table.rows("котята")].astype(float).mean(axis=0) == pytest.approx(model.wv["котята"], abs=1e-3)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (pickle.dumps([1]), "is a pickle"),
        (b"3 2\na 1 2\nb 1\n", "w.txt:3: This line is not a word and 2 numbers"),
        (b"3 2\na 1 2\n", "ends after 1 of"),
        (b"", "ends after 0 of"),
        (b"a,1,2\n", "w.txt:1: This line is not a word and its numbers"),
        (b"a 1 nan\n", "NaN"),
    ],
)
def test_bad_vector_files_are_refused(tmp_path, content, error):
    (tmp_path / "w.txt").write_bytes(content)
    with pytest.raises(UserError, match=error):
        load_word_vectors(tmp_path / "w.txt")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(UserError, match=r"rasa-nlu-ext\[words\]"):
        fitted("word2vec")


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_earlier_turns_count_half(kind):
    vectors = context_vectors(kind(np.eye(3, dtype=np.float32)), np.array([[2, 1, 0], [1, -1, -1]]))
    expected = [np.array([1, 2, 4]) / 21**0.5, [0, 1, 0]]
    assert sparse.csr_matrix(vectors).toarray() == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("has_faiss", [True, False])
def test_the_index_finds_what_exact_search_does(monkeypatch, has_faiss):
    if not has_faiss:
        monkeypatch.setitem(sys.modules, "faiss", None)
    random = np.random.default_rng(0)
    turns = unit_length(random.normal(size=(3050, 33)).astype(np.float32))
    contexts = random.integers(0, 3000, (3000, 2))
    exact, fast = ContextIndex(turns, contexts), ContextIndex(turns, contexts, max_exact=100)
    assert (fast._codes is not None) == has_faiss
    for query in turns[3000:].reshape(25, 2, 33):
        assert fast.search(query).pairs[:3].tolist() == exact.search(query).pairs[:3].tolist()


def test_candidates_are_distinct_and_from_other_dialogues():
    random = np.random.default_rng(0)
    replies, dialogues = random.integers(0, 25, 60), random.integers(0, 12, 60)
    for reply, dialogue, row in zip(replies, dialogues, draw_candidates(replies, dialogues, random), strict=True):
        assert row[0] == reply and len(set(row)) == 10
        assert not set(row[1:]) & set(replies[dialogues == dialogue])


def test_a_vectoriser_that_knows_nothing_scores_by_chance():
    candidates = np.tile(np.arange(10), (5000, 1))
    ranks = true_ranks(np.zeros((5000, 2)), np.zeros((10, 2)), candidates, np.random.default_rng(0))
    assert [(ranks <= cut).mean() for cut in (1, 2, 5)] == pytest.approx([0.1, 0.2, 0.5], abs=0.02)
