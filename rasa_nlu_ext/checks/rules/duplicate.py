"""An example that its intent already has."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rasa_nlu_ext.checks.comparison import tidy
from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding, subject_of
from rasa_nlu_ext.data.records import Block, Example
from rasa_nlu_ext.data.source import Edit, Place
from rasa_nlu_ext.data.wording import quote

FIXES = True


def check(context: Context) -> Iterator[Finding]:
    copies = defaultdict(list)
    for example in context.sound_examples:
        copies[example.label, tidy(example.text), _annotations(example), example.metadata].append(example)
    n_removed: Counter[Block] = Counter()
    for first, *repeats in copies.values():
        seen = {_exactly(first)}
        for example in repeats:
            edits: tuple[Edit, ...] = ()
            lines = example.own_lines
            # Files can be trained on apart, so a copy in another file is no reason to delete. Nor is a block emptied.
            if lines and _exactly(example) in seen and n_removed[example.block] + 1 < example.block.size:
                edits = (Edit(Place(example.path, lines.start), Place(example.path, lines.stop)),)
                n_removed[example.block] += 1
            seen.add(_exactly(example))
            text, label = quote(example.text), quote(example.label)
            yield Finding(
                "warning",
                example.place,
                f"{text} is already in {label}, at {first.place}. Delete one.",
                subject_of(example),
                related=(Evidence(example.place, f"{text} again"), Evidence(first.place, f"{text} first")),
                details={"intent": example.label},
                edits=edits,
                group=f"examples of {label} repeat an earlier one. Delete them.",
            )


def _annotations(example: Example) -> tuple:
    return tuple((tidy(str(entity.value)), entity.entity, entity.role, entity.group) for entity in example.entities)


def _exactly(example: Example) -> tuple:
    return example.path, example.text, example.entities
