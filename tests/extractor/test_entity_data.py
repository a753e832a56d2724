import pytest
from rasa.shared.nlu.training_data.formats.rasa_yaml import RasaYAMLReader
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.entities import split_at_commas
from rasa_nlu_ext.components.entity_data import read_examples, read_lexicon
from rasa_nlu_ext.models.tagging import Entity, Label
from rasa_nlu_ext.text import word_spans
from tests.project import nlu_yaml


def read(*lines, **extras):
    data = RasaYAMLReader().reads(nlu_yaml({"x": lines}))
    data = TrainingData(data.training_examples, **{"entity_synonyms": data.entity_synonyms, **extras})
    return data, read_examples(data.intent_examples, "Ours")


def test_spaces_inside_the_brackets_are_not_part_of_the_value():
    _, (example,) = read("to[ Oslo ](city)now")
    assert [example.text[start:end] for start, end, _ in example.spans] == ["Oslo"]


def test_annotations_for_another_extractor_are_left_to_it():
    message = Message.build("at 5", "x", [{"start": 3, "end": 4, "entity": "time", "extractor": "Duckling"}])
    assert read_examples([message], "Ours")[0].spans == ()


def test_the_longer_of_two_overlapping_annotations_is_learnt():
    spans = [{"start": 4, "end": 8, "entity": "town"}, {"start": 0, "end": 8, "entity": "city"}]
    with pytest.warns(UserWarning, match="'York' .town. in 'New York' overlaps"):
        (example,) = read_examples([Message.build("New York", "x", spans)], "Ours")
    assert example.spans == ((0, 8, Label("city")),)


def test_a_table_serves_the_type_that_most_of_its_matches_have():
    tables = [{"name": "towns", "elements": ["Oslo", "Rome"]}, {"name": "small_words", "elements": ["to", "a", "oslo"]}]
    data, examples = read("go to [Oslo](city)", "a trip", lookup_tables=tables, entity_synonyms={"Roma": "rome"})
    lexicon, listed = read_lexicon(data, examples, "Ours")
    assert listed == {"city": ["Oslo", "Roma", "Rome"]}
    assert lexicon.channels == [("lookup", "city"), ("lookup", "small_words")]


def test_a_table_from_a_file_is_read_as_people_save_it(tmp_path):
    (tmp_path / "cities.txt").write_bytes("\ufeffOslo\r\n\r\n São Paulo \r\n".encode())
    data, examples = read("to [Oslo](city)", lookup_tables=[{"name": "city", "elements": str(tmp_path / "cities.txt")}])
    data.fingerprint()  # as Rasa does before any training
    assert read_lexicon(data, examples, "Ours")[0].as_json()["tables"] == {"city": ["oslo", "são paulo"]}


def test_a_table_of_200_000_entries_is_searched():
    table = {"name": "street", "elements": [f"road {number}" for number in range(200_000)]}
    lexicon, _ = read_lexicon(*read("on [road 1](street)", lookup_tables=[table]), "Ours")
    text = "road 199999 or road 200000"
    assert list(lexicon.find(text, word_spans(text))) == [(0, range(2))]


@pytest.mark.parametrize(
    ("setting", "splits"),
    [
        (None, False),
        (False, False),
        (True, True),
        ({"item": False}, False),
        ({"item": True}, True),
        ({"b": False}, True),
    ],
)
def test_split_entities_by_comma(setting, splits):
    text = "1,000 eggs , rice,oil，茶"
    parts = split_at_commas([Entity(0, len(text), Label("item"), (1, 1, 1))], text, setting)
    assert [text[part.start : part.end] for part in parts] == (
        ["1,000 eggs", "rice", "oil", "茶"] if splits else [text]
    )


def test_a_synonym_of_two_types_is_listed_for_both_in_either_order():
    lines = ["due in [Mar](month:March)", "onto [Mar](road:Marina)"]
    for order in lines, lines[::-1]:
        assert read_lexicon(*read(*order), "Ours")[1] == {"month": ["Mar"], "road": ["Mar"]}
