"""Check NLU training data. Exits with 0 if it is clean, 1 for findings and 2 if the run failed."""

import argparse
import os
import sys
from pathlib import Path

from rasa_nlu_ext.checks.fix import Repair, plan_repairs
from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.checks.run import Report, validate, write_baseline
from rasa_nlu_ext.checks.settings import BASELINE_NAME, SETTINGS_NAME, Settings
from rasa_nlu_ext.cli.checker_options import add_checker_arguments, checker_settings
from rasa_nlu_ext.cli.formats import FORMATS
from rasa_nlu_ext.data.discovery import find_files
from rasa_nlu_ext.data.domain import find_domain
from rasa_nlu_ext.data.records import Dataset
from rasa_nlu_ext.data.source import BOM
from rasa_nlu_ext.data.wording import quote_all
from rasa_nlu_ext.errors import UserError

# What a patch must carry as it is: line ends, tabs, and the marks that set the direction of text.
_KEPT_IN_PATCH = f"\n\r\t\x85\u2028\u2029\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069{BOM}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checker_arguments(parser)
    add = parser.add_argument
    add("--format", choices=FORMATS, default="text", help="(default: text)")
    add("--select", type=_names, action="extend", metavar="RULES", help="run only these rules, separated by commas")
    add("--ignore", type=_names, action="extend", metavar="RULES", help="do not run these rules")
    add("--fail-on-warnings", action=argparse.BooleanOptionalAction, help="exit with 1 for warnings too")
    add("--baseline", metavar="FILE", help=f"findings to accept (default: the nearest {BASELINE_NAME})")
    add("--write-baseline", action="store_true", help="accept today's findings")
    add("--fix", action="store_true", help="mend what has only one meaning")
    add("--diff", action="store_true", help="show what --fix would change, and write nothing")
    add("--staged", action="store_true", help="for hooks: check the folders given, and report on the files given")


def run(arguments: argparse.Namespace) -> int:
    if arguments.write_baseline and (arguments.diff or arguments.staged or arguments.no_baseline):
        raise UserError("--write-baseline does not go with --diff, --staged or --no-baseline. Run it by itself.")
    if arguments.diff and arguments.format != "text":
        raise UserError("--diff prints a diff and no findings. Leave out --format.")
    staged = [path for path in arguments.paths if path.is_file()] if arguments.staged else None
    roots = [path for path in arguments.paths if not (arguments.staged and path.is_file())]
    settings = checker_settings(arguments, roots, is_hook=arguments.staged)
    if staged and not _is_any_input(staged, settings, arguments.settings):
        # A program that reads the result still gets a document.
        if arguments.format != "text" and (output := FORMATS[arguments.format](Report(Dataset(), []))):
            print(output)
        return 0
    repairs = plan_repairs(settings, staged or None) if arguments.fix or arguments.diff else []
    if arguments.diff:
        _print_diff(repairs)
        return int(bool(repairs))
    for repair in repairs:
        repair.save()
    if arguments.write_baseline:
        report = write_baseline(settings, settings.baseline or Path(BASELINE_NAME))
    else:
        report = validate(settings, staged or None)
    if not report.data.sources and not report.data.faults:
        raise UserError(f"There are no YAML or JSON files in {quote_all(settings.paths)}. Give the path of the data.")
    report.n_fixed = sum(repair.n_fixes for repair in repairs)
    if output := FORMATS[arguments.format](report):
        print(output)
    if report.failure:
        raise UserError(report.failure)
    return int(report.has_failing_findings(settings))


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split() or [text]


def _is_any_input(files: list[Path], settings: Settings, settings_file: Path | None) -> bool:
    """Whether one of the files is data, domain, settings or baseline."""
    others = (settings.domain or find_domain(settings.paths), settings.baseline, settings_file)
    inputs = find_files([*settings.paths, *(path for path in others if path and path.exists())])[0]
    real_paths = set(map(os.path.realpath, inputs))
    return any(file.name in (SETTINGS_NAME, "pyproject.toml") or os.path.realpath(file) in real_paths for file in files)


def _print_diff(repairs: list[Repair]) -> None:
    """As bytes, so that `patch` gets the files' own encoding and line ends."""
    diff = "".join(repair.diff() for repair in repairs)
    is_terminal = sys.stdout.isatty()
    shown = printable(diff.replace("\r\n", "\n"), "\n") if is_terminal else printable(diff, _KEPT_IN_PATCH)
    sys.stdout.buffer.write(shown.encode())
    # A pipe may also lead to a CI log, so commands stay spelt out.
    if shown != diff and not is_terminal:
        raise UserError(
            "This diff spells out text that a terminal or a CI log would obey, so it will not apply. Use --fix."
        )
