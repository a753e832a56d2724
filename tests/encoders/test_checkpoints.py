import json

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from rasa_nlu_ext.encoders.defaults import ENGLISH
from rasa_nlu_ext.encoders.graph import in_oldest_format
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import locate, weights_identity
from rasa_nlu_ext.errors import UserError
from tests.checkpoints import WIDTH, make_checkpoint

TEXTS = [
    "hello",
    "Where is my card?",
    "帮我打开 wifi 设置",
    "far apart " * 17,
    "I was charged twice for a ride on Monday",
]


def cosines(first, second):
    return (first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def assert_matches_transformers(folder):
    from transformers import TFAutoModel

    reference, report = TFAutoModel.from_pretrained(folder, output_loading_info=True)
    assert not [name for name in report["missing_keys"] if "pooler" not in name]
    exact, quick = open_encoder(str(folder), "float32"), open_encoder(str(folder), "int8")
    quick_cosines = []
    for text, precise, rough in zip(TEXTS, exact.encode(TEXTS), quick.encode(TEXTS), strict=True):
        wanted = reference(np.array([exact.session.tokenizer.encode(text).ids])).last_hidden_state.numpy()[0]
        assert cosines(precise.sentence, wanted.mean(0)) >= 0.9999
        assert cosines(precise.pieces, wanted[1:-1]).min() >= 0.9999
        quick_cosines.append(cosines(rough.sentence, wanted.mean(0)))
    assert np.mean(quick_cosines) >= 0.99


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("bert", {}),
        ("bert", {"prefix": "bert.", "hidden_act": "relu"}),
        ("distilbert", {"prefix": "distilbert."}),
        ("roberta", {"prefix": "roberta.", "layer_norm_eps": 1e-5}),
        ("xlm-roberta", {"hidden_act": "gelu_new"}),
        ("mpnet", {}),
    ],
)
def test_each_architecture_matches_transformers(tmp_path, kind, options):
    assert_matches_transformers(make_checkpoint(tmp_path, kind, **options))


def test_the_default_encoder_matches_transformers():
    assert_matches_transformers(locate(ENGLISH))


def add_modules(folder, pooling, *others):
    kinds = ["Transformer", "Pooling", *others]
    paths = ["", *kinds[1:]]
    modules = [
        {"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in zip(paths, kinds, strict=True)
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "Pooling").mkdir()
    (folder / "Pooling/config.json").write_text(json.dumps({"pooling_mode_lasttoken": False, pooling: True}))


def raw_outputs(folder):
    session = open_encoder(str(folder), "float32").session
    sentence, pieces, _ = session._session.run(None, {"ids": np.array([session.tokenizer.encode("a cat").ids])})
    return sentence[0], pieces[0]


@pytest.mark.parametrize(
    ("mode", "pool"),
    [("cls_token", lambda x: x[0]), ("mean_tokens", lambda x: x.mean(0)), ("max_tokens", lambda x: x.max(0))],
)
def test_pooling_is_read_from_the_checkpoint(tmp_path, mode, pool):
    add_modules(make_checkpoint(tmp_path), f"pooling_mode_{mode}")
    sentence, pieces = raw_outputs(tmp_path)
    np.testing.assert_allclose(sentence, pool(pieces), atol=1e-5)


def test_dense_layer_and_normalisation_are_read_from_the_checkpoint(tmp_path):
    add_modules(make_checkpoint(tmp_path), "pooling_mode_mean_tokens", "Dense", "Normalize")
    random = np.random.default_rng(0)
    weight, bias = random.normal(0, 0.3, (7, WIDTH)).astype(np.float32), random.normal(size=7).astype(np.float32)
    (tmp_path / "Dense").mkdir()
    (tmp_path / "Dense/config.json").write_text('{"activation_function": "torch.nn.modules.activation.Tanh"}')
    save_file({"linear.weight": weight, "linear.bias": bias}, tmp_path / "Dense/model.safetensors")
    sentence, pieces = raw_outputs(tmp_path)
    wanted = np.tanh(weight @ pieces.mean(0) + bias)
    np.testing.assert_allclose(sentence, wanted / np.linalg.norm(wanted), atol=1e-5)


def test_no_pair_of_byte_products_can_saturate_without_vnni(tiny_model):
    graph = onnx.load(open_encoder(tiny_model).path).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = [constants[node.input[1]] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"]
    assert weights
    assert max(2 * 255 * np.abs(weight.astype(int)).max() for weight in weights) < 2**15


def test_an_unsupported_architecture_lists_the_supported_ones(tmp_path):
    with pytest.raises(UserError, match=r"'gpt2'.*BERT, DistilBERT, RoBERTa, XLM-R, MPNet"):
        open_encoder(str(make_checkpoint(tmp_path, "gpt2")))


def test_other_weight_formats_are_named(tmp_path):
    (make_checkpoint(tmp_path) / "model.safetensors").rename(tmp_path / "tf_model.h5")
    with pytest.raises(UserError, match=r"found: tf_model\.h5.*save_pretrained"):
        open_encoder(str(tmp_path))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_cut_off_file_gets_a_clear_error(tmp_path, name):
    path = make_checkpoint(tmp_path) / name
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(UserError, match="Download or save it again"):
        open_encoder(str(tmp_path))


def test_a_missing_folder_is_not_sought_on_the_hub(tmp_path):
    with pytest.raises(UserError, match="neither a folder nor a hub name"):
        open_encoder(str(tmp_path / "missing"))


def test_identity_follows_the_weights_and_not_their_place(tmp_path):
    first, second = make_checkpoint(tmp_path / "a"), make_checkpoint(tmp_path / "b")
    assert weights_identity(str(first)) == weights_identity(str(second))
    make_checkpoint(second, seed=1)
    assert weights_identity(str(first)) != weights_identity(str(second))


def test_a_tokenizer_that_a_new_version_wrote_is_read_by_an_old_one():
    spaces = {"type": "Metaspace", "replacement": "_", "prepend_scheme": "always", "split": True}
    model = {"type": "BPE", "vocab": {"_": 0, "a": 1, "_a": 2}, "merges": [["_", "a"]]}
    written = json.dumps({"version": "1.0", "added_tokens": [], "pre_tokenizer": spaces, "model": model})
    assert Tokenizer.from_str(json.dumps(json.loads(written, object_hook=in_oldest_format))).encode("a").ids == [2]
