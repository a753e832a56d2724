import json
import shutil
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.export import QueryEncoder, query
from tests.checkpoints import make_checkpoint
from tests.retrieval.samples import TOPICS, lines, topics, write_nlu


@pytest.fixture
def data(tmp_path):
    return write_nlu(tmp_path / "nlu.yml", topics())


@pytest.fixture
def export(command, data, tiny_model, tmp_path):
    command("prototypes", data, "--model", tiny_model, "--export", tmp_path / "p.jsonl")
    return tmp_path / "p.jsonl"


@pytest.mark.parametrize(("theta", "sizes"), [(0, [1] * 10), (2, [10])])
def test_theta_sets_how_many_a_leader_stands_for(command, data, tiny_model, theta, sizes):
    result = json.loads(command("prototypes", data, "--model", tiny_model, "--theta", theta, "--format", "json"))
    file_lines = data.read_text().splitlines()
    for intent in result["intents"]:
        assert [leader["stands_for"] for leader in intent["leaders"]] == sizes
        assert all(file_lines[leader["line"] - 1].endswith(leader["text"]) for leader in intent["leaders"])


def test_twin_intents_are_listed_as_the_closest(command, tmp_path, tiny_model):
    data = write_nlu(tmp_path / "nlu.yml", topics() | {"weather_too": lines("weather", 10), "lone": ["a \u202e b"]})
    printed = command("prototypes", data, "--model", tiny_model, "--pairs", 1)
    assert printed.splitlines()[-3].split() == ["weather", "weather_too", "0.000"]
    assert "lone: 1 example, 1 leader" in printed and "\u202e" not in printed


def test_the_export_holds_the_model_that_rasa_trains(export, project, data, tiny_model):
    from safetensors.numpy import load

    from tests.project import ours

    pipeline = [ours("Tokenizer"), ours("EncoderFeaturizer", model=tiny_model), ours("LVQClassifier", explain=True)]
    bot = project.train(pipeline, data)
    with tarfile.open(bot.archive) as archive:
        (name,) = (name for name in archive.getnames() if name.endswith("arrays.safetensors"))
        trained = load(archive.extractfile(name).read())["prototypes"]
    records = [json.loads(line) for line in export.read_text().splitlines()]
    vectors, encoder = np.array([record["vector"] for record in records]), QueryEncoder.load(export)
    np.testing.assert_allclose(vectors, trained.T, atol=1e-6)
    for text in (text for topic in TOPICS for text in lines(topic, 5, seed=1)):
        parsed = bot.parse(text)
        own = [record["intent"] == parsed["intent"]["name"] for record in records]
        scores = np.where(own, vectors @ encoder.vector(text), -1)
        assert records[scores.argmax()]["example"] == parsed["intent_explanation"]["example"]
        assert scores.max() == pytest.approx(parsed["intent_explanation"]["similarity"], abs=1e-4)


def test_a_query_encoder_fits_only_its_own_export(export, command, tmp_path, tiny_model):
    moved = shutil.copytree(tiny_model, tmp_path / "moved")
    assert QueryEncoder.load(export, model=str(moved)).vector("hi") == QueryEncoder.load(export).vector("hi")
    with pytest.raises(UserError, match="not the encoder"):
        QueryEncoder.load(export, model=str(make_checkpoint(tmp_path / "other", seed=1))).vector("hi")
    other = write_nlu(tmp_path / "other.yml", topics(seed=1))
    command("prototypes", other, "--model", tiny_model, "--export", tmp_path / "q.jsonl")
    with pytest.raises(UserError, match="two exports"):
        QueryEncoder.load((tmp_path / "q.jsonl").replace(export))


@pytest.mark.parametrize("model", ["class:some.Encoder", "https://hub.invalid/encoder/4"])
def test_an_export_cannot_have_a_program_run(export, model):
    content = replace(QueryEncoder.load(export), model=model).to_bytes()
    with pytest.raises(UserError, match="If you trust it"):
        QueryEncoder.from_bytes(content)


def test_newer_and_damaged_exports_are_refused(export, monkeypatch):
    with pytest.raises(UserError, match="damaged"):
        QueryEncoder.from_bytes(query.query_path(export).read_bytes()[:-9])
    monkeypatch.setattr(query, "FORMAT", 0)
    with pytest.raises(UserError, match="Upgrade rasa-nlu-ext"):
        QueryEncoder.load(export)
