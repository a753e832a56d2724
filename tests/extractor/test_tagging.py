import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_nlu_ext.models import tagger_schedule as schedule
from rasa_nlu_ext.models.augmentation import Augmenter
from rasa_nlu_ext.models.crf import UNKNOWN
from rasa_nlu_ext.models.epochs import rate_factor
from rasa_nlu_ext.models.lexicon import Lexicon, phrase_key
from rasa_nlu_ext.models.tagger import Tagger
from rasa_nlu_ext.models.tagging import Example, Label, Span, TagScheme, without_loose_ends
from rasa_nlu_ext.text import word_spans

LABELS = [Label("city", "from"), Label("city", "to"), Label("item", "", "1")]
WORDS = st.sampled_from(["a", "Zoë", "北京", "👩‍👩‍👧", "दिल्ली", "K-17", "new york", ","])


def example(*parts, intent="x"):
    """From plain texts and (text, label) pairs, joined by spaces."""
    text, spans = "", []
    for part in parts:
        words, label = (part, None) if isinstance(part, str) else part
        if label:
            spans.append(Span(len(text), len(text) + len(words), label))
        text += words + " "
    return Example(text[:-1], intent, tuple(spans))


def matches(lexicon, text):
    tokens = word_spans(text)
    return [text[tokens[match[0]][0] : tokens[match[-1]][1]] for _, match in lexicon.find(text, tokens)]


def table(*phrases):
    return Lexicon({"table": map(phrase_key, phrases)}, {})


@given(st.lists(st.tuples(WORDS, st.sampled_from([None, *LABELS])), min_size=1, max_size=8))
def test_spans_survive_as_tags(parts):
    scheme, made = TagScheme(LABELS), example(*parts)
    tokens = word_spans(made.text)
    tags = scheme.tags(made, tokens)
    assert np.isfinite(scheme.barriers[[0, *tags[:-1]], tags]).all()
    found = scheme.entities(tags.tolist(), np.eye(len(scheme.barriers))[tags], tokens)
    assert [entity[:3] for entity in found] == list(made.spans)
    assert all(entity.confidences == (1, 1, 1) for entity in found)


def test_confidence_is_given_for_type_and_role_apart():
    marginals = np.array([[0.1, 0.5, 0, 0.4, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0]])
    (entity,) = TagScheme(LABELS).entities([1, 0], marginals, [(0, 1), (2, 3)])
    assert entity.confidences[:2] == pytest.approx((0.9, 0.5))


def test_confidence_counts_doubt_about_the_end():
    marginals = np.array([[0, 1, 0, 0, 0, 0, 0], [0.6, 0, 0.4, 0, 0, 0, 0]])
    (entity,) = TagScheme(LABELS).entities([1, 0], marginals, [(0, 1), (2, 3)])
    assert entity.confidences[0] == pytest.approx(0.6)


def test_what_cannot_be_learnt_is_not_taught_as_outside():
    made = Example("send 50kg now", "x", (), unclear=((5, 7),))
    assert TagScheme(LABELS).tags(made, word_spans(made.text)).tolist() == [0, UNKNOWN, 0]
    assert without_loose_ends(np.array([2, 2, 0, 1, 2])).tolist() == [UNKNOWN, UNKNOWN, 0, 1, 2]


@pytest.mark.parametrize(
    ("phrases", "text", "expected"),
    [
        (["york", "new york", "new york city"], "New  York City or York", ["New  York City", "York"]),
        (["brie"], "briefly", []),
        (["北京", "北京南站"], "我要去北京南站和北京", ["北京南站", "北京"]),
        (["เชียงใหม่"], "ไปเชียงใหม่พรุ่งนี้", ["เชียงใหม่"]),
        (["café", "l'Aquila", "ABC", "İzmir"], "CAFE\u0301 l’aquila ＡＢＣ izmir", None),
        (["c++", "", " "], "in c++ please", ["c++"]),
    ],
)
def test_lookups_take_the_longest_whole_match(phrases, text, expected):
    assert matches(table(*phrases), text) == (text.split() if expected is None else expected)


def test_regexes_match_whole_tokens_in_any_case():
    lexicon = Lexicon({}, {"id": [r"T-\d{4}", r"\d+", "x*"]})
    assert matches(lexicon, "t-1042 a1b 77") == ["t-1042", "77"]


def test_swapped_values_say_nothing_of_the_role():
    examples = [example("from", ("Oslo", LABELS[0]), "to", ("New York", LABELS[1]))]
    augmenter = Augmenter(examples, {"city": ["Rome"]}, random.Random(0))
    varied = [augmenter.vary(examples[0]) for _ in range(2000)]
    counts = Counter((made.text[start:end].lower(), label.role) for made in varied for start, end, label in made.spans)
    assert {value for value, _ in counts} == {"oslo", "new york", "rome"}
    for value in "oslo", "new york", "rome":
        assert counts[value, "from"] == pytest.approx(counts[value, "to"], rel=0.2)


def test_schedule_gives_small_data_more_epochs_and_large_data_more_work():
    sizes = np.array([30, 350, 4500, 13_000])
    epochs = np.array([schedule.automatic_epochs(size, width=384) for size in sizes])
    assert (np.diff(epochs) < 0).all()
    assert (np.diff(epochs * sizes) > 0).all()
    assert [rate_factor(progress) for progress in (0, 0.05, 0.1, 0.55, 1)] == pytest.approx([0, 0.5, 1, 0.5, 0])


def test_examples_without_entities_are_sampled_unless_intents_are_wanted():
    examples = [example(f"line {n}") for n in range(5000)] + [example(("Oslo", LABELS[0]))]
    shown = schedule.epoch_examples(examples, random.Random(0), for_intents=False)
    assert examples[-1] in shown
    assert len(shown) < 500
    assert set(schedule.epoch_examples(examples, random.Random(0), for_intents=True)) == set(examples)


def test_weights_are_taken_over_by_name():
    old = Tagger.untrained([example(("a", LABELS[1]), intent="b")], Lexicon({"z": ["a"]}, {}), width=2)
    new = Tagger.untrained(
        [example(("a", LABELS[1]), intent="b"), example(("b", Label("animal")), intent="a")],
        Lexicon({"y": ["b"], "z": ["a"]}, {}),
        width=2,
    )
    old.weights["tags"][1, -1, old.scheme.parts.index("role to")] = 7
    old.weights["intents"][0, 1, 0] = 5
    new.take_over(old)
    assert new.weights["tags"][1, -1, new.scheme.parts.index("role to")] == new.weights["tags"][1].sum() == 7
    assert new.weights["intents"][0, 1].tolist() == [0, 5]
