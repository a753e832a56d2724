"""Running the rules on a data set."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rasa_nlu_ext.checks.baseline import Baseline
from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.edits import apply_harmless
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.checks.grouping import merge_groups, worst_of_each_line
from rasa_nlu_ext.checks.registry import STALE_BASELINE, load_rule
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.data.domain import find_domain, read_domain
from rasa_nlu_ext.data.formats import read_file
from rasa_nlu_ext.data.load import read_dataset
from rasa_nlu_ext.data.records import Dataset, Harm
from rasa_nlu_ext.data.source import Edit
from rasa_nlu_ext.errors import UserError


@dataclass
class Report:
    data: Dataset
    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    n_accepted: int = 0
    n_fixed: int = 0
    # Why some rules did not run.
    failure: str | None = None

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def has_failing_findings(self, settings: Settings) -> bool:
        return bool(self.findings if settings.fail_on_warnings else self.count("error"))


def validate(settings: Settings, staged: Collection[Path] | None = None) -> Report:
    """Check `settings.paths`. With `staged`, keep only the findings that involve one of those files."""
    baseline = Baseline.read(settings.baseline) if settings.baseline else None
    context = open_context(settings)
    findings = run_rules(context, settings.rules)
    stale: list[Finding] = []
    matched: set[int] = set()
    if baseline:
        findings, matched = baseline.split(findings, settings.rules, settings.paths)
        if STALE_BASELINE not in settings.ignore and not context.failure:
            stale = [baseline.stale_finding(index) for index in _covered(baseline, context) - matched]
    if staged is not None:
        findings = _only_staged(findings, staged, context)
    findings = worst_of_each_line(_without_harmful_edits(findings, context.data))
    notes = [*context.data.notes, *context.notes]
    return Report(context.data, merge_groups(findings + stale), notes, len(matched), failure=context.failure)


def write_baseline(settings: Settings, file: Path) -> Report:
    """Accept today's findings. Entries for rules and paths that were not checked stay."""
    baseline = Baseline.read(file) if file.exists() else Baseline(file, [], [])
    context = open_context(settings)
    findings = run_rules(context, settings.rules)
    if context.failure:
        raise UserError(f"{context.failure} The baseline was not written.")
    dropped = _covered(baseline, context)
    kept = [entry for index, entry in enumerate(baseline.entries) if index not in dropped]
    # A finding that a kept entry accepts needs no second one.
    baseline.entries = list((Counter(kept) | Counter(map(baseline.entry_for, findings))).elements())
    baseline.write()
    return Report(context.data, [], [*context.data.notes, f"Wrote the baseline {file}."], len(findings))


def open_context(settings: Settings) -> Context:
    data = read_dataset(settings.paths)
    domain_path = settings.domain or find_domain(settings.paths)
    return Context(data, read_domain(domain_path, data) if domain_path else None, settings)


def run_rules(context: Context, names: Sequence[str]) -> list[Finding]:
    return [replace(finding, rule=name) for name in names for finding in load_rule(name).check(context)]


def _only_staged(findings: list[Finding], staged: Collection[Path], context: Context) -> list[Finding]:
    real_paths = {os.path.realpath(path) for path in staged}
    is_staged = {path: os.path.realpath(path) in real_paths for path in set().union(*(f.paths for f in findings))}
    domain = os.path.realpath(context.domain.path) if context.domain else None
    is_domain_staged = domain and any(Path(path).is_relative_to(domain) for path in real_paths)
    return [
        finding
        for finding in findings
        if any(is_staged[path] for path in finding.paths) or (is_domain_staged and "domain" in finding.details)
    ]


def _without_harmful_edits(findings: list[Finding], data: Dataset) -> list[Finding]:
    """Promises no fix that `--fix` would refuse. Warnings only delete exact copies, which needs no trial."""
    edits_by_path: dict[str, list[Edit]] = {}
    for finding in findings:
        if finding.edits and finding.severity == "error":
            edits_by_path.setdefault(finding.place.path, []).extend(finding.edits)
    refused: set[Edit] = set()
    for path, edits in edits_by_path.items():
        refused |= set(edits) - set(apply_harmless(read_file(path, data.sources[path].content), path, edits).edits)
    return [finding if refused.isdisjoint(finding.edits) else replace(finding, edits=()) for finding in findings]


def _covered(baseline: Baseline, context: Context) -> set[int]:
    """The indices of the entries whose findings this run would have seen, if they were still there."""
    faults = [fault for fault in context.data.faults if fault.loses_data]
    # A finding in any file may rest on the rejected one, as a conflict does.
    if any(fault.harm is Harm.REJECTED_FILE for fault in faults):
        return set()
    unread = [Path(fault.place.path) for fault in faults if fault.harm in (Harm.SKIPPED_FILE, Harm.OVER_LIMIT)]
    rules, roots = context.settings.rules, [*context.settings.paths, *([context.domain.path] if context.domain else [])]
    return baseline.covered(rules, roots) - baseline.covered(rules, unread)
