"""The shapes that a line of JSON or a row of a table can have in a corpus."""

import logging
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from rasa_nlu_ext.data.corpus import Post, id_text, tidy
from rasa_nlu_ext.data.wording import count, quote, quote_all
from rasa_nlu_ext.errors import UserError

logger = logging.getLogger(__name__)

SHAPES = "'context' and 'reply'; 'dialogue' and 'text'; or 'id', 'reply_to' and 'text'"
_SPELLINGS = {
    "turns": "turns utterances messages",
    "context": "context question prompt",
    "reply": "reply response answer",
    "text": "text message utterance",
    "dialogue": "dialogue dialog conversation dialogueid dialogid conversationid",
    "id": "id messageid",
    "reply_to": "replyto replytoid replytomessageid parentid",
}
_FIELD_OF = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}


@lru_cache(maxsize=256)
def field_of(name: str) -> str | None:
    """Our name for a column or key, whatever its case, spaces and underscores."""
    return _FIELD_OF.get(re.sub(r"[\W_]", "", name).lower())


def fields_of(names: Collection[str], where: str) -> list[str | None]:
    fields = list(map(field_of, names))
    for field in filter(None, fields):
        if fields.count(field) > 1:
            rivals = quote_all(name for name in names if field_of(name) == field)
            raise UserError(f"{where}: {rivals} could each be the '{field}'. Rename or remove all but one.")
    return fields


def shape_of(fields: Collection[str | None]) -> str | None:
    if "reply" in fields and ("context" in fields or "text" in fields):
        return "pair"
    if "text" in fields and "id" in fields and "reply_to" in fields:
        return "chain"
    if "text" in fields and "dialogue" in fields:
        return "turn"
    return None


def record_posts(records: Iterable[tuple[str, dict]]) -> Iterator[Post]:
    """Each record comes with its place, which also serves as a key."""
    latest: dict[str, Hashable] = {}  # of each dialogue that has a turn a record
    place_of: dict[Hashable, str] = {}
    links: list[tuple[Hashable, str]] = []
    records = list(records)
    has_chains = any(shape_of(record) == "chain" for _, record in records)
    for where, record in records:
        # The first message of a chain need not say that it answers nothing.
        shape = shape_of({*record, "reply_to"} if has_chains else record)
        dialogue = id_text(record.get("dialogue"))
        if "turns" in record:
            yield from _dialogue(_turns(record["turns"], where), where, first_reply=1)
        elif shape == "pair":
            yield from _pair(record.get("context", record.get("text")), record["reply"], where)
        elif shape == "chain":
            key = dialogue, _required(record, "id", where)
            if place_of.setdefault(key, where) != where:
                raise UserError(f"{where}: The id {quote(key[1])} is also at {place_of[key]}. Give each its own.")
            if answers := id_text(record.get("reply_to")):
                links.append(((dialogue, answers), where))
            yield Post(key, (dialogue, answers), _text(record["text"], where), where)
        elif shape == "turn":
            if tidy(text := _text(record["text"], where)):
                yield Post(where, latest.get(_required(record, "dialogue", where)), text, where)
                latest[dialogue] = where
        else:
            raise UserError(f"{where}: This line has no dialogue. Give it the key 'turns', or the keys {SHAPES}.")
    if broken := [where for key, where in links if key not in place_of]:
        logger.warning(f"{broken[0]}: This replies to an id that the file lacks ({count(len(broken), 'line')} in all).")


def _pair(context: Any, reply: Any, where: str) -> Iterator[Post]:
    turns, replies = _turns(context if isinstance(context, list) else [context], where), _turns([reply], where)
    if bool(turns) != bool(replies):
        raise UserError(f"{where}: The {'reply' if turns else 'context'} is empty. Fill it in, or remove the line.")
    return _dialogue(turns + replies, where, first_reply=len(turns))


def _dialogue(turns: list[str], where: str, *, first_reply: int) -> Iterator[Post]:
    for index, text in enumerate(turns):
        yield Post((where, index), (where, index - 1), text, where, may_reply=index >= first_reply)


def _turns(value: Any, where: str) -> list[str]:
    if not isinstance(value, list):
        raise UserError(f'{where}: The turns must be a list, such as ["Hi", "Hello"], not {quote(value)}.')
    return [text for text in (_text(turn, where) for turn in value) if tidy(text)]


def _text(value: Any, where: str) -> str:
    if isinstance(value, dict):
        value = value.get("text", value.get("content", value))
    if isinstance(value, bool | dict | list):
        raise UserError(f"{where}: A turn must be text, or an object with 'text', not {quote(value)}.")
    return "" if value is None else str(value)


def _required(record: dict, name: str, where: str) -> str:
    if not (value := id_text(record.get(name))):
        raise UserError(f"{where}: The '{name}' is empty. Fill it in on every line.")
    return value
