"""The names that a bot's domain declares."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from rasa_nlu_ext.data.discovery import DEFAULT_DATA_PATH, DOMAIN_NAMES, find_files
from rasa_nlu_ext.data.formats import YAML_SUFFIXES, fault_from
from rasa_nlu_ext.data.records import Dataset
from rasa_nlu_ext.data.source import Unreadable, read_source
from rasa_nlu_ext.data.tree import Node
from rasa_nlu_ext.data.yaml_tree import parse_yaml
from rasa_nlu_ext.errors import UserError


@dataclass
class Domain:
    path: Path
    intents: set[str] = field(default_factory=set)
    entities: set[str] = field(default_factory=set)
    responses: set[str] = field(default_factory=set)


def find_domain(data_paths: Iterable[Path]) -> Path | None:
    """The domain beside the `data` folder that a path is in, or else in or beside the path's own folder."""
    for path in data_paths:
        folder = path if path.is_dir() else path.parent
        above_data = [step.parent for step in (folder, *folder.parents) if step.name == DEFAULT_DATA_PATH.name][:1]
        beside = folder.parent if folder.name not in ("", "..") else folder / ".."
        for home in (folder, *(above_data or [beside])):
            for name in DOMAIN_NAMES:
                candidate = home / name
                if candidate.is_file() if candidate.suffix else any(candidate.glob("**/*.y*ml")):
                    return candidate
    return None


def read_domain(path: Path, data: Dataset) -> Domain | None:
    """Read a file or a folder of them. If one cannot be parsed, its fault joins `data` and there is no domain."""
    if not path.exists():
        raise UserError(f"There is no domain at '{path}'. Give the path of its file or folder.")
    domain = Domain(path)
    for file in find_files([path])[0]:
        if path.is_dir() and Path(file).suffix not in YAML_SUFFIXES:
            continue
        try:
            source = read_source(file)
            data.sources.setdefault(file, source)
            root = parse_yaml(source)
        except Unreadable as error:
            data.faults.append(fault_from(error, None))
            return None
        domain.intents |= _names(root.get("intents"))
        domain.entities |= _names(root.get("entities"))
        domain.responses |= _names(root.get("responses"))
    return domain


def _names(node: Node) -> set[str]:
    """Names are listed bare, or as keys over their properties."""
    return {*node.fields, *(next(iter(item.fields), item.text).strip() for item in node.items)}
