"""Compare encoders and classifiers on intent data, or vectorisers on a dialogue corpus."""

import argparse
from pathlib import Path

from rasa_nlu_ext.cli.arguments import number, one_of, output_file, several
from rasa_nlu_ext.cli.compare_classifiers import CLASSIFIERS
from rasa_nlu_ext.cli.compare_intents import compare_intents
from rasa_nlu_ext.cli.intent_data import add_intent_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders of training data (default: data)")
    add("--test", type=Path, metavar="FILE", help="test on this file, in place of cross-validation")
    add("--model", action="append", metavar="NAME", help="an encoder; may repeat (default: chosen from the texts)")
    add("--folds", type=number(int, 2, 100), default=5, metavar="N", help="(default: 5)")
    add("--seed", type=number(int, 0, 2**31), default=0, metavar="N", help="(default: 0)")
    add("--format", choices=["text", "json"], default="text", help="(default: text)")

    intents = parser.add_argument_group("intent data")
    add = intents.add_argument
    add(
        "--classifiers",
        type=several(one_of(CLASSIFIERS)),
        action="extend",
        metavar="NAMES",
        help=f"separated by commas, from: {', '.join(CLASSIFIERS)} (default: the first six)",
    )
    add(
        "--noise",
        type=number(float, 0.01, 0.9),
        nargs="?",
        const=0.2,
        metavar="SHARE",
        help="also train with this share of wrong labels (0.2 if not given)",
    )
    add("--repeats", type=number(int, 1, 100), default=1, metavar="N", help="run with this many seeds (default: 1)")
    add("--errors", type=output_file(".csv"), metavar="FILE.csv", help="write the misclassified examples here")
    add_intent_arguments(intents)


def run(arguments: argparse.Namespace) -> int:
    comparison = compare_intents(arguments)
    print(comparison.as_json() if arguments.format == "json" else comparison.as_text())
    return 0
