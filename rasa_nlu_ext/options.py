"""Component options: a frozen dataclass each, checked against its own annotations."""

import math
from collections.abc import Iterable
from dataclasses import field, fields
from difflib import get_close_matches
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from rasa_nlu_ext.errors import UserError

# Rasa adds this key under --finetune, to components that have an `epochs` option.
FINETUNING_KEY = "finetuning_epoch_fraction"

_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
    type(None): "null",
}

SomeOptions = TypeVar("SomeOptions")


def bounded(default: Any, low: float, high: float = math.inf) -> Any:
    """A numeric option with an inclusive range."""
    return field(default=default, metadata={"range": (low, high)})


def parse_options(kind: type[SomeOptions], config: dict[str, Any]) -> SomeOptions:
    declared = {option.name: option for option in fields(kind)}  # type: ignore[arg-type]
    hints = get_type_hints(kind)
    given = {name: value for name, value in config.items() if name != FINETUNING_KEY}
    for name, value in given.items():
        if name not in declared:
            raise UserError(f"There is no option '{name}'. {_suggest(name, declared)}")
        if get_origin(hints[name]) is Literal:
            if value not in get_args(hints[name]):
                raise UserError(f"The option '{name}' cannot be {value!r}. {_suggest(value, get_args(hints[name]))}")
        elif not _has_type(value, hints[name]):
            raise UserError(f"The option '{name}' must be {_describe(hints[name])}, not {value!r}.")
        elif value is not None and "range" in declared[name].metadata:
            _check_range(name, value, *declared[name].metadata["range"])
    return kind(**given)


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        allowed = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        nearest = high if value > high else low
        raise UserError(f"The option '{name}' must be {allowed}, not {value}. The nearest valid value is {nearest}.")


def _suggest(given: Any, valid: Iterable[str]) -> str:
    valid = list(valid)
    (nearest,) = get_close_matches(str(given).lower(), valid, n=1, cutoff=0)
    return f"The nearest valid one is '{nearest}'. Choose from: {', '.join(valid)}."


def _has_type(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_has_type(value, argument) for argument in arguments)
    if origin is list:
        return isinstance(value, list) and all(_has_type(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_has_type(item, arguments[1]) for item in value.values())
    if isinstance(value, bool):  # Python counts it as a number
        return hint is bool
    return isinstance(value, int | float if hint is float else hint)


def _describe(hint: Any) -> str:
    if get_origin(hint) in (Union, UnionType):
        return " or ".join(map(_describe, get_args(hint)))
    if get_origin(hint):
        return f"{_TYPE_NAMES[get_origin(hint)]} of {_describe(get_args(hint)[-1])}"
    return _TYPE_NAMES[hint]
