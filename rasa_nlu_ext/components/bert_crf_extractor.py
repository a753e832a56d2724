"""`rasa_nlu_ext.BertCRFExtractor`."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.nlu.tokenizers.tokenizer import Tokenizer
from rasa.shared.nlu.constants import TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.base import State, TrainableComponent
from rasa_nlu_ext.components.entities import add_entities, entity_json, split_at_commas
from rasa_nlu_ext.components.entity_data import annotations, read_examples, read_lexicon, values_by_type
from rasa_nlu_ext.components.intents import ranking, set_intent
from rasa_nlu_ext.components.model_source import model_source
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.components.unused_data import declare_use
from rasa_nlu_ext.cpus import one_blas_thread
from rasa_nlu_ext.encoders.checkpoint import Affine, read_checkpoint
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.runtime import FILE_NAME
from rasa_nlu_ext.encoders.source import locate, weights_identity
from rasa_nlu_ext.encoders.token_windows import TokenEncoding, encode_tokens, readable_part
from rasa_nlu_ext.encoders.trainable import FrozenEncoder, TrainableEncoder
from rasa_nlu_ext.models.joint_intents import JointIntents
from rasa_nlu_ext.models.lexicon import phrase_key
from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.models.tagger import Tagger
from rasa_nlu_ext.models.tagger_training import TrainingSettings, train
from rasa_nlu_ext.models.tagging import Entity
from rasa_nlu_ext.models.training_set import stacked_inputs
from rasa_nlu_ext.options import bounded

logger = logging.getLogger(__name__)

_TAGGER_FILE = "tagger.json"


@dataclass(frozen=True)
class ExtractorOptions(TrainingSettings):
    model: str | None = None
    precision: Literal["int8", "float32"] = "int8"
    ranking_length: int = bounded(10, 0)
    split_entities_by_comma: bool | dict[str, bool] | None = None
    freeze_encoder: bool = False
    trained_layers: int = bounded(6, 1)


@DefaultV1Recipe.register(
    [DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER], is_trainable=True
)
class BertCRFExtractor(TrainableComponent[ExtractorOptions], IntentClassifier, EntityExtractorMixin):
    """Entities, and optionally the intent, from one pass of a fine-tuned encoder."""

    options_class = ExtractorOptions
    _encoder: Encoder
    _intents: JointIntents | None
    _state: State
    _tagger: Tagger | None = None
    _earlier_layers: list[dict[str, Affine]] | None = None

    @classmethod
    def required_components(cls) -> list[type]:
        return [Tokenizer]

    @classmethod
    def outside_inputs(cls, options: ExtractorOptions) -> str:
        return weights_identity(options.model) if options.model else ""

    def fit(self, training_data: TrainingData, folder: Path) -> State | None:
        options, messages = self.options, training_data.intent_examples
        if not options.intent_classification and not any(annotations(message, self.name) for message in messages):
            logger.info(f"{self.name} is skipped, since no entity is annotated.")
            return None
        examples = read_examples(messages, self.name)
        if not any(example.spans or options.intent_classification for example in examples):
            return None

        lexicon, listed = read_lexicon(training_data, examples, self.name)
        source = model_source(options.model, training_data, self._state if self._tagger else None)
        encoder = self._training_encoder(source["model"])
        tagger = Tagger.untrained(examples, lexicon, width=encoder.width)
        if self._tagger:
            tagger.take_over(self._tagger)
        held_out = train(tagger, encoder, examples, listed, options, epoch_fraction=self.epoch_fraction)
        encoder.save(folder)
        del encoder

        arrays = tagger.weights
        if options.intent_classification:
            encodings = encode_tokens(
                load_encoder(folder, self.options.model), [readable_part(example.text) for example in examples]
            )
            inputs = _intent_inputs([example.text for example in examples], encodings)
            labels = np.array([tagger.intents.index(example.intent) for example in examples])
            arrays |= JointIntents.fit(inputs, labels, held_out, seed=options.random_seed).arrays()
        save_arrays(folder, arrays)
        (folder / _TAGGER_FILE).write_text(json.dumps(tagger.as_json()), encoding="utf-8")
        return {**source, "values": values_by_type(messages, self.name)}

    def _training_encoder(self, model: str) -> FrozenEncoder | TrainableEncoder:
        if self.options.freeze_encoder:
            return FrozenEncoder(open_encoder(model, self.options.precision))
        checkpoint = read_checkpoint(locate(model))
        checkpoint = replace(checkpoint, layers=self._earlier_layers or checkpoint.layers)
        return TrainableEncoder(
            checkpoint, n_trained_layers=self.options.trained_layers, precision=self.options.precision
        )

    def restore(self, state: State, folder: Path) -> None:
        self._state, arrays = state, load_arrays(folder)
        self._tagger = Tagger.from_json(json.loads((folder / _TAGGER_FILE).read_bytes()), arrays)
        if not self.execution_context.is_finetuning:
            self._encoder = load_encoder(folder, self.options.model)
            self._intents = JointIntents.from_arrays(arrays) if self.options.intent_classification else None
        elif not self.options.freeze_encoder:
            from rasa_nlu_ext.encoders.graph_layers import read_layers

            self._earlier_layers = read_layers(folder / FILE_NAME)

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            if self.options.intent_classification:
                set_intent(message, [])
            if self._tagger:
                with one_blas_thread():
                    self._annotate(message, self._tagger)
        return messages

    def _annotate(self, message: Message, tagger: Tagger) -> None:
        text, tokens = readable_part(message.get(TEXT) or "")
        if not tokens:
            return
        (encoding,) = encode_tokens(self._encoder, [(text, tokens)])
        entities, logits = tagger.predict(text, tokens, encoding.tokens)
        items = split_at_commas(entities, text, self.options.split_entities_by_comma)
        add_entities(message, [entity_json(item, self._value(item, text), self.name) for item in items])
        if self._intents:
            (confidences,) = self._intents.confidences(logits[None], _intent_inputs([text], [encoding]))
            set_intent(message, ranking(tagger.intents, confidences, self.options.ranking_length))

    def _value(self, entity: Entity, text: str) -> Any:
        value = text[entity.start : entity.end]
        by_type = self._state["values"] and self._state["values"].get(phrase_key(value))
        return by_type.get(entity.label.entity, value) if by_type else value


def _intent_inputs(texts: list[str], encodings: Iterable[TokenEncoding]) -> Inputs:
    return stacked_inputs(texts, [[encoding.sentence, encoding.inner] for encoding in encodings])


def _false_warnings(data: TrainingData) -> list[str]:
    kinds = ["consisting of entity examples", "with entities that", "with regexes", "consisting of lookup tables"]
    return [f"You have defined training data {kind}" for kind in kinds] if data.entity_examples else []


declare_use(BertCRFExtractor, _false_warnings)
