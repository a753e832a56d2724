"""Why Rasa would pass over a file that holds training data."""

import json
import re
from pathlib import Path

from rasa_nlu_ext.data.file_reader import with_examples
from rasa_nlu_ext.data.records import Dataset, Fault, Harm
from rasa_nlu_ext.data.source import BOM, Edit, Place, Source, Unreadable

# Rasa reads a YAML file only if one of its lines starts like this.
NLU_KEY = re.compile(r"(nlu|responses):")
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


def other_json(source: Source, content: object) -> Dataset:
    if not isinstance(content, dict | list | str):
        raise Unreadable(Place(source.path), "It holds a bare JSON value. Move it out of the training data.")
    keys = content if isinstance(content, dict) else {}
    if name := next((name for key, name in _OTHER_JSON_KEYS.items() if key in keys), None):
        return Dataset(notes=[f"{source.path} is in {name}'s format and was not checked. See `rasa data convert nlu`."])
    if "common_examples" in keys or "nlu" in keys:
        return skipped(source, 1, "it has no 'rasa_nlu_data'. Put 'common_examples' under that key, or write YAML.")
    return Dataset()


def invalid_json(source: Source, error: json.JSONDecodeError) -> Dataset | None:
    """None if the file does not look meant as Rasa's JSON."""
    if not (re.search("rasa_nlu_data|common_examples", source.text) and _live_lines(source)):
        return None
    cause = f"it is not valid JSON ({error.msg}). Mend the syntax here."
    return skipped(source, error.lineno, cause, column=error.colno)


def _live_lines(source: Source) -> list[tuple[int, str]]:
    stripped = ((number, line.strip()) for number, line in enumerate(source.lines, 1))
    return [(number, line) for number, line in stripped if line and not line.startswith("#")]


def _first_block(source: Source) -> int | None:
    """The line of the first NLU block. Stories have `- intent:` too, but no `examples:`."""
    lines = _live_lines(source) if "examples" in source.text else []
    if any(_EXAMPLES_KEY.search(line) for _, line in lines):
        return next((number for number, line in lines if _BLOCK_HEADER.search(line)), None)
    return None


def misnamed(source: Source, suffix: str) -> Dataset:
    if suffix.lower() == ".md":
        header = next((number for number, line in enumerate(source.lines, 1) if _MARKDOWN_HEADER.match(line)), None)
        is_converted = any(
            Path(source.path).with_name(Path(source.path).stem + end).exists() for end in (".yml", "_converted.yml")
        )
        return (
            skipped(source, header, "Rasa 3 does not read Markdown. Convert it to YAML.")
            if header and not is_converted
            else Dataset()
        )
    is_json = '"rasa_nlu_data"' in source.text
    if is_json or _first_block(source) or any(NLU_KEY.match(line) for line in source.lines):
        return skipped(source, 1, f"its name ends in '{suffix}'. End it in '{'.json' if is_json else '.yml'}'.")
    return Dataset()


def without_nlu_key(source: Source, lines: list[str]) -> Dataset:
    first_block = _first_block(source)
    for number, line in enumerate(lines, 1):
        near = _NEAR_NLU_KEY.match(line)
        if not near:
            continue
        key = near[1].lower()
        if not (first_block if key == "nlu" else "#" not in near.group() and "utter_" in source.text):
            continue
        if line.startswith(f"{BOM}{key}:"):
            return skipped_for_bom(source, number)
        if "#" in near.group():
            return skipped(source, number, "'nlu:' is commented out above blocks that are not. Uncomment it.")
        return skipped(source, number, f"no line starts with exactly '{key}:'. Write that on a line of its own.")
    if first_block:
        return skipped(source, first_block, "no line starts with 'nlu:'. Add that line above the blocks.")
    return Dataset()


def skipped_for_bom(source: Source, line: int) -> Dataset:
    column = 0 if line == 1 and source.has_bom else 1
    edit = Edit(Place(source.path, line, column), Place(source.path, line, column + 1))
    return skipped(source, line, "this line starts with a byte order mark. Save it as UTF-8 without BOM.", edit=edit)


def skipped(source: Source, line: int, cause: str, *, column: int = 1, edit: Edit | None = None) -> Dataset:
    message = f"Rasa skips the whole file{with_examples(estimate_examples(source))}, because {cause}"
    return Dataset(faults=[Fault(Harm.SKIPPED_FILE, Place(source.path, line, column), message, edit)])


def estimate_examples(source: Source) -> int:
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
