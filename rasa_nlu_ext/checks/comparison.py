"""When two texts count as the same."""

import unicodedata

import regex

from rasa_nlu_ext.text import UNSPACED

_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_SILENT = regex.compile(r"['’ʼ`\p{Cf}]")
# Signs that stand for a word stay, and so does what shapes a number: 1.5 is not 15, nor -5 the same as 5.
_PUNCTUATION = regex.compile(r"[\p{P}--[#%&@]](?:(?!\d)|(?<![\d].|(?:^|\s)[-.]))", regex.V1)
_IDLE_SPACE = regex.compile(rf" (?:(?=[{UNSPACED}])|(?<=[{UNSPACED}] ))")


def tidy(text: str) -> str:
    """The text with composed accents and single, ordinary spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def comparison_key(text: str) -> str:
    """Equal for texts that differ only in case and punctuation. Marks, symbols and emoji count."""
    if not _LETTER_OR_DIGIT.search(text):
        return tidy(text)
    folded = unicodedata.normalize("NFKC", text).casefold()
    if not folded.replace(" ", "").isalnum():
        folded = _PUNCTUATION.sub(" ", _SILENT.sub("", folded))
    words = " ".join(folded.split())
    return words if words.isascii() else _IDLE_SPACE.sub("", words)
