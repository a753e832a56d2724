"""Every file in configs/ trains and answers, with a small checkpoint of the same format in place of its encoder."""

import pytest
import yaml

from tests.project import ROOT, ours
from tests.saved_models import make_saved_model

PYTORCH = ROOT / "tests/fixtures/pytorch"
ENGLISH = {"greet": ["hello", "hello there", "hi there"], "pay": ["pay 100", "pay my bill", "I want to pay"]}
CHINESE = {
    "open": ["帮我打开设置", "打开 wifi", "打开设置", "帮我打开 wifi 设置"],
    "book": ["订两张去[成都](city)的票", "去[北京](city)的票", "订票去[成都](city)", "订去[北京](city)的票"],
}


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yml")), ids=lambda path: path.stem)
def test_a_shipped_config_trains(path, project, tiny_model, tmp_path):
    config = yaml.safe_load(path.read_bytes())
    stand_ins = {"nghuyong/ernie-3.0-base-zh": "ernie-task", "hfl/chinese-roberta-wwm-ext": "roberta-wwm"}
    steps = [step for step in config["pipeline"] if step["name"].endswith(("Featurizer", "Extractor"))]
    for step in steps:
        if step.get("model", "").startswith("https://tfhub.dev/"):
            step["model"] = str(make_saved_model(tmp_path / "use"))
        else:
            step["model"] = str(PYTORCH / stand_ins[step["model"]]) if step.get("model") in stand_ins else tiny_model
    chinese = config["language"] == "zh"
    bot = project.train(config["pipeline"], CHINESE if chinese else ENGLISH, language=config["language"])
    parsed = bot.parse("订两张去成都的票" if chinese else "pay my bill")
    assert parsed["intent"]["name"] == ("book" if chinese else "pay")
    assert [entity["value"] for entity in parsed["entities"]] == ["成都"] * steps[0]["name"].endswith("Extractor")


def test_the_extractor_fine_tunes_ernie(project):
    bot = project.train([ours("Tokenizer"), ours("BertCRFExtractor", model=str(PYTORCH / "ernie-task"))], CHINESE)
    assert [entity["value"] for entity in bot.parse("去北京的票")["entities"]] == ["北京"]
