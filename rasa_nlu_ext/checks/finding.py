"""What a rule reports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from rasa_nlu_ext.data.records import Dataset, Example, Harm
from rasa_nlu_ext.data.source import Edit, Place
from rasa_nlu_ext.data.wording import quote

Severity = Literal["error", "warning"]
# The rules about what Rasa reads, by how much is lost. They go before the rules that judge what it has read.
_RANKS = {
    rule: rank
    for rank, rule in enumerate(
        ("rejected-file", "over-limit", "skipped-file", "skipped-line", "broken-annotation", "misread-line")
    )
}


class Evidence(NamedTuple):
    """Another place that bears on a finding."""

    place: Place
    message: str

    @classmethod
    def of(cls, example: Example) -> Evidence:
        return cls(example.place, f"{quote(example.markup or example.text)} in {quote(example.label)}")


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    place: Place
    message: str
    # What the finding is about, with no line numbers or counts. The baseline knows it by this.
    subject: str
    related: tuple[Evidence, ...] = ()
    # From 0 to 1; higher is worse.
    score: float | None = None
    # Further keys for the JSON output.
    details: dict[str, object] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    # Findings with equal groups are shown as one, whose message is their number and then this text.
    group: str | None = None
    # Filled in by the runner.
    rule: str = ""

    @property
    def paths(self) -> set[str]:
        return {self.place.path, *(evidence.place.path for evidence in self.related)}


def subject_of(example: Example) -> str:
    return f"{example.label}: {example.markup or example.text}"


def reader_findings(data: Dataset, harm: Harm) -> Iterator[Finding]:
    """The faults of one kind that the readers came across."""
    for fault in data.faults:
        if fault.harm is harm:
            place, source = fault.place, data.sources.get(fault.place.path)
            # A minified file is one long line.
            line = source.line(place.line)[max(0, place.column - 200) : place.column + 200] if source else ""
            severity: Severity = "error" if fault.loses_data else "warning"
            yield Finding(severity, place, fault.message, line, edits=(fault.edit,) if fault.edit else ())


def worst_of_each_line(findings: Iterable[Finding]) -> list[Finding]:
    """Every finding that has a group, and of the others the worst on each line."""
    kept: dict[object, Finding] = {}
    for index, finding in enumerate(sorted(findings, key=_gravity)):
        path, line, column = finding.place
        # A JSON file may be one long line.
        kept.setdefault(index if finding.group else (path, line, path.endswith(".json") and column), finding)
    return list(kept.values())


def _gravity(finding: Finding) -> tuple:
    rank = _RANKS.get(finding.rule, len(_RANKS))
    return finding.severity != "error", -(finding.score or 0), rank, finding.place, finding.rule, finding.message


def merge_groups(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each group, in order of position."""
    groups: dict[object, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: (finding.place, finding.rule)):
        # An alias makes one line of a file part of several blocks.
        key = (finding.rule, finding.severity, finding.group or (finding.place, finding.message))
        groups.setdefault(key, []).append(finding)
    return [_merge(members) for members in groups.values()]


def _merge(members: list[Finding]) -> Finding:
    first = members[0]
    if len(members) == 1 or not first.group:
        return first
    return replace(
        first,
        message=f"{len(members):,} {first.group}",
        related=tuple(evidence for member in members for evidence in member.related),
        edits=tuple(edit for member in members for edit in member.edits),
    )
