"""What an encoder does not see of a token: its shape, and the lookups and regexes that match it."""

import numpy as np

from rasa_nlu_ext.models.lexicon import Lexicon
from rasa_nlu_ext.models.tagging import Tokens

_SHAPES = [
    "any",  # serves as the bias
    "no space before",
    "shares a sub-word with the token before",
    "lower case",
    "capitalised",
    "upper case",
    "other letters",
    "letters and digits",
    "sign",
    *(f"{count} digits" for count in range(1, 7)),
]
_COLUMN = {shape: column for column, shape in enumerate(_SHAPES)}
N_SHAPES = len(_SHAPES)


def match_feature(channel: tuple[str, str], place: str) -> str:
    return f"{place} of {channel[0]} {channel[1]}"


def feature_names(lexicon: Lexicon) -> list[str]:
    return [*_SHAPES, *(match_feature(channel, place) for channel in lexicon.channels for place in "BI")]


def token_features(text: str, tokens: Tokens, lexicon: Lexicon) -> np.ndarray:
    """Zeros and ones, (tokens, features). `mark_shared_pieces` fills in the one that depends on the encoder."""
    features = np.zeros((len(tokens), N_SHAPES + 2 * len(lexicon.channels)), np.float32)
    features[:, _COLUMN["any"]] = 1
    previous_end = None
    for row, (start, end) in zip(features, tokens, strict=True):
        row[_COLUMN[_shape(text[start:end])]] = 1
        row[_COLUMN["no space before"]] = start == previous_end
        previous_end = end
    for channel, match in lexicon.find(text, tokens):
        features[match.start, N_SHAPES + 2 * channel] = 1
        features[match.start + 1 : match.stop, N_SHAPES + 2 * channel + 1] = 1
    return features


def mark_shared_pieces(features: np.ndarray, rows: np.ndarray) -> None:
    """In unspaced scripts one sub-word can hold several tokens, whose `rows` from the encoder are then equal."""
    features[1:, _COLUMN["shares a sub-word with the token before"]] = (rows[1:] == rows[:-1]).all(axis=1)


def _shape(word: str) -> str:
    if word.isdigit():
        return f"{min(len(word), 6)} digits"
    if not word[0].isalnum():
        return "sign"
    if any(map(str.isdigit, word)):
        return "letters and digits"
    if word.islower():
        return "lower case"
    if word.istitle():
        return "capitalised"
    return "upper case" if word.isupper() else "other letters"
