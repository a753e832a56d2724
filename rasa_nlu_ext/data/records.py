"""What the readers produce."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from rasa_nlu_ext.data.source import Edit, Place, Source


class Entity(NamedTuple):
    """An annotated span. `start` and `end` count code points in the example's text."""

    start: int
    end: int
    entity: str
    value: str | float
    role: str | None = None
    group: str | None = None


@dataclass(slots=True, eq=False)
class Block:
    """One item under `nlu:`. Its kind is intent, synonym, regex or lookup."""

    kind: str
    name: str
    place: Place
    size: int = 0


@dataclass(slots=True, eq=False)
class Example:
    """A training example as Rasa reads it. `faq/hours` gives the intent `faq` and the retrieval key `hours`."""

    text: str
    intent: str
    retrieval_key: str | None
    entities: tuple[Entity, ...]
    place: Place
    block: Block
    # The example with its annotations, as typed. JSON has no such form.
    markup: str | None = None
    # Where `markup` starts in the file's text, if it stands there letter for letter.
    offset: int | None = None
    # Equal for two examples only when their metadata is.
    metadata: str = ""
    # The lines that hold this example and nothing else.
    own_lines: range | None = None

    @property
    def label(self) -> str:
        """The intent with its retrieval key, if it has one."""
        return f"{self.intent}/{self.retrieval_key}" if self.retrieval_key else self.intent

    @property
    def path(self) -> str:
        return self.place.path

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def column(self) -> int:
        return self.place.column


class Entry(NamedTuple):
    """A line of a synonym, regex or lookup block, or a response, under its name."""

    name: str
    text: str
    place: Place


class Harm(Enum):
    """What becomes of a faulty file or line."""

    REJECTED_FILE = "rejected-file"
    SKIPPED_FILE = "skipped-file"
    SKIPPED_LINE = "skipped-line"
    MISREAD_LINE = "misread-line"
    OVER_LIMIT = "over-limit"


class Fault(NamedTuple):
    """A place where Rasa would not read what the author meant."""

    harm: Harm
    place: Place
    message: str
    edit: Edit | None = None
    loses_data: bool = True


@dataclass
class Dataset:
    """Everything read from some files, in Rasa's order, with duplicates kept."""

    sources: dict[str, Source] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    synonyms: list[Entry] = field(default_factory=list)
    regexes: list[Entry] = field(default_factory=list)
    lookups: list[Entry] = field(default_factory=list)
    responses: list[Entry] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def extend(self, other: Dataset) -> None:
        self.sources.update(other.sources)
        for name, items in vars(other).items():
            if isinstance(items, list):
                getattr(self, name).extend(items)

    @property
    def is_complete(self) -> bool:
        """False when a file went unread, so that what seems to be missing may be in it."""
        return all(
            fault.harm in (Harm.SKIPPED_LINE, Harm.MISREAD_LINE) or not fault.loses_data for fault in self.faults
        )

    def distinct_examples(self) -> list[Example]:
        """Those that Rasa would train intents on: in its order, and without exact duplicates."""
        distinct: dict[tuple, Example] = {}
        for example in self.examples:
            if example.intent:
                distinct.setdefault((example.text, example.label, example.entities), example)
        return list(distinct.values())

    def place_in(self, example: Example, index: int) -> Place:
        """The place of a character of the example's markup, or else of the example."""
        return example.place if example.offset is None else self.sources[example.path].place(example.offset + index)


def split_label(label: str) -> tuple[str, str | None]:
    """The intent and the retrieval key in an intent's name."""
    intent, _, key = label.partition("/")
    return intent.strip(), key or None
