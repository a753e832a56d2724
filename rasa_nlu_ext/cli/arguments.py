"""Checks on command-line values that several commands share."""

import argparse
import math
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from rasa_nlu_ext.data.wording import did_you_mean


def number(kind: type, low: float, high: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        allowed = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise argparse.ArgumentTypeError(f"give a {'whole ' * (kind is int)}number {allowed}, not {text!r}")

    return parse


def several(parse_one: Callable[[str], object]) -> Callable[[str], list]:
    """Values separated by commas."""
    return lambda text: [parse_one(word.strip()) for word in text.split(",")]


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            advice = did_you_mean(text, choices)
            raise argparse.ArgumentTypeError(f"there is no {text!r}.{advice} Choose from: {', '.join(choices)}")
        return text

    return parse


def output_file(suffix: str) -> Callable[[str], Path]:
    """Checked before the work starts. The suffix keeps a slip of the hand from replacing training data."""

    def parse(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() != suffix or path.is_dir():
            raise argparse.ArgumentTypeError(f"give the name of a {suffix} file, not {text!r}")
        if not path.parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {str(path.parent)!r}; make it first")
        return path

    return parse


def distinct(values: Iterable) -> list:
    return list(dict.fromkeys(values))
