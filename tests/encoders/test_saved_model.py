import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import tensorflow as tf
from rasa.shared.exceptions import RasaException

from rasa_nlu_ext.cli.main import main
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.errors import UserError
from tests.project import EXAMPLE_NLU, ROOT, Bot, ours
from tests.saved_models import WIDTH, hub_server, make_saved_model

DATA = {"greet": ["hello", "hello there", "hi"], "pay": ["pay [100](sum)", "pay my bill", "pay [70](sum) now"]}


@pytest.fixture(scope="module")
def use(tmp_path_factory):
    return make_saved_model(tmp_path_factory.mktemp("use") / "model")


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TFHUB_CACHE_DIR", raising=False)


def test_the_sentence_is_the_models_own_and_each_word_is_encoded_alone(use):
    wanted = tf.saved_model.load(str(use))(["pay my bill!", "pay", "my", "bill", "!"]).numpy()
    encoder = open_encoder(str(use))
    for _ in "fresh", "remembered":
        encoding, blank = encoder.encode(["pay my bill!", ""])
        np.testing.assert_allclose(np.vstack([encoding.sentence, encoding.pieces]), wanted, atol=1e-6)
        assert encoding.spans.tolist() == [[0, 3], [4, 6], [7, 11], [11, 12]]
        assert blank.pieces.shape == (0, WIDTH)


def test_a_version_that_gives_a_dict_loads_too(use, tmp_path):
    other = make_saved_model(tmp_path / "model", as_dict=True)
    plain, wrapped = (open_encoder(str(folder)).encode(["hi"])[0].sentence for folder in (use, other))
    np.testing.assert_array_equal(plain, wrapped)
    assert weights_identity(str(use)) != weights_identity(str(other))


def test_the_lock_of_a_killed_download_is_not_waited_for(use, empty_cache, monkeypatch):
    monkeypatch.setattr("tensorflow_hub.resolver._wait_for_lock_to_disappear", lambda *_: pytest.fail("it waits"))
    with hub_server(use) as (handle, _):
        with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
            killed.setattr("tensorflow_hub.resolver._write_module_descriptor_file", Mock(side_effect=KeyboardInterrupt))
            for cleaner in ("tensorflow.compat.v1.gfile.Remove", "shutil.rmtree"):
                killed.setattr(cleaner, Mock())
            open_encoder(handle)
        assert list(empty_cache.rglob("*.lock"))
        assert open_encoder(handle).encode(["hi"])[0].sentence.shape == (WIDTH,)


def test_a_handle_is_fetched_once_and_then_travels_in_the_archive(use, project, empty_cache):
    with hub_server(use) as (handle, asked):
        bot = project.train(
            [ours("Tokenizer"), ours("EncoderFeaturizer", model=handle), ours("CapsuleClassifier")], DATA
        )
    assert asked == ["/google/use/4?tf-hub-format=compressed", "/storage/4.tar.gz"]
    assert list(empty_cache.glob("tfhub/*/saved_model.pb"))
    assert "TFHUB_CACHE_DIR" not in os.environ
    archive, before = bot.archive, bot.intent("pay the bill")
    del bot
    shutil.rmtree(empty_cache)
    offline = Bot(archive)
    assert before[0] == "pay"
    assert offline.intent("pay the bill") == pytest.approx(before)
    assert offline.intent("\ud83d " + "hello " * 5000)[0] == "greet"


def test_diet_can_follow_it(use, project):
    diet = {"name": "DIETClassifier", "epochs": 30, "number_of_transformer_layers": 0, "random_seed": 1}
    diet |= {"entity_recognition": False, "learning_rate": 0.01, "run_eagerly": True}
    bot = project.train([ours("Tokenizer"), ours("EncoderFeaturizer", model=str(use)), diet], DATA)
    assert [bot.intent(text)[0] for text in ("hello there", "pay my bill")] == ["greet", "pay"]


def test_the_extractor_says_that_it_cannot_be_fine_tuned(use, project):
    with pytest.raises(RasaException, match=r"cannot be fine-tuned.*freeze_encoder: true"):
        project.train([ours("Tokenizer"), ours("BertCRFExtractor", model=str(use))], DATA)


def test_an_unknown_handle_gets_a_clear_error(use, empty_cache):
    with hub_server(use) as (handle, _), pytest.raises(UserError, match=r"through TensorFlow Hub.*404"):
        open_encoder(f"{handle}0")


def test_a_cut_off_model_gets_a_clear_error(use, tmp_path):
    path = shutil.copytree(use, tmp_path / "model") / "saved_model.pb"
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(UserError, match="Download or save it again"):
        open_encoder(str(path.parent)).encode(["hi"])


def test_the_checker_takes_it_and_says_when_tensorflow_is_missing(use, tmp_path, monkeypatch, capsys, empty_cache):
    monkeypatch.chdir(tmp_path)
    arguments = ["validate", str(EXAMPLE_NLU), "--model", str(shutil.copytree(use, tmp_path / "model"))]
    (tmp_path / "model/assets/note.txt").write_text("makes it a model that is not loaded yet")
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "tensorflow_hub", None)
        assert main(arguments) == 2
    assert "needs TensorFlow and tensorflow_hub" in capsys.readouterr().err
    assert main(arguments) in (0, 1)
    assert (empty_cache / "vectors-1.sqlite").stat().st_size > 20 * 4 * WIDTH


def test_a_multilingual_model_needs_tensorflow_text(tmp_path):
    text = pytest.importorskip("tensorflow_text")
    folder = make_saved_model(tmp_path / "model", split=text.WhitespaceTokenizer().tokenize)
    # Operations cannot be unregistered, so this takes a new process.
    script = """
import sys
from rasa_nlu_ext.encoders.loading import open_encoder
sys.modules["tensorflow_text"] = None
try:
    open_encoder(sys.argv[1]).encode(["hi"])
except Exception as error:
    print(error)
del sys.modules["tensorflow_text"]
print(open_encoder(sys.argv[1]).encode(["hi"])[0].sentence.shape)
"""
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True, cwd=ROOT, check=True)
    missing, present = done.stdout.splitlines()
    assert "needs the package tensorflow_text" in missing
    assert present == f"({WIDTH},)"
