"""A graph file in memory. Edits keep its comments and order."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from ._library import ARRAY, BOOL, HANDLE, INT, INT64, SIZE, TEXT, Handle, StrPath, bind, bind_json, encode, to_json
from .character import Character
from .clip import Clip
from .declarations import Value
from .errors import ArgumentError
from .job import Job
from .prop import Prop

_describe = bind_json("kg_graph_describe", HANDLE)
_text = bind("kg_graph_text", HANDLE, result=TEXT)
_set_text = bind("kg_graph_set_text", HANDLE, TEXT)
_nodes = bind_json("kg_graph_nodes", HANDLE)
_check = bind_json("kg_graph_check", HANDLE)
_add_node = bind("kg_graph_add_node", HANDLE, TEXT, TEXT, TEXT)
_remove_node = bind("kg_graph_remove_node", HANDLE, TEXT)
_rename_node = bind("kg_graph_rename_node", HANDLE, TEXT, TEXT)
_set = bind("kg_graph_set", HANDLE, TEXT, TEXT, TEXT)
_supply = bind("kg_graph_supply", HANDLE, TEXT, HANDLE)
_save = bind("kg_graph_save", HANDLE, TEXT, BOOL)
_allow_write = bind("kg_graph_allow_write", HANDLE, TEXT)
_reload = bind("kg_graph_reload", HANDLE)
_poll = bind_json("kg_graph_poll", HANDLE)
_lock = bind("kg_graph_lock", HANDLE, TEXT, BOOL)
_unlock = bind("kg_graph_unlock", HANDLE, TEXT)
_reroll = bind("kg_graph_reroll", HANDLE, TEXT, result=INT64)
_evaluate = bind("kg_graph_evaluate", HANDLE, ARRAY, SIZE, INT, result=HANDLE)

# Which nodes may run when they are not cached: any, only exports and bakes, none, or any but bakes.
MayRun = Literal["all", "effects", "nothing", "no-external"]
_MAY_RUN = get_args(MayRun)


@dataclass(frozen=True)
class Node:
    """A node as it is written, so without defaults. Each link is `node` or `node.output`.

    `gives` is the type of its first output: "" if it has none, and None if its own type is unknown.
    """

    name: str
    type: str
    params: dict[str, Any]
    links: dict[str, list[str]]
    supplied: bool
    gives: str | None

    @property
    def locked(self) -> bool:
        """Whether its result comes from a lock file."""
        return "locked" in self.params

    def source(self, port: str) -> str | None:
        """The node that an input's first link names."""
        return next((link.partition(".")[0] for link in self.links.get(port, ())), None)


@dataclass(frozen=True)
class Diagnostic:
    """One fault. `text` shows it with its line, as the command line does."""

    message: str
    help: str | None
    line: int | None
    text: str


@dataclass(frozen=True)
class Changes:
    """What happened outside since the last `Graph.poll`. It is true if anything did.

    reloaded: the file changed, and the graph now matches it.
    conflict: the file changed, but the graph has unsaved edits, which were kept. Reload, or save with `overwrite`.
    inputs: files that the graph reads, which changed.
    """

    reloaded: bool
    conflict: bool
    inputs: list[str]

    def __bool__(self) -> bool:
        return self.reloaded or self.conflict or bool(self.inputs)


class Graph(Handle):
    """From `Engine.open` or `Engine.new`. It may be invalid between edits. Only `save` and `lock` write files."""

    @property
    def path(self) -> Path:
        """Where it is saved. Paths in it are relative to this file's folder."""
        return Path(_describe(self)["path"])

    @property
    def modified(self) -> bool:
        """Whether it has edits, or supplied values, that are not saved."""
        return bool(_describe(self)["modified"])

    @property
    def text(self) -> str:
        """Its TOML. Assigning keeps a supplied value if its node's type and `path` stay the same."""
        return str(_text(self))

    @text.setter
    def text(self, text: str) -> None:
        _set_text(self, text)

    def nodes(self) -> dict[str, Node]:
        """In the order of the file. It works on an invalid graph, unless that is not even TOML."""
        return {
            name: Node(name, node["type"], node["params"], node["links"], node["supplied"], node["gives"])
            for name, node in _nodes(self).items()
        }

    def check(self) -> list[Diagnostic]:
        """Every fault. None means that it can be evaluated."""
        return [Diagnostic(fault["message"], fault["help"], fault["line"], fault["text"]) for fault in _check(self)]

    def add(self, name: str, node_type: str, fields: Mapping[str, Value | None] | None = None, /, **more: Value) -> str:
        """Appends a node with these inputs and parameters, and gives its name back."""
        _add_node(self, name, node_type, to_json({**(fields or {}), **more}))
        return name

    def remove(self, node: str) -> None:
        """Removes a node and every link to it."""
        _remove_node(self, node)

    def rename(self, node: str, name: str) -> None:
        """Renames a node and every link to it."""
        _rename_node(self, node, name)

    def set(self, node: str, key: str, value: Value | None) -> None:
        """Sets a parameter, or an input to a node's name or a list of them. None removes the key."""
        _set(self, node, key, to_json(value))

    def supply(self, node: str, value: Character | Clip | Prop | None) -> None:
        """Gives a Character, Import or Prop node its value from memory. None lets it read its file again."""
        _supply(self, node, value)

    def save(self, path: StrPath | None = None, *, overwrite: bool = False) -> None:
        """Writes the graph, and each supplied value beside it, so that it also runs headless.

        With a `path` it moves there: its locks and saved values are copied, and its other inputs are named from the new
        place. Without `overwrite`, it raises `ConflictError` rather than replace what something else wrote.
        """
        _save(self, path, overwrite)

    def allow_write(self, folder: StrPath) -> None:
        """Lets it write below this folder too, besides its own and the working folder."""
        _allow_write(self, folder)

    def reload(self) -> None:
        """Reads the file again, and drops unsaved edits."""
        _reload(self)

    def poll(self) -> Changes:
        """Follows outside edits. It is cheap and never blocks, so a timer can call it."""
        found = _poll(self)
        return Changes(found["reloaded"], found["conflict"], found["inputs"])

    def lock(self, node: str, *, generate: bool = False) -> None:
        """Keeps a node's result in a file beside the graph. Unless `generate` is set, that must be in the cache."""
        _lock(self, node, generate)

    def unlock(self, node: str) -> None:
        """Lets a node run again. Its lock file stays."""
        _unlock(self, node)

    def reroll(self, node: str) -> int:
        """Writes a new seed, and gives it."""
        return int(_reroll(self, node))

    def start(self, *targets: str, may_run: MayRun = "all") -> Job:
        """Evaluates these nodes, or by default all, in the background. Raises `InvalidGraphError` at once."""
        if may_run not in _MAY_RUN:
            raise ArgumentError(f"`may_run` must be one of {_MAY_RUN}, not {may_run!r}")
        names = (ctypes.c_char_p * len(targets))(*map(encode, targets))
        return Job._adopt(_evaluate(self, names, len(targets), _MAY_RUN.index(may_run)))

    def run(self, *targets: str, may_run: MayRun = "all") -> Job:
        """Evaluates and waits. Raises `NodeError` unless every node succeeded."""
        return self.start(*targets, may_run=may_run).require_success()
