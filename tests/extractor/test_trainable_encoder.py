import sys

import numpy as np
import pytest

from rasa_nlu_ext.encoders.checkpoint import read_checkpoint
from rasa_nlu_ext.encoders.graph import build_graph
from rasa_nlu_ext.encoders.graph_layers import read_layers
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.token_windows import encode_tokens
from rasa_nlu_ext.encoders.trainable import TrainableEncoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.text import word_spans
from tests.checkpoints import POSITIONS, make_checkpoint


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "mpnet"])
def test_training_sees_the_vectors_that_are_served_whatever_the_padding(tmp_path, kind):
    folder, text = make_checkpoint(tmp_path, kind), "book 2 tickets to 北京, now"
    encoder = TrainableEncoder(read_checkpoint(folder), n_trained_layers=1)
    ((_, pieces, pooling),) = encoder.read(text, word_spans(text))
    padded, mask = np.pad(pieces, [(0, 5), (0, 0)]), np.float32([1] * len(pieces) + [0] * 5)
    hidden = encoder(padded[None], mask[None], False).numpy()[0, : len(pieces)]
    (served,) = encode_tokens(open_encoder(str(folder), "float32"), [(text, word_spans(text))])
    np.testing.assert_allclose(pooling @ hidden, served.tokens, atol=1e-4)


def test_windows_reach_every_token_and_fit_the_encoder(tiny_model, tmp_path):
    text = "internationalisation " * 150
    encoder = TrainableEncoder(read_checkpoint(make_checkpoint(tmp_path)), n_trained_layers=1)
    windows = list(encoder.read(text, word_spans(text)))
    assert {token for read, *_ in windows for token in range(read.start, read.stop)} == set(range(150))
    assert max(len(pieces) for _, pieces, _ in windows) <= POSITIONS
    (served,) = encode_tokens(open_encoder(tiny_model), [(text, word_spans(text))])
    assert served.tokens.any(axis=1).tolist() == [True] * 150


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0), ("int8", 0.006)])
def test_layers_are_read_back_from_a_graph(tmp_path, precision, tolerance):
    checkpoint = read_checkpoint(make_checkpoint(tmp_path, "mpnet"))
    (tmp_path / "graph").write_bytes(build_graph(checkpoint, precision=precision))
    for read, layer in zip(read_layers(tmp_path / "graph"), checkpoint.layers, strict=True):
        for name, affine in layer.items():
            np.testing.assert_allclose(read[name].weight, affine.weight, atol=tolerance)
            np.testing.assert_array_equal(read[name].bias, affine.bias)


def test_missing_transformers_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers.models.bert.configuration_bert", None)
    with pytest.raises(UserError, match=r"rasa-nlu-ext\[rasa\]"):
        TrainableEncoder(read_checkpoint(make_checkpoint(tmp_path)), n_trained_layers=1)
