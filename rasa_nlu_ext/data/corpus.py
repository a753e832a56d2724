"""A dialogue corpus: turns that know which turn they answer."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from rasa_nlu_ext.data.contacts import without_contacts
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.text import without_surrogates

NO_TURN = -1
MAX_TURN_CHARACTERS = 10_000
MAX_PAIRS = 1_000_000

# What a terminal would obey, direction overrides, and marks of no width that only editors leave.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,.' ]\d{3})+")
_WHOLE_FLOAT = re.compile(r"\d+\.0|\d\.\d+[eE]\+?\d\d?")


class Post(NamedTuple):
    """A message as a file gives it. `key` is unique in the file, and `answers` is the key of another."""

    key: Hashable
    answers: Hashable
    text: str
    where: str
    may_reply: bool = True


@dataclass
class Corpus:
    """Each of `replies` makes a pair with the turns that lead up to it. No chain of `parents` has a cycle."""

    turns: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    dialogues: list[int] = field(default_factory=list)  # equal for the turns of one chain or tree
    replies: list[int] = field(default_factory=list)
    n_withheld: int = 0  # replies left out for their contact details

    def context(self, reply: int, n_turns: int) -> list[int]:
        """Up to `n_turns` turns before `reply`, the latest first."""
        turns = [reply]
        while len(turns) <= n_turns and self.parents[turns[-1]] != NO_TURN:
            turns.append(self.parents[turns[-1]])
        return turns[1:]

    def by_dialogue(self) -> dict[int, list[str]]:
        turns_of: dict[int, list[str]] = {}
        for dialogue, turn in zip(self.dialogues, self.turns, strict=True):
            turns_of.setdefault(dialogue, []).append(turn)
        return turns_of

    def distinct_turns(self) -> tuple[list[str], list[int]]:
        """The texts, sorted, and each turn's place among them."""
        texts = sorted(set(self.turns))
        row_of = {text: row for row, text in enumerate(texts)}
        return texts, [row_of[turn] for turn in self.turns]


def tidy(text: str) -> str:
    visible = _INVISIBLE.sub("", without_surrogates(text).replace("\r\n", "\n").replace("\r", "\n"))
    return unicodedata.normalize("NFC", visible).replace("\u00a0", " ").strip()


def id_text(value: object) -> str:
    """Spreadsheets write the id 1200 as 1,200 or 1.2E+03, and pandas as 1200.0 in a column that has gaps."""
    name = "" if value is None else unicodedata.normalize("NFKC", str(value)).strip()
    if _WHOLE_FLOAT.fullmatch(name):
        return re.sub(r"\.0+$", "", f"{Decimal(name):f}")
    return re.sub(r"\D", "", name) if _GROUPED_NUMBER.fullmatch(name) else name


def link_posts(posts: Iterable[Post], *, keep_contacts: bool) -> Corpus:
    """A post that answers a missing or wordless one starts a chain. Posts outside any chain are dropped."""
    kept: dict[Hashable, Post] = {}
    withheld: dict[Hashable, Post] = {}
    for post in posts:
        if len(post.text) > MAX_TURN_CHARACTERS:
            raise UserError(
                f"{post.where}: This turn has over {MAX_TURN_CHARACTERS:,} characters. Shorten or remove it."
            )
        text, is_whole = (tidy(post.text), True) if keep_contacts else without_contacts(tidy(post.text))
        if text and post.key not in kept:
            kept[post.key] = post._replace(text=text)
        if not is_whole:
            withheld[post.key] = post

    parent_of = {key: post.answers for key, post in kept.items() if post.answers in kept}
    root_of = _roots(parent_of)
    number_of = {key: number for number, key in enumerate(key for key in kept if key in root_of)}
    replies = [key for key in parent_of if kept[key].may_reply]
    if len(replies) > MAX_PAIRS:
        where = kept[replies[MAX_PAIRS]].where
        raise UserError(f"{where}: The corpus passes {MAX_PAIRS:,} pairs here. Give a part of it.")
    return Corpus(
        turns=[kept[key].text for key in number_of],
        parents=[number_of[parent_of[key]] if key in parent_of else NO_TURN for key in number_of],
        dialogues=[number_of[root_of[key]] for key in number_of],
        replies=[number_of[key] for key in replies if key not in withheld],
        n_withheld=sum(post.may_reply and post.answers in kept for post in withheld.values()),
    )


def _roots(parent_of: dict[Hashable, Hashable]) -> dict[Hashable, Hashable]:
    """The start of each post's chain. A cycle is opened in `parent_of`, by making its earliest post a start."""
    position = {key: index for index, key in enumerate(parent_of)}
    root_of: dict[Hashable, Hashable] = {}
    for key in position:
        trail: dict[Hashable, None] = {}
        while key in parent_of and key not in root_of and key not in trail:
            trail[key] = None
            key = parent_of[key]
        if key in trail:
            walked = list(trail)
            key = min(walked[walked.index(key) :], key=position.__getitem__)
            del parent_of[key]
        root_of.update(dict.fromkeys([*trail, key], root_of.get(key, key)))
    return root_of
