"""Writes an extractor's entities to a message."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex
from rasa.shared.nlu.constants import ENTITIES, EXTRACTOR
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.models.tagging import Entity, Label

_COMMAS = ",，、،､"
# A comma between digits belongs to the number.
_LIST_ITEM = regex.compile(rf"(?![\s{_COMMAS}])(?:[^{_COMMAS}]|(?<=\d),(?=\d))+(?<!\s)")


def split_at_commas(entities: Iterable[Entity], text: str, setting: bool | dict[str, bool] | None) -> Iterator[Entity]:
    """`setting` is Rasa's `split_entities_by_comma`, in whose mapping a type that is not named is split."""
    for entity in entities:
        if setting.get(entity.label.entity, True) if isinstance(setting, dict) else setting:
            for item in _LIST_ITEM.finditer(text, entity.start, entity.end):
                yield entity._replace(start=item.start(), end=item.end())
        else:
            yield entity


def entity_json(entity: Entity, value: Any, extractor: str) -> dict[str, Any]:
    result = {"start": entity.start, "end": entity.end, "value": value, EXTRACTOR: extractor}
    for field, name, confidence in zip(Label._fields, entity.label, entity.confidences, strict=True):
        if name:
            result |= {field: name, f"confidence_{field}": confidence}
    return result


def add_entities(message: Message, found: Iterable[dict[str, Any]]) -> None:
    """An earlier extractor's entity stands in place of one with its span and type, and gains the role or group."""
    entities = list(message.get(ENTITIES) or [])
    earlier = {_identity(entity): entity for entity in entities}
    for entity in found:
        same = earlier.get(_identity(entity))
        if same is None:
            entities.append(entity)
        elif missing := [field for field in ("role", "group") if field in entity and field not in same]:
            same.update({key: entity[key] for field in missing for key in (field, f"confidence_{field}")})
            same.setdefault("processors", []).append(entity[EXTRACTOR])
    message.set(ENTITIES, entities, add_to_output=True)


def _identity(entity: dict[str, Any]) -> tuple[Any, ...]:
    return entity.get("start"), entity.get("end"), entity.get("entity")
