"""List each intent's prototypical utterances and the distances between intents, or export LVQ prototypes."""

import argparse
import json
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.cli.arguments import number, output_file
from rasa_nlu_ext.cli.intent_data import Encoded, Line, add_intent_arguments, load_lines, lvq_settings
from rasa_nlu_ext.cli.tables import text_table
from rasa_nlu_ext.data.wording import count
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.embed import embed
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.export.opensearch import DEFAULT_NAME, PrototypeIndex
from rasa_nlu_ext.export.prototypes import Prototypes
from rasa_nlu_ext.export.query import query_path
from rasa_nlu_ext.models.leaders import RADIUS, intent_distances, leader_clustering


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders of training data (default: data)")
    add("--model", metavar="NAME", help="the encoder's hub name or folder (default: chosen from the texts)")
    add("--theta", type=number(float, 0, 2), default=RADIUS, help=f"how far a leader reaches (default: {RADIUS})")
    add(
        "--pairs", type=number(int, 0), default=20, metavar="N", help="closest intents to list, 0 for all (default: 20)"
    )
    add("--format", choices=["text", "json"], default="text", help="(default: text)")
    add("--export", type=output_file(".jsonl"), metavar="FILE.jsonl", help="write the LVQ prototypes here")
    add("--opensearch", metavar="URL", help="put the LVQ prototypes into an index on this server")
    add("--index", metavar="NAME", help=f"that index (default: {DEFAULT_NAME})")
    add_intent_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    exports = arguments.export or arguments.opensearch is not None
    if arguments.index and arguments.opensearch is None:
        raise UserError("--index names an index on a server. Give --opensearch URL too.")
    if arguments.lvq and not exports:
        raise UserError("--lvq is for an export. Give --export or --opensearch too.")
    settings = lvq_settings(arguments.lvq)
    index = (
        None if arguments.opensearch is None else PrototypeIndex(arguments.opensearch, arguments.index or DEFAULT_NAME)
    )
    lines, _ = load_lines(arguments.paths, answers=arguments.answers)
    model = arguments.model or default_model(line.text for line in lines)
    if exports:
        prototypes = Prototypes.train(Encoded(open_encoder(model), lines).training_set(lines), settings, model)
        result = _export(prototypes, arguments.export, index)
        text = _export_as_text(result)
    else:
        result = _leaders(lines, model, arguments.theta)
        text = _leaders_as_text(result, arguments.pairs)
    print(json.dumps(result, indent=2) if arguments.format == "json" else text)
    return 0


def _export(prototypes: Prototypes, path: Path | None, index: PrototypeIndex | None) -> dict[str, Any]:
    if path:
        prototypes.write(path)
    knn = index.replace(prototypes) if index else None
    return {
        "prototypes": len(prototypes.intents),
        "width": prototypes.vectors.shape[1],
        "space": prototypes.query_encoder.space,
        "files": [str(path), str(query_path(path))] if path else [],
        "index": index.name if index else None,
        "knn": knn,
    }


def _export_as_text(result: dict[str, Any]) -> str:
    places = result["files"] + ([f"the index {result['index']}"] if result["index"] else [])
    what = f"{count(result['prototypes'], 'prototype')} of {result['width']:,} dimensions"
    note = " The server has no k-NN plugin, so that index takes no `knn` queries." if result["knn"] is False else ""
    return printable(f"Exported {what} to {' and '.join(places)}.{note}")


def _leaders(lines: list[Line], model: str, theta: float) -> dict[str, Any]:
    vectors = embed([line.text for line in lines], model)
    intents, leader_vectors = [], []
    for label, group in groupby(range(len(lines)), key=lambda row: lines[row].label):
        rows = np.array(list(group))
        clustering = leader_clustering(vectors[rows], radius=theta)
        sizes = np.bincount(clustering.leader_of, minlength=len(rows))
        leaders = [
            {"text": line.text, "stands_for": int(sizes[leader]), "path": line.place.path, "line": line.place.line}
            for leader in sorted(clustering.leaders, key=lambda leader: -sizes[leader])
            for line in [lines[rows[leader]]]
        ]
        intents.append({"intent": label, "examples": len(rows), "leaders": leaders})
        leader_vectors.append(vectors[rows[clustering.leaders]])
    distances = intent_distances(leader_vectors).round(4)
    return {"model": model, "theta": theta, "intents": intents, "distances": distances.tolist()}


def _leaders_as_text(result: dict[str, Any], n_pairs: int) -> str:
    parts = []
    for intent in result["intents"]:
        sizes = f"{count(intent['examples'], 'example')}, {count(len(intent['leaders']), 'leader')}"
        listed = [
            f"{each['stands_for']:6}  {each['text']}  ({each['path']}:{each['line']})" for each in intent["leaders"]
        ]
        parts.append("\n".join(map(printable, [f"{intent['intent']}: {sizes}", *listed])))
    names, distances = [intent["intent"] for intent in result["intents"]], np.array(result["distances"])
    firsts, seconds = np.triu_indices(len(names), 1)
    closest = np.argsort(distances[firsts, seconds], kind="stable")[: n_pairs or None]
    if len(closest):
        pairs = zip(firsts[closest], seconds[closest], strict=True)
        rows = [[names[first], names[second], f"{distances[first, second]:.3f}"] for first, second in pairs]
        parts.append(text_table([["Intent", "Intent", "Distance"], *rows], n_left=2))
        if len(closest) < len(firsts):
            parts.append(f"These are the closest {len(closest):,} of {len(firsts):,} pairs. --pairs 0 lists all.")
    return "\n\n".join(parts)
