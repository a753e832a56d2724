"""ERNIE and other checkpoints that have only pytorch_model.bin and a vocabulary. fixtures/pytorch/make.py made them."""

import json
import pickle
import shutil
import zipfile
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from safetensors import serialize
from safetensors.numpy import load_file

from rasa_nlu_ext.cli.main import main
from rasa_nlu_ext.encoders.checkpoint import read_checkpoint
from rasa_nlu_ext.encoders.defaults import ENGLISH
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import locate, weights_identity
from rasa_nlu_ext.encoders.torch_file import read_torch_file
from rasa_nlu_ext.encoders.trainable import TrainableEncoder
from rasa_nlu_ext.encoders.vocabulary import tokenizer_from_vocabulary
from rasa_nlu_ext.errors import UserError
from tests.checkpoints import make_checkpoint

FIXTURES = Path(__file__).parents[1] / "fixtures" / "pytorch"
NAMES = ["ernie-task", "ernie-plain", "roberta-wwm"]


def cases(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())["cases"]


@pytest.fixture
def ernie(tmp_path):
    return shutil.copytree(FIXTURES / "ernie-task", tmp_path / "ernie")


@pytest.mark.parametrize("name", NAMES)
def test_the_served_graph_matches_pytorch(name, capfd):
    exact, quick = (open_encoder(str(FIXTURES / name), precision) for precision in ("float32", "int8"))
    for case in cases(name):
        states, (encoding,) = np.array(case["states"]), exact.encode([case["text"]])
        assert exact.session.tokenizer.encode(case["text"]).ids == case["ids"]
        np.testing.assert_allclose(encoding.pieces, states[1:-1], atol=1e-4)
        np.testing.assert_allclose(encoding.sentence, states.mean(0), atol=1e-4)
        np.testing.assert_allclose(quick.encode([case["text"]])[0].sentence, states.mean(0), atol=0.1)
    assert not capfd.readouterr().out  # the checker prints its JSON there


@pytest.mark.parametrize("name", NAMES)
def test_the_layers_for_fine_tuning_match_pytorch(name):
    checkpoint, case = read_checkpoint(FIXTURES / name), cases(name)[1]
    encoder = TrainableEncoder(checkpoint, n_trained_layers=1, precision="int8")
    states = encoder(tf.constant(checkpoint.words[None, case["ids"]]), tf.ones((1, len(case["ids"]))), False)
    np.testing.assert_allclose(states[0], case["states"], atol=1e-4)


def test_the_task_embedding_counts_only_where_the_config_says_so(ernie):
    config = json.loads((ernie / "config.json").read_bytes())
    (ernie / "config.json").write_text(json.dumps(config | {"use_task_id": False}))
    case = cases("ernie-task")[0]
    (encoding,) = open_encoder(str(ernie), "float32").encode([case["text"]])
    assert np.abs(encoding.pieces - case["states"][1:-1]).max() > 0.1


def test_the_checker_takes_ernie(ernie, monkeypatch, empty_cache):
    monkeypatch.chdir(ernie.parent)
    data = Path(__file__).parents[2] / "example_bot/data/nlu.yml"
    assert main(["validate", str(data), "--model", "ernie"]) in (0, 1)
    assert list(empty_cache.glob("encoders/*.onnx"))


@pytest.mark.parametrize("layout", ["zip", "legacy"])
def test_views_and_other_number_types_are_read_exactly(layout):
    found, wanted = read_torch_file(FIXTURES / f"tensors-{layout}.bin"), load_file(FIXTURES / "tensors.safetensors")
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_array_equal(found[name], wanted[name])


@pytest.mark.parametrize("layout", ["zip", "legacy"])
def test_a_file_that_asks_for_a_function_is_refused_unrun(ernie, layout):
    marker = ernie / "marker"

    class Touch:
        def __reduce__(self):
            return open, (str(marker), "w")

    if layout == "zip":
        with zipfile.ZipFile(ernie / "pytorch_model.bin", "w") as archive:
            archive.writestr("archive/data.pkl", pickle.dumps({"weight": Touch()}))
    else:
        (ernie / "pytorch_model.bin").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(UserError, match=r"asks for '_?io.open'. Nothing in it was run"):
        open_encoder(str(ernie))
    assert not marker.exists()


@given(share=st.floats(0, 0.99), layout=st.sampled_from(["zip", "legacy"]))
def test_a_file_cut_anywhere_is_refused(tmp_path, share, layout):
    content = (FIXTURES / f"tensors-{layout}.bin").read_bytes()
    (tmp_path / "cut.bin").write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match="cut off"):
        read_torch_file(tmp_path / "cut.bin")


def test_bfloat16_safetensors_are_widened(tmp_path):
    path = make_checkpoint(tmp_path) / "model.safetensors"
    wanted = read_checkpoint(tmp_path).words
    upper_halves = {name: array.view("<u2")[..., 1::2] for name, array in load_file(path).items()}
    raw = {name: {"dtype": "bfloat16", "shape": x.shape, "data": x.tobytes()} for name, x in upper_halves.items()}
    path.write_bytes(serialize(raw))
    np.testing.assert_allclose(read_checkpoint(tmp_path).words, wanted, rtol=2**-7)


def test_identity_follows_pytorch_weights(ernie):
    before = weights_identity(str(ernie))
    shutil.copy(FIXTURES / "ernie-plain/pytorch_model.bin", ernie)
    assert weights_identity(str(ernie)) != before


@pytest.mark.parametrize("has_safetensors", [False, True])
def test_pytorch_weights_are_downloaded_only_where_there_are_no_others(ernie, tmp_path, monkeypatch, has_safetensors):
    snapshot = tmp_path / ("0" * 40)
    snapshot.mkdir()
    (ernie / "modeling.py").touch()
    if has_safetensors:
        make_checkpoint(ernie)

    def download(name, *, allow_patterns, **_):
        for path in ernie.iterdir():
            if any(fnmatch(path.name, pattern) for pattern in allow_patterns):
                shutil.copy(path, snapshot)
        return str(snapshot)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert open_encoder("owner/ernie-3.0-base-zh").encode(["你好"])[0].pieces.shape[0] == 2
    assert (snapshot / "pytorch_model.bin").exists() != has_safetensors
    assert not (snapshot / "modeling.py").exists()


@given(st.text(st.characters(codec="utf-8"), max_size=40))
def test_vocab_txt_alone_splits_as_tokenizer_json_does(real_tokenizers, text):
    built, shipped = (tokenizer.encode(text) for tokenizer in real_tokenizers)
    assert (built.ids, built.offsets) == (shipped.ids, shipped.offsets)


@pytest.fixture(scope="module")
def real_tokenizers():
    return tokenizer_from_vocabulary(locate(ENGLISH), {}), read_checkpoint(locate(ENGLISH)).tokenizer


def test_a_vocabulary_saved_on_windows_reads_the_same(ernie):
    (ernie / "vocab.txt").write_bytes(b"\xef\xbb\xbf" + (ernie / "vocab.txt").read_bytes().replace(b"\n", b"\r\n"))
    assert read_checkpoint(ernie).tokenizer.to_str() == read_checkpoint(FIXTURES / "ernie-task").tokenizer.to_str()


def test_a_cased_vocabulary_stays_cased(ernie):
    lowered = read_checkpoint(ernie).tokenizer.encode("WiFi").tokens
    (ernie / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert (lowered[1], read_checkpoint(ernie).tokenizer.encode("WiFi").tokens[1]) == ("wifi", "[UNK]")


def test_vocab_json_and_merges_split_as_transformers_does(tmp_path):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import RobertaTokenizerFast

    text, learner = "Where is my card? Déjà  vu 你好", ByteLevelBPETokenizer()
    learner.train_from_iterator([text] * 2, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    learner.save_model(str(tmp_path))
    wanted = RobertaTokenizerFast.from_pretrained(tmp_path)(text, return_offsets_mapping=True)
    found = tokenizer_from_vocabulary(tmp_path, {"model_type": "roberta"}).encode(text)
    assert (found.ids, found.offsets) == (wanted.input_ids, wanted.offset_mapping)


def test_a_tokenizer_that_cannot_be_built_is_named(ernie):
    (ernie / "tokenizer_config.json").write_text('{"tokenizer_class": "BertJapaneseTokenizer"}')
    with pytest.raises(UserError, match=r"no tokenizer\.json, and needs a BertJapaneseTokenizer"):
        read_checkpoint(ernie)
    for name in "tokenizer_config.json", "vocab.txt":
        (ernie / name).unlink()
    with pytest.raises(UserError, match=r"no vocab\.txt"):
        read_checkpoint(ernie)
