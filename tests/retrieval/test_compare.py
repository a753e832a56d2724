import csv
import json
import random
import string
from collections import Counter

import numpy as np
import pytest

from rasa_nlu_ext.cli import compare_corpus
from rasa_nlu_ext.cli.compare_classifiers import CLASSIFIERS
from rasa_nlu_ext.encoders.runtime import OnnxEncoder
from rasa_nlu_ext.models.folds import deal_folds, with_wrong_labels
from tests.retrieval.samples import topics, write_dialogues, write_nlu


@pytest.fixture
def data(tmp_path):
    return write_nlu(tmp_path / "nlu.yml", topics())


@pytest.fixture
def compare(command, tiny_model):
    return lambda *arguments: json.loads(command("compare", *arguments, "--model", tiny_model, "--format", "json"))


def dialogues(n_dialogues, seed=0):
    """Each keeps to one of 30 topics, but for its second turn. So the third is told only by the first."""
    words = ["".join(random.Random(topic).choices(string.ascii_lowercase, k=8)) for topic in range(30)]
    return [[f"{words[n % 30]} a{seed}{n}", f"hm{seed}{n}", f"{words[n % 30]} b{seed}{n}"] for n in range(n_dialogues)]


def without_times(result):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in result["rows"]]


def test_the_default_is_five_folds_of_six_classifiers(compare, command, data, tiny_model):
    rows = compare(data)["rows"]
    assert [row["classifier"] for row in rows] == ["nearest-neighbour", "class-means", "lvq1", "lvq2.1", "lvq3", "glvq"]
    assert all(len(row["accuracy"]["folds"]) == 5 for row in rows)
    assert rows[-1]["accuracy"]["mean"] > 90
    table = command("compare", data, "--model", tiny_model)
    assert f"{rows[0]['accuracy']['mean']:.1f} ± {rows[0]['accuracy']['spread']:.1f}" in table


def test_folds_follow_the_seed_and_not_the_files(compare, data, tmp_path):
    backwards = write_nlu(tmp_path / "b.yml", {name: texts[::-1] for name, texts in reversed(topics().items())})
    options = "--classifiers", "nearest-neighbour,glvq", "--noise"
    assert without_times(compare(data, *options)) == without_times(compare(backwards, *options))
    assert without_times(compare(data, *options)) != without_times(compare(data, "--seed", 1, *options))


def test_no_tested_line_is_trained_on(compare, tmp_path):
    choose = random.Random(0)
    noise = {name: ["".join(choose.choices(string.ascii_lowercase, k=9)) for _ in range(20)] for name in "abcd"}
    noise["a"] += [f"[{text}](copy)" for text in noise["a"]]
    (row,) = compare(write_nlu(tmp_path / "nlu.yml", noise), "--classifiers", "nearest-neighbour")["rows"]
    assert row["accuracy"]["mean"] < 50


def test_each_text_is_encoded_once(compare, data, empty_cache, monkeypatch):
    encoded, encode = Counter(), OnnxEncoder.encode
    monkeypatch.setattr(OnnxEncoder, "encode", lambda self, texts: encoded.update(texts) or encode(self, texts))
    compare(data, "--noise", "--classifiers", "class-means,glvq")
    assert set(encoded.values()) == {1} and len(encoded) == 33


def test_noise_spoils_training_and_not_the_test(compare, data):
    result = compare(data, "--test", data, "--noise", 0.3, "--classifiers", "nearest-neighbour")
    assert [result["rows"][0][key]["mean"] for key in ("accuracy", "spoiled_accuracy")] == [100, 70]
    assert "flatters every row: 30 test examples" in result["notes"][-1]


def test_every_classifier_runs(compare, data, tmp_path):
    test = write_nlu(tmp_path / "test.yml", topics(seed=1))
    rows = compare(data, "--test", test, "--classifiers", ",".join(CLASSIFIERS))["rows"]
    assert [row["classifier"] for row in rows if row["accuracy"]["mean"] > 40] == list(CLASSIFIERS)


def test_answers_of_retrieval_intents(compare, tmp_path):
    faq = write_nlu(tmp_path / "faq.yml", topics(prefix="faq/"))
    greet = write_nlu(tmp_path / "greet.yml", {"greet": ["hi", "hello"]})
    runs = [[faq], [faq, greet], [faq, greet, "--answers"]]
    assert [compare(*run, "--classifiers", "class-means")["labels"] for run in runs] == [3, 2, 3]


def test_mistakes_have_their_line_and_are_no_formulas(compare, data, tmp_path):
    texts = ['=HYPERLINK("x")', "+1 rain", "@SUM(A1)", "-2", "rain;=1+1", "дождь"]
    test, errors = write_nlu(tmp_path / "test.yml", {"unknown": texts}), tmp_path / "errors.csv"
    compare(data, "--test", test, "--classifiers", "glvq", "--errors", errors)
    with errors.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["file"], row["line"]) for row in rows] == [(str(test), str(line)) for line in range(5, 11)]
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts[:4]), "rain;'=1+1", "дождь"]


@pytest.mark.parametrize(
    ("intents", "arguments", "message"),
    [
        ({"a": ["x", "y"]}, [], "two intents or more"),
        ({"a": ["x"], "b": ["y"]}, [], "none can be held out"),
        (topics(), ["--classifiers", "glqv"], "Did you mean 'glvq'"),
        (topics(), ["--noise", "20"], "from 0.01 to 0.9"),
        (topics(), ["--lvq", "epoch=2"], "nearest valid one is 'epochs'"),
        (topics(), ["--lvq", "rule=lvq1"], "--classifiers lvq1"),
        (topics(), ["--errors", "nlu.yml"], "a .csv file"),
        (topics(), ["--bigrams"], "only for a dialogue corpus"),
        (topics(), ["--answers"], "no retrieval intents"),
    ],
)
def test_bad_calls_are_explained(command, tmp_path, intents, arguments, message):
    assert message in command("compare", write_nlu(tmp_path / "nlu.yml", intents), *arguments, status=2)


def test_folds_are_even_and_wrong_labels_are_wrong():
    labels, random = ["a"] * 11 + ["b"] * 7 + ["c"] * 2, np.random.default_rng(0)
    folds = deal_folds(labels, 5, random)
    assert np.bincount(folds).tolist() == [4] * 5 and set(np.bincount(folds[:11])) == {2, 3}
    assert sum(map(str.__ne__, labels, with_wrong_labels(labels, 0.25, random))) == 5


def test_a_corpus_gives_a_row_for_each_vectoriser_and_length(compare, tmp_path, tiny_model):
    corpus = write_dialogues(tmp_path / "chat.jsonl", dialogues(90))
    result = compare(corpus, "--test", write_dialogues(tmp_path / "test.jsonl", dialogues(60, seed=1)))
    rows = {(row["vectoriser"], row["turns"]): row for row in result["rows"]}
    names = "tfidf", "word2vec", "tfidf-word2vec", "fasttext", tiny_model
    assert list(rows) == [(name, turns) for name in names for turns in (1, 3)]
    assert all(row["r10@1"]["mean"] <= row["r10@2"]["mean"] <= row["r10@5"]["mean"] for row in rows.values())
    assert rows["tfidf", 1]["r10@1"]["mean"] < 0.2 and rows["tfidf", 3]["r10@1"]["mean"] > 0.45


def test_nothing_is_fitted_on_a_tested_dialogue(command, tmp_path, monkeypatch):
    fit, overlaps = compare_corpus.fit_word_vectoriser, []

    def watched(settings, training, **options):
        known, vectoriser = {turn for turns in training for turn in turns}, fit(settings, training, **options)
        return lambda texts: overlaps.append(known & set(texts)) or vectoriser(texts)

    monkeypatch.setattr(compare_corpus, "fit_word_vectoriser", watched)
    command(
        "compare", "--corpus", write_dialogues(tmp_path / "chat.jsonl", dialogues(40) * 2), "--vectorisers", "tfidf"
    )
    assert overlaps == [set()] * 5


def test_a_small_corpus_is_refused(command, tmp_path):
    assert "too few dialogues" in command("compare", write_dialogues(tmp_path / "chat.jsonl", dialogues(6)), status=2)


def test_bad_calls_on_a_corpus_are_explained(command, tmp_path):
    (tmp_path / "result.json").write_text('{"messages": []}')
    assert "write --corpus" in command("compare", tmp_path / "result.json", status=2)
    corpus = write_dialogues(tmp_path / "chat.jsonl", dialogues(40))
    assert "nothing to an encoder" in command("compare", corpus, "--vectorisers", "encoder", "--bigrams", status=2)
