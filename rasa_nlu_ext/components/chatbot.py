"""The part of RetrievalSelector that replies from a dialogue corpus."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rasa_nlu_ext.components.base import State
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.data.corpus import MAX_TURN_CHARACTERS, Corpus, tidy
from rasa_nlu_ext.encoders.vectorisers import VectoriserSettings, fit_vectoriser, restore_vectoriser
from rasa_nlu_ext.models.replies import SHORTLIST, ContextIndex, padded
from rasa_nlu_ext.options import bounded
from rasa_nlu_ext.rows import Rows, stacked

# How much further than the best context an alternative may be: in all, and through its earlier turns, which weigh less.
_MARGIN, _HISTORY_MARGIN = 0.15, 0.03
_REMEMBERED_TURNS = 1024


@dataclass(frozen=True)
class ChatbotSettings(VectoriserSettings):
    context_turns: int = bounded(3, 1, 20)
    sample_from: int = bounded(3, 1, 100)
    min_similarity: float = bounded(0.45, 0.01, 1)


class Reply(NamedTuple):
    text: str
    similarity: float
    answers: str  # the turn that it follows in the corpus


def write_chatbot(corpus: Corpus, settings: ChatbotSettings, folder: Path, *, seed: int) -> State:
    folder.mkdir()
    texts, rows = corpus.distinct_turns()
    vectoriser, vectors = fit_vectoriser(settings, list(corpus.by_dialogue().values()), texts, seed=seed)
    chains = [
        [rows[turn] for turn in (reply, *corpus.context(reply, settings.context_turns))] for reply in corpus.replies
    ]
    state, arrays = vectoriser.store(folder)
    # Copies of a pair would crowd the others out of a shortlist.
    arrays["pairs"] = np.unique(padded(chains, 1 + settings.context_turns), axis=0)
    if sparse.issparse(vectors):
        arrays |= {"values": vectors.data, "columns": vectors.indices, "starts": vectors.indptr}
    else:
        arrays["vectors"] = vectors.astype(np.float16)
    save_arrays(folder, arrays)
    return {"texts": texts, "width": vectors.shape[1], "vectoriser": state}


class Chatbot:
    def __init__(self, settings: ChatbotSettings, state: State, folder: Path) -> None:
        arrays = load_arrays(folder)
        self._settings = settings
        self._vectoriser = restore_vectoriser(settings, (state["vectoriser"], arrays), folder)
        self._vectoriser(["hello"])  # a missing extra shows now, and not at the first message
        self._texts: list[str] = state["texts"]
        self._row_of = {text: row for row, text in enumerate(self._texts)}
        if "vectors" in arrays:
            self._vectors = arrays.pop("vectors").astype(np.float32)
        else:
            parts = arrays["values"], arrays["columns"], arrays["starts"]
            self._vectors = sparse.csr_matrix(parts, shape=(len(self._texts), state["width"]))
        self._pairs = arrays["pairs"]  # a reply, then its context
        self._index = ContextIndex(self._vectors, self._pairs[:, 1:])
        # A user's turn comes again as part of the next contexts.
        self._vector = lru_cache(_REMEMBERED_TURNS)(self._turn_vector)

    def reply(self, turns: Sequence[str], said: Collection[str], *, seed: str) -> Reply | None:
        """A reply to the conversation's `turns` that is none of `said`, or None if no such reply is near."""
        recent = [tidy(turn[:MAX_TURN_CHARACTERS]) for turn in turns[-self._settings.context_turns :]]
        matches = self._index.search(stacked([self._vector(turn) for turn in reversed(recent)]), SHORTLIST + len(said))
        # Earlier turns choose among the replies that fit the last one. They never make up for it.
        near = matches.last_turn_scores >= self._settings.min_similarity
        taken, choices, best_gain = set(map(_wording, said)), list[Reply](), -np.inf
        for pair, score, last_turn_score in zip(*(column[near].tolist() for column in matches), strict=True):
            if len(choices) == self._settings.sample_from or (choices and score < choices[0].similarity - _MARGIN):
                break
            text, answers = (self._texts[row] for row in self._pairs[pair, :2])
            gain = score - last_turn_score  # what the earlier turns add
            if _wording(text) not in taken and gain >= best_gain - _HISTORY_MARGIN:
                best_gain = best_gain if choices else gain
                taken.add(_wording(text))
                choices.append(Reply(text, score, answers))
        return random.Random(seed.encode(errors="replace")).choice(choices) if choices else None

    def _turn_vector(self, text: str) -> Rows:
        return self._vectors[[self._row_of[text]]] if text in self._row_of else self._vectoriser([text])


def _wording(text: str) -> str:
    """Equal for replies that differ in case, spaces or their closing stop."""
    return "".join(tidy(text).casefold().split()).rstrip(".!。！")
