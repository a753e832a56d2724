import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer, processors

from rasa_nlu_ext.encoders.alignment import token_rows
from rasa_nlu_ext.encoders.defaults import ENGLISH, MULTILINGUAL, default_model
from rasa_nlu_ext.encoders.encoder import Encoding
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.runtime import MAX_PIECES, warn_of_cut_text, windows
from rasa_nlu_ext.text import word_spans
from tests.checkpoints import make_checkpoint


def test_a_vector_does_not_depend_on_its_batch_mates(tiny_model):
    encoder = open_encoder(tiny_model)
    texts = [f"text {'x' * length}" for length in range(20)]
    for text, among_others in zip(texts, encoder.encode(texts), strict=True):
        (alone,) = encoder.encode([text])
        assert np.array_equal(alone.sentence, among_others.sentence)
        assert np.array_equal(alone.pieces, among_others.pieces)


@given(st.integers(0, 3000), st.integers(1, 510))
def test_windows_tile_the_text(n_pieces, size):
    pieces = list(range(n_pieces))
    plan = windows(n_pieces, size)
    assert [piece for read, keep in plan for piece in pieces[read][keep]] == pieces
    assert all(len(pieces[read]) <= size for read, _ in plan)


def test_the_end_of_a_long_text_is_read(tiny_model):
    text = "please help " * 400 + "order K-17"
    (encoding,) = open_encoder(tiny_model).encode([text])
    assert encoding.spans[-1, 1] == len(text)
    assert len(encoding.pieces) == len(encoding.spans) == len(text.replace(" ", ""))


def test_a_huge_text_is_cut_with_one_warning(tiny_model, caplog):
    warn_of_cut_text.cache_clear()
    for _ in range(2):
        (encoding,) = open_encoder(tiny_model).encode(["word " * 200_000])
        assert len(encoding.pieces) == len(encoding.spans) == MAX_PIECES
    assert caplog.text.count("Only that much of it is read") == 1


@pytest.mark.parametrize("kind", [ByteLevelBPETokenizer, SentencePieceUnigramTokenizer])
def test_pieces_of_other_tokenizers_line_up_with_words(tmp_path, kind):
    text = "Été à 北京 👍 ok"
    tokenizer = kind()
    tokenizer.train_from_iterator([text], vocab_size=20, show_progress=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    make_checkpoint(tmp_path, "roberta", tokenizer=tokenizer)
    (encoding,) = open_encoder(str(tmp_path)).encode([text])
    # With its own offset as each piece's vector, a word's row shows where its pieces ended.
    ends = token_rows(encoding._replace(pieces=encoding.spans[:, 1:].astype(np.float32)), word_spans(text))
    assert all(start < mean <= end for (start, end), (mean,) in zip(word_spans(text), ends, strict=True))


@given(st.text(st.characters(), max_size=30) | st.sampled_from(["", " ", "\ud83d", "\x00"]))
def test_any_text_gets_finite_vectors(tiny_model, text):
    (encoding,) = open_encoder(tiny_model).encode([text])
    assert np.isfinite(encoding.sentence).all()
    assert encoding.spans.max(initial=0) <= len(text)


def test_one_copy_is_in_memory_however_it_was_opened(tiny_model, tmp_path):
    encoder = open_encoder(tiny_model)
    encoder.save(tmp_path)
    assert load_encoder(tmp_path).session is encoder.session


def test_a_token_is_the_mean_of_the_pieces_that_overlap_it():
    encoding = Encoding(np.zeros(1), np.float32([[1], [3], [8]]), np.array([[0, 2], [2, 4], [5, 7]]))
    tokens = [(0, 4), (4, 5), (5, 6), (6, 7), (9, 12)]
    assert token_rows(encoding, tokens).ravel().tolist() == [2, 0, 8, 8, 0]


ENGLISH_LINES = ["hi", "ok", "yes please", "where is my parcel", "I want to pay my bill", "thx", "call Anna", "42"]


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        (ENGLISH_LINES, ENGLISH),
        ([*ENGLISH_LINES, "hola", "ciao", "can I change the delivery address"], ENGLISH),
        ([":)", "123"], ENGLISH),
        (["привет", "где моя посылка", "ok"], MULTILINGUAL),
        (["hola", "dónde está mi paquete", "quiero pagar"], MULTILINGUAL),
        (["hallo", "wo ist mein Paket", "ich will zahlen"], MULTILINGUAL),
        (["你好", "我的包裹在哪里"], MULTILINGUAL),
        ([*ENGLISH_LINES, "где моя посылка", "wo ist mein Paket"], MULTILINGUAL),
    ],
)
def test_the_default_follows_the_text(texts, model):
    assert default_model(texts) == model
