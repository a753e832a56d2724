"""Word boundaries in any script, with no dictionary."""

import regex

# Scripts written without spaces. Each grapheme is a token, so that an annotation can start anywhere.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Yi}ーｰ"

_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}\p{{Hangul}}]]"
# Marks, the joiners of Persian and Indic words, and the soft hyphen continue a word.
_INNER = r"[\p{M}\u200c\u200d\u00ad]"
_WORD = regex.compile(
    rf"{_LETTER}(?:{_LETTER}|{_INNER}|(?<=\d)[.,:](?=\d))*"
    r"|[\U0001F1E6-\U0001F1FF]{1,2}"  # a flag; the next line would take quadratic time on a run of them
    r"|(?![\s\p{C}])\X"  # any other visible grapheme: a sign, an emoji sequence, an unspaced letter
    r"|\p{Cn}",  # an emoji newer than the library's Unicode tables
    regex.V1,
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Code-point offsets of the words, signs and emoji in `text`.

    Korean is split into syllables as well, because its particles attach to the words that people annotate.
    """
    return [match.span() for match in _WORD.finditer(text)]


def without_surrogates(text: str) -> str:
    """`text` with each lone surrogate, which JSON can carry and UTF-8 cannot, as `?`. Offsets stay."""
    return text.encode(errors="replace").decode()


def label_as_text(label: str) -> str:
    """The words in a label's name: `faq/lostCard_2` gives `lost card`."""
    spaced = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", label.rpartition("/")[2])
    return " ".join(regex.findall(r"[\p{L}\p{M}]+", spaced)).lower()
