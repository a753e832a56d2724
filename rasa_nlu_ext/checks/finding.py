"""What a rule reports."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rasa_nlu_ext.data.records import Dataset, Example, Harm
from rasa_nlu_ext.data.source import Edit, Place
from rasa_nlu_ext.data.wording import quote

Severity = Literal["error", "warning"]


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
