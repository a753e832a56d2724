"""Rasa warns of training data that none of its own components uses. These warnings are false where ours do."""

import warnings
from collections.abc import Callable, Sequence
from functools import wraps

from rasa.graph_components.validators.default_recipe_validator import DefaultV1RecipeValidator
from rasa.shared.nlu.training_data.training_data import TrainingData


def declare_use(component: type, messages: Callable[[TrainingData], Sequence[str]]) -> None:
    """Hide the warnings that start with any of `messages(data)`, in pipelines that have `component`.

    Rasa compares classes by identity and has no hook. A filter set at import would outlive the pipeline.
    """
    check = DefaultV1RecipeValidator._warn_if_some_training_data_is_unused

    @wraps(check)
    def filtered(validator: DefaultV1RecipeValidator, training_data: TrainingData) -> None:
        with warnings.catch_warnings():
            if any(issubclass(used, component) for used in validator._component_types):
                for message in messages(training_data):
                    warnings.filterwarnings("ignore", message)
            check(validator, training_data)

    DefaultV1RecipeValidator._warn_if_some_training_data_is_unused = filtered
