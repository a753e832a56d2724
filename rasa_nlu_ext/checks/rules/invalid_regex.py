"""A regex that does not compile, which stops training."""

import re
import warnings
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.wording import quote

# Rasa 3.6 runs on Python 3.10 at most, whatever runs the checker. Later Pythons differ in these two ways.
_GLOBAL_FLAGS = re.compile(r"(?<!\\)\(\?[aiLmsux]+\)")
_NEWER_SYNTAX = re.compile(r"\(\?>|(?:[*+?]|\{\d*(?:,\d*)?\})\+")
_LITERALS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?")


def check(context: Context) -> Iterator[Finding]:
    for entry in context.data.regexes:
        if problem := _problem(entry.text):
            message = f"This pattern of {quote(entry.name)} stops training: {problem}. Write it for Python's `re`."
            yield Finding("error", entry.place, message, f"{entry.name}: {entry.text}")


def _problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                re.compile(pattern)
            except re.error as error:
                if "global flags" not in error.msg:
                    raise
                re.compile("".join(_GLOBAL_FLAGS.findall(pattern)) + _GLOBAL_FLAGS.sub("", pattern))
    except (re.error, OverflowError, ValueError) as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    if _NEWER_SYNTAX.search(_LITERALS.sub("x", pattern)):
        return "Rasa's Python has no atomic groups or possessive repeats"
    return None
