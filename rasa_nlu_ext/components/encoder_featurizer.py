"""`rasa_nlu_ext.EncoderFeaturizer`."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.nlu.constants import DENSE_FEATURIZABLE_ATTRIBUTES, TOKENS_NAMES
from rasa.nlu.featurizers.dense_featurizer.dense_featurizer import DenseFeaturizer
from rasa.nlu.tokenizers.tokenizer import Tokenizer
from rasa.shared.nlu.constants import ACTION_TEXT, FEATURE_TYPE_SEQUENCE, INTENT, INTENT_RESPONSE_KEY, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.base import State, TrainableComponent
from rasa_nlu_ext.components.features import DenseFeatures, add_sentence_features, name_attribute
from rasa_nlu_ext.components.model_source import model_source
from rasa_nlu_ext.encoders.alignment import token_rows
from rasa_nlu_ext.encoders.encoder import Encoder, Encoding
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.encoders.vector_cache import cached_encodings
from rasa_nlu_ext.text import label_as_text

# End-to-end policies send the whole dialogue on every turn. This many short texts of it are remembered, in memory.
_REMEMBERED_TEXTS = 1024
_REMEMBERED_PIECES = 64

Places = dict[str, list[tuple[Message, str]]]


@dataclass(frozen=True)
class FeaturizerOptions:
    model: str | None = None
    precision: Literal["int8", "float32"] = "int8"
    alias: str | None = None


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.MESSAGE_FEATURIZER, is_trainable=True)
class EncoderFeaturizer(TrainableComponent[FeaturizerOptions], DenseFeaturizer):
    """Sentence and token vectors from a pretrained encoder. Training only puts the encoder into the archive."""

    options_class = FeaturizerOptions
    _encoder: Encoder
    _source: State | None = None

    def __init__(self, *arguments: Any) -> None:
        TrainableComponent.__init__(self, *arguments)
        DenseFeaturizer.__init__(self, self.execution_context.node_name, asdict(self.options))
        self._recent: OrderedDict[str, Encoding] = OrderedDict()

    @classmethod
    def required_components(cls) -> list[type]:
        return [Tokenizer]

    @classmethod
    def validate_config(cls, config: dict[str, Any]) -> None:
        """The options were checked on creation."""

    @classmethod
    def outside_inputs(cls, options: FeaturizerOptions) -> str:
        return weights_identity(options.model) if options.model else ""

    def fit(self, training_data: TrainingData, folder: Path) -> State:
        source = model_source(self.options.model, training_data, self._source)
        open_encoder(source["model"], self.options.precision).save(folder)
        return source

    def restore(self, state: State, folder: Path) -> None:
        self._source = state
        self._encoder = load_encoder(folder, self.options.model)

    def process_training_data(self, training_data: TrainingData) -> TrainingData:
        places = _places(training_data.training_examples, DENSE_FEATURIZABLE_ATTRIBUTES)
        self._add_features(places, cached_encodings(self._encoder, list(places), with_pieces=True))
        self._add_label_names(training_data.intent_examples)
        return training_data

    def process(self, messages: list[Message]) -> list[Message]:
        places = _places(messages, [TEXT, ACTION_TEXT])
        encode = self._encoder.encode if len(messages) == 1 else self._encode_dialogue
        self._add_features(places, encode(list(places)))
        return messages

    def _encode_dialogue(self, texts: list[str]) -> list[Encoding]:
        found = {text: self._recent.pop(text) for text in texts if text in self._recent}
        missing = [text for text in texts if text not in found]
        found.update(zip(missing, self._encoder.encode(missing), strict=True))
        self._recent.update(item for item in found.items() if len(item[1].pieces) <= _REMEMBERED_PIECES)
        while len(self._recent) > _REMEMBERED_TEXTS:
            self._recent.popitem(last=False)
        return [found[text] for text in texts]

    def _add_features(self, places: Places, encodings: Iterable[Encoding]) -> None:
        for uses, encoding in zip(places.values(), encodings, strict=True):
            for message, attribute in uses:
                tokens = message.get(TOKENS_NAMES[attribute], [])
                rows = token_rows(encoding, [(token.start, token.end) for token in tokens])
                message.add_features(DenseFeatures(rows, FEATURE_TYPE_SEQUENCE, attribute, self._identifier))
                add_sentence_features(message, attribute, encoding, self._identifier)

    def _add_label_names(self, examples: list[Message]) -> None:
        """A name such as `lost_card` is one more example of its intent, for classifiers that want it."""
        places: Places = defaultdict(list)
        for label, uses in _places(examples, [INTENT, INTENT_RESPONSE_KEY]).items():
            places[label_as_text(label)] += uses
        places.pop("", None)
        encodings = cached_encodings(self._encoder, list(places), with_pieces=False)
        for uses, encoding in zip(places.values(), encodings, strict=True):
            for message, attribute in uses:
                add_sentence_features(message, name_attribute(attribute), encoding, self._identifier)


def _places(messages: list[Message], attributes: Iterable[str]) -> Places:
    """Each distinct text, with the messages and attributes that hold it."""
    places: Places = defaultdict(list)
    for attribute in attributes:
        for message in messages:
            if text := message.get(attribute):
                places[text].append((message, attribute))
    return places
