"""Files and lines that Rasa rejects, skips or misreads."""

import json
import unicodedata
from pathlib import Path

import pytest

from rasa_nlu_ext.data import Entity, limits, load_examples
from rasa_nlu_ext.errors import UserError
from tests.checker.samples import FILLER, HEAD, block, nlu, padded, travel

CLEAN = travel()
LISTED = HEAD + "- intent: pay\n  examples:\n" + "".join(f"  - text: {text}\n" for text in FILLER)
BODY = CLEAN.partition("\n")[2]


def rasa_json(*examples, **more):
    listed = [*examples, *({"text": text, "intent": "travel"} for text in FILLER)]
    return json.dumps({"rasa_nlu_data": {"common_examples": listed, **more}}, indent=1)


FAULTY_FILES = [
    (CLEAN.replace("3.1", "3.6"), "skipped-file", 1, ["3 examples", '"3.1"']),
    (CLEAN.replace("3.1", "3.10"), "skipped-file", 1, ["too high"]),
    ("\ufeff" + BODY, "skipped-file", 1, ["3 examples", "byte order mark"]),
    (CLEAN.replace("nlu:", "NLU:"), "skipped-file", 2, ["3 examples", "'nlu:'"]),
    (CLEAN.replace("nlu:", "nlu :"), "skipped-file", 2, ["'nlu:'"]),
    (CLEAN.replace("nlu:", "# nlu:"), "skipped-file", 2, ["commented out", "3 examples"]),
    (CLEAN.replace("nlu:\n", ""), "skipped-file", 2, ["no line starts with 'nlu:'"]),
    ('{nlu: [{intent: a, examples: "- hi"}]}', "skipped-file", 1, ["'nlu:'"]),
    ("Responses:\n  utter_a/b:\n  - text: hi\n", "skipped-file", 1, ["'responses:'"]),
    (CLEAN.replace("nlu:", "Nlu:") + "responses: {}\n", "skipped-line", 2, ["3 examples"]),
    (CLEAN.replace('"3.1"', "3.1"), "rejected-file", 1, ["quotes", "3 examples"]),
    (CLEAN + "- gazette: city\n  examples: |\n    - Oslo\n", "rejected-file", 8, ["gazette", "3 examples"]),
    (CLEAN.replace("examples", "exampels"), "rejected-file", 4, ["Did you mean 'examples'"]),
    (CLEAN.replace("travel", "404"), "rejected-file", 3, ["a number", "quotes"]),
    (CLEAN.replace("travel", "a/b/c"), "rejected-file", 3, ["slash"]),
    (CLEAN + "  examples: |\n    - hi\n", "rejected-file", 8, ["repeated", "4 examples"]),
    (CLEAN.replace(" |", ""), "rejected-file", 4, ["examples: |"]),
    (travel("[Oslo](city) please").replace(" |", ""), "rejected-file", 5, ["examples: |"]),
    (CLEAN + "---\nnlu:\n", "rejected-file", 8, ["second YAML document"]),
    (CLEAN.replace("travel", "travel\t"), "rejected-file", 3, ["tab"]),
    (CLEAN.replace("  examples", "\texamples"), "rejected-file", 4, ["tabs"]),
    (CLEAN.replace("intent: ", "intent:\xa0"), "rejected-file", 4, ["non-breaking"]),
    (travel("one\u2028two"), "rejected-file", 5, ["U+2028"]),
    (CLEAN + "  metadata: {source: http://a}\n", "rejected-file", 8, ["quotes"]),
    (travel("ring \x07"), "rejected-file", 5, ["U+0007"]),
    (travel("open C:\\users"), "rejected-file", 5, ["\\u", "4 examples"]),
    (travel("half \\ud83d"), "rejected-file", 5, ["Unicode escape"]),
    (travel("café").encode("latin-1"), "rejected-file", 5, ["UTF-8"]),
    (CLEAN.encode("utf-16"), "rejected-file", 1, ["UTF-8"]),
    (LISTED + "  - text: pay ${amount_due} now\n", "rejected-file", 8, ["environment variable", "quotes"]),
    (CLEAN + "  metadata:\n    added: 2023-02-30\n", "rejected-file", 9, ["'2023-02-30'", "a date"]),
    (CLEAN + "  metadata:\n    added: 2023-02-28 25:00:00\n", "rejected-file", 9, ["a date"]),
    (CLEAN + "  metadata:\n    mask: 0x_\n", "rejected-file", 9, ["a number"]),
    (CLEAN + "  metadata:\n    1: a\n    0x1: b\n", "rejected-file", 10, ["repeated"]),
    (CLEAN + "  metadata:\n    1: a\n    '1': b\n    '1': c\n", "rejected-file", 11, ["repeated"]),
    (LISTED + "  - text:\n", "rejected-file", 8, ["nothing"]),
    (CLEAN + "responses:\n  utter_a:\n  - image: a.png\n", "rejected-file", 10, ["neither 'text' nor 'custom'"]),
    (travel('[2]{"entity": "n", "group": 1}'), "rejected-file", 5, ['"group"', "4 examples"]),
    (travel("[Oslo]{“entity”: “city”}"), "rejected-file", 5, ["straight"]),
    (travel('[Oslo]{"role": "to"}'), "rejected-file", 5, ['no "entity"']),
    (CLEAN.replace("|", ">"), "misread-line", 4, ["3 examples", "examples: |"]),
    (travel("hi # from logs"), "misread-line", 5, ["comment"]),
    (CLEAN + "    -\n", "misread-line", 8, ["empty example"]),
    (
        CLEAN + "    - intent: b\n      examples: |\n        - x\n        - y\n",
        "misread-line",
        8,
        ["'b'", "2 examples"],
    ),
    (travel("text: hello"), "misread-line", 5, ["'text:'"]),
    (LISTED + "  - text: order #12\n", "misread-line", 8, ["quotes"]),
    (LISTED + "  - text: |\n      - one\n      - two\n", "misread-line", 9, ["1 example"]),
    (LISTED + "  - metadata: {a: 1}\n", "misread-line", 8, ["empty example"]),
    (travel("[Oslo](city)") + block("city", ["data/cities.txt"], "lookup"), "misread-line", 11, ["from a file"]),
    (CLEAN + block("Oslo", ["osl # airport"], "synonym"), "misread-line", 10, ["comment"]),
    (CLEAN + "      - too deep\n", "skipped-line", 8, ["1 example", "indented further"]),
    (CLEAN + "    no dash\n", "skipped-line", 8, ["'- '"]),
    (CLEAN + "    \xa0- odd\n", "skipped-line", 8, ["non-breaking"]),
    (CLEAN + block("", ["a", "b"]), "skipped-line", 8, ["no name", "2 examples"]),
    (CLEAN + block("/hours", ["a"]), "skipped-line", 8, ["no name", "1 example"]),
]


@pytest.mark.parametrize(("content", "rule", "line", "phrases"), FAULTY_FILES, ids=range(len(FAULTY_FILES)))
def test_a_fault_gets_one_error_with_its_line_and_remedy(bot, content, rule, line, phrases):
    (finding,) = bot.write(content).findings()
    assert (finding["rule"], finding["line"], finding["severity"], bot.status) == (rule, line, "error", 1)
    for phrase in phrases:
        assert phrase in finding["message"]


@pytest.mark.parametrize(
    ("name", "content", "rule", "phrase"),
    [
        ("nlu.YML", CLEAN, "skipped-file", "3 examples"),
        ("nlu.md", "## intent:greet\n- hi\n- hello\n", "skipped-file", "2 examples"),
        ("nlu.json", rasa_json()[:-1], "skipped-file", "not valid JSON"),
        ("nlu.json", "\ufeff" + rasa_json(), "skipped-file", "byte order mark"),
        ("nlu.json", "12", "rejected-file", "bare JSON value"),
        ("nlu.json", rasa_json({"text": "a", "intent": 3}), "rejected-file", "4 examples"),
        ("nlu.json", rasa_json(intent_examples=[{"text": "a", "intent": "b"}]), "skipped-line", "1 example"),
        ("nlu.json", rasa_json({"text": "lost"}), "skipped-line", "neither intent nor entities"),
        (
            "nlu.json",
            rasa_json({"text": "Oslo", "intent": "travel", "entities": [{"start": 2, "end": 9, "entity": "city"}]}),
            "broken-annotation",
            "no part of the text",
        ),
    ],
)
def test_other_kinds_of_file(bot, name, content, rule, phrase):
    (finding,) = bot.write(content, f"data/{name}").findings()
    assert finding["rule"] == rule
    assert phrase in finding["message"]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "".join(f"# {line}\n" for line in CLEAN.splitlines()),
        HEAD,
        CLEAN.replace("3.1", "2.0"),
        BODY,
        CLEAN + "\n    # later\n\t\n".replace("\t", "    \t") + "      # deeper\n    - one more\n# a\ttab\n",
        CLEAN.replace("travel", "yes"),
        CLEAN + "  metadata:\n    1: a\n    '1': b\n    true story: 2024-02-29\n    d: '2023-02-30'\n    e: -.inf\n",
        travel("my order # is 12", "order #12", "what is the # for support", "#blessed", "routing #"),
        travel("é C:\\users", "pay $5 :[", "a\ttab"),
        "stories:\n- story: a\n  steps:\n  - intent: greet\n",
        HEAD + "- intent: a\n  examples: >\n    - one\n\n    - two\n\n    - three\n",
        "base: &base\n  examples: |\n    - a\n    - b\n    - c\nnlu:\n- intent: x\n  <<: *base\n",
    ],
)
def test_harmless_files_pass(bot, content):
    assert bot.write(content).findings() == []
    assert bot.status == 0


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("s'il vous", "s'il\xa0vous", 1),
        lambda text: text.replace("s'il vous", "s'il\tvous", 1),
        lambda text: text.replace("café", unicodedata.normalize("NFD", "café"), 1),
    ],
)
def test_files_as_people_save_them_give_the_same_findings(bot, save):
    content = nlu(a=padded("a", "un café s'il vous plaît", "[Oslo] (city)"), b=padded("b", "Un café s'il vous plaît"))
    expected = [("conflict", 5, 7), ("broken-annotation", 6, 7)]
    assert [(f["rule"], f["line"], f["column"]) for f in bot.write(save(content)).findings()] == expected


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)) + "nlu: *a30\n"
CHAIN = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)) + "nlu:\n"


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("nlu.yml", BOMB, "aliases expand"),
        ("nlu.yml", CHAIN, "100 levels"),
        ("nlu.yml", "nlu: &a [*a]", "its own anchor"),
        ("nlu.yml", "nlu: " + "[" * 100_000, "100 levels"),
        ("nlu.json", '{"rasa_nlu_data": ' + "[" * 100_000, "100 levels"),
        ("nlu.json", "[" * 100_000, "nested"),
        ("nlu.yml", travel("a" * 20_001), "20,000 characters"),
        ("nlu.yml", travel("[" * 201), "200 square brackets"),
    ],
    ids=range(8),
)
def test_input_past_a_limit_is_refused(bot, name, content, phrase):
    (finding,) = bot.write(content, f"data/{name}").findings()
    assert (finding["rule"], bot.status) == ("over-limit", 1)
    assert phrase in finding["message"]


def test_an_oversized_file_is_refused_and_the_rest_is_checked(bot):
    bot.write(travel("hi # note"))
    with Path("data/huge.yml").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert bot.where() == [("over-limit", 1), ("misread-line", 5)]


def test_an_unset_variable_is_a_warning_since_rasa_may_run_with_it_set(bot, monkeypatch):
    monkeypatch.delenv("BOT_OWNER", raising=False)
    (finding,) = bot.write(CLEAN + "  metadata:\n    by: ${BOT_OWNER}\n    quoted: '${BOT_OWNER}'\n").findings()
    assert (finding["rule"], finding["severity"], finding["line"]) == ("rejected-file", "warning", 9)
    assert "'${BOT_OWNER}'" in finding["message"]
    assert len(load_examples()) == 3
    monkeypatch.setenv("BOT_OWNER", "shop")
    assert bot.findings() == []


def test_the_file_of_a_json_lookup_must_exist(bot):
    bot.write(rasa_json(lookup_tables=[{"name": "city", "elements": "data/cities.txt"}]), "shop/data/nlu.json")
    (finding,) = bot.findings("shop/data")
    assert (finding["rule"], finding["severity"]) == ("misread-line", "error")
    assert "'data/cities.txt'" in finding["message"]
    assert bot.write("Oslo\n", "shop/data/cities.txt").findings("shop/data") == []


def test_links_are_followed_once_and_loops_are_refused(bot):
    bot.write(CLEAN)
    Path("data/again.yml").symlink_to("nlu.yml")
    Path("data/loop").symlink_to(".")
    Path("data/self.yml").symlink_to("self.yml")
    assert [(f["rule"], f["path"]) for f in bot.findings()] == [
        ("over-limit", "data/loop"),
        ("skipped-file", "data/self.yml"),
    ]


def test_columns_count_the_letters_of_an_escape(bot):
    (finding,) = bot.write(travel("\\ud83d\\ude00 caf\\u00e9 [a] (b)")).findings()
    assert bot.read().splitlines()[4][finding["column"] - 1 :] == "[a] (b)"


def test_examples_know_their_parts_and_their_place(bot):
    bot.write(nlu(faq__hours=["open?", "open?", 'to [Oslo]{"entity": "city", "role": "to"}']))
    bot.write(rasa_json(), "data/old.json")
    first, second, third, *_ = load_examples()
    assert (first.text, first.intent, first.retrieval_key, first.label) == ("open?", "faq", "hours", "faq/hours")
    assert (second.text, second.entities) == ("to Oslo", (Entity(3, 7, "city", "Oslo", "to"),))
    assert (second.path, second.line, second.column) == ("data/nlu.yml", 7, 7)
    assert bot.read(third.path).splitlines()[third.line - 1][third.column - 1 :].startswith(FILLER[0])


def test_loading_examples_stops_where_rasa_would_and_warns_of_losses(bot, caplog):
    bot.write(CLEAN + "    no dash\n")
    assert len(load_examples(["data"])) == 3
    assert "1 place" in caplog.text
    with pytest.raises(UserError, match=r"nlu\.yml:3: .*quotes"):
        load_examples([bot.write(CLEAN.replace("travel", "404")) and "data"])
    with pytest.raises(UserError, match="no NLU examples"):
        load_examples([bot.write("") and "data"])
