"""Which pretrained weights a component trains from."""

from rasa.shared.nlu.constants import TEXT
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.base import State
from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.errors import UserError


def model_source(named: str | None, training_data: TrainingData, earlier: State | None) -> State:
    """The model's name and the identity of its weights. `earlier` is the same of the model being fine-tuned."""
    texts = (text for message in training_data.training_examples if (text := message.get(TEXT)))
    model = named or (earlier["model"] if earlier else default_model(texts))
    weights = weights_identity(model)
    if earlier and weights != earlier["weights"]:
        raise UserError(
            f"The earlier model was trained on other weights than {model} has now. Train without --finetune."
        )
    return {"model": model, "weights": weights}
