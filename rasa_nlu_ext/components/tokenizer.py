"""`rasa_nlu_ext.Tokenizer`."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.nlu.tokenizers import tokenizer as rasa_tokenizer
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.base import checked_options, code_digest
from rasa_nlu_ext.encoders.token_windows import readable_part
from rasa_nlu_ext.errors import UserError


@dataclass(frozen=True)
class TokenizerOptions:
    intent_tokenization_flag: bool = False
    intent_split_symbol: str = "_"
    prefix_separator_symbol: str | None = None
    token_pattern: str | None = None

    def __post_init__(self) -> None:
        if "" in (self.intent_split_symbol, self.prefix_separator_symbol):
            raise UserError("The options 'intent_split_symbol' and 'prefix_separator_symbol' cannot be empty.")
        try:
            re.compile(self.token_pattern or "")
        except re.error as error:
            raise UserError(f"The option 'token_pattern' is no valid regular expression: {error}.") from error


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.MESSAGE_TOKENIZER, is_trainable=False)
class Tokenizer(rasa_tokenizer.Tokenizer):
    """Splits text in any mix of scripts into words, signs and emoji."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(asdict(checked_options(Tokenizer, TokenizerOptions, config)))

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return asdict(TokenizerOptions())

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        return code_digest()

    def tokenize(self, message: Message, attribute: str) -> list[rasa_tokenizer.Token]:
        text = message.get(attribute)
        # Rasa's components expect at least one token, even for blank text.
        spans = readable_part(text)[1] or [(0, len(text))]
        return self._apply_token_pattern([rasa_tokenizer.Token(text[start:end], start) for start, end in spans])
