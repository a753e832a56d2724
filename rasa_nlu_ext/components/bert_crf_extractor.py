"""`rasa_nlu_ext.BertCRFExtractor`."""

import json
import logging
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
from rasa_nlu_ext.components.options import FINETUNING_KEY, bounded
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.components.unused_data import declare_use
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.runtime import FILE_NAME
from rasa_nlu_ext.encoders.source import locate, weights_identity
from rasa_nlu_ext.encoders.token_windows import readable_part, token_vectors
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.lexicon import phrase_key
from rasa_nlu_ext.models.tagger import Tagger
from rasa_nlu_ext.models.tagging import Entity

logger = logging.getLogger(__name__)

_TAGGER_FILE = "tagger.json"


@dataclass(frozen=True)
class ExtractorOptions:
    model: str | None = None
    precision: Literal["int8", "float32"] = "int8"
    intent_classification: bool = False
    ranking_length: int = bounded(10, 0)
    split_entities_by_comma: bool | dict[str, bool] | None = None
    freeze_encoder: bool = False
    trained_layers: int = bounded(6, 1)
    use_crf: bool = True
    epochs: int = bounded(0, 0)
    batch_size: int = bounded(0, 0)
    gradient_accumulation_steps: int = bounded(1, 1)
    learning_rate: float = bounded(0.0, 0, 1)
    intent_loss_weight: float = bounded(1.0, 0, 1000)
    entity_loss_weight: float = bounded(1.0, 0.001, 1000)
    random_seed: int = bounded(0, 0, 2**31 - 1)

    def __post_init__(self) -> None:
        if self.intent_classification and not self.intent_loss_weight:
            raise UserError("With 'intent_classification: true', the option 'intent_loss_weight' must be above 0.")


@DefaultV1Recipe.register(
    [DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER], is_trainable=True
)
class BertCRFExtractor(TrainableComponent[ExtractorOptions], IntentClassifier, EntityExtractorMixin):
    """Entities, and optionally the intent, from one pass of a fine-tuned encoder."""

    options_class = ExtractorOptions
    _encoder: Encoder
    _state: State
    _tagger: Tagger | None = None
    _earlier_layers: list | None = None
    _epoch_fraction = 1.0

    @classmethod
    def required_components(cls) -> list[type]:
        return [Tokenizer]

    @classmethod
    def outside_inputs(cls, options: ExtractorOptions) -> str:
        return weights_identity(options.model) if options.model else ""

    @classmethod
    def create(cls, config: dict[str, Any], *arguments: Any, **keywords: Any) -> TrainableComponent:
        component = super().create(config, *arguments, **keywords)
        component._epoch_fraction = config.get(FINETUNING_KEY, 1.0)
        return component

    def fit(self, training_data: TrainingData, folder: Path) -> State | None:
        options, messages = self.options, training_data.intent_examples
        if not options.intent_classification and not any(annotations(message, self.name) for message in messages):
            logger.info(f"{self.name} is skipped, since no entity is annotated.")
            return None
        examples = read_examples(messages, self.name)
        if not any(example.spans or options.intent_classification for example in examples):
            return None

        from rasa_nlu_ext.encoders.graph import build_graph
        from rasa_nlu_ext.encoders.trainable import FrozenEncoder
        from rasa_nlu_ext.models import tagger_training

        lexicon, listed = read_lexicon(training_data, examples, self.name)
        source = self._source(training_data)
        frozen = open_encoder(source["model"], options.precision) if options.freeze_encoder else None
        encoder = FrozenEncoder(frozen) if frozen else self._trainable_encoder(source["model"])
        tagger = Tagger.untrained(examples, lexicon, width=encoder.width)
        if self._tagger:
            tagger.take_over(self._tagger)
        settings = tagger_training.Settings(
            for_intents=options.intent_classification,
            use_crf=options.use_crf,
            epochs=options.epochs,
            epoch_fraction=self._epoch_fraction,
            batch_size=options.batch_size,
            accumulation_steps=options.gradient_accumulation_steps,
            learning_rate=options.learning_rate,
            intent_loss_weight=options.intent_loss_weight,
            entity_loss_weight=options.entity_loss_weight,
            seed=options.random_seed,
        )
        held_out = tagger_training.train(tagger, encoder, examples, listed, settings)

        if frozen:
            frozen.save(folder)
        else:
            (folder / FILE_NAME).write_bytes(build_graph(encoder.checkpoint(), precision=options.precision))
        (folder / _TAGGER_FILE).write_text(json.dumps(tagger.as_json()), encoding="utf-8")
        save_arrays(folder, tagger.weights)
        return {**source, "values": values_by_type(messages, self.name)}

    def _source(self, training_data: TrainingData) -> dict[str, str]:
        texts = {text for message in training_data.training_examples if (text := message.get(TEXT))}
        model = self.options.model or (self._state["model"] if self._tagger else default_model(texts))
        weights = weights_identity(model)
        if self._tagger and weights != self._state["weights"]:
            raise UserError(
                f"The weights of {model} have changed since the earlier training. Train without --finetune."
            )
        return {"model": model, "weights": weights}

    def _trainable_encoder(self, model: str) -> Any:
        from rasa_nlu_ext.encoders.checkpoint import read_checkpoint
        from rasa_nlu_ext.encoders.trainable import TrainableEncoder

        checkpoint = read_checkpoint(locate(model))
        checkpoint = replace(checkpoint, layers=self._earlier_layers or checkpoint.layers)
        return TrainableEncoder(checkpoint, n_trained_layers=self.options.trained_layers)

    def restore(self, state: State, folder: Path) -> None:
        self._state = state
        self._tagger = Tagger.from_json(json.loads((folder / _TAGGER_FILE).read_bytes()), load_arrays(folder))
        if not self.execution_context.is_finetuning:
            self._encoder = load_encoder(folder)
        elif not self.options.freeze_encoder:
            from rasa_nlu_ext.encoders.graph_layers import read_layers

            self._earlier_layers = read_layers(folder / FILE_NAME)

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            ranked = []
            text, tokens = readable_part(message.get(TEXT) or "") if self._tagger else ("", [])
            if self._tagger and tokens:
                entities, logits = self._tagger.predict(text, tokens, token_vectors(self._encoder, text, tokens))
                items = split_at_commas(entities, text, self.options.split_entities_by_comma)
                add_entities(message, [entity_json(item, self._value(item, text), self.name) for item in items])
                if self.options.intent_classification:
                    odds = np.exp(logits - logits.max())
                    ranked = ranking(self._tagger.intents, odds / odds.sum(), self.options.ranking_length)
            if self.options.intent_classification:
                set_intent(message, ranked)
        return messages

    def _value(self, entity: Entity, text: str) -> Any:
        value = text[entity.start : entity.end]
        by_type = self._state["values"] and self._state["values"].get(phrase_key(value))
        return by_type.get(entity.label.entity, value) if by_type else value


def _false_warnings(data: TrainingData) -> list[str]:
    kinds = ["consisting of entity examples", "with entities that", "with regexes", "consisting of lookup tables"]
    return [f"You have defined training data {kind}" for kind in kinds] if data.entity_examples else []


declare_use(BertCRFExtractor, _false_warnings)
