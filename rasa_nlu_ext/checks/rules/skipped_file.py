"""A file of training data that Rasa leaves out."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, reader_findings
from rasa_nlu_ext.data.records import Harm

FIXES = True


def check(context: Context) -> Iterator[Finding]:
    return reader_findings(context.data, Harm.SKIPPED_FILE)
