"""Mending what has only one meaning. Every byte outside an edit stays."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rasa_nlu_ext.checks.baseline import Baseline
from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.edits import apply_harmless
from rasa_nlu_ext.checks.registry import load_rule
from rasa_nlu_ext.checks.run import open_context, run_rules
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.data.discovery import find_files
from rasa_nlu_ext.data.formats import read_file
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import write_atomically

# One fix can uncover another, and a line with several faults has one mended in each pass.
_MAX_PASSES = 20


@dataclass
class Repair:
    path: str
    before: str
    after: str
    n_fixes: int

    def diff(self) -> str:
        before, after = (re.findall(r".*\n|.+", text) for text in (self.before, self.after))
        lines = difflib.unified_diff(before, after, self.path, self.path)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def save(self) -> None:
        try:
            if Path(self.path).read_bytes() != self.before.encode():
                raise UserError(f"{self.path} changed while it was being checked, and was left alone. Run again.")
            write_atomically(Path(self.path), self.after.encode())
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}. It is unchanged.") from None


def plan_repairs(settings: Settings, staged: Collection[Path] | None = None) -> list[Repair]:
    """What `--fix` would write. Findings that the baseline accepts are left alone."""
    rules = [name for name in settings.rules if getattr(load_rule(name), "FIXES", False)]
    baseline = Baseline.read(settings.baseline) if settings.baseline and settings.baseline.exists() else None
    wanted = None if staged is None else {path.resolve() for path in staged}
    files = [path for path in find_files(settings.paths)[0] if wanted is None or Path(path).resolve() in wanted]
    types = open_context(settings).entity_types
    repairs = (_repair(path, settings, rules, baseline, types) for path in files)
    return [repair for repair in repairs if repair]


def _repair(
    path: str, settings: Settings, rules: list[str], baseline: Baseline | None, types: frozenset[str]
) -> Repair | None:
    data = read_file(path)
    if path not in data.sources:
        return None
    repair = Repair(path, data.sources[path].content, data.sources[path].content, 0)
    for _ in range(_MAX_PASSES):
        findings = run_rules(Context(data, None, settings, types_elsewhere=types), rules)
        findings = baseline.split(findings, rules, settings.paths)[0] if baseline else findings
        edits = [edit for finding in findings for edit in finding.edits]
        if not edits:
            break
        data, _, n_applied = apply_harmless(data, path, edits)
        if not n_applied:
            break
        repair.after, repair.n_fixes = data.sources[path].content, repair.n_fixes + n_applied
    return repair if repair.n_fixes else None
