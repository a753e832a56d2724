import re
import sys
import uuid

import numpy as np
import pytest
from rasa.shared.exceptions import RasaException

from rasa_nlu_ext.cli.main import main
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.errors import UserError
from tests.project import EXAMPLE_NLU, ROOT, Bot, ours

DATA = {"greet": ["hello", "hello there", "hi"], "pay": ["pay [100](sum)", "pay my bill", "pay [70](sum) now"]}
(DOCUMENTED,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/encoders.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a module that can be imported, and gives its name."""

    def write(source):
        name = f"encoders_{uuid.uuid4().hex}"
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        return name

    return write


def test_the_documented_example_serves_a_bot_until_its_vectors_change(module, project, monkeypatch):
    name = module(DOCUMENTED)
    model = f"class:{name}.SpellingEncoder"
    pipeline = [ours("Tokenizer"), ours("EncoderFeaturizer", model=model), ours("LVQClassifier")]
    bot = project.train([*pipeline, ours("BertCRFExtractor", model=model, freeze_encoder=True)], DATA)
    assert [bot.intent(text)[0] for text in ("helo there", "pay the bill")] == ["greet", "pay"]
    assert [entity["value"] for entity in bot.parse("pay 70 now")["entities"]] == ["70"]

    identity, kind = weights_identity(model), sys.modules[name].SpellingEncoder
    encode = kind.encode
    monkeypatch.setattr(kind, "encode", lambda self, texts: encode(self, texts) + 1e-7)
    assert weights_identity(model) == identity
    monkeypatch.setattr(kind, "encode", lambda self, texts: np.roll(encode(self, texts), 1, axis=1))
    assert weights_identity(model) != identity
    with pytest.raises(RasaException, match="gives other vectors than it did in training"):
        Bot(bot.archive)


def test_a_message_is_one_call_and_known_words_are_not_sent_again(module):
    name = module("calls = []\nclass E:\n def encode(self, x): return calls.append(x) or [[len(t)] for t in x]")
    encoder = open_encoder(f"class:{name}.E")
    encoder.encode(["my bill"])
    (encoding,) = encoder.encode(["pay my bill"])
    assert sys.modules[name].calls == [["my", "bill", "my bill"], ["pay", "pay my bill"]]
    assert encoding.pieces.tolist() == [[3], [2], [4]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "Could not import.*AttributeError.*PYTHONPATH"),
        ("import not_installed_anywhere", "Could not import.*not_installed_anywhere"),
        ("def E(): raise SystemExit", "must be a class with the method encode"),
        ("class E: pass", "must be a class with the method encode"),
        ("class E:\n def __init__(self, url): ...\n def encode(self, x): ...", "failed with.*'url'"),
        ("class E:\n def encode(self, x): raise ConnectionError('down')", "failed with ConnectionError.*down"),
        ("class E:\n def encode(self, x): return [[1.0]]", r"shape \(1, 1\) for 4 texts"),
        ("class E:\n def encode(self, x): return [[float('nan')]] * len(x)", "NaN"),
    ],
)
def test_a_faulty_class_gets_a_clear_error(module, source, message):
    with pytest.raises(UserError, match=message):
        weights_identity(f"class:{module(source)}.E")


@pytest.mark.parametrize("separator", ".:")
def test_a_class_without_the_prefix_is_neither_imported_nor_sought_on_the_hub(module, monkeypatch, separator):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: pytest.fail("asked the hub"))
    name = module(DOCUMENTED)
    with pytest.raises(UserError, match=f"write 'class:{name}.SpellingEncoder'"):
        open_encoder(f"{name}{separator}SpellingEncoder")
    assert name not in sys.modules


def test_stored_files_alone_import_nothing(module, tmp_path):
    name = module(DOCUMENTED)
    open_encoder(f"class:{name}.SpellingEncoder").save(tmp_path)
    del sys.modules[name]
    with pytest.raises(UserError, match="which 'model' does not name"):
        load_encoder(tmp_path, "sentence-transformers/all-MiniLM-L6-v2")
    assert name not in sys.modules


def test_the_checker_runs_a_class_from_the_command_line_and_never_from_settings(module, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name, settings = module(DOCUMENTED), tmp_path / "rasa-nlu-ext.toml"
    (tmp_path / "use").mkdir()
    (tmp_path / "use/saved_model.pb").touch()
    for model in f"class:{name}.SpellingEncoder", "use":
        settings.write_text(f'model = "{model}"')
        assert main(["validate", str(EXAMPLE_NLU)]) == 2
        assert "a settings file may not run code" in capsys.readouterr().err
    assert name not in sys.modules
    settings.unlink()
    assert main(["validate", str(EXAMPLE_NLU), "--model", f"class:{name}.SpellingEncoder"]) in (0, 1)
    assert name in sys.modules
