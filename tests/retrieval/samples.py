"""Small data whose labels show in the spelling, which is all that a random encoder can see."""

import json
import random

TOPICS = {
    "weather": ["rain", "sunny", "forecast", "storm", "cloudy", "windy"],
    "music": ["play", "song", "album", "jazz", "volume", "playlist"],
    "bank": ["money", "transfer", "balance", "deposit", "account", "credit"],
}


def lines(topic, n_lines, seed=0):
    choose = random.Random(f"{topic}{seed}")
    return list(dict.fromkeys(" ".join(choose.sample(TOPICS[topic], 3)) for _ in range(3 * n_lines)))[:n_lines]


def topics(n_lines=10, seed=0, prefix=""):
    return {prefix + topic: lines(topic, n_lines, seed) for topic in TOPICS}


def write_nlu(path, intents):
    rows = ['version: "3.1"', "nlu:"]
    for name, texts in intents.items():
        rows += [f"- intent: {name}", "  examples: |", *(f"    - {text}" for text in texts)]
    path.write_text("\n".join(rows) + "\n", encoding="utf-8")
    return path


def write_dialogues(path, dialogues):
    path.write_text("".join(json.dumps({"turns": turns}) + "\n" for turns in dialogues), encoding="utf-8")
    return path
