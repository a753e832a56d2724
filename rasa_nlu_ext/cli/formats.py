"""The checker's report for programs."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote_from_bytes

from rasa_nlu_ext import __version__
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.checks.registry import summary_of
from rasa_nlu_ext.checks.render import related_lines, render_text
from rasa_nlu_ext.checks.run import Report
from rasa_nlu_ext.data.discovery import repository_top
from rasa_nlu_ext.data.source import Place

# GitHub rejects a whole SARIF file in which a result has more locations than this.
_MAX_SARIF_LOCATIONS = 1000
# In a SARIF message, [text](target) is a link and {0} an argument. Annotations look like both.
_SARIF_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render_json(report: Report) -> str:
    document = {
        "findings": [_json_finding(finding) for finding in report.findings],
        "notes": report.notes,
        "summary": {
            "examples": len(report.data.examples),
            "errors": report.count("error"),
            "warnings": report.count("warning"),
            "accepted": report.n_accepted,
            "fixed": report.n_fixed,
        },
        "failure": report.failure,
    }
    return json.dumps(document, indent=2)


def _json_finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        **_json_place(finding.place),
        "message": finding.message,
        **({} if finding.score is None else {"score": finding.score}),
        **finding.details,
        "fixable": bool(finding.edits),
        "related": [{**_json_place(place), "message": message} for place, message in finding.related],
    }


def _json_place(place: Place) -> dict[str, object]:
    return {"path": place.path, "line": place.line, "column": max(place.column, 1)}


def render_github(report: Report) -> str:
    lines = []
    for finding in report.findings:
        place = finding.place
        path = _github_data([printable(_in_repository(place.path).as_posix())])
        where = f"file={path.replace(':', '%3A').replace(',', '%2C')},line={place.line},col={max(place.column, 1)}"
        message = _github_data([printable(finding.message), *related_lines(finding)])
        lines.append(f"::{finding.severity} {where},title=rasa-nlu-ext ({finding.rule})::{message}")
    return "\n".join(
        lines + [f"::notice title=rasa-nlu-ext::{_github_data([printable(note)])}" for note in report.notes]
    )


def _github_data(lines: list[str]) -> str:
    return "%0A".join(line.replace("%", "%25") for line in lines)


def render_sarif(report: Report) -> str:
    names = sorted({finding.rule for finding in report.findings})
    notifications = [("note", note) for note in report.notes] + ([("error", report.failure)] if report.failure else [])
    run = {
        "tool": {
            "driver": {
                "name": "rasa-nlu-ext",
                "version": __version__,
                "rules": [_sarif_rule(name) for name in names],
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not report.failure,
                "toolExecutionNotifications": [
                    {"level": level, "message": _sarif_text(text)} for level, text in notifications
                ],
            }
        ],
        "results": [_sarif_result(finding) for finding in report.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_rule(name: str) -> dict[str, object]:
    """SARIF needs only the id, but GitHub requires all of these."""
    summary, advice = _sarif_text(summary_of(name)), f"See '{name}' in docs/rules.md of rasa-nlu-ext."
    return {"id": name, "shortDescription": summary, "fullDescription": summary, "help": _sarif_text(advice)}


def _sarif_result(finding: Finding) -> dict[str, object]:
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _sarif_text(finding.message),
        "locations": [_sarif_location(finding.place)],
        "relatedLocations": [
            {"id": index, **_sarif_location(place), "message": _sarif_text(message)}
            for index, (place, message) in enumerate(finding.related[: _MAX_SARIF_LOCATIONS - 1])
        ],
        "properties": {} if finding.score is None else {"score": finding.score},
    }


def _sarif_text(text: str) -> dict[str, str]:
    return {"text": text.translate(_SARIF_ESCAPES)}


def _sarif_location(place: Place) -> dict[str, object]:
    path = _in_repository(place.path)
    uri = path.as_uri() if path.is_absolute() else quote_from_bytes(os.fsencode(path.as_posix()))
    region = {"startLine": place.line, "startColumn": max(place.column, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _in_repository(path: str) -> Path:
    """Code hosts match annotations to files by their real path in the repository, wherever the command ran."""
    real, top = Path(os.path.realpath(path)), repository_top(Path()) or Path.cwd()
    return real.relative_to(top) if real.is_relative_to(top) else real


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": render_text,
    "json": render_json,
    "github": render_github,
    "sarif": render_sarif,
}
