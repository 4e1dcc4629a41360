"""Where an editor draws each node. It is kept beside the graph, so that moving a node never changes that."""

import itertools
import json
import math
import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._library import to_json
from .errors import KinegraphError
from .graph import Graph

FORMAT = 1

_MAX_BYTES = 16 << 20

# Between automatically placed nodes.
_COLUMN, _ROW = 260.0, 280.0

Place = tuple[float, float]


def read_layout(graph: Graph) -> dict[str, Place]:
    """A place for every node, with Y up. One that has none saved goes in a column after its inputs."""
    saved, nodes = _saved(_path(graph)) or {}, graph.nodes()
    columns = dict.fromkeys(nodes, 0)
    # A locked node may close a cycle, so its inputs are left out, and the passes are bounded.
    for _ in nodes:
        before = dict(columns)
        for name, node in nodes.items():
            links = [
                link for port, links in node.links.items() if not (node.locked and port == "before") for link in links
            ]
            columns[name] = max((columns.get(link.partition(".")[0], -1) + 1 for link in links), default=0)
        if columns == before:
            break
    places = {name: saved[name] for name in nodes if name in saved}
    for name in (name for name in nodes if name not in saved):
        x, y = columns[name] * _COLUMN, 0.0
        while any(abs(x - left) < _COLUMN and abs(y - top) < _ROW for left, top in places.values()):
            y -= _ROW
        places[name] = (x, y)
    return places


def write_layout(graph: Graph, places: Mapping[str, Sequence[float]]) -> None:
    """Writes `NAME.layout.json`, one node a line. A file there that cannot be read is kept beside it."""
    path = _path(graph)
    is_unreadable = _saved(path) is None
    lines = ",\n".join(f"  {to_json(name)}: {to_json([round(x), round(y)])}" for name, (x, y) in places.items())
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        # Only a new file will do: a link of that name could lead anywhere.
        with partial.open("x", encoding="utf-8") as file:
            file.write(f'{{"format": {FORMAT}, "nodes": {{\n{lines}\n}}}}\n')
            file.flush()
            os.fsync(file.fileno())
        if is_unreadable:
            names = (path.with_suffix(f".kept-{number}.json") for number in itertools.count(1))
            path.rename(next(name for name in names if not os.path.lexists(name)))
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise KinegraphError(f"cannot write {path}: {error.strerror}") from None


def _path(graph: Graph) -> Path:
    return graph.path.with_suffix(".layout.json")


def _saved(path: Path) -> dict[str, Place] | None:
    """`None` if it is damaged, as by a merge conflict. A newer one is an error, and so is never written over."""
    try:
        if not path.is_file():
            return {}
        if path.stat().st_size > _MAX_BYTES:
            return None
        found = json.loads(path.read_bytes())
        if found["format"] > FORMAT:
            raise KinegraphError(f"{path} has format {found['format']}, which needs a newer Kinegraph")
        places = {name: (float(x), float(y)) for name, (x, y) in found["nodes"].items()}
        return {name: place for name, place in places.items() if all(map(math.isfinite, place))}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
        return None
