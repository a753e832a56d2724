"""Input that is too large or too deeply nested to be checked."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, reader_findings
from rasa_nlu_ext.data.records import Harm


def check(context: Context) -> Iterator[Finding]:
    return reader_findings(context.data, Harm.OVER_LIMIT)
