import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_nlu_ext.data import corpus as limits
from rasa_nlu_ext.data.contacts import without_contacts
from rasa_nlu_ext.data.corpus import Post, link_posts
from rasa_nlu_ext.data.corpus_files import read_corpus
from rasa_nlu_ext.errors import UserError

PAIRS = [(["Hi, you"], "Привет; da"), (["Привет; da"], 'Say "cheese"\nnow')]
CSV = 'context,reply\n"Hi, you",Привет; da\nПривет; da,"Say ""cheese""\nnow"\n'
TURNS = ["Hi, you", "Привет; da", 'Say "cheese"\nnow']


def jsonl(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def message(number, text, answers=None, **more):
    return {"id": number, "type": "message", "text": text, **more} | (
        {"reply_to_message_id": answers} if answers else {}
    )


def telegram(*messages):
    return json.dumps({"name": "Chat", "type": "public_supergroup", "messages": messages}, indent=1)


def pairs_of(corpus, n_turns):
    """Each context, in the order spoken, with its reply."""
    return [
        ([corpus.turns[turn] for turn in reversed(corpus.context(reply, n_turns))], corpus.turns[reply])
        for reply in corpus.replies
    ]


@pytest.fixture
def read(tmp_path):
    def read(suffix, content, n_turns=1, **options):
        path = tmp_path / f"chat{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pairs_of(read_corpus(path, **options), n_turns)

    return read


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"])
@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".csv", CSV),
        (".CSV", "Chat export\n\n" + CSV.replace("context,reply", " Question , Answer ,") + ",\n , \n"),
        (".csv", 'sep=;\nn;reply;context\n1;"Привет; da";Hi, you\n;;\n2;"Say ""cheese""\nnow";"Привет; da"\n'),
        (".csv", CSV.replace("da\nПривет", "da\ncontext,reply\nПривет")),
        (".tsv", 'Dialogue ID\ttext\n1\tHi, you\n2\talone\n1\tПривет; da\n1\t\n1\t"Say ""cheese""\nnow"\n'),
        (".csv", 'id,reply_to,text\n"1,200",,"Hi, you"\n2,1200.0,Привет; da\n3,2.0,"Say ""cheese""\nnow"\n'),
        (".csv", 'id,reply_to,text\n1.2E+03,,"Hi, you"\n2,1200,Привет; da\n3,2,"Say ""cheese""\nnow"\n'),
        (".jsonl", jsonl({"turns": TURNS})),
        (".jsonl", jsonl({"dialog": TURNS, "dialog_id": 3})),
        (".json", telegram(*(message(n, TURNS[n - 1], n - 1.0, reply_to_peer_id=None) for n in (1, 2, 3)))),
        (".jsonl", "\n" + jsonl([" ", *TURNS, None], [])),
        (".jsonl", jsonl({"turns": [{"speaker": "A", "text": text} for text in TURNS]})),
        (".jsonl", jsonl({"context": TURNS[0], "reply": TURNS[1]}, {"context": TURNS[:2], "response": TURNS[2]})),
        (".jsonl", jsonl(*({"dialogue_id": 4, "text": text} for text in TURNS))),
        (
            ".jsonl",
            jsonl({"id": 0, "text": TURNS[0]}, *({"id": n, "reply_to": n - 1, "text": TURNS[n]} for n in (1, 2))),
        ),
        (
            ".json",
            telegram(
                {"id": 1, "type": "service", "action": "topic_created", "text": "Topic"},
                message(2, TURNS[0], 1),
                message(3, [{"type": "bold", "text": "Привет"}, "; ", {"type": "italic", "text": "da"}], 2),
                message(4, "", 3, media_type="sticker"),
                message(5, "nice sticker", 4),
                message(6, TURNS[2], 3),
                message(7, "about another chat", 2, reply_to_peer_id="channel9"),
            ),
        ),
    ],
)
def test_each_way_of_saving_gives_the_same_pairs(read, save, suffix, content):
    assert read(suffix, save(content)) == PAIRS


def test_a_context_is_the_last_turns(read):
    assert read(".jsonl", jsonl(list("abcd")), 2) == [(["a"], "b"), (["a", "b"], "c"), (["b", "c"], "d")]


def test_the_chats_of_an_account_keep_their_own_ids(read):
    chats = [{"messages": [message(1, "a"), message(2, "b", 1)]}, {"messages": [message(1, "c"), message(2, "d", 1)]}]
    assert read(".json", json.dumps({"chats": {"list": chats}})) == [(["a"], "b"), (["c"], "d")]


def test_an_accounts_private_chats_are_read_only_by_themselves(read, caplog):
    public = {"type": "public_supergroup", "messages": [message(1, "a"), message(2, "b", 1)]}
    private = {"type": "personal_chat", "messages": [message(1, "c"), message(2, "d", 1)]}
    assert read(".json", json.dumps({"chats": {"list": [private, public]}})) == [(["a"], "b")]
    assert "Left out 1 private chat" in caplog.text
    with pytest.raises(UserError, match="export that chat by itself"):
        read(".json", json.dumps({"chats": {"list": [private]}}))
    assert read(".json", json.dumps(private)) == [(["c"], "d")]


def test_broken_and_cyclic_chains_lose_no_other_pair(read):
    export = telegram(
        *(message(1, "lost", 99), message(2, "found", 1)),
        *(message(3, "self", 3), message(4, "other", 3)),
        *(message(5, "hen", 6), message(6, "egg", 5), message(7, "omelette", 6)),
    )
    expected = [(["lost"], "found"), (["self"], "other"), (["hen"], "egg"), (["hen", "egg"], "omelette")]
    assert read(".json", export, 5) == expected


@given(st.lists(st.integers(0, 14), max_size=12))
def test_any_chains_lose_one_link_a_cycle(parents):
    corpus = link_posts([Post(n, parent, str(n), "") for n, parent in enumerate(parents)], keep_contacts=True)

    def cycle_through(start):
        trail = [start]
        while trail[-1] < len(parents) and len(trail) <= len(parents):
            trail.append(parents[trail[-1]])
        return trail if start in trail[1:] else [-1]

    kept = {(parent, n) for n, parent in enumerate(parents) if parent < len(parents) and min(cycle_through(n)) != n}
    assert {(int(context[0]), int(reply)) for context, reply in pairs_of(corpus, 1)} == kept
    assert all(len(context) < len(parents) for context, _ in pairs_of(corpus, 100))
    assert all(corpus.dialogues[reply] == corpus.dialogues[corpus.parents[reply]] for reply in corpus.replies)


def test_a_missing_id_in_a_table_is_reported(read, caplog):
    assert read(".csv", "id,reply_to,text\n1,9,a\n2,1,b\n") == [(["a"], "b")]
    assert "chat.csv:2: This replies to an id that the file lacks" in caplog.text


def test_a_long_chain_needs_no_recursion(read):
    assert len(read(".json", telegram(*(message(n, "x", n + 1) for n in range(1, 5001))))) == 4999


@pytest.mark.parametrize(
    ("suffix", "content", "error"),
    [
        (".csv", "hi,hello\nbye,see you\n", ":1: There is no header"),
        (".csv", CSV + "well, well,indeed\n", ":5: This row has more cells"),
        (".csv", CSV + '"open,end\nx,y\n', ":5: This row is not valid CSV"),
        (".csv", CSV + "question\n", ":5: The reply is empty"),
        (".csv", "question,answer,reply\na,b,c\n", ":1: 'answer' and 'reply' could each be"),
        (".jsonl", jsonl({"context": "a", "question": "b", "answer": "c"}), ":1: 'context' and 'question' could"),
        (".csv", "context,reply\na,b\0\n", ":2: This is not UTF-8"),
        (".csv", "dialogue,text\n1,a\n,b\n", ":3: The 'dialogue' is empty"),
        (".csv", "id,reply_to,text\n1,,a\n1,1,b\n", ":3: The id '1' is also at"),
        (".csv", CSV.encode("cp1251"), ":2: This is not UTF-8"),
        (".csv", CSV.encode("utf-16"), ":1: This is not UTF-8"),
        (".jsonl", jsonl(TURNS) + '\n{"turns": ["a", \n', ":3: This is not valid JSON"),
        (".jsonl", jsonl({"turns": "hello"}), ":1: The turns must be a list"),
        (".jsonl", jsonl(["a", ["b"]]), ":1: A turn must be text"),
        (".jsonl", jsonl({"lines": TURNS}), ":1: This line has no dialogue"),
        (".jsonl", "[" * 100_000, ":1: The JSON nests too deep"),
        (".jsonl", jsonl(["a", "b" * 10_001]), ":1: This turn has over 10,000"),
        (".jsonl", "", "no turn that replies"),
        (".jsonl", jsonl(["where?", "example.org"]), "Left out 1 reply"),
        (".json", jsonl(TURNS, TURNS), r":2: .* name it \.jsonl"),
        (".json", "{}", "no Telegram export"),
        (".json", telegram(message(8, [3])), "message 8: The text is neither"),
        (".xlsx", "", "A corpus is a"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_files_give_the_place_and_the_cause(read, suffix, content, error):
    with pytest.raises(UserError, match=error):
        read(suffix, content)


def test_too_many_pairs_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAIRS", 2)
    with pytest.raises(UserError, match=":2: The corpus passes 2 pairs"):
        read(".jsonl", jsonl(TURNS, TURNS))


@pytest.mark.parametrize(
    "contact",
    [
        *("@maria_k", "<@U024BE7LH>", "＠мария", "maria.k+x@mail.example.org", "maria (at) example.org"),
        *("https://example.org/a?b=1", "WWW.example.org", "t.me/maria", "Example.COM", "пример.рф", "tg://user?id=1"),
        *("<!channel>", "u/maria_k", "maria at example dot org", "Example.Dev/x", "10.0.0.1:8080", "example[.]com"),
        *("παράδειγμα.gr", "55-01-23"),
        *(
            "+49 170 5550123",
            "8 (900) 555-01-23",
            "555-0123",
            "06.12.34.56.78",
            "１３８００１３８０００",
            "+1‑202‑555‑0123",
        ),
    ],
)
def test_contacts_are_found(contact):
    assert without_contacts(f"try {contact} today") == ("try today", False)


@pytest.mark.parametrize(
    "text",
    [
        "Open 9.00 - 17.00",
        "On 2024-03-15 or 15.03.2024",
        "It is 1,250.50, e.g. at 5 p.m.",
        "Too far.Can you?",
        "2 @ 5 each",
        "Look at the dot",
        "menu/drinks",
    ],
)
def test_other_text_stays(text):
    assert without_contacts(text) == (text, True)


def test_unspaced_text_outlives_the_mention_before_it():
    assert without_contacts("@maria你好吗") == ("你好吗", True)


def test_marked_contacts_and_forms_of_address(read):
    name = {"type": "mention_name", "text": "Maria K", "user_id": 7}
    export = telegram(
        message(1, "who knows?"),
        message(2, [name, ", I do"], 1),
        message(3, ["ask ", name, " tomorrow"], 1),
        message(4, ["dial ", {"type": "phone", "text": "55501"}], 1),
        message(5, "thanks, @maria_k!", 4),
    )
    assert read(".json", export) == [(["who knows?"], "I do"), (["dial"], "thanks!")]
    kept = [reply for _, reply in read(".json", export, keep_contacts=True)]
    assert kept == ["Maria K, I do", "ask Maria K tomorrow", "dial 55501", "thanks, @maria_k!"]


def test_a_reply_cannot_steer_a_terminal(read):
    assert read(".jsonl", json.dumps(["hi", "\x1b[2Jhello\u202e \ud83d"])) == [(["hi"], "hello ?")]
