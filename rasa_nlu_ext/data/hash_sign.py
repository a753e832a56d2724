"""Whether a # starts a comment or belongs to the sentence, as in "my order # is 12"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SIGN = re.compile(r"(?<!\S)#+")
# How much text on each side of the sign is weighed.
_REACH = 100
_DETERMINER = re.compile(
    r"\b(?:the|a|my|your|our|his|her|their|which|press|dial|hit|mi|su|el|mon|votre|le|meu|seu|mein|meine)\s$",
    re.IGNORECASE,
)
# These can stand before "number", but can also end a sentence.
_NUMBERED = re.compile(
    r"\b(?:this|that|what|phone|cell|fax|account|acct|routing|tracking|confirmation|reference|ref|policy|serial|model"
    r"|invoice|member|id|order|ticket|case|claim|card|flight|room|apt|suite|unit|item|part|booking|no)\.?\s$",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"(?:is|was|of|key|sign|symbol|button|and|or|please|means?|de|del)\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:for|on|in|to|with)\b", re.IGNORECASE)
_TAKES_HASHTAG = re.compile(r"(?:^|\b(?:to|in|on|from|about|with|join|channel|hashtag|tag)\s)$", re.IGNORECASE)
# An annotation, blotted out as \0, a code, or a capital that is no word.
_VALUE = re.compile(r"\0|\S*\d|[B-HJ-Z]\b")
_WORD = re.compile(r"[^\W\d_]{2}")
_MARKER = re.compile(r"(?:TODO|FIXME)\b")
_NOTE = re.compile(
    r"\b(?:todo|fixme|logs|typo|utterance)\b|\bcomment$|^(?:note|added by|from prod(?:uction)?)\b", re.IGNORECASE
)
_SET_APART = re.compile(r"(?:\s\s|\t|[!?。！？]\s)$")


class HashSign(NamedTuple):
    """A # that starts a word. `is_attached` when the text after it follows with no space."""

    offset: int
    before: str
    after: str
    is_attached: bool

    @property
    def reads_as_word(self) -> bool:
        """Whether the sentence runs through the sign."""
        return bool(
            not _WORD.search(self.after)
            or _VALUE.match(self.after)
            or _GOES_ON.match(self.after)
            or _DETERMINER.search(self.before)
            or (_NUMBERED.search(self.before) and _PREPOSITION.match(self.after))
        )

    @property
    def may_be_word(self) -> bool:
        return self.reads_as_word or self.is_attached or bool(_NUMBERED.search(self.before))

    @property
    def n_marks_of_comment(self) -> int:
        """Counts a maintainer's wording, and a comment's layout."""
        is_set_apart = not self.is_attached and _SET_APART.search(self.before) and _WORD.search(self.after)
        return bool(_NOTE.search(self.after)) + bool(is_set_apart)

    @property
    def is_comment(self) -> bool:
        return bool(_MARKER.match(self.after)) or self.n_marks_of_comment > self.may_be_word

    @property
    def may_be_comment(self) -> bool:
        words = self.after.split()
        is_hashtag = self.is_attached and (len(words) < 2 or "#" in self.after or _TAKES_HASHTAG.search(self.before))
        return bool(self.n_marks_of_comment) or not (self.reads_as_word or is_hashtag)


def hash_signs(text: str) -> Iterator[HashSign]:
    for match in _SIGN.finditer(text):
        start, end = match.span()
        after = text[end : end + _REACH].partition("\n")[0]
        yield HashSign(start, text[max(0, start - _REACH) : start], after.strip(), bool(after[:1].strip()))
