"""The reader against Rasa's own: the same data, or a finding that explains the difference."""

import json
import tempfile
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rasa.shared.data import is_nlu_file
from rasa.shared.nlu.training_data.loading import load_data

from rasa_nlu_ext.checks.run import validate
from rasa_nlu_ext.checks.settings import Settings
from rasa_nlu_ext.data.records import Harm

WORDS = [
    "hi",
    "to",
    "Oslo",
    "café",
    "北京",
    "😀",
    "12",
    "yes",
    "a:b",
    "it's",
    "#1",
    "-",
    "\\u00e9",
    "\\\\u",
    "\t",
    "\xa0",
]
ANNOTATIONS = [
    "[Oslo](city)",
    "[NYC](city:New York)",
    '[two]{"entity": "n", "value": 2}',
    '[Rome]{"entity": "city", "role": "to", "group": "1"}',
    '[Bo][{"entity": "name"}, {"entity": "city", "value": "Bø"}]',
]
DEBRIS = [
    *"[](){}:\"'#|>&*!,-? \n\t\r",
    "\n  ",
    "\n- ",
    "${HOME}",
    "\\user",
    "\u2028\n",
    "\ufeff",
    "\x07",
    "/",
    "~",
]
NAMES = ["a", "b", "faq/x", "faq/", "no", "'12'", '"c d "', "a+b"]

texts = st.lists(st.sampled_from(WORDS + ANNOTATIONS), min_size=1, max_size=4).map(" ".join)


@st.composite
def blocks(draw):
    kind = draw(st.sampled_from(["intent", "intent", "intent", "synonym", "regex", "lookup"]))
    head = f"- {kind}: {draw(st.sampled_from(NAMES))}\n"
    lines = draw(st.lists(texts, min_size=1, max_size=3))
    form = draw(st.sampled_from(["|", "|", "|-", "|+", ">", "literal", "quoted", "plain"]))
    if form[0] in "|>" or kind != "intent":
        between = draw(st.sampled_from(["", "", "\n", "    # note\n"]))
        return f"{head}  examples: {form if form[0] in '|>' else '|'}\n" + between.join(f"    - {x}\n" for x in lines)
    shape = {"literal": "|\n      {}", "quoted": "'{}'", "plain": "so {}"}[form]
    return f"{head}  examples:\n" + "".join(f"  - text: {shape.format(x.replace(chr(39), ''))}\n" for x in lines)


@st.composite
def yaml_files(draw):
    version = draw(st.sampled_from(["", 'version: "3.1"\n', 'version: "3.1"\n', 'version: "2.0"\n', "version: x\n"]))
    responses = draw(st.sampled_from(["", "responses:\n  utter_faq/x:\n  - text: ok\n    buttons:\n    - title: a\n"]))
    return version + "nlu:\n" + "".join(draw(st.lists(blocks(), min_size=1, max_size=3))) + responses


@st.composite
def json_files(draw):
    entity = st.fixed_dictionaries(
        {"start": st.just(0), "end": st.integers(1, 2), "entity": st.just("e"), "value": st.sampled_from(["v", 1])},
        optional={"role": st.just("to")},
    )
    example = st.fixed_dictionaries(
        {"text": texts, "intent": st.sampled_from(NAMES)}, optional={"entities": st.lists(entity, max_size=2)}
    )
    data = {
        "common_examples": draw(st.lists(example, max_size=3)),
        "entity_synonyms": [{"value": "NYC", "synonyms": draw(st.lists(texts, max_size=2))}],
        "regex_features": [{"name": "zip", "pattern": "\\d+"}],
        "lookup_tables": [{"name": "e", "elements": draw(st.lists(texts, min_size=1, max_size=2))}],
    }
    return json.dumps(
        {"rasa_nlu_data": data}, ensure_ascii=draw(st.booleans()), indent=draw(st.sampled_from([None, "\t"]))
    )


@st.composite
def damaged(draw, files):
    content, chance = draw(files), draw(st.randoms(use_true_random=False))
    for _ in range(chance.choice([0, 1, 1, 2])):
        start = chance.randrange(len(content))
        content = content[:start] + chance.choice(["", *DEBRIS]) + content[start + chance.choice([0, 0, 1, 3]) :]
    return content


def read_by_rasa(path):
    """None if Rasa stops with an error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if not is_nlu_file(path):
                return set(), set(), set(), set()
            data = load_data(path)
    except Exception:
        return None
    examples = {
        (
            message.get("text"),
            message.get("intent") or "",
            (message.get("intent_response_key") or "").partition("/")[2] or None,
            tuple(
                (
                    e["start"],
                    e["end"],
                    e["entity"],
                    e.get("value", message.get("text")[e["start"] : e["end"]]),
                    e.get("role"),
                    e.get("group"),
                )
                for e in message.get("entities", [])
            ),
        )
        for message in data.training_examples
    }
    regexes = {(regex.get("name"), regex.get("pattern")) for regex in data.regex_features}
    lookups = {(table.get("name"), entry) for table in data.lookup_tables for entry in table.get("elements", [])}
    return examples, set(data.entity_synonyms.items()), regexes, lookups


def read_by_us(data):
    inline = [
        (example.place, example.text[entity.start : entity.end], entity.value)
        for example in data.examples
        for entity in example.entities
        if example.markup and example.text[entity.start : entity.end] != entity.value
    ]
    listed = [(entry.place, entry.text, entry.name) for entry in data.synonyms]
    synonyms = {text: value for _, text, value in sorted(inline + listed, key=lambda row: row[0])}
    return (
        {(example.text, example.intent, example.retrieval_key, example.entities) for example in data.examples},
        set(synonyms.items()),
        *({(entry.name, entry.text) for entry in entries} for entries in (data.regexes, data.lookups)),
    )


def compare(content, name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode())
        report = validate(Settings(paths=(path,), ignore=("outlier", "mislabel", "overlap")))
        theirs = read_by_rasa(str(path))
    harms = {fault.harm for fault in report.data.faults if fault.loses_data}
    lines_in_error = {finding.place.line for finding in report.findings if finding.severity == "error"}
    assert {fault.place.line for fault in report.data.faults if fault.loses_data} <= lines_in_error
    if theirs is None:
        assert Harm.REJECTED_FILE in harms
    elif Harm.REJECTED_FILE in harms:
        # Rasa's JSON schema lets some things through that stop it later, in training.
        assert name.endswith(".json")
    elif Harm.SKIPPED_FILE in harms:
        assert not any(theirs)
    elif not any(
        fault.harm is Harm.SKIPPED_LINE and fault.loses_data and (name.endswith(".json") or "no name" in fault.message)
        for fault in report.data.faults
    ):
        compare_misreadings(report.data, theirs)
    return report


def compare_misreadings(data, theirs):
    """Each misreading that we report must show in what Rasa read, and nothing else may differ."""
    ours = read_by_us(data)
    messages = [fault.message for fault in data.faults if fault.harm is Harm.MISREAD_LINE]
    if any("YAML joins" in message or "is indented into" in message for message in messages):
        # We go on with the lines as their author meant them.
        assert without_blanks(ours) != without_blanks(theirs)
        return
    assert without_blanks(ours) == without_blanks(theirs)
    if any("adds an empty" in message for message in messages):
        assert without_blanks(theirs) != theirs
    else:
        assert ours == theirs


def without_blanks(read):
    examples, synonyms, regexes, lookups = read
    return (
        *({row for row in rows if row[0].strip()} for rows in (examples, synonyms)),
        *({row for row in rows if row[1].strip()} for rows in (regexes, lookups)),
    )


SENTENCES = [
    "order # AB123",
    "apt # B",
    "mi # de pedido",
    "code  #A12",
    "the # for it",
    "a - b",
    "intent",
    *ANNOTATIONS,
]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map(" and ".join), min_size=1, max_size=3),
    st.sampled_from([("|", "- {}"), ("|-", "- {}\n    # note"), (">", "- {}\n"), ("", "- text: '{}' # note")]),
)
def test_sound_files_get_no_misread_line(lines, form):
    indicator, shape = form
    body = "".join(f"    {shape.format(line)}\n" for line in lines)
    report = compare(f"nlu:\n- intent: a\n  examples: {indicator}\n{body}", "nlu.yml")
    assert len(report.data.examples) == len(lines)
    assert [finding for finding in report.findings if finding.rule == "misread-line"] == []


@pytest.mark.parametrize(
    "metadata",
    [
        "1: a\n    '1': b",
        "true: a\n    'true': b",
        "1: a\n    1.0: b",
        "1: a\n    true: b",
        "~: a\n    null: b",
        "a: 2024-02-29",
        "a: 2023-02-29",
        "a: 2023-2-28 23:59:60",
        "a: 2023-02-28T10:00:00.5+02:00",
        "a: -_",
        "a: [0o17, -0x1F, 0b1, 007, 1_000, 1e3, 1., .NaN]",
        "a: x${NOT_SET_ANYWHERE}",
    ],
)
def test_metadata(metadata):
    compare(f"nlu:\n- intent: a\n  metadata:\n    {metadata}\n  examples: |\n    - hi\n", "nlu.yml")


@settings(max_examples=300)
@given(damaged(yaml_files()))
def test_yaml(content):
    compare(content, "nlu.yml")


@settings(max_examples=100)
@given(damaged(json_files()))
def test_json(content):
    compare(content, "nlu.json")
