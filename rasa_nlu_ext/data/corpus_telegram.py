"""The messages in the JSON export of Telegram Desktop: of one chat, or of a whole account."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_nlu_ext.data.contacts import CONTACT, MENTION
from rasa_nlu_ext.data.corpus import Post
from rasa_nlu_ext.errors import UserError

# A mention by name has no @, so only this mark tells it from other words.
_STAND_INS = dict.fromkeys(["mention", "mention_name"], MENTION)
_STAND_INS |= dict.fromkeys(["link", "email", "phone", "bank_card"], CONTACT)
_ADVICE = "Export the chat again from Telegram Desktop, as JSON."


def telegram_posts(export: Any, path: Path, *, keep_contacts: bool) -> Iterator[Post]:
    for chat, messages in enumerate(_chats(export, path)):
        for position, message in enumerate(messages, 1):
            if not isinstance(message, dict) or not isinstance(message.get("id"), int | str):
                raise UserError(f"{path}: Entry {position} of 'messages' is no message with an id. {_ADVICE}")
            if message.get("type", "message") == "message":
                where = f"{path}, message {message['id']}"
                # Ids count within a chat, and a reply may quote another chat.
                answers = None if "reply_to_peer_id" in message else (chat, str(message.get("reply_to_message_id")))
                text = _plain_text(message.get("text") or "", where, {} if keep_contacts else _STAND_INS)
                yield Post((chat, str(message["id"])), answers, text, where)


def _chats(export: Any, path: Path) -> list[list]:
    chats = [export]
    if isinstance(export, dict):
        for group in export.get("chats"), export.get("left_chats"):
            if isinstance(group, dict) and isinstance(group.get("list"), list):
                chats += group["list"]
    found = [chat["messages"] for chat in chats if isinstance(chat, dict) and isinstance(chat.get("messages"), list)]
    if not found:
        raise UserError(
            f"{path}:1: This is no Telegram export: it has no list of 'messages'. {_ADVICE} "
            "Other dialogues go in a .jsonl file, one on each line."
        )
    return found


def _plain_text(text: Any, where: str, stand_ins: dict[str, str]) -> str:
    """Formatted text is a list of strings and of marked pieces."""
    plain = []
    for piece in text if isinstance(text, list) else [text]:
        if isinstance(piece, dict):
            piece = stand_ins.get(str(piece.get("type")), piece.get("text"))
        if not isinstance(piece, str):
            raise UserError(f"{where}: The text is neither a string nor a list of pieces of text. {_ADVICE}")
        plain.append(piece)
    return "".join(plain)
