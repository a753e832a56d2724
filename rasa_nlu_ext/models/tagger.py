"""Token vectors in, entities and intent logits out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rasa_nlu_ext.models import crf, tagger_head
from rasa_nlu_ext.models.known_values import KnownValues
from rasa_nlu_ext.models.lexicon import Lexicon, folded_words
from rasa_nlu_ext.models.tagging import OUTSIDE, Entity, Example, Label, TagScheme, Tokens, type_part
from rasa_nlu_ext.models.token_features import feature_names, mark_shared_pieces, match_feature, token_features

# In logits, all chosen on dev sets.
_LISTED_HEAD_START = 4.0  # what a match of a type's lookup or regex is worth before training
_KNOWN_BONUS = 2.0  # for a value that was annotated in training
_UNSEEN_PENALTY = 1.0  # times log(1 + examples), for a type that was never annotated in the likely intent


@dataclass(frozen=True)
class Tagger:
    scheme: TagScheme
    intents: list[str]
    lexicon: Lexicon  # the user's lookups and regexes
    known: KnownValues
    weights: dict[str, np.ndarray]  # the head's, and "plausibility": (intents, tags), from 0 to 1

    @classmethod
    def untrained(cls, examples: Sequence[Example], lexicon: Lexicon, *, width: int) -> "Tagger":
        scheme = TagScheme(span.label for example in examples for span in example.spans)
        intents = sorted({example.intent for example in examples})
        features, n_parts = feature_names(lexicon), len(scheme.parts)
        tags = np.zeros((3, width + len(features), n_parts), np.float32)
        unit = 1 / (tagger_head.FEATURE_SCALE * tagger_head.PART_SCALE)
        tags[0, width, scheme.parts.index("outside")] = unit * np.log(scheme.membership.shape[1])
        for channel in lexicon.channels:
            for place in "BI":
                if (part := type_part(channel[1], place)) in scheme.parts:
                    row = width + features.index(match_feature(channel, place))
                    tags[0, row, scheme.parts.index(part)] = unit * _LISTED_HEAD_START
        weights = {
            "tags": tags,
            "transitions": np.zeros((n_parts, n_parts), np.float32),
            "intents": np.zeros((2, width + len(features), len(intents)), np.float32),
            "plausibility": _plausibility(examples, scheme, intents),
        }
        return cls(scheme, intents, lexicon, KnownValues.of(examples), weights)

    def take_over(self, earlier: "Tagger") -> None:
        """Copy the weights of the features, parts and intents that an earlier model has too."""
        features = [feature_names(tagger.lexicon) for tagger in (self, earlier)]
        width = self.weights["tags"].shape[1] - len(features[0])
        inputs = _common(*([*range(width), *names] for names in features))
        parts, intents = _common(self.scheme.parts, earlier.scheme.parts), _common(self.intents, earlier.intents)
        for name, rows, columns in ("tags", inputs, parts), ("transitions", parts, parts), ("intents", inputs, intents):
            new, old = ((..., *np.ix_(rows[side], columns[side])) for side in (0, 1))
            self.weights[name][new] = earlier.weights[name][old]

    def predict(self, text: str, tokens: Tokens, vectors: np.ndarray) -> tuple[list[Entity], np.ndarray]:
        features = token_features(text, tokens, self.lexicon)
        mark_shared_pieces(features, vectors)
        emissions, (logits,) = tagger_head.scores(self.weights, self.scheme.membership, vectors[None], features[None])
        odds = np.exp(logits - logits.max())
        emissions += np.log(odds / odds.sum() @ self.weights["plausibility"])
        for entity, match in self.known.find(folded_words(text, tokens)):
            begins, continues = self._known_bonuses[entity]
            emissions[match.start] += begins
            emissions[match.start + 1 : match.stop] += continues

        path = crf.viterbi(emissions, self._transitions)
        if all(tag == OUTSIDE for tag in path):
            return [], logits
        (marginals,) = crf.posterior(emissions[None], self._transitions, np.array([len(path)])).marginals
        return self.scheme.entities(path, marginals, tokens), logits

    @cached_property
    def _transitions(self) -> np.ndarray:
        return tagger_head.transition_scores(self.weights, self.scheme.membership) + self.scheme.barriers

    @cached_property
    def _known_bonuses(self) -> dict[str, np.ndarray]:
        types = {label.entity for label in self.scheme.labels}
        rows = {entity: [self.scheme.parts.index(type_part(entity, place)) for place in "BI"] for entity in types}
        return {entity: _KNOWN_BONUS * self.scheme.membership[pair] for entity, pair in rows.items()}

    def as_json(self) -> dict[str, Any]:
        """All but the weights."""
        names = {"labels": self.scheme.labels, "intents": self.intents}
        return {**names, "lexicon": self.lexicon.as_json(), "known": asdict(self.known)}

    @classmethod
    def from_json(cls, stored: dict[str, Any], weights: dict[str, np.ndarray]) -> "Tagger":
        scheme = TagScheme(Label(*fields) for fields in stored["labels"])
        return cls(scheme, stored["intents"], Lexicon(**stored["lexicon"]), KnownValues(**stored["known"]), weights)


def _plausibility(examples: Sequence[Example], scheme: TagScheme, intents: list[str]) -> np.ndarray:
    """The more examples an intent has without some type, the less likely the type is in it."""
    sizes = Counter(example.intent for example in examples)
    seen = {(example.intent, span.label.entity) for example in examples for span in example.spans}
    result = np.ones((len(intents), scheme.membership.shape[1]), np.float32)
    for row, intent in zip(result, intents, strict=True):
        unseen = np.array([(intent, label.entity) not in seen for label in scheme.labels], bool)
        row[1:][unseen.repeat(2)] = (1 + sizes[intent]) ** -_UNSEEN_PENALTY
    return result


def _common(first: Sequence[Any], second: Sequence[Any]) -> np.ndarray:
    """(2, n): the places in each list of the names that are in both."""
    places = {name: index for index, name in enumerate(second)}
    return np.array([(index, places[name]) for index, name in enumerate(first) if name in places], int).reshape(-1, 2).T
