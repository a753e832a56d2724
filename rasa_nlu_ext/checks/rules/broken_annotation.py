"""An entity annotation that Rasa loses or garbles."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, subject_of
from rasa_nlu_ext.data.source import Edit

FIXES = True


def check(context: Context) -> Iterator[Finding]:
    for example, fault in context.markup_faults.items():
        place = context.data.place_in(example, fault.start)
        edits: tuple[Edit, ...] = ()
        if fault.mended is not None and example.offset is not None:
            end = context.data.place_in(example, fault.end)
            written = context.data.sources[example.path].line(place.line)[place.column - 1 : end.column - 1]
            # These differ where the file spells a character as an escape.
            if written == (example.markup or "")[fault.start : fault.end]:
                edits = (Edit(place, end, fault.mended),)
        yield Finding(
            "error" if fault.is_certain else "warning", place, fault.message, subject_of(example), edits=edits
        )
