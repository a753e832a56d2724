import errno
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree

from rasa_nlu_ext.cli.main import main
from rasa_nlu_ext.cli.report_page import layout
from rasa_nlu_ext.vectors import unit_rows

GREET = ["hello", "hello there", "good morning", "hi friend", "good evening", "where is the shop"]
ORDER = ["order a pizza", "one pizza please", "order some tea", "good tea please", "i want to order", "hello pizza"]
HOURS = ["when do you open", "when do you close", "opening hours", "are you open now", "is the shop open"]
SHOP = {"greet": GREET, "order": ORDER, "hours": HOURS}
REJECTED = "nlu:\n- intent: [broken\n"


@pytest.fixture
def report(write_report, tiny_model):
    return lambda files, *words: write_report(files, "--model", tiny_model, *words)


def printed_json(capsys, *words):
    capsys.readouterr()
    main([*words, "--format", "json"])
    return json.loads(capsys.readouterr().out)


def test_findings_are_those_of_validate_and_errors_do_not_fail_the_command(report, tiny_model, capsys, monkeypatch):
    written = report({"data/nlu.yml": SHOP | {"bye": ["hello"]}, "data/broken.yml": REJECTED})
    monkeypatch.chdir(written.path.parent)
    expected = printed_json(capsys, "validate", "--model", tiny_model)["findings"]
    shown = {(item["rule"], item["place"], item["message"]) for item in written.contents["findings"]["items"]}
    assert shown == {(item["rule"], f"{item['path']}:{item['line']}", item["message"]) for item in expected}
    assert {"rejected-file", "conflict"} <= {rule for rule, _, _ in shown}
    assert len(written.contents["examples"]["text"]) == 18


def test_cross_validation_agrees_with_compare(report, tiny_model, capsys):
    written = report({"data/nlu.yml": SHOP})
    data = str(written.path.parent / "data")
    (row,) = printed_json(capsys, "compare", data, "--model", tiny_model, "--classifiers", "glvq")["rows"]
    predictions = written.contents["heldOut"]["predictions"]
    accuracy = 100 * np.mean([prediction["guess"] == prediction["label"] for prediction in predictions])
    assert accuracy == pytest.approx(row["accuracy"]["mean"], abs=0.001)
    assert accuracy < 100  # it would be perfect on its own training data
    assert sorted(prediction["row"] for prediction in predictions) == list(range(17))


def test_the_order_and_line_ends_of_files_change_no_figure(report):
    block = "- intent: hours\r\n  examples: |\r\n" + "".join(f"    - {text}\r\n" for text in HOURS)
    parts = {
        "data/a.yml": '\ufeffversion: "3.1"\r\nnlu:\r\n' + block,
        "data/b.yml": {"order": ORDER[::-1], "greet": GREET},
    }
    whole, split = report({"data/nlu.yml": SHOP}).contents, report(parts).contents
    assert whole["heldOut"] == split["heldOut"]
    assert all(whole["examples"][key] == split["examples"][key] for key in ("text", "x", "leader", "vectors"))


def test_answers_are_mapped_apart_and_classified_as_their_intent(report):
    files = {"data/nlu.yml": {"greet": GREET, "faq/order": ORDER, "faq/hours": HOURS}}
    contents = report(files, "--folds", "2").contents
    assert contents["examples"]["names"] == ["faq/hours", "faq/order", "greet"]
    assert (contents["heldOut"]["names"], contents["heldOut"]["folds"]) == (["faq", "greet"], 2)
    assert report(files, "--folds", "2", "--answers").contents["heldOut"]["names"] == ["faq/hours", "faq/order"]


def test_a_large_bot_gets_fewer_folds_and_no_intent_stands_for_all_unknown_topics(report, monkeypatch):
    monkeypatch.setattr("rasa_nlu_ext.cli.report._MANY_EXAMPLES", 20)
    monkeypatch.setattr("rasa_nlu_ext.cli.report_page.held_out._UNKNOWN_EVERY", 2)
    sizes = {"a": 3, "b": 3, "c": 20, "d": 3, "e": 20}
    intents = {name: [f"{name} {number}" for number in range(size)] for name, size in sizes.items()}
    held_out = report({"data/nlu.yml": intents}).contents["heldOut"]
    assert (held_out["folds"], held_out["unknownIntents"], len(held_out["unknown"])) == (3, 2, 6)


@pytest.mark.parametrize(
    ("intents", "n_tested"),
    [
        ({"greet": ["hello"]}, None),
        ({"greet": GREET}, None),
        ({"greet": ["hello"], "order": ["pizza"]}, None),
        ({"greet": ["hello", "hi"], "order": ["pizza"]}, 2),
        ({f"twin_{number}": ["hello"] for number in range(12)}, None),
    ],
)
def test_the_smallest_bots_get_a_page(report, intents, n_tested):
    contents = report({"data/nlu.yml": intents}).contents
    assert all(0 <= x <= 1 for x in contents["examples"]["x"])
    assert (contents["heldOut"] and len(contents["heldOut"]["predictions"])) == n_tested


def test_text_is_embedded_escaped_and_readable(report):
    texts = ["</script><!-- & <b>", "订两张票", "مرحبا", "half \ud83d an emoji", "$script ${title}"]
    common = [{"text": text, "intent": "odd"} for text in texts]
    written = report({"data/nlu.json": json.dumps({"rasa_nlu_data": {"common_examples": common}})})
    assert written.contents["examples"]["text"] == sorted(texts)
    assert "订两张票" in written.html
    assert r"\u003c/script\u003e\u003c!-- \u0026 \u003cb\u003e" in written.html


def test_settings_and_the_baseline_apply(report, tiny_model, monkeypatch):
    settings = 'select = ["conflict"]\n'
    written = report({"data/nlu.yml": {"a": ["hello"], "b": ["hello"]}, "rasa-nlu-ext.toml": settings})
    assert list(written.contents["findings"]["rules"]) == ["conflict"]
    monkeypatch.chdir(written.path.parent)
    main(["validate", "--write-baseline"])
    for words, n_findings in ([], 0), (["--no-baseline"], 1):
        assert main(["report", "--model", tiny_model, *words]) == 0
        assert len(written.contents["findings"]["items"]) == n_findings


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["missing"], "no file or folder 'missing'"), (["empty"], "no NLU examples"), (["--model", "./empty"], "empty")],
)
def test_a_failed_run_keeps_the_old_page(report, monkeypatch, capsys, words, cause):
    written = report({"data/nlu.yml": {"greet": GREET}, "empty/notes.txt": ""})
    before = written.html
    monkeypatch.chdir(written.path.parent)
    assert main(["report", *words]) == 2
    assert cause in capsys.readouterr().err
    assert written.html == before


def test_a_full_disk_is_named(tmp_path, monkeypatch, capsys):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "nlu.yml").write_text(REJECTED)
    monkeypatch.setattr(os, "fsync", fail)
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "page.html")]) == 2
    assert "page.html: No space left" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["nlu.yml"]


def test_out_cannot_replace_training_data(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["report", "--out", str(tmp_path / "nlu.yml")])
    assert "a .html file" in capsys.readouterr().err


def test_validate_needs_no_plotly_and_report_no_rasa():
    code = (
        "import sys, rasa_nlu_ext.cli.main, rasa_nlu_ext.cli.validate; assert 'plotly' not in sys.modules;"
        "import rasa_nlu_ext.cli.report; assert not {'rasa', 'tensorflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("n_rows", [18, 60, 900])
def test_the_map_keeps_similar_examples_together(n_rows, monkeypatch):
    monkeypatch.setattr(layout, "MAX_GROUPS", 60)
    random = np.random.default_rng(0)
    topics = np.sort(np.arange(n_rows) % 6)
    vectors = unit_rows(random.normal(size=(6, 32))[topics] + 0.4 * random.normal(size=(n_rows, 32)))
    positions = layout.map_positions(vectors)
    nearest = KDTree(positions).query(positions, k=2)[1][:, 1]
    assert np.mean(topics[nearest] == topics) > 0.95
    assert len(np.unique(positions.round(4), axis=0)) > 0.99 * n_rows
    assert positions.std(axis=0).min() > 0.2  # no stray dot squeezes the others into a corner
