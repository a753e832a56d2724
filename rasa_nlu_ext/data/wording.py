"""Pieces of messages."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_QUOTED = 80


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quote(text: object) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= _MAX_QUOTED else f"'{shown[: _MAX_QUOTED - 1]}…'"


def quote_all(texts: Iterable[object]) -> str:
    *others, last = map(quote, texts)
    return f"{', '.join(others)} and {last}" if others else last


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word[:_MAX_QUOTED].lower(), by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean {quote(by_lower_case[close[0]])}?" if close else ""
