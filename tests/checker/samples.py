"""Small training files. In `nlu(...)`, the first example is on line 5."""

HEAD = 'version: "3.1"\nnlu:\n'
FILLER = ["book a trip", "find me a flight", "I need a ticket"]


def block(name, lines, kind="intent"):
    return f"- {kind}: {name}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)


def nlu(**intents):
    return HEAD + "".join(block(name.replace("__", "/"), lines) for name, lines in intents.items())


def travel(*lines):
    """An intent that is clean but for these lines."""
    return nlu(travel=[*lines, *FILLER])


def padded(name, *lines):
    return [*lines, *(f"{name} {word}" for word in ("one", "two", "three"))]


SHOP = {
    "greet": ["hello", "hi there", "good morning", "hey", "hello there", "good evening", "hi", "hey there"],
    "track_order": [
        "where is my order",
        "track my parcel",
        "has my order shipped yet",
        "when will my package arrive",
        "what is the status of my delivery",
        "my parcel has not arrived",
        "show the tracking for my order",
        "is my package on its way",
        "how long until my order gets here",
    ],
    "refund": [
        "I want a refund",
        "give me my money back",
        "how do I get refunded",
        "can I return this for a refund",
        "please refund my purchase",
        "I would like my money returned",
        "refund the payment please",
        "how long does a refund take",
    ],
    "opening_hours": [
        "when do you open",
        "what are your opening hours",
        "are you open on Sunday",
        "what time do you close",
        "is the shop open today",
        "how late are you open",
        "when does the store close",
        "are you open on holidays",
    ],
    "reset_password": [
        "I forgot my password",
        "reset my password",
        "I cannot log in",
        "how do I change my password",
        "my password does not work",
        "help me sign in to my account",
        "I am locked out of my account",
        "send me a password reset link",
    ],
}
