"""What a rule is given."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from rasa_nlu_ext.checks.comparison import comparison_key
from rasa_nlu_ext.checks.markup import MarkupFault, annotated_types, markup_fault
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.data.domain import Domain
from rasa_nlu_ext.data.records import Dataset, Example
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.errors import UserError

if TYPE_CHECKING:
    from rasa_nlu_ext.checks.semantics import Semantics


@dataclass
class Context:
    """The data, and whatever several rules work out from it, each computed once and on demand."""

    data: Dataset
    domain: Domain | None
    settings: Settings
    notes: list[str] = field(default_factory=list)
    # Why the statistical rules could not run.
    failure: str | None = None
    # The entity types of the whole bot, when `data` is only a part of it.
    types_elsewhere: frozenset[str] = frozenset()

    @cached_property
    def keys(self) -> dict[Example, str]:
        """The examples that have an intent, with their texts' comparison keys."""
        return {example: comparison_key(example.text) for example in self.data.examples if example.intent}

    @cached_property
    def entity_types(self) -> frozenset[str]:
        """Those that are annotated, or listed in the domain."""
        declared = self.domain.entities if self.domain else set()
        return self.types_elsewhere | annotated_types(self.data.examples) | declared

    @cached_property
    def markup_faults(self) -> dict[Example, MarkupFault]:
        faults = ((example, markup_fault(example, self.entity_types)) for example in self.data.examples)
        return {example: fault for example, fault in faults if fault}

    @cached_property
    def sound_examples(self) -> list[Example]:
        """Those whose annotations are not broken. Other rules look only at these, so a fault is reported once."""
        return [example for example in self.data.examples if example not in self.markup_faults]

    @cached_property
    def label_places(self) -> dict[str, Place]:
        """For each label, the place of the first block that gives it examples."""
        return {example.label: example.block.place for example in reversed(self.keys)}

    @cached_property
    def intent_sizes(self) -> Counter[str]:
        """The number of different texts in each intent."""
        return Counter(intent for intent, _ in {(example.intent, example.text) for example in self.keys})

    @cached_property
    def intent_places(self) -> dict[str, Place]:
        """For each intent, the place of the first block that gives it examples."""
        return {example.intent: example.block.place for example in reversed(self.keys)}

    @cached_property
    def semantics(self) -> Semantics | None:
        """None when there are no examples, or no encoder; `failure` then says why."""
        # NumPy and the encoder take longer to import than all other rules take to run.
        from rasa_nlu_ext.checks.semantics import Semantics

        if not self.keys:
            return None
        try:
            semantics = Semantics(self.keys, self.settings)
        except UserError as error:
            self.failure = f"The statistical rules did not run. {error}"
            return None
        self.notes.extend(semantics.notes())
        return semantics
