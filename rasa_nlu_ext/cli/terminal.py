"""Messages beside a command's result."""

import sys

from rasa_nlu_ext.checks.printable import printable


def complain(message: str) -> None:
    print(printable(f"rasa-nlu-ext: error: {message}", keep="\n"), file=sys.stderr)
