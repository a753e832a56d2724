"""Compare encoders and classifiers on intent data, or vectorisers on a dialogue corpus."""

import argparse
from pathlib import Path

from rasa_nlu_ext.cli.arguments import number, one_of, output_file, several
from rasa_nlu_ext.cli.compare_classifiers import CLASSIFIERS
from rasa_nlu_ext.cli.compare_corpus import VECTORISERS, compare_corpus
from rasa_nlu_ext.cli.compare_intents import compare_intents
from rasa_nlu_ext.cli.intent_data import add_intent_arguments
from rasa_nlu_ext.data.corpus_files import CORPUS_SUFFIXES
from rasa_nlu_ext.errors import UserError

_FOR_INTENTS = ("classifiers", "noise", "repeats", "errors", "answers", "lvq")
_FOR_CORPUS = ("vectorisers", "turns", "language", "bigrams", "word_vectors", "keep_contacts")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="training data, or a .jsonl or .csv corpus (default: data)")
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
    add("--repeats", type=number(int, 1, 100), metavar="N", help="run with this many seeds (default: 1)")
    add("--errors", type=output_file(".csv"), metavar="FILE.csv", help="write the misclassified examples here")
    add_intent_arguments(intents)

    add = parser.add_argument_group("a dialogue corpus").add_argument
    add("--corpus", type=Path, metavar="FILE", help="a corpus in any of its formats, Telegram's among them")
    add(
        "--vectorisers",
        type=several(one_of(VECTORISERS)),
        action="extend",
        metavar="NAMES",
        help=f"separated by commas, from: {', '.join(VECTORISERS)} (default: all)",
    )
    add("--turns", type=several(number(int, 1, 20)), metavar="N,N", help="lengths of the context (default: 1,3)")
    add("--language", metavar="CODE", help="of stop words and stems, or 'none' (default: detected)")
    add("--bigrams", action="store_true", help="count pairs of words too")
    add("--word-vectors", metavar="FILE", help="load these, in place of training on the corpus")
    add("--keep-contacts", action="store_true", help="keep replies with mentions, links, addresses or phone numbers")


def run(arguments: argparse.Namespace) -> int:
    corpus = _corpus(arguments)
    for name in _FOR_INTENTS if corpus else _FOR_CORPUS:
        if getattr(arguments, name):
            kind = "intent data" if corpus else "a dialogue corpus"
            raise UserError(f"--{name.replace('_', '-')} is only for {kind}. Leave it out, or give {kind}.")
    try:
        comparison = compare_corpus(corpus, arguments) if corpus else compare_intents(arguments)
    except UserError as error:
        if not corpus and any(path.suffix.lower() == ".json" for path in arguments.paths):
            raise UserError(f"{error} For Telegram's export, write --corpus before it.") from error
        raise
    print(comparison.as_json() if arguments.format == "json" else comparison.as_text())
    return 0


def _corpus(arguments: argparse.Namespace) -> Path | None:
    paths = [*arguments.paths, *filter(None, [arguments.corpus])]
    if not arguments.corpus and not any(path.suffix.lower() in CORPUS_SUFFIXES for path in paths):
        return None
    if len(paths) > 1:
        raise UserError("A corpus is one file, and is compared by itself. Leave out the other paths.")
    return paths[0]
