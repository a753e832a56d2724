"""Paths to training data."""

import logging
from collections.abc import Iterable
from pathlib import Path

from rasa_nlu_ext.data.discovery import DEFAULT_DATA_PATH, data_folder_of, find_files
from rasa_nlu_ext.data.formats import read_file
from rasa_nlu_ext.data.records import Dataset, Example, Harm
from rasa_nlu_ext.data.wording import count, quote_all
from rasa_nlu_ext.errors import UserError

logger = logging.getLogger(__name__)


def read_dataset(paths: Iterable[Path]) -> Dataset:
    """Everything in these files and folders. Only a path that does not exist raises UserError."""
    files, faults = find_files(paths)
    data = Dataset(faults=faults)
    for path in files:
        data.extend(read_file(path))
    return data


def load_examples(paths: Iterable[str | Path] = ()) -> list[Example]:
    """The examples that Rasa would train intents on, in its order and without exact duplicates.

    Takes files, folders or a bot's folder; no paths means `data/`. Raises UserError if there are no
    examples, or if Rasa would reject a file. Logs a warning if Rasa would skip or misread something.
    """
    roots = [data_folder_of(Path(path)) for path in paths] or [DEFAULT_DATA_PATH]
    data = read_dataset(roots)
    advice = "`rasa-nlu-ext validate` lists every fault."
    faults = [fault for fault in data.faults if fault.loses_data]
    for fault in faults:
        if fault.harm in (Harm.REJECTED_FILE, Harm.OVER_LIMIT) or not data.examples:
            raise UserError(f"{fault.place}: {fault.message} {advice}")
    if faults:
        logger.warning("Rasa skips or misreads the data in %s. %s", count(len(faults), "place"), advice)
    if not (examples := data.distinct_examples()):
        raise UserError(f"There are no NLU examples in {quote_all(roots)}. Give the path of the training data.")
    return examples
