"""Findings that a project has accepted. They are known by what they are about, not by where they stand."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rasa_nlu_ext.checks.comparison import tidy
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.checks.registry import STALE_BASELINE
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.data.wording import quote
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import write_atomically

FORMAT_VERSION = 1


class Entry(NamedTuple):
    """`path` starts from the baseline's folder."""

    path: str
    rule: str
    severity: str
    subject: str


@dataclass
class Baseline:
    file: Path
    entries: list[Entry]
    lines: list[int]

    @classmethod
    def read(cls, file: Path) -> Baseline:
        advice = "Mend it, or delete it and run `rasa-nlu-ext validate --write-baseline`."
        try:
            text = file.read_text(encoding="utf-8-sig")
            document = json.loads(text)
            if document["version"] > FORMAT_VERSION:
                raise UserError(f"The baseline {file} was written by a newer rasa-nlu-ext. Upgrade to read it.")
            entries = [Entry(*(str(entry[key]) for key in Entry._fields)) for entry in document["accepted"]]
        except FileNotFoundError:
            raise UserError(f"There is no baseline at '{file}'. Create it with --write-baseline.") from None
        except (OSError, ValueError, RecursionError) as error:
            raise UserError(f"Cannot read the baseline {file}: {error}. {advice}") from None
        except (KeyError, TypeError):
            raise UserError(f"{file} is not a baseline of rasa-nlu-ext. {advice}") from None
        lines = [number for number, line in enumerate(text.split("\n"), 1) if '"subject":' in line]
        return cls(file, entries, lines if len(lines) == len(entries) else [1] * len(entries))

    def write(self) -> None:
        # An entry to a line, so that version control can merge them.
        rows = ",\n".join(f"    {json.dumps(entry._asdict(), ensure_ascii=False)}" for entry in sorted(self.entries))
        text = f'{{\n  "version": {FORMAT_VERSION},\n  "accepted": [\n{rows}\n  ]\n}}\n'
        try:
            write_atomically(self.file, text.encode(errors="backslashreplace"))
        except OSError as error:
            raise UserError(f"Cannot write the baseline {self.file}: {error.strerror}. Choose another path.") from None

    def entry_for(self, finding: Finding) -> Entry:
        path = Path(os.path.relpath(finding.place.path, self.file.parent)).as_posix()
        return Entry(path, finding.rule, finding.severity, tidy(finding.subject))

    def path_of(self, entry: Entry) -> Path:
        return Path(os.path.abspath(self.file.parent / entry.path))  # noqa: PTH100

    def covered(self, rules: Sequence[str], roots: Iterable[Path]) -> set[int]:
        """The indices of the entries about which a run of these rules on these paths has something to say."""
        folders = [os.path.abspath(root) for root in roots]  # noqa: PTH100
        return {
            index
            for index, entry in enumerate(self.entries)
            if entry.rule in rules and any(self.path_of(entry).is_relative_to(folder) for folder in folders)
        }

    def split(
        self, findings: Iterable[Finding], rules: Sequence[str], roots: Sequence[Path]
    ) -> tuple[list[Finding], set[int]]:
        """The findings that are new, and the indices of the entries that matched. An entry accepts one finding."""
        matched: set[int] = set()
        pending = [(finding, self.entry_for(finding)) for finding in findings]
        everything = set(range(len(self.entries)))
        # Rasa's cross-validation checks copies of the data in a temporary folder.
        is_copy = not any(root.resolve().is_relative_to(self.file.resolve().parent) for root in roots)
        # First within its own file; then among all that were checked, since a line may have moved to another.
        for first_field, candidates in ((0, everything), (1, everything if is_copy else self.covered(rules, roots))):
            waiting = defaultdict(list)
            for index in sorted(candidates - matched):
                waiting[self.entries[index][first_field:]].append(index)
            unmatched = []
            for finding, entry in pending:
                if indices := waiting.get(entry[first_field:]):
                    matched.add(indices.pop())
                else:
                    unmatched.append((finding, entry))
            pending = unmatched
        return [finding for finding, _ in pending], matched

    def stale_finding(self, index: int) -> Finding:
        entry = self.entries[index]
        message = (
            f"The accepted {entry.rule} finding on {quote(entry.subject)} in {entry.path} no longer matches. "
            "Delete this entry, or run with --write-baseline."
        )
        return Finding("warning", Place(str(self.file), self.lines[index]), message, "", rule=STALE_BASELINE)
