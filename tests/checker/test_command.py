"""Exit codes, output formats, settings, the baseline and --fix."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_nlu_ext.data import load_examples
from tests.checker.samples import HEAD, block, nlu, padded, travel

CONFLICT = nlu(a=padded("a", "hello"), b=padded("b", "Hello"))
BASELINE = "rasa-nlu-ext-baseline.json"


def test_exit_codes(bot):
    assert bot.write(travel()).run() == 0
    assert bot.out == "No findings in 3 examples.\n"
    assert bot.write(travel("/affirm")).run() == 0
    assert bot.run("--fail-on-warnings") == 1
    assert bot.write(CONFLICT).run() == 1
    assert bot.run("--ignore", "conflict") == 0
    assert bot.run("--select", "duplicate,placeholder") == 0


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["nowhere"], "no file or folder 'nowhere'"),
        ([".git"], "no YAML or JSON files"),
        (["--select", "conflcit"], "Did you mean 'conflict'"),
        (["--domain", "nowhere"], "no domain"),
        (["--baseline", "nowhere"], "no baseline"),
        (["--settings", "nowhere"], "Cannot read the settings"),
    ],
)
def test_a_failed_run_says_why_on_standard_error(bot, words, phrase):
    assert bot.write(travel()).run(*words) == 2
    assert phrase in bot.err
    assert bot.out == ""


def test_without_an_encoder_the_other_findings_are_reported_and_the_run_fails(bot):
    Path("empty").mkdir()
    assert bot.write(CONFLICT).where("--model", "./empty", encoder=True) == [("conflict", 5)]
    assert bot.status == 2
    assert "empty" in bot.err
    assert bot.run("--model", "./empty", "--write-baseline", encoder=True) == 2
    assert not Path(BASELINE).exists()


def test_a_fault_of_our_own_is_a_failed_run(bot, monkeypatch):
    monkeypatch.setattr("rasa_nlu_ext.checks.rules.conflict.check", lambda _: 1 / 0)
    assert bot.write(travel()).run() == 2
    assert "ZeroDivisionError" in bot.err


def test_text_shows_the_source_line_and_the_column(bot):
    bot.write(travel("去 [Oslo] (city)")).run()
    head, source, caret = bot.out.splitlines()[:3]
    assert head.startswith("data/nlu.yml:5:9: error[broken-annotation] ")
    assert source == "     5 |     - 去 [Oslo] (city)"
    assert caret == " " * (source.index("[") + 1) + "^"


def test_github(bot):
    bot.write(CONFLICT.replace("ello", "ello 100%"), "data/a,b.yml").run("--format", "github")
    (line,) = bot.out.splitlines()
    assert line.startswith("::error file=data/a%2Cb.yml,line=5,col=7,title=rasa-nlu-ext (conflict)::'hello 100%25'")
    assert "%0Adata/a,b.yml:11: " in line


def test_sarif(bot):
    bot.write(CONFLICT, "data/my nlu.yml").run("--format", "sarif")
    document = json.loads(bot.out)
    (run,) = document["runs"]
    (result,) = run["results"]
    assert (document["version"], result["ruleId"], result["level"]) == ("2.1.0", "conflict", "error")
    (rule,) = run["tool"]["driver"]["rules"]
    assert rule["id"] == "conflict"
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "data/my%20nlu.yml"},
        "region": {"startLine": 5, "startColumn": 7},
    }


def test_sarif_has_no_links_from_users_and_no_more_places_than_github_takes(bot):
    lines = [f"parcel {number}" for number in range(600)]
    bot.write(nlu(a=[r"\[a\](b) {0}", *lines], b=[r"\[a\](b) {0}", *lines]))
    bot.run("--format", "sarif", "--select", "conflict")
    (result,) = json.loads(bot.out)["runs"][0]["results"]
    assert len(result["locations"] + result["relatedLocations"]) == 1000
    assert result["relatedLocations"][0]["message"]["text"] == r"'\\\[a\\\](b) {{0}}' in 'a'"


@pytest.mark.parametrize(("form", "shown"), [("github", "file=shop/nlu/a.yml,"), ("sarif", '"shop/nlu/a.yml"')])
def test_code_hosts_get_real_paths_from_the_top_of_the_repository(bot, monkeypatch, form, shown):
    bot.write(CONFLICT, "shop/nlu/a.yml")
    monkeypatch.chdir("shop")
    Path("data").symlink_to("nlu")
    bot.run("--format", form)
    assert shown in bot.out


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif"])
def test_control_characters_stay_text(bot, form):
    text = "a\x1b[2J\x9b\u202e\ud800\r\n::warning::b ##[group]"
    examples = [{"text": text, "intent": intent} for intent in ("a", "b\n::warning::c")]
    bot.write(json.dumps({"rasa_nlu_data": {"common_examples": examples}}), "::x\x1b/nlu.json")
    bot.run("::x\x1b", "--select", "conflict", "--format", form)
    assert bot.status == 1
    assert bot.out.replace("\n", "").isprintable()
    commands = [line for line in bot.out.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (form == "github")
    assert form in ("json", "sarif") or "##[" not in bot.out


@pytest.mark.parametrize(("file", "head"), [("pyproject.toml", "[tool.rasa-nlu-ext]\n"), ("rasa-nlu-ext.toml", "")])
def test_settings_come_from_a_file_and_options_win(bot, file, head):
    bot.write(travel("/affirm", "go", "go"), "nlu/a.yml")
    bot.write(head + 'paths = ["nlu"]\nignore = ["duplicate"]\nfail-on-warnings = true\n', file)
    assert (bot.where(), bot.status) == ([("placeholder", 5)], 1)
    assert bot.run("--no-fail-on-warnings") == 0
    bot.run("--select", "duplicate", encoder=True)
    assert "warning[duplicate]" in bot.out


@pytest.mark.parametrize(
    ("content", "phrase"),
    [("ignor = []", "Did you mean 'ignore'"), ('ignore = "a"', "list of strings"), ("=", "line 1")],
)
def test_bad_settings(bot, content, phrase):
    assert bot.write(travel()).write(content, "rasa-nlu-ext.toml").run() == 2
    assert phrase in bot.err


def test_a_bot_in_a_subfolder_has_its_own_settings(bot):
    bot.write(CONFLICT, "shop/data/nlu.yml").write('ignore = ["conflict"]', "shop/rasa-nlu-ext.toml")
    assert bot.run("shop/data") == 0


def test_the_baseline_survives_moved_lines_and_shows_what_is_new(bot):
    assert bot.write(CONFLICT + "    - hi # note\n").run("--write-baseline") == 0
    Path("data/nlu.yml").unlink()
    moved = "# new\n" + nlu(b=padded("b", "hi # note", "Hello"), a=padded("a", "hello"))
    assert bot.write(moved, "data/renamed.yml").where() == []
    assert bot.result["summary"]["accepted"] == 2
    assert len(bot.where("--no-baseline")) == 2
    (finding,) = bot.write(moved + "    - b one\n", "data/renamed.yml").findings()
    assert finding["message"].startswith("'b one' is under 'a' and 'b'")


def test_an_entry_accepts_only_one_finding(bot):
    bot.write(travel() + "    -\n").run("--write-baseline")
    assert bot.write(travel() + "    -\n    -\n").run() == 1


def test_stale_entries_are_reported_unless_they_were_not_checked(bot):
    bot.write(CONFLICT).write(travel(), "data/other.yml").run("--write-baseline")
    (finding,) = bot.write(CONFLICT.replace("Hello", "bye")).findings()
    assert (finding["rule"], finding["path"], finding["line"], bot.status) == ("stale-baseline", BASELINE, 4, 0)
    assert bot.where("data/other.yml") == bot.where("--ignore", "conflict") == []
    bot.run("data/other.yml", "--write-baseline")
    assert len(json.loads(bot.read(BASELINE))["accepted"]) == 1
    bot.run("--write-baseline")
    assert json.loads(bot.read(BASELINE))["accepted"] == []


@pytest.mark.parametrize("damage", [lambda text: text + "  foo: [\n", lambda text: text.replace("3.1", "3.6")])
def test_the_entries_of_a_file_that_was_not_read_stay(bot, damage):
    content = travel("to [Oslo] (city)")
    bot.write(content).run("--write-baseline")
    assert [rule for rule, _ in bot.write(damage(content)).where()] in (["rejected-file"], ["skipped-file"])
    bot.run("--write-baseline")
    bot.run("--write-baseline")
    assert len(json.loads(bot.read(BASELINE))["accepted"]) == 2
    assert [rule for rule, _ in bot.write(content).where()] == ["stale-baseline"]


def test_a_conflict_with_a_rejected_file_is_not_stale(bot):
    bot.write(nlu(a=padded("a", "hello")), "data/a.yml").write(nlu(b=padded("b", "hello")), "data/b.yml")
    bot.run("--write-baseline")
    assert bot.write("nlu: ]", "data/b.yml").where() == [("rejected-file", 1)]


def test_a_finding_in_the_domain_is_accepted_once_and_goes_when_mended(bot):
    bot.write(travel())
    for domain, n_entries in [("intents: [travel", 1), ("intents: [travel", 1), ("intents: [travel]", 0)]:
        bot.write(domain, "domain.yml").run("--write-baseline")
        assert len(json.loads(bot.read(BASELINE))["accepted"]) == n_entries


def test_bots_that_share_a_baseline_do_not_share_its_entries(bot):
    bot.write(CONFLICT, "one/nlu.yml").write(CONFLICT, "two/nlu.yml").run("one", "--write-baseline")
    assert (bot.run("one"), bot.run("two")) == (0, 1)
    bot.run("two", "--write-baseline")
    assert (bot.run("one"), bot.run("two")) == (0, 0)


def test_a_baseline_of_format_1_opens(bot):
    entry = {"path": "data/nlu.yml", "rule": "conflict", "severity": "error", "subject": "a | b: hello"}
    assert bot.write(CONFLICT).write(json.dumps({"version": 1, "accepted": [entry]}), BASELINE).where() == []


@pytest.mark.parametrize(
    ("content", "phrase"), [('{"version": 2}', "newer"), ("[]", "not a baseline"), ("{", "Cannot read")]
)
def test_a_bad_baseline_is_neither_used_nor_overwritten(bot, content, phrase):
    bot.write(travel()).write(content, BASELINE)
    assert bot.run() == bot.run("--write-baseline") == 2
    assert phrase in bot.err
    assert bot.read(BASELINE) == content


BROKEN = """\ufeffnlu:  # mine
- intent: travel
  examples: >  # folded
    - to [Oslo] (city) or [Rome]( city ) \u00e9
    # a comment

    - from[ Bonn](city)
    - go
    - go
    - Go
- intent: listed
  examples:
  - text: |
      stay
  - text: |
      stay
  - text: stay  # why
  - text: stay
    metadata: {a: 1}"""
MENDED = """nlu:  # mine
- intent: travel
  examples: |  # folded
    - to [Oslo](city) or [Rome](city) \u00e9
    # a comment

    - from [Bonn](city)
    - go
    - Go
- intent: listed
  examples:
  - text: |
      stay
  - text: stay  # why
  - text: stay
    metadata: {a: 1}"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_fix_keeps_every_other_byte(bot, line_end):
    bot.write(BROKEN.replace("\n", line_end))
    Path("data/nlu.yml").chmod(0o640)
    assert bot.run("--fix") == 0
    assert bot.read() == MENDED.replace("\n", line_end)
    assert "Fixed 7." in bot.out
    assert Path("data/nlu.yml").stat().st_mode & 0o777 == 0o640
    assert bot.run("--diff") == 0


def test_the_diff_applies_and_writes_nothing(bot):
    assert bot.write(BROKEN.replace("\n", "\r\n")).run("--fix", "--diff") == 1
    assert bot.read() == BROKEN.replace("\n", "\r\n")
    subprocess.run(["git", "apply", "-p0"], input=bot.out.encode(), check=True)
    assert bot.read() == MENDED.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "content",
    [
        CONFLICT,
        travel("hi # note"),
        travel("go") + block("travel", ["go"]),
        travel("go", "go\xa0", "\\u005bOslo] (city)", "[Rome](city)"),
        travel("caf\\u00e9 [Oslo]\xa0(city)", "[Rome](city)"),
        travel("to [Oslo] (city)"),
        travel("my name is [name] (optional)", "I got [Error 5] (again)", "from [Oslo](city)"),
        travel("see [guide] (https://example.org/a)", "see [this](https://example.org/b)"),
        travel("to [Graz](entity: city)", "to [Linz](kind: city)"),
        travel("to [Oslo] (city)(city)", 'to [Oslo] {"entity": "city", "rol": "to"}', "to [Rome](city)"),
        HEAD + "- intent: a\n  examples: >\n    - one\n    goes on\n    - two\n",
        HEAD + block("a", ["go"]) + "- intent: a\n  examples: &b |\n    - go\n    - on\n- intent: b\n  examples: *b\n",
    ],
)
def test_fix_leaves_what_has_more_than_one_meaning(bot, content):
    bot.write(content).run("--fix")
    assert bot.read() == content
    assert "can mend" not in bot.out


@pytest.mark.parametrize(
    ("path", "content"), [("domain.yml", "entities: [city]"), ("data/other.yml", nlu(stay=["in [Rome](city)"]))]
)
def test_fix_closes_the_gap_before_a_type_that_the_bot_has(bot, path, content):
    bot.write(travel("to [Oslo] (city)", "to [NYC](city: New York)")).write(content, path)
    bot.run("--fix", "--staged", "data/nlu.yml")
    assert bot.read() == travel("to [Oslo](city)", "to [NYC](city:New York)")


@pytest.mark.parametrize(
    "refused", ['to [Oslo] {"entity": "city", "group": 1}', 'caf\\u00e9 [Oslo]\xa0{"entity": "city"}']
)
def test_a_refused_fix_is_not_promised_and_blocks_no_other(bot, refused):
    bot.write(travel(refused, "hi", "hi", 'to [Rome] {"entity": "city"}')).run()
    assert "can mend 2." in bot.out
    assert bot.run("--fix") == 1
    assert bot.read() == travel(refused, "hi", 'to [Rome]{"entity": "city"}')
    assert bot.out.endswith("Fixed 2.\n")


def test_a_piped_diff_keeps_marks_of_direction(bot):
    assert bot.write(travel("\u202bשלום\u202c to [ Oslo](city)")).run("--diff") == 1
    subprocess.run(["git", "apply", "-p0"], input=bot.out.encode(), check=True)
    assert bot.read() == travel("\u202bשלום\u202c to [Oslo](city)")


def test_a_piped_diff_that_had_to_spell_out_a_command_says_so(bot):
    assert bot.write(travel("##[group] to [ Oslo](city)")).run("--diff") == 2
    assert "##[" not in bot.out
    assert "will not apply" in bot.err


def test_a_failed_write_leaves_the_file(bot, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    assert bot.write(BROKEN).run("--fix") == 2
    assert "No space left" in bot.err
    assert (bot.read(), [path.name for path in Path("data").iterdir()]) == (BROKEN, ["nlu.yml"])


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "a ", "[a](x)", "é", "\\u00e9"]), min_size=1), min_size=1, max_size=3)
)
def test_deleting_duplicates_changes_nothing_that_rasa_reads(bot, blocks):
    def read():
        return [(example.text, example.entities) for example in load_examples()]

    before = bot.write(HEAD + "".join(block("one", lines) for lines in blocks)) and read()
    bot.run("--fix")
    assert read() == before


def test_the_command_imports_no_heavy_package(bot, tiny_model):
    script = (
        "import runpy, sys\n"
        "try: runpy.run_module('rasa_nlu_ext', run_name='__main__')\n"
        "finally: print({'rasa', 'tensorflow', 'transformers', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    bot.write(CONFLICT)
    done = subprocess.run(
        [sys.executable, "-c", script, "validate", "--model", tiny_model], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "set()")
