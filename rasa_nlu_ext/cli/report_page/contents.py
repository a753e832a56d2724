"""The examples and the findings, as the page's scripts take them. An example is known by its row."""

from base64 import b64encode
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.checks.likeness import intent_rows, outlier_factors
from rasa_nlu_ext.checks.registry import summary_of
from rasa_nlu_ext.checks.render import summary
from rasa_nlu_ext.checks.run import Report
from rasa_nlu_ext.cli.intent_data import Encoded
from rasa_nlu_ext.cli.report_page.layout import map_positions
from rasa_nlu_ext.data.records import Dataset, Example
from rasa_nlu_ext.models.leaders import intent_distances, leader_clustering
from rasa_nlu_ext.vectors import unit_rows

_EXCERPT_REACH = 150  # characters on each side of a finding; a minified file is one long line


def examples_part(examples: list[Example], encoded: Encoded) -> dict[str, Any]:
    number_of = {name: index for index, name in enumerate(dict.fromkeys(example.label for example in examples))}
    labels = np.array([number_of[example.label] for example in examples])
    path_number = {path: index for index, path in enumerate(dict.fromkeys(example.path for example in examples))}
    vectors = unit_rows(np.stack([encoded.encoding_of[example.text].sentence for example in examples]))
    groups = [(rows, leader_clustering(vectors[rows])) for rows in intent_rows(labels)]
    distances = intent_distances([vectors[rows[clustering.leaders]] for rows, clustering in groups])
    x, y = map_positions(vectors).T
    return {
        "names": list(number_of),
        "paths": list(path_number),
        "label": labels.tolist(),
        "text": [example.text for example in examples],
        "path": [path_number[example.path] for example in examples],
        "line": [example.line for example in examples],
        "x": _rounded(x, 4),
        "y": _rounded(y, 4),
        "leader": np.concatenate([rows[clustering.leader_of] for rows, clustering in groups]).tolist(),
        "outlierFactor": _rounded(outlier_factors(vectors, labels), 2),
        # The page finds closest examples itself, which takes less room than listing them for every pair of intents.
        "vectors": _packed(vectors * 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9), np.int8),
        "distanceHundredths": _packed(100 * distances, np.uint8),
        "order": _similar_together(distances),
    }


def findings_part(report: Report) -> dict[str, Any]:
    errors_first = sorted(report.findings, key=lambda finding: finding.severity != "error")
    return {
        "summary": summary(report),
        "notes": report.notes,
        "rules": {rule: summary_of(rule) for rule in sorted({finding.rule for finding in report.findings})},
        "items": [_finding(finding, report.data) for finding in errors_first],
    }


def _rounded(values: np.ndarray, decimals: int) -> list[float]:
    return values.astype(float).round(decimals).tolist()


def _finding(finding: Finding, data: Dataset) -> dict[str, Any]:
    path, line, column = finding.place
    text = data.sources[path].line(line) if path in data.sources else ""
    start, end = max(column - _EXCERPT_REACH, 0), column + _EXCERPT_REACH
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "place": str(finding.place),
        "message": finding.message,
        "excerpt": "…" * bool(start) + text[start:end].strip() + "…" * (len(text) > end),
        "related": [{"place": str(place), "message": message} for place, message in finding.related],
    }


def _packed(values: np.ndarray, kind: type) -> str:
    return b64encode(values.round().astype(kind).tobytes()).decode()


def _similar_together(distances: np.ndarray) -> list[int]:
    """An order of the intents that puts overlaps along the heat map's diagonal."""
    if len(distances) < 2:
        return [0]
    return leaves_list(linkage(squareform(distances, checks=False), "average")).tolist()
