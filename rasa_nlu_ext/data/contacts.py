"""Keeps mentions, links, e-mail addresses and phone numbers in a chat log from reaching other people.

When in doubt a match wins: the price is one reply fewer.
"""

import regex

from rasa_nlu_ext.text import UNSPACED

# What a reader puts in place of text that its format marks as such.
MENTION = "@someone"
CONTACT = "\ufffc"

_NAME = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d_-]"
_MENTION = (
    r"(?:<[@\#!][^<>\n]{1,80}>"  # Slack and Discord
    r"|(?<![\w/])/?u/[\w-]{3,20}"  # Reddit
    rf"|[@＠][A-Za-z0-9_]{{1,64}}(?=[{UNSPACED}])"  # the message may follow with no space
    r"|[@＠]\w(?:[\w.-]{0,62}\w)?(?:\#\d{4})?)"
)
_ADDRESSING = regex.compile(rf"^(?:{_MENTION}[\s,:，：]*)+")
_SIGN_OFF = regex.compile(rf"(?r)(?:,\s*{_MENTION})+(?=[\s.!?]{{0,9}}$)")  # (?r): from the end
_CONTACT = regex.compile(
    rf"""
    {CONTACT}
    | (?i: [a-z]{{1,16}}:// | \bwww\. | \b(?:mailto|tel|skype|magnet): ) \S+
    | [\w.+-]{{0,64}} [@＠] \w [\w.-]* (?:\#\d{{4}})?
    | [\w.+-]{{1,64}} [ ]? (?: [@＠][ ]? | (?i:[(\[]at[)\]])[ ]? ) {_NAME}{{1,63}} [ ]?\.[ ]? \p{{L}}{{2,}}
    | (?i: [\w.+-]{{1,64}} [ ]at[ ] {_NAME}{{1,63}} [ ]dot[ ] [a-z]{{2,}} )
    | {_MENTION}
    | \d{{1,3}} (?:\.\d{{1,3}}){{3}} (?!\.?\d) (?:[/:][!-~]+)?
    # A bare domain. A capital after the dot more likely starts a sentence.
    | (?<!{_NAME}) (?:{_NAME}{{1,63}} (?:\.|\[\.\]) ){{1,8}}
      (?: [a-z]{{2,24}} | (?i:com|org|net|info|io|ru|de|cn|uk|рф) | [A-Za-z]{{2,6}}(?=/) )
      (?!{_NAME}) (?:[/:?][!-~]+)?
    # Dates and opening hours are no phone numbers.
    | (?: (?:19|20)\d\d-[01]\d-[0-3]\d | [0-3]?\d[./][0-3]?\d[./](?:19|20)\d\d
        | [012]?\d[.:][0-5]\d[ ]?[-–][ ]?[012]?\d[.:][0-5]\d )
      (?![\s./-]?\d) (*SKIP)(*FAIL)
    | [+(]{{0,2}} \d (?: [\s()./\p{{Pd}}]{{0,3}} \d ){{6,}} | \b\d\d-\d\d-\d\d\b
    """,
    regex.VERBOSE,
)
# Every match above has one of these. Most turns have none, and this is far quicker.
_SIGN = regex.compile(rf"[@＠{CONTACT}\d]|[.:]\S|<[#!]|u/|[tT][)\]]|(?i: dot )")


def without_contacts(text: str) -> tuple[str, bool]:
    """The text without them, and whether it still says what it said: it does if it only addressed someone."""
    if not _SIGN.search(text):
        return text, True
    text = _SIGN_OFF.sub("", _ADDRESSING.sub("", text))
    text, n_removed = _CONTACT.subn(" ", text)
    return " ".join(text.split()) if n_removed else text, not n_removed
