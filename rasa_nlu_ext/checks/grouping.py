"""Fewer findings that say as much: the worst on each line, and one for each group."""

from collections.abc import Iterable
from dataclasses import replace

from rasa_nlu_ext.checks.finding import Finding

# The rules about what Rasa reads, by how much is lost. They go before the rules that judge what it has read.
_RANKS = {
    rule: rank
    for rank, rule in enumerate(
        ("rejected-file", "over-limit", "skipped-file", "skipped-line", "broken-annotation", "misread-line")
    )
}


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
