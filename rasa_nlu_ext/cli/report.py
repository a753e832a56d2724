"""Write one self-contained HTML page about NLU training data. Exits with 0 once it is written, whatever it shows."""

import argparse

from threadpoolctl import threadpool_limits

from rasa_nlu_ext import __version__
from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.checks.render import summary
from rasa_nlu_ext.checks.run import validate
from rasa_nlu_ext.cli.arguments import number, output_file
from rasa_nlu_ext.cli.checker_options import add_checker_arguments, checker_settings
from rasa_nlu_ext.cli.comparison import short_name
from rasa_nlu_ext.cli.intent_data import Encoded, Line, add_intent_arguments, lines_of, lvq_settings
from rasa_nlu_ext.cli.report_page.contents import examples_part, findings_part
from rasa_nlu_ext.cli.report_page.document import html_document
from rasa_nlu_ext.cli.report_page.held_out import held_out_part
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import quote_all
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import write_atomically
from rasa_nlu_ext.models.lvq import LVQSettings

_FOLDS, _FEWER_FOLDS, _MANY_EXAMPLES = 5, 3, 5000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checker_arguments(parser)
    add = parser.add_argument
    add("--out", type=output_file(".html"), default="report.html", metavar="FILE", help="(default: report.html)")
    default = f"{_FOLDS}, or {_FEWER_FOLDS} past {_MANY_EXAMPLES:,} examples"
    add("--folds", type=number(int, 2, 100), metavar="N", help=f"of the cross-validation (default: {default})")
    add_intent_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, lvq = checker_settings(arguments, arguments.paths), lvq_settings(arguments.lvq)
    report = validate(settings)
    if report.failure:
        raise UserError(report.failure)
    # Sorted, so that the order of files changes nothing.
    examples = sorted(report.data.distinct_examples(), key=lambda example: (example.label, example.text))
    examples = [example for example in examples if example.text.strip()]
    if not examples and not report.findings:
        raise UserError(f"There are no NLU examples in {quote_all(settings.paths)}. Give the path of the data.")
    contents: dict[str, object] = {"version": __version__, "findings": findings_part(report)}
    if examples:
        contents |= _measured_parts(examples, settings.model, lvq, arguments)
    title = ", ".join("/".join(path.resolve().parts[-2:]) for path in settings.paths)
    try:
        write_atomically(arguments.out, html_document(title, contents))
    except OSError as error:
        raise UserError(f"Cannot write {arguments.out}: {error.strerror}. Give another place with --out.") from None
    print(printable(f"{summary(report)} Wrote {arguments.out}."))
    return 0


def _measured_parts(
    examples: list[Example], model: str | None, lvq: LVQSettings, arguments: argparse.Namespace
) -> dict[str, object]:
    lines, are_answers = lines_of(examples, answers=arguments.answers)
    model = model or default_model(example.text for example in examples)
    everything = [Line(example.label, example.text, example.place) for example in examples]
    encoded = Encoded(open_encoder(model), everything + lines)
    n_folds = arguments.folds or (_FEWER_FOLDS if len(lines) > _MANY_EXAMPLES else _FOLDS)
    # The folds run side by side instead. Threads that share one small product stall when a core is busy.
    with threadpool_limits(1):
        return {
            "encoder": short_name(model),
            "areAnswers": are_answers,
            "examples": examples_part(examples, encoded),
            "heldOut": held_out_part(examples, lines, encoded, lvq, n_folds),
        }
