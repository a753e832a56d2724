"""A parsed YAML or JSON document whose values know where they stand."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from rasa_nlu_ext.data.limits import MAX_DEPTH, MAX_NODES
from rasa_nlu_ext.data.source import OverLimit, Source

TEXT, NUMBER, BOOLEAN, NULL, DATE = "text", "a number", "true or false", "nothing", "a date"
VARIABLE, LIST, MAP = "an environment variable", "a list", "a mapping"


@dataclass(slots=True, eq=False)
class Node:
    """`kind` is one of the names above. `start` and `end` are offsets in the source's text."""

    kind: str
    start: int
    end: int
    text: str = ""
    # YAML's indicator: | > ' " for a scalar, [ for a list or mapping in brackets.
    style: str = ""
    # An anchored node, and all inside it, may be in use in several places.
    is_shared: bool = False

    @property
    def items(self) -> list[Node]:
        return self.children if isinstance(self, ListNode) else []

    @property
    def fields(self) -> dict[str, Node]:
        return self.children if isinstance(self, MapNode) else {}

    def key_start(self, key: str) -> int:
        return self.key_starts[key] if isinstance(self, MapNode) else self.start

    def get(self, key: str) -> Node:
        """The value under a key; a null at this node's place if there is none."""
        return self.fields.get(key) or Node(NULL, self.start, self.start)

    def summary(self) -> str:
        """A string that is equal for equal values, wherever they stand."""
        if self.kind == MAP:
            return "{" + ",".join(f"{key!r}:{value.summary()}" for key, value in sorted(self.fields.items())) + "}"
        if self.kind == LIST:
            return "[" + ",".join(item.summary() for item in self.items) + "]"
        return "" if self.kind == NULL else repr(self.text) if self.kind == TEXT else self.text


@dataclass(slots=True, eq=False)
class ListNode(Node):
    children: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class MapNode(Node):
    children: dict[str, Node] = field(default_factory=dict)
    key_starts: dict[str, int] = field(default_factory=dict)


class TreeBuilder:
    """Assembles nodes given in document order, within the limits of depth and size.

    Two keys are the same if `identity_of` gives equal results for them.
    """

    def __init__(self, source: Source, identity_of: Callable[[Node], Hashable] = lambda key: key.text) -> None:
        self.source = source
        self.root = Node(NULL, 0, 0)
        self.open_nodes: list[Node] = []
        self.repeated_keys: list[Node] = []
        self._keys: list[Node | None] = []
        self._identity_of = identity_of
        # For each open node, the names under which its keys are stored.
        self._names: list[dict[Hashable, str]] = []
        self._n_nodes = 0

    @property
    def expects_key(self) -> bool:
        return bool(self.open_nodes) and self.open_nodes[-1].kind == MAP and self._keys[-1] is None

    def add(self, node: Node) -> None:
        self._n_nodes += 1
        if self._n_nodes > MAX_NODES:
            raise OverLimit(self.source.place(node.start), f"It holds over {MAX_NODES:,} values. Split it.")
        parent = self.open_nodes[-1] if self.open_nodes else None
        if isinstance(parent, ListNode):
            parent.children.append(node)
        elif not isinstance(parent, MapNode):
            self.root = node
        elif (key := self._keys[-1]) is None:
            self._keys[-1] = node
        else:
            names, identity = self._names[-1], self._identity_of(key)
            if identity in names:
                self.repeated_keys.append(key)
            # 1 and '1' are two keys with one text.
            name = names.setdefault(identity, f"{key.text} ({key.kind})" if key.text in parent.children else key.text)
            parent.children[name] = node
            parent.key_starts[name] = key.start
            self._keys[-1] = None

    def open(self, node: Node) -> None:
        self.check_depth(node.start, 1)
        self.add(node)
        self.open_nodes.append(node)
        self._keys.append(None)
        self._names.append({})

    def close(self, end: int) -> Node:
        self._keys.pop()
        self._names.pop()
        node = self.open_nodes.pop()
        node.end = end
        return node

    def check_depth(self, offset: int, n_more_levels: int) -> None:
        if len(self.open_nodes) + n_more_levels > MAX_DEPTH:
            raise OverLimit(self.source.place(offset), f"It is nested over {MAX_DEPTH} levels deep. Flatten it.")
