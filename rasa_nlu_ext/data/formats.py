"""Which reader Rasa would give a file."""

import json
from pathlib import Path

from rasa_nlu_ext.data.file_reader import rejection
from rasa_nlu_ext.data.json_reader import read_json
from rasa_nlu_ext.data.json_tree import parse_json
from rasa_nlu_ext.data.records import Dataset, Fault, Harm
from rasa_nlu_ext.data.skipped_files import (
    NLU_KEY,
    estimate_examples,
    invalid_json,
    misnamed,
    other_json,
    skipped,
    skipped_for_bom,
    without_nlu_key,
)
from rasa_nlu_ext.data.source import BOM, OverLimit, Place, Source, Unreadable, read_source
from rasa_nlu_ext.data.yaml_reader import read_yaml

YAML_SUFFIXES = (".yml", ".yaml")
SUFFIXES = (*YAML_SUFFIXES, ".json")


def read_file(path: str, content: str | None = None) -> Dataset:
    """Read a file, or `content` in its place. Whatever is wrong with it ends up in the result's faults."""
    source = None
    try:
        source = read_source(path) if content is None else Source(path, content)
        data = _read(source)
    except Unreadable as error:
        is_opened_by_rasa = Path(path).suffix in SUFFIXES
        data = Dataset(faults=[fault_from(error, source)] if is_opened_by_rasa else [])
    if source:
        data.sources[path] = source
    return data


def fault_from(error: Unreadable, source: Source | None) -> Fault:
    if isinstance(error, OverLimit):
        return Fault(Harm.OVER_LIMIT, error.place, f"The file was not checked. {error}")
    return Fault(Harm.REJECTED_FILE, error.place, rejection(str(error), estimate_examples(source) if source else 0))


def _read(source: Source) -> Dataset:
    suffix = Path(source.path).suffix
    if suffix not in SUFFIXES:
        return misnamed(source, suffix)
    holds_rasa_json = '"rasa_nlu_data"' in source.text
    json_error = None
    if holds_rasa_json or suffix == ".json":
        try:
            # Other JSON files can be large, and need no positions.
            if not holds_rasa_json:
                return other_json(source, json.loads(source.text, parse_int=len))
            parsed = parse_json(source)
        except json.JSONDecodeError as error:
            json_error = error
        except RecursionError:
            raise OverLimit(Place(source.path), "It is nested too deeply. Flatten it.") from None
        else:
            if "rasa_nlu_data" not in parsed.root.fields:
                return skipped(source, 1, "'rasa_nlu_data' is not at its top level. Move it there.")
            return skipped_for_bom(source, 1) if source.has_bom else read_json(source, parsed)
    lines = [BOM + source.lines[0], *source.lines[1:]] if source.has_bom else source.lines
    if suffix in YAML_SUFFIXES and any(NLU_KEY.match(line.lstrip()) for line in lines):
        return read_yaml(source)
    if json_error and (broken := invalid_json(source, json_error)):
        return broken
    if suffix == ".json":
        return misnamed(source, suffix)
    return without_nlu_key(source, lines)
