"""Which reader Rasa would give a file, and why it would pass over a file that holds training data."""

import json
import re
from pathlib import Path

from rasa_nlu_ext.data.file_reader import rejection, with_examples
from rasa_nlu_ext.data.json_reader import read_json
from rasa_nlu_ext.data.json_tree import parse_json
from rasa_nlu_ext.data.limits import MAX_FILE_BYTES, MAX_FILE_LINES
from rasa_nlu_ext.data.records import Dataset, Fault, Harm
from rasa_nlu_ext.data.source import BOM, LINE_END, Edit, OverLimit, Place, Source, Unreadable
from rasa_nlu_ext.data.yaml_reader import read_yaml

YAML_SUFFIXES = (".yml", ".yaml")
SUFFIXES = (*YAML_SUFFIXES, ".json")
# Rasa reads a YAML file only if one of its lines starts like this.
_NLU_KEY = re.compile(r"(nlu|responses):")
_NEAR_NLU_KEY = re.compile(rf"[\s{BOM}#{{]*[\"']?(nlu|responses)[\"']?\s*[:：]", re.IGNORECASE)
_BLOCK_HEADER = re.compile(r"(?:^|[{,-])\s*[\"']?(intent|synonym|regex|lookup)[\"']? ?:")
_EXAMPLES_KEY = re.compile(r"(?:^|[{,])\s*[\"']?examples[\"']? ?:")
_MARKDOWN_HEADER = re.compile(r"## ?(intent|synonym|regex|lookup):")
_OTHER_JSON_KEYS = {
    "utterances": "Wit",
    "luis_schema_version": "LUIS",
    "responses": "Dialogflow",
    "isEnum": "Dialogflow",
}


def read_source(path: str) -> Source:
    """Raises Unreadable."""
    try:
        content = Path(path).read_bytes() if Path(path).stat().st_size <= MAX_FILE_BYTES else None
    except OSError as error:
        raise Unreadable(Place(path), f"The file cannot be opened ({error.strerror}). Make it readable.") from None
    if content is None or max(content.count(b"\n"), content.count(b"\r")) > MAX_FILE_LINES:
        raise OverLimit(Place(path), f"It has over {MAX_FILE_BYTES >> 20} MB or {MAX_FILE_LINES:,} lines. Split it.")
    try:
        return Source(path, content.decode())
    except UnicodeDecodeError as error:
        lines = LINE_END.split(content[: error.start].decode())
        raise Unreadable(Place(path, len(lines), len(lines[-1]) + 1), "This is not UTF-8. Save it as UTF-8.") from None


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
    return Fault(Harm.REJECTED_FILE, error.place, rejection(str(error), _estimate_examples(source) if source else 0))


def _read(source: Source) -> Dataset:
    suffix = Path(source.path).suffix
    if suffix not in SUFFIXES:
        return _misnamed(source, suffix)
    holds_rasa_json = '"rasa_nlu_data"' in source.text
    json_error = None
    if holds_rasa_json or suffix == ".json":
        try:
            # Other JSON files can be large, and need no positions.
            if not holds_rasa_json:
                return _other_json(source, json.loads(source.text, parse_int=len))
            parsed = parse_json(source)
        except json.JSONDecodeError as error:
            json_error = error
        except RecursionError:
            raise OverLimit(Place(source.path), "It is nested too deeply. Flatten it.") from None
        else:
            if "rasa_nlu_data" not in parsed.root.fields:
                return _skipped(source, 1, "'rasa_nlu_data' is not at its top level. Move it there.")
            return _skipped_for_bom(source, 1) if source.has_bom else read_json(source, parsed)
    lines = [BOM + source.lines[0], *source.lines[1:]] if source.has_bom else source.lines
    if suffix in YAML_SUFFIXES and any(_NLU_KEY.match(line.lstrip()) for line in lines):
        return read_yaml(source)
    if json_error and re.search("rasa_nlu_data|common_examples", source.text) and _live_lines(source):
        cause = f"it is not valid JSON ({json_error.msg}). Mend the syntax here."
        return _skipped(source, json_error.lineno, cause, column=json_error.colno)
    if suffix == ".json":
        return _misnamed(source, suffix)
    return _without_nlu_key(source, lines)


def _other_json(source: Source, content: object) -> Dataset:
    if not isinstance(content, dict | list | str):
        raise Unreadable(Place(source.path), "It holds a bare JSON value. Move it out of the training data.")
    keys = content if isinstance(content, dict) else {}
    if name := next((name for key, name in _OTHER_JSON_KEYS.items() if key in keys), None):
        return Dataset(notes=[f"{source.path} is in {name}'s format and was not checked. See `rasa data convert nlu`."])
    if "common_examples" in keys or "nlu" in keys:
        return _skipped(source, 1, "it has no 'rasa_nlu_data'. Put 'common_examples' under that key, or write YAML.")
    return Dataset()


def _live_lines(source: Source) -> list[tuple[int, str]]:
    stripped = ((number, line.strip()) for number, line in enumerate(source.lines, 1))
    return [(number, line) for number, line in stripped if line and not line.startswith("#")]


def _first_block(source: Source) -> int | None:
    """The line of the first NLU block. Stories have `- intent:` too, but no `examples:`."""
    lines = _live_lines(source) if "examples" in source.text else []
    if any(_EXAMPLES_KEY.search(line) for _, line in lines):
        return next((number for number, line in lines if _BLOCK_HEADER.search(line)), None)
    return None


def _misnamed(source: Source, suffix: str) -> Dataset:
    if suffix.lower() == ".md":
        header = next((number for number, line in enumerate(source.lines, 1) if _MARKDOWN_HEADER.match(line)), None)
        is_converted = any(
            Path(source.path).with_name(Path(source.path).stem + end).exists() for end in (".yml", "_converted.yml")
        )
        return (
            _skipped(source, header, "Rasa 3 does not read Markdown. Convert it to YAML.")
            if header and not is_converted
            else Dataset()
        )
    is_json = '"rasa_nlu_data"' in source.text
    if is_json or _first_block(source) or any(_NLU_KEY.match(line) for line in source.lines):
        return _skipped(source, 1, f"its name ends in '{suffix}'. End it in '{'.json' if is_json else '.yml'}'.")
    return Dataset()


def _without_nlu_key(source: Source, lines: list[str]) -> Dataset:
    first_block = _first_block(source)
    for number, line in enumerate(lines, 1):
        near = _NEAR_NLU_KEY.match(line)
        if not near:
            continue
        key = near[1].lower()
        if not (first_block if key == "nlu" else "#" not in near.group() and "utter_" in source.text):
            continue
        if line.startswith(f"{BOM}{key}:"):
            return _skipped_for_bom(source, number)
        if "#" in near.group():
            return _skipped(source, number, "'nlu:' is commented out above blocks that are not. Uncomment it.")
        return _skipped(source, number, f"no line starts with exactly '{key}:'. Write that on a line of its own.")
    if first_block:
        return _skipped(source, first_block, "no line starts with 'nlu:'. Add that line above the blocks.")
    return Dataset()


def _skipped_for_bom(source: Source, line: int) -> Dataset:
    column = 0 if line == 1 and source.has_bom else 1
    edit = Edit(Place(source.path, line, column), Place(source.path, line, column + 1))
    return _skipped(source, line, "this line starts with a byte order mark. Save it as UTF-8 without BOM.", edit=edit)


def _skipped(source: Source, line: int, cause: str, *, column: int = 1, edit: Edit | None = None) -> Dataset:
    message = f"Rasa skips the whole file{with_examples(_estimate_examples(source))}, because {cause}"
    return Dataset(faults=[Fault(Harm.SKIPPED_FILE, Place(source.path, line, column), message, edit)])


def _estimate_examples(source: Source) -> int:
    """Counts what looks like an intent's example, in a file that cannot be parsed."""
    n_examples, kind = 0, None
    for line in map(str.strip, source.lines):
        if header := _MARKDOWN_HEADER.match(line) or (line.startswith("-") and _BLOCK_HEADER.match(line)):
            kind = header[1]
        elif line in ("responses:", "stories:", "rules:"):
            kind = None
        elif kind == "intent" and line.startswith(("-", "* ")) and line != "---":
            n_examples += 1
    return n_examples or (len(re.findall(r'"text" ?:', source.text)) if "examples" in source.text else 0)
