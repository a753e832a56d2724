import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_nlu_ext.text import label_as_text, word_spans


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("what's up?", "what ' s up ?"),
        ("pay $1,200.50 at 9:30.", "pay $ 1,200.50 at 9:30 ."),
        ("book 北京 now", "book 北 京 now"),
        ("打开wifi设置", "打 开 wifi 设 置"),
        ("コーヒーを", "コ ー ヒ ー を"),
        ("서울에서", "서 울 에 서"),
        ("ไปที่ไหน", "ไ ป ที่ ไ ห น"),
        ("मुझे दिल्ली जाना है", "मुझे दिल्ली जाना है"),
        ("می\u200cخواهم بروم", "می\u200cخواهم بروم"),
        ("cafe\u0301 au\u00a0lait", "cafe\u0301 au lait"),
        ("hi👍🏽👨‍👩‍👧🇳🇴❤️ok", "hi 👍🏽 👨‍👩‍👧 🇳🇴 ❤️ ok"),
        ("\ufeff\u200fzero\u200bwidth\x00", "zero width"),
    ],
)
def test_tokens(text, tokens):
    assert [text[start:end] for start, end in word_spans(text)] == tokens.split(" ")


@given(st.text())
def test_spans_are_in_order_and_lose_no_letter_or_digit(text):
    spans = word_spans(text)
    assert all(start < end for start, end in spans)
    assert all(first[1] <= second[0] for first, second in itertools.pairwise(spans))
    covered = {index for start, end in spans for index in range(start, end)}
    assert covered >= {index for index, character in enumerate(text) if character.isalnum()}


@pytest.mark.parametrize(
    ("label", "text"),
    [("lost_card", "lost card"), ("faq/askHours-2", "ask hours"), ("faq/17", ""), ("查天气", "查天气")],
)
def test_label_as_text(label, text):
    assert label_as_text(label) == text
