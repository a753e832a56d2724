"""The rules that need no encoder."""

import json
import re
from pathlib import Path

import pytest

from rasa_nlu_ext.checks.registry import RULE_NAMES
from tests.checker.samples import HEAD, block, nlu, padded, travel

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("line", "column", "phrase"),
    [
        ('to [Oslo]{"entity": "city")', 10, "not closed"),
        ("to [Oslo](city", 10, "not closed"),
        ("to [Oslo] (city)", 10, "space"),
        ('to [Oslo] {"entity": "city"}', 10, "space"),
        ("to [ Oslo](city)", 10, "stray space"),
        ("to [Oslo]( city )", 10, "stray space"),
        ("去[成都]（city）", 8, "full-width"),
        ("去【成都】(city)", 8, "full-width"),
        ('to [Oslo]{"entity": "city", "rol": "to"}', 10, "Did you mean 'role'"),
        ("seat [row 4][aisle]", 12, "deletes it"),
        ("see [guide](https://example.org/a)", 11, "link"),
        ('to [Oslo](city){"role": "to"}', 10, "second label"),
        ("to [Oslo](city)(city)", 10, "second label"),
        ("to [Oslo](city)[Oslo](city)", 10, "doubled"),
        ("to [[Oslo](city)](place)", 10, "still open"),
        ("from [Oslo to [Rome](city)", 12, "still open"),
        ("from [Oslo](city to [Rome](city)", 12, "takes all of"),
        ("to [Oslo]()", 10, "empty"),
        ("to [Oslo](city:)", 10, "empty"),
        ("to [](city)", 10, "empty"),
        ('to [Oslo]{"entity": ""}', 10, "empty"),
        ('إلى {"entity": "city"}[دبي]', 11, "does not directly follow"),
        ("to (Oslo)[city]", 10, "wrong way round"),
        ("to [Oslo(city)", 10, "square brackets"),
        ("to Oslo](city)", 14, "opening bracket"),
        ('to [x][{"entity":"a"},{"entity":"b"]', 10, """drops '{"entity":"b"'"""),
        ('to [y]{"entity":"a","entity":"b"}', 10, "'entity' is repeated"),
        ("to [Paris](city role:to) or [Rome](city)", 10, "named 'city role'"),
        ("to [Graz](entity: city)", 10, "named 'entity'"),
        ("to [Graz](entity:city)", 10, "named 'entity'"),
        ("to [Lima](city)(place) by [the sea](place)", 10, "second label"),
        ('to [Rome]{"entity":"city"}}', 10, "one } too many"),
    ],
)
def test_broken_annotation(bot, line, column, phrase):
    (finding,) = bot.write(travel(line)).findings()
    assert (finding["rule"], finding["severity"], finding["line"], finding["column"]) == (
        "broken-annotation",
        "error",
        5,
        column,
    )
    assert phrase in finding["message"]


@pytest.mark.parametrize(
    "line",
    [
        "to [Oslo](city) (if you can)",
        "[rice](item),[oil](item) and [Hall 2, East Wing](place)",
        '[Bo][{"entity": "name"}, {"entity": "city", "value": 3}]',
        "[10:30](time:10:30) or [NYC](city:New York)",
        "订[两](count)张去[成都](city)的票",
        "[서울](city)에 가요",
        "मुझे [दिल्ली](city) जाना है",
        "[Anna](name)'s trip <3",
        "/ what now",
        "two [ticket](item)(s) (to [Oslo](city))",
        "[kids](age group) and [teens](age group:youth)",
        '[Bo]{"entity": "name", "entity": "name"}',
    ],
)
def test_sound_annotations_pass(bot, line):
    assert bot.write(travel(line)).findings() == []


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("/affirm", "placeholder"),
        ('/inform{"city": "Oslo"}', "placeholder"),
        ("fly to [destination]", "placeholder"),
        ("fly to {city}", "placeholder"),
        ("fly to <city>", "placeholder"),
        ("fly to [Oslo", "placeholder"),
        ("my name is [name] (optional)", "placeholder"),
        ("I got [Error 5] (again)", "placeholder"),
        ("see [guide] (https://example.org/a)", "placeholder"),
        ("to [Paris](city role:to)", "broken-annotation"),
        ("to [Lima](city)(place)", "broken-annotation"),
        ("to [Lima](city))", "broken-annotation"),
        ("fly to O[slo](city)", "split-word"),
        ("two [ticket](item)s", "split-word"),
        ("मुझे [दिल्ल](city)ी जाना", "split-word"),
    ],
)
def test_doubtful_lines_are_warnings(bot, line, rule):
    assert bot.write(travel(line)).where() == [(rule, 5)]
    assert bot.status == 0


@pytest.mark.parametrize(
    ("one", "other", "severity"),
    [
        ("good afternoon", "Good afternoon!", "error"),
        ("what's up", "Whats  up.", "error"),
        ("top-up", "topup", "error"),
        ("top-up", "top up", "error"),
        ("你好，世界", "你好世界。", "error"),
        (":)", ":)", "error"),
        ("to [Oslo](city)", "To [oslo](city)", "error"),
        ("ready?", "ready", "warning"),
        ("好吗？", "好吗", "warning"),
        ("είναι ανοιχτό;", "είναι ανοιχτό", "warning"),
        ("είναι ανοιχτό\u037e", "είναι ανοιχτό", "warning"),
        ("έχετε wifi;", "έχετε wifi", "warning"),
        ("open;", "open", "error"),
        ("to [Oslo](city)", "to Oslo", "warning"),
        ("ok :)", "ok :(", "warning"),
        ("ok", "ok :-/", "warning"),
        ("ok :)", "ok", "error"),
        ("ok :(", "OK :-(", "error"),
        ("we'll", "Well.", "warning"),
        ("I’d", "ID", "warning"),
        ("we'll take it", "well take it", "error"),
        ("don't", "dont", "error"),
        (":)", ":(", None),
        ("?", "!", None),
        ("दिन", "दान", None),
        ("great 👍", "great 👎", None),
        ("1.5", "15", None),
        ("-5", "5", None),
        ("C#", "C", None),
        ("a part", "apart", None),
    ],
)
def test_conflict(bot, one, other, severity):
    findings = bot.write(nlu(a=padded("a", one), b=padded("b", other))).findings("--select", "conflict")
    assert [finding["severity"] for finding in findings] == ([severity] if severity else [])
    for finding in findings:
        assert [place["line"] for place in finding["related"]] == [5, 11]
        assert "data/nlu.yml:11" in finding["message"]


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("hi # from logs", "error"),
        ("hi # this is a comment", "error"),
        ("dossier # comment le trouver", "warning"),
        ("hi there  # said by a customer", "error"),
        ("is it open? # rare wording", "error"),
        ("cancel my account #TODO more", "error"),
        ("cancel my account  # from logs", "error"),
        ("cancel my account # from logs", "warning"),
        ("hi #from logs", "warning"),
        ("hello # 2024 logs", "warning"),
        ("my locker # stopped working", "warning"),
        ("hallo # aus dem Chat", "warning"),
        ("where is order # AB123", None),
        ("I live in apt # B", None),
        ("cuál es mi # de pedido", None),
        ("what is the ticket # for my case", None),
        ("my code is  #A12", None),
        ("locker # [twelve](number) is stuck", None),
        ("post it to #general for me", None),
        ("so happy #blessed", None),
    ],
)
def test_a_hash_sign_is_an_error_only_when_it_is_plainly_a_comment(bot, line, severity):
    findings = bot.write(travel(line)).findings()
    assert [(f["rule"], f["severity"]) for f in findings] == ([("misread-line", severity)] if severity else [])


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("order no #A12 please", "error"),
        ("what is my order # please", "warning"),
        ("so happy #blessed", "warning"),
        ("hi # from logs", None),
        ("hi # rare wording", None),
        ("'order no #A12 please'", None),
    ],
)
def test_an_unquoted_text_that_is_cut_at_a_hash_sign(bot, text, severity):
    findings = bot.write(f"{HEAD}- intent: a\n  examples:\n  - text: {text}\n").findings("--select", "misread-line")
    assert [finding["severity"] for finding in findings] == ([severity] if severity else [])


@pytest.mark.parametrize("kind", ["regex", "synonym", "lookup"])
@pytest.mark.parametrize(
    ("entry", "phrase"),
    [("NY\t", "ends with a tab"), ("\tNY", "starts with a tab"), ("NY\xa0 ", "non-breaking"), ("NY\u3000", "U+3000")],
)
def test_an_entry_with_a_space_that_rasa_keeps(bot, kind, entry, phrase):
    (finding,) = bot.write(travel("to [NY](city)") + block("city", [entry, "New\xa0York  "], kind)).findings()
    assert (finding["rule"], finding["severity"], finding["line"]) == ("misread-line", "error", 11)
    assert phrase in finding["message"]


@pytest.mark.parametrize(
    ("content", "rules"),
    [
        (travel("[微笑]" + "谢" * 19_000), ["placeholder"]),
        (travel("[微笑] (" + "谢" * 19_000), ["placeholder"]),
        (travel("[a] (" + "é" * 19_000), ["placeholder"]),
        (travel("/a" + " " * 19_000 + "b c"), []),
        (travel("[a][" + "{" * 19_000 + "]"), ["broken-annotation"]),
        (travel("intent:" + " " * 500_000 + "a b"), ["over-limit"]),
        (travel() + block("id", ["a{" + "1" * 19_000], "regex"), []),
    ],
    ids=range(7),
)
def test_long_lines_that_nearly_match_a_pattern_get_a_result(bot, content, rules):
    assert [finding["rule"] for finding in bot.write(content).findings()] == rules


def test_a_line_gets_only_its_worst_finding(bot):
    others = ("to [Oslo](city)", "in [Oslo](city)", "at [Oslo](city)")
    assert bot.write(travel("O[slo](City) {x} # why", *others)).where() == [("misread-line", 5)]
    assert bot.where("--select", "split-word") == [("split-word", 5)]
    assert bot.write(travel("to [Oslo](city)) # from logs")).where() == [("misread-line", 5)]
    assert bot.status == 1


def test_grouped_findings_and_examples_of_a_json_line_are_all_kept(bot):
    bot.write(nlu(a=padded("a", "/affirm"), b=padded("b", "affirm")))
    assert bot.where() == [("conflict", 5), ("placeholder", 5)]
    examples = [{"text": text, "intent": "a"} for text in ("/affirm", "/deny", "fine")]
    bot.write(json.dumps({"rasa_nlu_data": {"common_examples": examples}}), "old/nlu.json")
    assert bot.where("old") == [("placeholder", 1), ("placeholder", 1)]


def test_retrieval_keys_conflict(bot):
    assert bot.write(nlu(faq__a=["hours"], faq__b=["Hours"])).where("--select", "conflict") == [("conflict", 5)]


def test_twin_intents_make_one_finding(bot):
    lines = [f"track parcel {number}" for number in range(1469)]
    (finding,) = bot.write(nlu(a=lines, b=lines)).findings()
    assert finding["message"].startswith("1,469 texts")
    assert len(finding["related"]) == 2 * 1469
    bot.run()
    assert len(bot.out.splitlines()) < 25


def test_duplicates_are_grouped_by_intent_and_keep_their_case(bot):
    (finding,) = bot.write(travel("go", "go", "Go", "fly", "fly")).findings()
    assert (finding["rule"], finding["severity"], finding["line"]) == ("duplicate", "warning", 6)
    assert {place["line"] for place in finding["related"]} == {5, 6, 8, 9}


def test_tiny_intents_and_imbalance(bot):
    bot.write(nlu(one=["a"], three=["b", "c", "d"], many=[f"line {number}" for number in range(300)]))
    assert bot.where() == [("tiny-intent", 3), ("imbalance", 11)]
    assert bot.status == 0


def test_an_empty_block_is_a_warning(bot):
    assert bot.write(travel() + "- intent: later\n  examples: |\n    # - soon\n").where() == [("skipped-line", 8)]
    assert bot.status == 0


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        (["to [Oslo](city)", "in [Oslo](city)", "at [Oslo](city)", "near Oslo"], 8),
        (["to [Oslo](city)", "in [Oslo](city)", "at [Oslo](city)", "near [Oslo](town)"], 8),
        (["to [Oslo](city)", "in [Rome](city)", "at [Bonn](City)"], 7),
        (["to Oslo", "to [Oslo](city)"], 5),
        (["to [Oslo](city)", "near Oslo"], None),
        (['to [Oslo]{"entity": "city", "role": "to"}', 'from [Oslo]{"entity": "city", "role": "from"}'], None),
    ],
)
def test_inconsistent_annotation(bot, lines, line):
    assert bot.write(travel(*lines)).where() == ([("inconsistent-annotation", line)] if line else [])


def test_a_synonym_clash_shows_both_lines(bot):
    (finding,) = bot.write(travel("in [Mar](month:March)") + block("Marina", ["mar"], "synonym")).findings()
    assert (finding["rule"], finding["severity"]) == ("synonym-clash", "error")
    assert [place["line"] for place in finding["related"]] == [5, 11]
    assert bot.write(travel("in [Mar](month:March)") + block("March", ["mar"], "synonym")).findings() == []


@pytest.mark.parametrize(
    ("line", "listed_as", "severity"),
    [
        ("on [mar](road:Marina) road", "March", "warning"),
        ("on [mar](road:Marina) road", "Mars", "error"),
        ("by [mar](month:May)", "March", "error"),
    ],
)
def test_synonyms_that_differ_by_entity_type_are_only_a_warning(bot, line, listed_as, severity):
    (finding,) = bot.write(travel("in [Mar](month:March)", line) + block(listed_as, ["mar"], "synonym")).findings()
    assert (finding["rule"], finding["severity"], finding["line"]) == ("synonym-clash", severity, 6)


@pytest.mark.parametrize(
    ("pattern", "is_valid"),
    [
        (r"T-\d{4}", True),
        (r"\++[*+]", True),
        ("a(?i)b", True),
        ("(a", False),
        (r"\p{L}", False),
        ("a++", False),
        ("(" * 999, False),
    ],
    ids=range(7),
)
def test_invalid_regex(bot, pattern, is_valid):
    assert bot.write(HEAD + block("id", [pattern], "regex")).where() == ([] if is_valid else [("invalid-regex", 5)])


def test_unused_lookup(bot):
    assert bot.write(travel("some [brie](cheese)") + block("cheese", ["brie", "taleggio"], "lookup")).findings() == []
    (finding,) = bot.write(travel("some [brie](cheese)") + block("dairy", ["brie"], "lookup")).findings()
    assert (finding["rule"], finding["severity"], finding["line"]) == ("unused-lookup", "warning", 9)
    assert "annotated as 'cheese'" in finding["message"]


RESPONSE = "responses:\n  utter_faq/hours:\n  - text: Always.\n"


@pytest.mark.parametrize("home", ["data/responses.yml", "domain.yml", "domain/part/responses.yml"])
def test_a_response_may_be_in_the_data_or_the_domain(bot, home):
    assert bot.write(nlu(faq__hours=padded("open"))).where() == [("missing-response", 3)]
    assert bot.write(RESPONSE, home).where() == []


def test_response_clash(bot):
    assert bot.write(RESPONSE, "data/a.yml").write(RESPONSE, "data/b.yml").where() == []
    assert bot.write(RESPONSE.replace("Always", "Never"), "data/b.yml").where() == [("response-clash", 2)]


def test_names_missing_from_the_domain(bot):
    bot.write(travel("to [Oslo](city)", "to [Rome](city)") + block("out_of_scope", padded("x")), "shop/data/nlu/a.yml")
    assert bot.where("shop/data") == []
    bot.write("intents:\n- travell\n", "shop/domain.yml")
    for path in ("shop", "shop/data", "shop/data/nlu/a.yml"):
        assert bot.where(path) == [("not-in-domain", 3), ("not-in-domain", 5)]
    assert "Did you mean 'travell'" in bot.out
    bot.write("intents:\n- travel:\n    use_entities: []\nentities:\n- city:\n    roles: [to]\n", "other.yml")
    assert bot.where("shop", "--domain", "other.yml") == []
    assert bot.write("intents: [", "other.yml").where("shop", "--domain", "other.yml") == [("rejected-file", 1)]


def documented_examples():
    sections = re.split(
        r"^### `([\w-]+)`\n", (ROOT / "docs" / "rules.md").read_text(encoding="utf-8"), flags=re.MULTILINE
    )
    return {
        name: re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)
        for name, text in zip(sections[1::2], sections[2::2], strict=True)
    }


# These need more than one small file to show.
NEED_CONTEXT = {"imbalance", "not-in-domain", "response-clash"}


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_each_rule_is_documented_with_a_bad_and_a_good_example(bot, rule):
    bad, good = (
        text if re.search("^nlu:", text, re.MULTILINE) else "nlu:\n" + text for text in documented_examples()[rule]
    )
    assert bad != good
    if rule not in NEED_CONTEXT:
        assert {finding["rule"] for finding in bot.write(bad).findings("--select", rule, encoder=True)} == {rule}
        assert not bot.write(good).findings("--select", rule, encoder=True)
        assert bot.status == 0
