"""What all our trainable components share: options, errors, Rasa's cache key, saving and loading."""

import hashlib
import shutil
import uuid
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.exceptions import InvalidConfigException, RasaException
from rasa.shared.nlu.training_data.training_data import TrainingData

import rasa_nlu_ext
from rasa_nlu_ext.components.storage import damaged, read_manifest, write_manifest
from rasa_nlu_ext.cpus import keep_to_usable_cpus
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.options import FINETUNING_KEY, parse_options

Options = TypeVar("Options")
State = dict[str, Any]


@contextmanager
def shown_by_rasa(component: type, kind: type[Exception] = RasaException) -> Iterator[None]:
    """Rasa prints its own exceptions as one line, and any other as a traceback."""
    try:
        yield
    except UserError as error:
        raise kind(f"{component.__name__}: {error}") from error


def checked_options(component: type, kind: type[Options], config: dict[str, Any]) -> Options:
    with shown_by_rasa(component, InvalidConfigException):
        return parse_options(kind, config)


@cache
def code_digest() -> str:
    """Our version and all our source, since an install from git can change the one without the other."""
    sources = sorted(Path(rasa_nlu_ext.__file__).parent.rglob("*.py"))
    return rasa_nlu_ext.__version__ + hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class TrainableComponent(Generic[Options], GraphComponent):
    """A subclass gives `options_class`, `fit`, `restore` and `process`.

    One whose result depends on the model being fine-tuned needs a whole-number `epochs` option: only then does Rasa's
    config show that a run is a fine-tuning, which must not come from or go to its cache.
    """

    options_class: type[Options]
    format_version: ClassVar[int] = 1
    epoch_fraction = 1.0  # Rasa applies it to a set number of epochs, but cannot to an automatic one

    def __init__(
        self, options: Options, model_storage: ModelStorage, resource: Resource, execution_context: ExecutionContext
    ) -> None:
        keep_to_usable_cpus()
        self.options = options
        self.execution_context = execution_context
        self._model_storage = model_storage
        self._resource = resource

    @abstractmethod
    def fit(self, training_data: TrainingData, folder: Path) -> State | None:
        """Learn, write any files into the empty `folder`, and return the rest as JSON, or None if nothing was learnt.

        Under --finetune, `restore` has run before, unless the earlier model had nothing to learn.
        """

    @abstractmethod
    def restore(self, state: State, folder: Path) -> None:
        """Take up what `fit` left. Read everything now: Rasa deletes the folder afterwards."""

    @classmethod
    def outside_inputs(cls, options: Options) -> str:
        """Identifies the files or weights that the options point to, for Rasa's cache key."""
        return ""

    @classmethod
    def get_default_config(cls) -> dict[str, Any]:
        return asdict(cls.options_class())  # type: ignore[call-overload]

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        if set(config) == {"output"}:
            return ""  # a result from Rasa's cache is standing in for this component
        options = checked_options(cls, cls.options_class, config)
        if FINETUNING_KEY in config:
            return uuid.uuid4().hex  # Rasa's key leaves out the model that is being fine-tuned
        with shown_by_rasa(cls):
            return code_digest() + cls.outside_inputs(options)

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "TrainableComponent":
        component = cls(checked_options(cls, cls.options_class, config), model_storage, resource, execution_context)
        component.epoch_fraction = config.get(FINETUNING_KEY, 1.0)
        return component

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "TrainableComponent":
        with shown_by_rasa(cls), ExitStack() as stack:
            try:
                folder = stack.enter_context(model_storage.read_from(resource))
            except ValueError as error:
                raise damaged(ValueError(f"{resource.name} is missing")) from error
            manifest = read_manifest(folder, format_version=cls.format_version)
            # `config` has been filled up with today's defaults, which need not be those that the model had.
            config = config if execution_context.is_finetuning else manifest["options"]
            component = cls.create(config, model_storage, resource, execution_context)
            if manifest["state"] is not None:
                component.restore(manifest["state"], folder)
        return component

    def train(self, training_data: TrainingData) -> Resource:
        with shown_by_rasa(type(self)), self._model_storage.write_to(self._resource) as folder:
            shutil.rmtree(folder)  # under --finetune it holds the earlier model
            folder.mkdir()
            state = self.fit(training_data, folder)
            options = asdict(self.options)  # type: ignore[call-overload]
            write_manifest(folder, format_version=self.format_version, options=options, state=state)
        return self._resource
