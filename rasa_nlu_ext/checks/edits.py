"""Applying edits to a file's content, and keeping out those that would harm it."""

from collections.abc import Iterable
from typing import NamedTuple

from rasa_nlu_ext.data.formats import read_file
from rasa_nlu_ext.data.records import Dataset, Harm
from rasa_nlu_ext.data.source import BOM, LINE_END, Edit, Place, Source, has_live_escapes

# Each trial reads the file again. Edits that are still untried after this many are left out.
_MAX_TRIALS = 50


class Edited(NamedTuple):
    """A file as read with some edits. `n_applied` leaves out those that overlap another."""

    data: Dataset
    edits: list[Edit]
    n_applied: int


def apply_harmless(data: Dataset, path: str, edits: Iterable[Edit]) -> Edited:
    """`data` is the one file. A batch of edits that does harm is halved until the culprits stand alone."""
    edited, batches = Edited(data, [], 0), [sorted(set(edits))]
    for _ in range(_MAX_TRIALS):
        if not batches:
            break
        batch = batches.pop()
        content, n_applied = _apply(data.sources[path], edited.edits + batch)
        mended = read_file(path, content)
        if not _does_harm(data, mended, path):
            edited = Edited(mended, edited.edits + batch, n_applied)
        elif half := len(batch) // 2:
            batches += [batch[half:], batch[:half]]
    return edited


def _does_harm(before: Dataset, after: Dataset, path: str) -> bool:
    if any(fault.harm is Harm.SKIPPED_FILE for fault in before.faults):
        return False
    n_rejections = [sum(fault.harm is Harm.REJECTED_FILE for fault in data.faults) for data in (before, after)]
    # Deleting a file's last character outside ASCII would make Rasa decode its escapes.
    wakes_escapes = has_live_escapes(after.sources[path].content) and not before.sources[path].content.isascii()
    return n_rejections[1] > n_rejections[0] or len(after.blocks) < len(before.blocks) or wakes_escapes


def _apply(source: Source, edits: Iterable[Edit]) -> tuple[str, int]:
    """The content with the edits that do not overlap, and their number."""
    content = source.content
    line_starts = [len(BOM) * source.has_bom, *(match.end() for match in LINE_END.finditer(content)), len(content)]

    def offset(place: Place) -> int:
        return line_starts[place.line - 1] + place.column - 1

    pieces, position = [], 0
    for edit in sorted(set(edits)):
        if offset(edit.start) >= position:
            pieces.append(content[position : offset(edit.start)] + edit.text)
            position = offset(edit.end)
    return "".join(pieces) + content[position:], len(pieces)
