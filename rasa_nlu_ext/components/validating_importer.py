"""Runs the data checker inside `rasa data validate` and `rasa train`."""

import logging
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rasa.shared.exceptions import RasaException
from rasa.shared.importers.rasa import RasaFileImporter
from rasa.shared.utils.io import read_config_file

from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.checks.render import render_text
from rasa_nlu_ext.checks.run import validate
from rasa_nlu_ext.checks.settings import Settings, load_settings
from rasa_nlu_ext.data.discovery import find_files
from rasa_nlu_ext.errors import UserError

logger = logging.getLogger(__name__)


class InvalidTrainingData(RasaException):
    """Rasa prints this as a message, with no traceback, and exits with 1."""


class ValidatingImporter(RasaFileImporter):
    """Rasa's own importer, which first checks the NLU data and stops on errors.

    It takes the checker's settings from their file, and from its own entry under `importers:`.
    """

    def __init__(
        self,
        config_file: str | None = None,
        domain_path: str | None = None,
        training_data_paths: list[str] | str | None = None,
    ) -> None:
        given = training_data_paths if isinstance(training_data_paths, list | tuple) else [training_data_paths]
        paths = [Path(path) for path in given if path and Path(path).exists()]
        # Before Rasa opens the files: it stops at some faults without saying where they are.
        try:
            if paths:
                settings = self._settings(config_file, domain_path, paths)
                _check(settings, _state_of(settings))
        except UserError as error:
            raise InvalidTrainingData(printable(str(error), keep="\n")) from error
        super().__init__(config_file, domain_path, training_data_paths)

    def _settings(self, config_file: str | None, domain_path: str | None, paths: list[Path]) -> Settings:
        settings = load_settings(paths).updated(self._options(config_file), f"{config_file}, under importers")
        domain = Path(domain_path) if domain_path and Path(domain_path).exists() else settings.domain
        return replace(settings, paths=tuple(paths), domain=domain)

    def _options(self, config_file: str | None) -> dict[str, Any]:
        """Read from the file, because Rasa silently drops the options that a constructor does not name."""
        config = read_config_file(config_file) if config_file and Path(config_file).is_file() else {}
        for entry in config.get("importers") or []:
            if str(entry.get("name")).endswith(f".{type(self).__name__}"):
                return {key: value for key, value in entry.items() if key != "name"}
        return {}


def _state_of(settings: Settings) -> tuple:
    inputs = [path for path in (*settings.paths, settings.domain, settings.baseline) if path and path.exists()]
    states = ((Path(file).resolve(), Path(file).stat()) for file in find_files(inputs)[0])
    return tuple((path, state.st_size, state.st_mtime_ns) for path, state in states)


@lru_cache(maxsize=1)
def _check(settings: Settings, state_of_files: tuple) -> None:
    """Cached, because one `rasa train` makes several importers."""
    report = validate(settings)
    text = render_text(report)
    if report.failure:
        raise UserError(f"The training data could not be checked in full.\n\n{text}\n{report.failure}")
    if report.has_failing_findings(settings):
        advice = "Mend these, or accept them with `rasa-nlu-ext validate --write-baseline`."
        raise UserError(f"The training data has faults.\n\n{text}\n{advice}")
    logger.log(logging.WARNING if report.findings else logging.INFO, "Checked the training data.\n%s", text)
