"""The options that `validate` and `report` share, and the settings that they come to."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from rasa_nlu_ext.checks.settings import SETTINGS_NAME, Settings, load_settings
from rasa_nlu_ext.data.discovery import DEFAULT_DATA_PATH, data_folder_of
from rasa_nlu_ext.errors import UserError


def add_checker_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders of training data (default: data)")
    add("-d", "--domain", metavar="PATH", help="the domain's file or folder (default: the one beside the data)")
    add("--model", metavar="NAME", help="the encoder, as in EncoderFeaturizer (default: chosen from the texts)")
    add("--settings", type=Path, metavar="FILE", help=f"(default: the nearest {SETTINGS_NAME} or pyproject.toml)")
    add("--no-baseline", action="store_true", help="show accepted findings too")


def checker_settings(arguments: argparse.Namespace, paths: list[Path], *, is_hook: bool = False) -> Settings:
    """The settings file's, under each option that has a setting's name."""
    names = [field.name for field in fields(Settings) if field.name != "paths"]
    options = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    settings = load_settings(paths, arguments.settings).updated(options, "The command line")
    if not paths and not settings.paths and not DEFAULT_DATA_PATH.exists():
        where = "its folder in the hook's `args`" if is_hook else "its path"
        raise UserError(
            f"There is no folder '{DEFAULT_DATA_PATH}' here. If the training data is elsewhere, give {where}."
        )
    roots = tuple(map(data_folder_of, paths or settings.paths or [DEFAULT_DATA_PATH]))
    return replace(settings, paths=roots, baseline=None if arguments.no_baseline else settings.baseline)
