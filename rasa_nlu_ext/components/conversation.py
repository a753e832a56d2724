"""Reads the live conversation from Rasa's tracker, and leaves a reply in it."""

from itertools import takewhile
from typing import NamedTuple

from rasa.shared.constants import INTENT_MESSAGE_PREFIX
from rasa.shared.core.events import BotUttered, Restarted, SessionStarted, SlotSet, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.utils.io import raise_warning


class Conversation(NamedTuple):
    turns: list[str]
    said: set[str]  # by the bot
    seed: str


def conversation_so_far(tracker: DialogueStateTracker | None, reply_slot: str) -> Conversation:
    """The current session. Turns that a fallback has reverted count: the user still saw them."""
    if tracker is None:
        return Conversation([], set(), "")
    session = takewhile(lambda event: not isinstance(event, Restarted | SessionStarted), reversed(tracker.events))
    turns, said, offered = [], set(), None
    for event in reversed(list(session)):
        if isinstance(event, SlotSet) and event.key == reply_slot:
            offered = event.value
        elif isinstance(event, BotUttered) and event.text:
            # The response may put words of its own around the reply.
            turns.append(offered if isinstance(offered, str) and offered in event.text else event.text)
            said.add(turns[-1])
        elif isinstance(event, UserUttered) and event.text and not event.text.startswith(INTENT_MESSAGE_PREFIX):
            turns.append(event.text)
    return Conversation(turns, said, f"{tracker.sender_id} {len(turns)}")


def set_reply_slot(tracker: DialogueStateTracker | None, slot: str, reply: str | None) -> None:
    """Rasa passes components the tracker that it goes on to use and save. Outside a conversation it has no slots."""
    if tracker is None or not tracker.slots:
        return
    if slot not in tracker.slots:
        if reply:
            raise_warning(
                f"RetrievalSelector has a reply and no slot '{slot}' to put it in. Add that slot to the domain, with "
                "`type: text`, `influence_conversation: false` and `mappings: [{type: custom}]`."
            )
        return
    # Rasa takes "0[" in a filled response for a placeholder that failed, and sends the bare template. A word joiner,
    # which has no width, parts the two.
    value = reply and reply.replace("0[", "0\u2060[")
    if tracker.get_slot(slot) != value:
        tracker.update(SlotSet(slot, value))
