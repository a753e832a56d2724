"""The `rasa-nlu-ext` command.

Each subcommand is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
Only the one that is called is imported.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from rasa_nlu_ext import __version__
from rasa_nlu_ext.cli.terminal import complain
from rasa_nlu_ext.errors import UserError

COMMANDS = {
    "validate": "check NLU training data",
    "compare": "compare encoders, classifiers or reply vectorisers on your data",
    "report": "write an HTML page about NLU training data",
    "prototypes": "list each intent's typical examples, or export LVQ prototypes",
}
FAILED = 2
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="rasa-nlu-ext", description="Tools for Rasa NLU training data.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    subparser_of = {name: subparsers.add_parser(name, help=summary) for name, summary in COMMANDS.items()}
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words)
        parser.error(f"start with a command: {', '.join(COMMANDS)}")
    command = import_module(f"rasa_nlu_ext.cli.{words[0]}")
    subparser = subparser_of[words[0]]
    subparser.description = command.__doc__
    command.add_arguments(subparser)
    # pre-commit puts its files after a hook's own paths and options.
    arguments = subparser.parse_intermixed_args(words[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (UserError, OSError) as error:
        complain(str(error))
        return FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        # Python would exit with 1, which here means that the data has faults.
        if sys.flags.dev_mode:
            raise
        complain(f"unexpected {error!r}. Please report it, with the output of `python -X dev -m rasa_nlu_ext ...`.")
        return FAILED
    return status
