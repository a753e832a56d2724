"""A report as text for people."""

import unicodedata

from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.checks.run import Report
from rasa_nlu_ext.data.source import Source
from rasa_nlu_ext.data.wording import count

_MAX_RELATED = 12
_EXCERPT_WIDTH = 160


def render_text(report: Report) -> str:
    paragraphs = [
        "\n".join(_finding_lines(finding, report.data.sources.get(finding.place.path))) for finding in report.findings
    ]
    return "\n\n".join(
        [*paragraphs, "\n".join([*(printable(f"note: {note}") for note in report.notes), summary(report)])]
    )


def summary(report: Report) -> str:
    scope = f"in {count(len(report.data.examples), 'example')}"
    totals = f"{count(report.count('error'), 'error')} and {count(report.count('warning'), 'warning')}"
    sentences = [f"Found {totals} {scope}." if report.findings else f"No findings {scope}."]
    if report.failure:
        sentences.append("Some rules did not run.")
    if report.n_fixed:
        sentences.append(f"Fixed {report.n_fixed:,}.")
    if n_fixable := sum(bool(finding.edits) for finding in report.findings):
        sentences.append(f"`rasa-nlu-ext validate --fix` can mend {n_fixable:,}.")
    if report.n_accepted:
        sentences.append(f"The baseline accepts {report.n_accepted:,}.")
    return " ".join(sentences)


def related_lines(finding: Finding) -> list[str]:
    lines = [printable(f"{evidence.place}: {evidence.message}") for evidence in finding.related[:_MAX_RELATED]]
    if rest := finding.related[_MAX_RELATED:]:
        paths = ", ".join(dict.fromkeys(evidence.place.path for evidence in rest))
        lines.append(printable(f"and {len(rest):,} more in {paths}; --format json lists them all"))
    return lines


def _finding_lines(finding: Finding, source: Source | None) -> list[str]:
    place = finding.place
    lines = [printable(f"{place}:{max(place.column, 1)}: {finding.severity}[{finding.rule}] {finding.message}")]
    if source and (line := source.line(place.line)).strip():
        index = max(place.column - 1, 0)
        start = 0 if index < _EXCERPT_WIDTH * 3 // 4 else index - _EXCERPT_WIDTH // 4
        gutter = f"{place.line:>6} | " + "…" * bool(start)
        shown = printable(gutter + line[start : start + _EXCERPT_WIDTH] + "…" * (len(line) > start + _EXCERPT_WIDTH))
        lines += [shown, " " * _width(printable(gutter + line[start:index])) + "^"]
    return lines + [f"       = {line}" for line in related_lines(finding)]


def _width(text: str) -> int:
    """The number of cells that the text takes in a terminal."""
    return sum(
        0 if unicodedata.category(character) in ("Mn", "Cf") else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )
