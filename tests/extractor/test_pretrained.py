"""What the joint model learns with default options from a small bot, on the real default encoder."""

import asyncio
import json
from pathlib import Path

import pytest
from rasa.nlu.test import run_evaluation

from tests.extractor.helpers import found, pipeline
from tests.project import Project

DATA = Path(__file__).with_name("shop.yml")


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shop")).train(pipeline(intent_classification=True), DATA)


def test_an_entity_has_rasas_keys(bot):
    (entity,) = json.loads(json.dumps(bot.parse("book a trip to Lisbon")))["entities"]
    confidences = entity.pop("confidence_entity"), entity.pop("confidence_role")
    assert all(0.5 < confidence <= 1 for confidence in confidences)
    expected = {"entity": "city", "role": "to", "start": 15, "end": 21, "value": "Lisbon"}
    assert entity == {**expected, "extractor": "BertCRFExtractor"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fly from Rome to Oslo", [("Rome", "city", "from"), ("Oslo", "city", "to")]),
        ("I want to go to berlin from madrid", [("berlin", "city", "to"), ("madrid", "city", "from")]),
        ("is it raining in Berlin", [("Berlin", "city")]),
        ("a large pizza and a small one", [("large", "size", "1"), ("small", "size", "2")]),
    ],
)
def test_roles_and_groups_follow_the_wording(bot, text, expected):
    assert found(bot, text) == expected


def test_neighbours_of_one_type_stay_apart(bot):
    assert found(bot, "buy rice tea beans") == [("rice", "item"), ("tea", "item"), ("beans", "item")]


def test_commas_follow_the_annotations(bot):
    assert found(bot, "meet at Hall 3, South Wing") == [("Hall 3, South Wing", "place")]
    assert found(bot, "I'd like milk,bread") == [("milk", "item"), ("bread", "item")]


@pytest.mark.parametrize("prefix", ["👩‍👩‍👧‍👦 ", "🇳🇴🇮🇹 ", "Zoe\u0308: ", "\ud83d ", "hi\n\t"])
def test_offsets_are_code_points(bot, prefix):
    text = f"{prefix}what is the weather in Zürich😀"
    (entity,) = bot.parse(text)["entities"]
    assert (entity["start"], entity["end"], entity["value"]) == (len(text) - 7, len(text) - 1, "Zürich")


def test_the_last_entity_of_a_long_text_is_found(bot):
    assert found(bot, "please help " * 400 + "order K-17") == [("K-17", "order_id")]


@pytest.mark.parametrize("value", ["taleggio", "Bleu d’Auvergne"])
def test_a_listed_value_is_found(bot, value):
    assert found(bot, f"some {value}") == [(value, "cheese")]


def test_a_regex_helps(bot):
    assert found(bot, "what about T-5590") == [("T-5590", "ticket")]


@pytest.mark.parametrize(
    ("text", "value"),
    [("weather in the big apple", "New York"), ("it is due in Mar", "March"), ("turn left onto Mar", "Marina")],
)
def test_synonyms_are_found_and_mapped_by_type(bot, text, value):
    assert [entity["value"] for entity in bot.parse(text)["entities"]] == [value]


@pytest.mark.parametrize("text", ["hello there", "thank you", "", "   ", "\u200b"])
def test_other_messages_have_no_entities(bot, text):
    assert found(bot, text) == []


def test_the_intent_comes_with_a_ranking(bot):
    parsed = bot.parse("will it rain in Vienna?")
    confidences = [entry["confidence"] for entry in parsed["intent_ranking"]]
    assert parsed["intent"] == parsed["intent_ranking"][0]
    assert parsed["intent"]["name"] == "weather"
    assert confidences == sorted(confidences, reverse=True)
    assert confidences[0] > 0.7
    assert sum(confidences) <= 1 + 1e-6


@pytest.mark.parametrize("text", ["qzxv plomk", "purple ideas sleep", "7777", "...", "???", ""])
def test_gibberish_gets_a_low_confidence(bot, text):
    assert bot.intent(text)[1] < 0.3


def test_rasa_test_nlu_reports_on_entities(bot, tmp_path):
    asyncio.run(run_evaluation(str(DATA), bot.agent.processor, str(tmp_path), disable_plotting=True))
    report = json.loads((tmp_path / "BertCRFExtractor_report.json").read_text())
    assert report["city.from"]["f1-score"] == 1
    assert report["micro avg"]["f1-score"] > 0.95
