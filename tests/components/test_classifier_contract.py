"""What every intent classifier of ours promises. A new classifier adds one line to CLASSIFIERS."""

import json
import shutil

import pytest
from rasa.shared.exceptions import InvalidConfigException, RasaException

from tests.project import Bot, Project, nlu_yaml, ours

CLASSIFIERS = {
    "LVQClassifier": {},
    "CapsuleClassifier": {},
    "InductionClassifier": {},
}
DATA = {
    "greet": ["hello", "hello there", "hello again", "well hello", "hello hello friend"],
    "pay": ["pay 100", "pay 250 now", "pay my bill", "I want to pay", "pay 9000"],
    "成都": ["订两张去成都的票", "去成都", "成都的票", "我订票", "订票去北京"],
}
PROBES = ["hello you", "pay 70", "去北京的票", "something else"]


@pytest.fixture(scope="module", params=CLASSIFIERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def pipeline(name, tiny_model):
    def build(**options):
        return [
            ours("Tokenizer"),
            ours("EncoderFeaturizer", model=tiny_model),
            ours(name, **CLASSIFIERS[name] | options),
        ]

    return build


@pytest.fixture(scope="module")
def bot(pipeline, tmp_path_factory):
    return Project(tmp_path_factory.mktemp("bot")).train(pipeline(), DATA)


def rankings(bot):
    return [bot.parse(text)["intent_ranking"] for text in PROBES]


def test_it_learns_its_training_lines(bot):
    for intent, lines in DATA.items():
        assert [bot.intent(line)[0] for line in lines] == [intent] * len(lines)


def test_the_ranking_descends_and_is_plain_json(bot):
    parsed = json.loads(json.dumps(bot.parse("pay 70")))
    confidences = [entry["confidence"] for entry in parsed["intent_ranking"]]
    assert parsed["intent"] == parsed["intent_ranking"][0]
    assert {entry["name"] for entry in parsed["intent_ranking"]} == set(DATA)
    assert confidences == sorted(confidences, reverse=True)
    assert confidences[-1] >= 0
    assert sum(confidences) <= 1.000001


def test_loading_again_gives_the_same_answers(bot):
    assert rankings(Bot(bot.archive)) == rankings(bot)


def test_the_order_of_files_and_lines_changes_nothing(bot, pipeline, project):
    (project.folder / "data").mkdir()
    for file, lines in ("a.yml", slice(None, 1, -1)), ("b.yml", slice(1, None, -1)):
        text = nlu_yaml({intent: DATA[intent][lines] for intent in reversed(DATA)})
        (project.folder / "data" / file).write_text(text, encoding="utf-8")
    assert rankings(project.train(pipeline(), project.folder / "data")) == rankings(bot)


def test_fine_tuning_learns_a_new_line(bot, pipeline, project):
    tuned = project.train(pipeline(), DATA | {"pay": [*DATA["pay"], "settle up"]}, finetune=bot)
    assert tuned.intent("settle up")[0] == "pay"
    assert tuned.intent("hello there")[0] == "greet"


@pytest.mark.parametrize("text", ["👍", "...", "\x00", "\ud83d", "word " * 10_000], ids=range(5))
def test_odd_messages_get_an_answer(bot, text):
    intent, confidence = bot.intent(text)
    assert intent in DATA
    assert 0 <= confidence <= 1


def test_emoji_that_the_encoder_cannot_read_stay_apart(pipeline, project):
    bot = project.train(pipeline(), {"affirm": ["yes", "sure", "🦄"], "deny": ["no", "never", "🦖"]})
    assert [bot.intent(text)[0] for text in "🦄🦖"] == ["affirm", "deny"]


@pytest.mark.parametrize("text", ["", "  \n"])
def test_a_blank_message_has_no_intent(bot, text):
    assert bot.intent(text) == (None, 0)


@pytest.mark.parametrize(
    "data",
    [{"only": ["hello"]}, {"only": DATA["greet"]}, {"only": ["hello", ""], "twin": ["hello"], "emoji": ["👍"]}],
    ids=["one example", "one intent", "singletons"],
)
def test_degenerate_data_trains(pipeline, project, data):
    intent, confidence = project.train(pipeline(), data).intent("hello")
    assert intent in ("only", "twin")
    assert 0 < confidence <= 1


def test_the_stock_fallback_fires_on_its_confidences(pipeline, project):
    bot = project.train([*pipeline(ranking_length=2), {"name": "FallbackClassifier", "threshold": 0.7}], DATA)
    assert bot.intent("pay my bill")[0] == "pay"
    assert len(bot.parse("pay my bill")["intent_ranking"]) == 2
    assert bot.intent("qzxv @@@")[0] == "nlu_fallback"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 3}, "no option 'epoch'. The nearest valid one is 'epochs'"),
        ({"ranking_length": -1}, "'ranking_length' must be at least 0, not -1. The nearest valid value is 0"),
        ({"random_seed": "one"}, "'random_seed' must be a whole number"),
    ],
)
def test_bad_options_are_refused_by_name(name, pipeline, project, options, message):
    with pytest.raises(InvalidConfigException, match=f"{name}: .*{message}"):
        project.train(pipeline(**options), DATA)


def test_an_unknown_featurizer_alias_is_refused(pipeline, project):
    with pytest.raises(RasaException, match=r"no dense sentence features from.*typo"):
        project.train(pipeline(featurizers=["typo"]), DATA)


def largest_file(folder):
    return max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)


def flip_a_bit(folder):
    content = bytearray(largest_file(folder).read_bytes())
    content[len(content) // 2] ^= 1
    largest_file(folder).write_bytes(content)


def edit_manifest(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (flip_a_bit, "damaged"),
        (shutil.rmtree, "damaged"),
        (lambda folder: largest_file(folder).unlink(), "damaged"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: edit_manifest(folder, state=None), "damaged"),
        (lambda folder: edit_manifest(folder, format=99), "format 99.*Upgrade rasa-nlu-ext"),
    ],
    ids=["bit flipped", "folder gone", "file gone", "manifest cut", "manifest altered", "newer format"],
)
def test_a_damaged_archive_never_loads(bot, name, project, harm, message):
    for component in name, "EncoderFeaturizer":
        archive = project.altered(bot, lambda folder: harm(*folder.glob(f"*{component}*")))  # noqa: B023
        with pytest.raises(RasaException, match=f"{component}: .*{message}"):
            Bot(archive)
