"""The checker's settings, from a TOML file with options laid over it."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from rasa_nlu_ext.checks.registry import RULE_NAMES, STALE_BASELINE
from rasa_nlu_ext.data.discovery import repository_top
from rasa_nlu_ext.data.wording import did_you_mean, quote, quote_all
from rasa_nlu_ext.errors import UserError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SETTINGS_NAME = "rasa-nlu-ext.toml"
BASELINE_NAME = "rasa-nlu-ext-baseline.json"
_TABLE = "rasa-nlu-ext"
_LIST = "a list of strings"
_KINDS = {
    **dict.fromkeys(("paths", "select", "ignore", "catch_all"), _LIST),
    **dict.fromkeys(("domain", "baseline", "model"), "a string"),
    "fail_on_warnings": "true or false",
}


@dataclass(frozen=True)
class Settings:
    paths: tuple[Path, ...] = ()
    domain: Path | None = None
    baseline: Path | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_on_warnings: bool = False
    model: str | None = None
    # Intents that may hold anything, beside those that are recognised by name or content.
    catch_all: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        known = (*RULE_NAMES, STALE_BASELINE)
        for name in (*self.select, *self.ignore):
            if name not in known:
                raise UserError(
                    f"There is no rule {quote(name)}.{did_you_mean(name, known)} The rules are: {', '.join(known)}."
                )
        if not self.rules:
            raise UserError("'select' and 'ignore' leave no rule to run. Select at least one that is not ignored.")

    @property
    def rules(self) -> list[str]:
        return [name for name in RULE_NAMES if name in (self.select or RULE_NAMES) and name not in self.ignore]

    def updated(self, options: Mapping[str, Any], origin: str, folder: Path = Path()) -> Settings:
        """These settings with others laid over them. Their paths start from `folder`."""
        changes = {}
        for key, value in options.items():
            name = str(key).replace("-", "_")
            if name not in _KINDS:
                known = [field.name.replace("_", "-") for field in fields(self)]
                advice = did_you_mean(str(key), known) or f" The settings are {quote_all(known)}."
                raise UserError(f"{origin}: there is no setting {quote(key)}.{advice}")
            if _kind_of(value) != _KINDS[name]:
                raise UserError(f"{origin}: {quote(key)} must be {_KINDS[name]}, not {value!r}.")
            changes[name] = _converted(name, value, folder)
        if "select" in changes and "ignore" not in changes:
            # As in Ruff, selecting a rule undoes its being ignored further down.
            changes["ignore"] = tuple(name for name in self.ignore if name not in changes["select"])
        elif "ignore" in changes and "select" not in changes:
            changes["ignore"] += self.ignore
        return replace(self, **changes)


def load_settings(paths: Sequence[Path], file: Path | None = None) -> Settings:
    """The settings in `file`, or else in the nearest file above the first path or the working directory."""
    folders = list(_search_folders(paths))
    candidates = [folder / name for folder in folders for name in (SETTINGS_NAME, "pyproject.toml")]
    settings = Settings()
    for candidate in [file] if file else filter(Path.is_file, candidates):
        if (table := _read_table(candidate)) is not None:
            settings = settings.updated(table, str(candidate), candidate.parent)
            _refuse_program(settings.model, candidate)
            break
    if settings.baseline is None:
        baselines = (folder / BASELINE_NAME for folder in _search_folders(paths or settings.paths))
        settings = replace(settings, baseline=next(filter(Path.is_file, baselines), None))
    return settings


def _refuse_program(model: str | None, file: Path) -> None:
    """A settings file comes with any checkout, and checking someone's data must not run their code."""
    if model:
        from rasa_nlu_ext.encoders.source import is_program

        if is_program(model):
            raise UserError(
                f"{file}: the model {quote(model)} is a class or a SavedModel, and a settings file may not run code. "
                "Remove it there, and give it with --model, or under the importer in config.yml."
            )


def _search_folders(paths: Sequence[Path]) -> Iterator[Path]:
    """From the first path and then from the working directory, up to the top of the repository."""
    for start in (*paths[:1], Path()):
        folder = start if start.is_dir() else start.parent
        top = repository_top(folder)
        for above in (folder.resolve(), *folder.resolve().parents):
            yield folder
            if above == top:
                break
            folder = folder.parent if folder.name not in ("", "..") and not folder.is_symlink() else folder / ".."


def _read_table(file: Path) -> dict[str, Any] | None:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.name == "pyproject.toml" and _TABLE not in text:
            return None
        document = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"Cannot read the settings in {file}: {error}. Mend the file, in TOML and UTF-8.") from None
    tools = document.get("tool")
    table = tools.get(_TABLE) if isinstance(tools, dict) else None
    if isinstance(table, dict):
        return table
    return None if file.name == "pyproject.toml" else document


def _kind_of(value: object) -> str | None:
    if isinstance(value, list):
        return _LIST if all(isinstance(item, str) for item in value) else None
    return {str: "a string", bool: "true or false"}.get(type(value))


def _converted(name: str, value: Any, folder: Path) -> Any:
    if name == "paths":
        return tuple(folder / path for path in value)
    if name in ("domain", "baseline"):
        return folder / value
    if name == "model" and folder != Path() and (folder / value).is_dir():
        return str(folder / value)
    return tuple(value) if isinstance(value, list) else value
