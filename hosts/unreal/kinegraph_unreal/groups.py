"""A graph's nodes with its groups unfolded. `Graph.nodes` gives them as written, which hides what a clip is made from.

The names and links are those of `engine/src/graph/groups.rs`. Faults are left for `Graph.check` to explain.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kinegraph import Graph, Node, NodeType

from .records import Refused

_MAX_DEPTH = 8
# Of values and of the characters in them, since a few lines could otherwise ask for any number.
_MAX_WORK = 20_000_000
_VALUE_WORK = 8
_Table = dict[str, Any]


def unfolded_nodes(graph: Graph, node_types: Mapping[str, NodeType]) -> dict[str, Node]:
    """A group's last node has the name of the node that uses it, and the others are called `NAME/INNER`."""
    written = graph.nodes()
    if all(node.gives is not None for node in written.values()):
        return written
    try:
        document = tomllib.loads(graph.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # The engine also reads TOML 1.1, which allows an inline table over several lines.
        raise Refused(f"{graph.path}: {error}. Here, a graph with groups must be written in TOML 1.0.") from None
    unfolder = _Unfolder(_tables(document.get("groups")), node_types)
    return {
        node.name: node
        for name, fields in _tables(document.get("nodes")).items()
        for node in unfolder.nodes(fields, None, name, name)
    }


def _tables(value: object) -> dict[str, _Table]:
    return {name: it for name, it in value.items() if isinstance(it, dict)} if isinstance(value, dict) else {}


@dataclass(frozen=True)
class _Scope:
    """One use of a group. `arguments` are as they are written in `outer`."""

    defaults: _Table
    nodes: dict[str, _Table]
    arguments: _Table
    outer: "_Scope | None"
    path: str
    result: str
    depth: int

    def name_of(self, inner: str) -> str:
        return self.result if inner == next(reversed(self.nodes)) else f"{self.path}/{inner}"

    def link(self, target: str) -> str:
        """One that names none of the group's nodes is to a node outside all groups."""
        first = re.split(r"[/.]", target, maxsplit=1)[0]
        rest = target.removeprefix(first)
        if first not in self.nodes:
            return target
        return f"{self.path}/{target}" if rest.startswith("/") else self.name_of(first) + rest


@dataclass
class _Unfolder:
    groups: dict[str, _Table]
    node_types: Mapping[str, NodeType]
    work: int = 0

    def nodes(self, fields: _Table, outer: _Scope | None, path: str, name: str) -> Iterator[Node]:
        self._spend(len(path))
        group = self.groups.get(str(fields.get("type")))
        depth = outer.depth + 1 if outer else 0
        if group is None:
            yield self._node(name, fields, outer)
        elif depth < _MAX_DEPTH:
            scope = _Scope(group, _tables(group.get("nodes")), fields, outer, path, name, depth)
            for inner, inner_fields in scope.nodes.items():
                yield from self.nodes(inner_fields, scope, f"{path}/{inner}", scope.name_of(inner))

    def _node(self, name: str, fields: _Table, scope: _Scope | None) -> Node:
        type_name = str(self._value(fields.get("type", ""), scope, is_link=False))
        declared = self.node_types.get(type_name)
        inputs = declared.inputs if declared else {}
        params, links = {}, {}
        for key, written in fields.items():
            value = self._value(written, scope, is_link=key in inputs)
            if key == "type" or value == "":
                continue
            if key in inputs:
                links[key] = [str(link) for link in (value if isinstance(value, list) else [value])]
            else:
                params[key] = value
        gives = next((port.type for port in declared.outputs.values()), "") if declared else None
        return Node(name, type_name, params, links, False, gives)

    def _value(self, written: object, scope: _Scope | None, *, is_link: bool) -> object:
        self._spend(len(written) if isinstance(written, str) else 0)
        if isinstance(written, list):
            return [self._value(item, scope, is_link=is_link) for item in written]
        if scope is None or not isinstance(written, str):
            return written
        if whole := re.fullmatch(r"\$([^\W\d_]\w*)", written):
            return self._argument(whole[1], scope, is_link=is_link)
        filled = re.sub(r"\$\{([^{}]*)\}", lambda found: str(self._argument(found[1], scope, is_link=False)), written)
        return scope.link(filled) if is_link else filled

    def _argument(self, name: str, scope: _Scope, *, is_link: bool) -> object:
        if name in scope.arguments:
            return self._value(scope.arguments[name], scope.outer, is_link=is_link)
        return self._value(scope.defaults.get(name, ""), None, is_link=is_link)

    def _spend(self, characters: int) -> None:
        self.work += _VALUE_WORK + characters
        if self.work > _MAX_WORK:
            raise Refused("The groups unfold into more than a graph may hold. Split it into several.")
