"""Which dialogues a vectoriser is fitted on, and which replies it then ranks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.cli.arguments import distinct
from rasa_nlu_ext.data.corpus import Corpus
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.folds import deal_folds
from rasa_nlu_ext.models.ranking import draw_candidates
from rasa_nlu_ext.models.replies import padded


class Split(NamedTuple):
    """Dialogues to fit on, and the test that follows, which is the same for every vectoriser."""

    training: list[list[str]]
    texts: list[str]  # of the test; the next two hold rows of them
    contexts: np.ndarray
    candidates: np.ndarray
    folds: np.ndarray


def corpus_splits(corpus: Corpus, test: Corpus | None, *, n_turns: int, n_folds: int, seed: int) -> Iterator[Split]:
    """Copies of a dialogue share a fold, and one that is in the test file is not fitted on."""
    random, tested = np.random.default_rng(seed), test or corpus
    content_of = {dialogue: tuple(turns) for dialogue, turns in tested.by_dialogue().items()}
    contents = distinct(content_of.values())
    fold_of = dict(zip(contents, deal_folds([""] * len(contents), n_folds, random).tolist(), strict=True))
    dialogues = corpus.by_dialogue().values()
    for held_out in [range(n_folds)] if test else [range(fold, fold + 1) for fold in range(n_folds)]:
        training = [turns for turns in dialogues if fold_of.get(tuple(turns), -1) not in held_out]
        folds = {dialogue: fold_of[content] for dialogue, content in content_of.items() if fold_of[content] in held_out}
        replies = [reply for reply in tested.replies if tested.dialogues[reply] in folds]
        if test and not training:
            raise UserError("Every dialogue of the corpus is also in the test file. Leave out --test, or give another.")
        if not replies or not training:
            continue
        texts = distinct(text for dialogue in folds for text in content_of[dialogue])
        row_of = {text: row for row, text in enumerate(texts)}
        contexts = [[row_of[tested.turns[turn]] for turn in tested.context(reply, n_turns)] for reply in replies]
        owners = [tested.dialogues[reply] for reply in replies]
        true_rows = np.array([row_of[tested.turns[reply]] for reply in replies])
        candidates = draw_candidates(true_rows, np.array(owners), random)
        usable = candidates[:, 0] >= 0
        pair_folds = np.array([folds[owner] for owner in owners])
        yield Split(training, texts, padded(contexts, n_turns)[usable], candidates[usable], pair_folds[usable])
