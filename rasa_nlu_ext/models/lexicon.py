"""Finds listed values and regular expressions among a text's tokens."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rasa_nlu_ext.models.tagging import Example, Tokens, whole_tokens
from rasa_nlu_ext.text import word_spans


def folded_words(text: str, tokens: Tokens) -> list[str]:
    """Each token without regard to case, width, the composition of accents or the style of an apostrophe."""
    if text.isascii():
        return [text[start:end].lower() for start, end in tokens]
    words = (unicodedata.normalize("NFKC", text[start:end]).casefold() for start, end in tokens)
    return [word.replace("’", "'").replace("i\u0307", "i").replace(" ", "") for word in words]


def phrase_key(phrase: str) -> str:
    return " ".join(folded_words(phrase, word_spans(phrase)))


class PhraseTable:
    """A set of phrases, given as `phrase_key`s. The time to search a text does not grow with their number."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = set(keys) - {""}
        lengths = defaultdict(set)
        for key in self.keys:
            lengths[key.partition(" ")[0]].add(key.count(" ") + 1)
        self._lengths_by_first_word = {word: sorted(found, reverse=True) for word, found in lengths.items()}

    def find(self, words: Sequence[str]) -> Iterator[range]:
        """From the left, the longest match at each word that no earlier match has taken."""
        free = 0
        for first, word in enumerate(words):
            if first >= free:
                for length in self._lengths_by_first_word.get(word, ()):
                    if first + length <= len(words) and " ".join(words[first : first + length]) in self.keys:
                        free = first + length
                        yield range(first, free)
                        break


class Lexicon:
    """Named phrase tables and regular expressions. Each name of each kind is a channel."""

    def __init__(self, tables: Mapping[str, Iterable[str]], patterns: Mapping[str, Sequence[str]]) -> None:
        self._tables = {name: PhraseTable(tables[name]) for name in sorted(tables)}
        self._patterns = {
            name: [re.compile(pattern, re.IGNORECASE) for pattern in sorted(patterns[name])]
            for name in sorted(patterns)
        }
        self.channels = [*(("lookup", name) for name in self._tables), *(("regex", name) for name in self._patterns)]

    def find(self, text: str, tokens: Tokens) -> Iterator[tuple[int, range]]:
        """The channel and the tokens of each match. A match counts only if it is made of whole tokens."""
        words = folded_words(text, tokens) if self._tables else []
        for channel, table in enumerate(self._tables.values()):
            yield from ((channel, match) for match in table.find(words))
        for channel, patterns in enumerate(self._patterns.values(), start=len(self._tables)):
            found = (whole_tokens(tokens, *match.span()) for pattern in patterns for match in pattern.finditer(text))
            free = 0
            for match in sorted(filter(None, found), key=lambda match: (match.start, -match.stop)):
                if match.start >= free:
                    free = match.stop
                    yield channel, match

    def as_json(self) -> dict[str, dict[str, list[str]]]:
        return {
            "tables": {name: sorted(table.keys) for name, table in self._tables.items()},
            "patterns": {name: [pattern.pattern for pattern in found] for name, found in self._patterns.items()},
        }


def annotated_types(examples: Sequence[Example], lexicon: Lexicon) -> list[dict[str, Counter[str | None]]]:
    """For each channel and each phrase that it matches in the examples: how often that is annotated as which type."""
    counts: list[dict[str, Counter[str | None]]] = [defaultdict(Counter) for _ in lexicon.channels]
    for example in examples:
        tokens, types = word_spans(example.text), {span[:2]: span.label.entity for span in example.spans}
        for channel, match in lexicon.find(example.text, tokens):
            start, end = tokens[match[0]][0], tokens[match[-1]][1]
            counts[channel][phrase_key(example.text[start:end])][types.get((start, end))] += 1
    return counts


def majority(counts: Counter[str | None]) -> str | None:
    return next((entity for entity, count in counts.items() if 2 * count > counts.total()), None)
