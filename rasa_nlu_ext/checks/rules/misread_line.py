"""A line that Rasa reads as something else than its author meant."""

import os
import re
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, reader_findings, subject_of
from rasa_nlu_ext.checks.markup import outside_annotations
from rasa_nlu_ext.data.block_lines import TRIMMED
from rasa_nlu_ext.data.hash_sign import HashSign, hash_signs
from rasa_nlu_ext.data.records import Dataset, Entry, Example, Harm
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.data.wording import quote

FIXES = True

_BLANK_NAMES = {"\t": "a tab", "\xa0": "a non-breaking space"}


def check(context: Context) -> Iterator[Finding]:
    data = context.data
    yield from reader_findings(data, Harm.MISREAD_LINE)
    for example in data.examples:
        if finding := _misread_example(example, data):
            yield finding
    # A verbose pattern has comments and spaces of its own, and JSON has to spell a tab out.
    patterns = [entry for entry in data.regexes if not (entry.text.startswith("(?x)") or _is_json(entry))]
    for entry in (*data.synonyms, *data.lookups, *patterns):
        if finding := _padded_entry(entry) or _commented_entry(entry):
            yield finding
    for entry in {(entry.place.path, entry.name): entry for entry in reversed(data.lookups)}.values():
        if os.path.isfile(entry.text) or re.fullmatch(r"[\w./-]+/[\w.-]+\.(txt|csv)", entry.text):  # noqa: PTH113
            message = f"Rasa cannot load the lookup {quote(entry.name)} from a file. List its entries here."
            yield Finding("error", entry.place, message, f"{entry.name}: {entry.text}")


def _misread_example(example: Example, data: Dataset) -> Finding | None:
    markup = example.markup or ""
    if "\n-" in markup:
        message = "Rasa reads these lines as 1 example. Give each its own '- text:', or use 'examples: |'."
    elif markup.startswith("text: "):
        message = "Rasa keeps 'text:' as part of this example. Delete it, or delete the | after 'examples:'."
    elif "#" in markup and (sign := _likeliest_comment(outside_annotations(markup))):
        return _comment(data.place_in(example, sign.offset), subject_of(example), is_certain=sign.is_comment)
    else:
        return None
    return Finding("error", example.place, message, subject_of(example))


def _padded_entry(entry: Entry) -> Finding | None:
    text = entry.text.strip(TRIMMED)
    if text == text.strip():
        return None
    end, blank = ("starts", text[0]) if text[0].isspace() else ("ends", text[-1])
    name = _BLANK_NAMES.get(blank, f"the space U+{ord(blank):04X}")
    message = f"This entry of {quote(entry.name)} {end} with {name}, which Rasa keeps and then has to match. Delete it."
    return Finding("error", entry.place, message, f"{entry.name}: {entry.text}")


def _commented_entry(entry: Entry) -> Finding | None:
    if "#" not in entry.text or _is_json(entry) or not (sign := _likeliest_comment(entry.text)):
        return None
    # An entry is no sentence, so plain words after the sign are enough.
    is_remark = not sign.may_be_word and sign.after.islower() and sign.after.replace(" ", "").isalpha()
    return _comment(entry.place, f"{entry.name}: {entry.text}", is_certain=sign.is_comment or is_remark)


def _is_json(entry: Entry) -> bool:
    return entry.place.path.endswith(".json")


def _likeliest_comment(text: str) -> HashSign | None:
    signs = [sign for sign in hash_signs(text) if sign.may_be_comment]
    return max(signs, key=lambda sign: sign.is_comment, default=None)


def _comment(place: Place, subject: str, *, is_certain: bool) -> Finding:
    if is_certain:
        message = "Rasa keeps this comment as part of the text. Move it to a line of its own."
    else:
        message = "Rasa keeps this # and what follows as text. If it is a comment, move it to a line of its own."
    return Finding("error" if is_certain else "warning", place, message, subject)
