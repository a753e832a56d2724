"""Keeps users' text from acting as a command where it is shown."""

import re

# Control characters, line separators, direction overrides, the byte order mark and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
# CI runners obey these in a log: GitHub `::name` and `##[name]`, Azure `##vso[name]`.
_RUNNER_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?:vso)?(?=\[)", re.MULTILINE)


def printable(text: str, keep: str = "") -> str:
    """The text with whatever a terminal or a CI runner would obey spelt out, but for the characters in `keep`."""
    shown = _UNSAFE.sub(lambda match: match.group() if match.group() in keep else ascii(match.group())[1:-1], text)
    return _RUNNER_COMMAND.sub(lambda match: match.group() + "\\", shown)
