"""Vectorisers against each other, on a dialogue corpus."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any, get_args

import numpy as np
from tqdm import tqdm

from rasa_nlu_ext.cli.arguments import distinct
from rasa_nlu_ext.cli.compare_corpus_splits import Split, corpus_splits
from rasa_nlu_ext.cli.comparison import Column, Comparison, score, short_name
from rasa_nlu_ext.data.corpus import Corpus
from rasa_nlu_ext.data.corpus_files import read_corpus
from rasa_nlu_ext.data.wording import count
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.embed import embed
from rasa_nlu_ext.encoders.terms import main_language
from rasa_nlu_ext.encoders.vector_files import has_subwords
from rasa_nlu_ext.encoders.vectorisers import (
    VectoriserName,
    VectoriserSettings,
    centre_of,
    centred,
    fit_word_vectoriser,
)
from rasa_nlu_ext.encoders.word_vectors import WordVectors, train_word_vectors
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.ranking import true_ranks
from rasa_nlu_ext.models.replies import context_vectors
from rasa_nlu_ext.rows import Rows

VECTORISERS = get_args(VectoriserName)
DEFAULT_TURNS = (1, 3)
_CUTS = (1, 2, 5)


def compare_corpus(path: Path, arguments: argparse.Namespace) -> Comparison:
    corpus = read_corpus(path, keep_contacts=arguments.keep_contacts)
    test = read_corpus(arguments.test, keep_contacts=arguments.keep_contacts) if arguments.test else None
    lengths = sorted(distinct(arguments.turns or DEFAULT_TURNS))
    dealt = corpus_splits(corpus, test, n_turns=max(lengths), n_folds=arguments.folds, seed=arguments.seed)
    splits = [split for split in dealt if len(split.folds)]
    if not splits:
        raise UserError(
            "There are too few dialogues to rank each reply against nine from others that nothing was fitted on. "
            "Add dialogues, or use fewer --folds."
        )
    notes = [
        f"± is the standard deviation over folds{' of the test file' if test else ''}. Chance is 0.1, 0.2 and 0.5."
    ]
    names = distinct(arguments.vectorisers or VECTORISERS)
    wants_words = arguments.language or arguments.bigrams or arguments.word_vectors
    if wants_words and names == ["encoder"]:
        raise UserError("--language, --bigrams and --word-vectors do nothing to an encoder. Add other --vectorisers.")
    if not (arguments.vectorisers or wants_words or find_spec("gensim")):
        names = ["encoder"]
        notes.append("Install rasa-nlu-ext[words] to see the word baselines too.")

    rows = []
    for name, vectorise in _contestants(names, corpus, splits, arguments, notes):
        ranks: dict[int, list[np.ndarray]] = defaultdict(list)
        began = perf_counter()
        for split in tqdm(splits, desc=name, delay=2, leave=False, disable=None):
            vectors = vectorise(split)
            for length in lengths:
                contexts = context_vectors(vectors, split.contexts[:, :length])
                found = true_ranks(contexts, vectors, split.candidates, np.random.default_rng(arguments.seed))
                ranks[length] += [found[split.folds == fold] for fold in np.unique(split.folds)]
        seconds = round(perf_counter() - began, 3)
        for length in lengths:
            recalls = {f"r10@{cut}": score([fold <= cut for fold in ranks[length]]) for cut in _CUTS}
            rows.append({"vectoriser": name, "turns": length, **recalls, "seconds": seconds})

    n_tested = sum(len(split.folds) for split in splits)
    if n_skipped := len((test or corpus).replies) - n_tested:
        notes.append(f"Not tested, for want of nine replies from other dialogues: {count(n_skipped, 'pair')}.")
    n_dialogues = len(set(corpus.dialogues))
    method = f"tested on {count(n_tested, 'pair')}" if test else f"{arguments.folds}-fold cross-validation"
    heading = (
        f"{count(len(corpus.replies), 'pair')} in {count(n_dialogues, 'dialogue')}, {method}, seed {arguments.seed}"
    )
    setup: dict[str, Any] = {"kind": "corpus", "pairs": len(corpus.replies), "dialogues": n_dialogues}
    setup |= {"tested_pairs": n_tested, "folds": arguments.folds, "seed": arguments.seed}
    columns = [Column("vectoriser", "Vectoriser"), Column("turns", "Turns", 0)]
    columns += [*(Column(f"r10@{cut}", f"R10@{cut}", 3) for cut in _CUTS), Column("seconds", "Time, s", 1)]
    return Comparison(setup, heading, columns, rows, notes)


def _contestants(
    names: list[str], corpus: Corpus, splits: list[Split], arguments: argparse.Namespace, notes: list[str]
) -> Iterator[tuple[str, Callable[[Split], Rows]]]:
    """Each with a function that fits it on a split and gives the vectors of the test's texts."""
    if word_names := [name for name in names if name != "encoder"]:
        language = arguments.language or main_language(corpus.turns)
        notes.append(f"The language of stop words and stems: {language}.")
        trained: dict[tuple[int, bool], WordVectors] = {}
    for name in word_names:
        path = None if name == "tfidf" else arguments.word_vectors
        if path and name == "fasttext" and not has_subwords(Path(path)):
            path = None
            notes.append("fasttext was trained on the corpus, since the file of word vectors has no n-grams.")
        settings = VectoriserSettings(name, None, language, arguments.bigrams, path)  # type: ignore[arg-type]
        yield name, _word_contestant(settings, arguments.seed, trained)
    if "encoder" in names or arguments.model:
        texts = distinct([*corpus.turns, *(text for split in splits for text in split.texts)])
        for model in distinct(arguments.model or [default_model(corpus.turns)]):
            yield short_name(model), _encoder_contestant(model, texts)


def _word_contestant(
    settings: VectoriserSettings, seed: int, trained: dict[tuple[int, bool], WordVectors]
) -> Callable[[Split], Rows]:
    def vectorise(split: Split) -> Rows:
        def train_once(documents: list[list[str]], *, subwords: bool, seed: int) -> WordVectors:
            if (key := (id(split), subwords)) not in trained:
                trained[key] = train_word_vectors(documents, subwords=subwords, seed=seed)
            return trained[key]

        return fit_word_vectoriser(settings, split.training, seed=seed, train=train_once)(split.texts)

    return vectorise


def _encoder_contestant(model: str, texts: list[str]) -> Callable[[Split], Rows]:
    row_of = {text: row for row, text in enumerate(texts)}
    all_vectors = cache(lambda: embed(texts, model))

    def vectorise(split: Split) -> Rows:
        known = sorted({row_of[turn] for dialogue in split.training for turn in dialogue})
        return centred(all_vectors()[[row_of[text] for text in split.texts]], centre_of(all_vectors()[known]))

    return vectorise
