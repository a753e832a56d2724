"""Paths to the files that Rasa would look at."""

import os
from collections.abc import Iterable
from pathlib import Path

from rasa_nlu_ext.data.formats import SUFFIXES
from rasa_nlu_ext.data.limits import MAX_DEPTH
from rasa_nlu_ext.data.records import Fault, Harm
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.errors import UserError

DEFAULT_DATA_PATH = Path("data")
DOMAIN_NAMES = ("domain.yml", "domain.yaml", "domain")
# Rasa reads neither upper-case endings nor Markdown, but people expect it to.
_CANDIDATE_SUFFIXES = (*SUFFIXES, ".md")


def data_folder_of(path: Path) -> Path:
    """A bot's own folder stands for its `data/`, as when Rasa is run there. Any other path stands for itself."""
    has_bot_files = any((path / name).exists() for name in (*DOMAIN_NAMES, "config.yml"))
    return path / DEFAULT_DATA_PATH if has_bot_files and (path / DEFAULT_DATA_PATH).is_dir() else path


def repository_top(folder: Path) -> Path | None:
    return next((above for above in (folder.resolve(), *folder.resolve().parents) if (above / ".git").exists()), None)


def find_files(paths: Iterable[Path]) -> tuple[list[str], list[Fault]]:
    """The files in Rasa's order, each once however many links lead to it, and what kept others out."""
    files: dict[str, Path] = {}
    faults: list[Fault] = []
    visited: set[str] = set()

    def visit(path: Path, ancestors: tuple[str, ...]) -> None:
        real, place = os.path.realpath(path), Place(str(path))
        is_candidate = not ancestors or path.suffix.lower() in _CANDIDATE_SUFFIXES
        if os.path.isfile(real):  # noqa: PTH113
            if is_candidate:
                files.setdefault(real, path)
        elif not os.path.isdir(real):  # noqa: PTH112
            if not ancestors:
                raise UserError(f"There is no file or folder '{path}'. Give the path of the training data.")
            if is_candidate and path.is_symlink():
                faults.append(Fault(Harm.SKIPPED_FILE, place, "Rasa skips this link, which leads to no file. Mend it."))
        elif any(Path(ancestor).is_relative_to(real) for ancestor in ancestors):
            faults.append(Fault(Harm.OVER_LIMIT, place, "This link leads in a loop and was not followed. Remove it."))
        elif len(ancestors) >= MAX_DEPTH:
            faults.append(Fault(Harm.OVER_LIMIT, place, f"Folders nest over {MAX_DEPTH} deep here. Flatten them."))
        elif real not in visited:
            visited.add(real)
            try:
                # Links come last, so that a file is known by its own name.
                children = sorted(path.iterdir(), key=lambda child: (child.is_symlink(), child))
            except OSError as error:
                faults.append(
                    Fault(Harm.SKIPPED_FILE, place, f"Rasa skips this folder ({error.strerror}). Make it readable.")
                )
                return
            for child in children:
                visit(child, (*ancestors, real))

    for path in paths:
        visit(path, ())
    return sorted(map(str, files.values()), key=os.path.abspath), faults
