"""The messages in the JSON export of Telegram Desktop: of one chat, or of a whole account."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_nlu_ext.data.contacts import CONTACT, MENTION
from rasa_nlu_ext.data.corpus import Post, id_text
from rasa_nlu_ext.data.wording import count
from rasa_nlu_ext.errors import UserError

logger = logging.getLogger(__name__)

# A mention by name has no @, so only this mark tells it from other words.
_STAND_INS = dict.fromkeys(["mention", "mention_name"], MENTION)
_STAND_INS |= dict.fromkeys(["link", "email", "phone", "bank_card"], CONTACT)
_PRIVATE_CHATS = ("personal_chat", "saved_messages", "bot_chat", "verification_codes", "replies", "private_")
_ADVICE = "Export the chat again from Telegram Desktop, as JSON."


def telegram_posts(export: Any, path: Path, *, keep_contacts: bool) -> Iterator[Post]:
    for chat, messages in enumerate(_chats(export, path)):
        for position, message in enumerate(messages, 1):
            if not isinstance(message, dict) or not (number := id_text(message.get("id"))):
                raise UserError(f"{path}: Entry {position} of 'messages' is no message with an id. {_ADVICE}")
            if message.get("type") != "service":
                where = f"{path}, message {number}"
                # Ids count within a chat, and a reply may quote another chat.
                is_local = not message.get("reply_to_peer_id")
                answers = (chat, id_text(message.get("reply_to_message_id"))) if is_local else None
                text = _plain_text(message.get("text") or "", where, {} if keep_contacts else _STAND_INS)
                yield Post((chat, number), answers, text, where)


def _chats(export: Any, path: Path) -> list[list]:
    """The messages of each chat. An account's private chats come along unasked, and a bot must not repeat them."""
    if _is_chat(export):
        return [export["messages"]]
    groups = [export.get("chats"), export.get("left_chats")] if isinstance(export, dict) else []
    lists = [group["list"] for group in groups if isinstance(group, dict) and isinstance(group.get("list"), list)]
    chats = [chat for listed in lists for chat in listed if _is_chat(chat)]
    if not chats:
        raise UserError(
            f"{path}:1: This is no Telegram export: it has no list of 'messages'. {_ADVICE} "
            "Other dialogues go in a .jsonl file, one on each line."
        )
    public = [chat["messages"] for chat in chats if not str(chat.get("type")).startswith(_PRIVATE_CHATS)]
    if n_private := len(chats) - len(public):
        notice = (
            f"{path}: Left out {count(n_private, 'private chat')} of this account. "
            "To let the bot repeat one, export that chat by itself."
        )
        if not public:
            raise UserError(notice)
        logger.warning(notice)
    return public


def _is_chat(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("messages"), list)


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
