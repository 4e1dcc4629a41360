"""A shot's graph: opened from the text in the .blend, edited as a whole or not at all, and mirrored in the panels."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from .. import session
from ..editor import mirror
from ..editor.tree import TREE
from ..engine import FAILURES, Refused, kg

# A `data.ShotData`. Its properties are built on this module, which therefore cannot import it.
StoredShot = Any

# Of all that the extension keeps in a .blend.
FORMAT = 1

_PACKAGE = str(__package__).rpartition(".")[0]
_WRITE_FLAG = "--allow-write DIR or KINEGRAPH_ALLOW_WRITE"


def tidy(number: float) -> float:
    """Blender's single-precision 0.1 is written as 0.1."""
    return float(f"{number:.6g}")


def user_folder() -> Path:
    return Path(bpy.utils.extension_path_user(_PACKAGE))


def check(graph: kg.Graph) -> list[kg.Diagnostic]:
    """The graph's faults, given the folder that the preferences let it write in."""
    # A script can enable an extension without giving it preferences.
    addon = bpy.context.preferences.addons.get(_PACKAGE)
    for folder in addon.preferences.writable_folders() if addon else ():
        graph.allow_write(folder)
    return graph.check()


def reworded(text: str) -> str:
    """With the extension's own setting in place of the command line's."""
    return text.replace(_WRITE_FLAG, "Also Write In, in the extension's preferences")


def graph_path(shot: StoredShot) -> Path:
    """A shot with no file keeps its locks in the extension's own folder."""
    return Path(shot.path) if shot.path else user_folder() / "shots" / shot.uid / "shot.toml"


def view(shot: StoredShot) -> session.OpenGraph:
    """It changes nothing in the .blend, so drawing may call it."""
    if shot.format > FORMAT:
        raise Refused(f"The shot '{shot.name}' was made by a newer Kinegraph. Update the extension")
    opened = session.state.graphs.get(shot.key)
    if opened is None or opened.path != shot.path:
        graph = session.engine().new(graph_path(shot), shot.text or None)
        opened = session.OpenGraph(graph, shot.path, shot.file_digest, shot.saved_text)
        session.state.graphs[shot.key] = opened
        opened.read()
    elif shot.text and opened.text != shot.text:
        opened.graph.text = shot.text
        opened.read()
    return opened


def commit(shot: StoredShot, opened: session.OpenGraph) -> None:
    """Puts the graph in the .blend, and brings the beat rows and the node tree up to date."""
    opened.read()
    shot.text, shot.path = opened.text, opened.path
    shot.file_digest, shot.saved_text = opened.file_digest, opened.saved_text
    names = [beat.id for beat in opened.outline.beats]
    if names != [row.name for row in shot.beats]:
        shot.beats.clear()
        for name in names:
            shot.beats.add().name = name
    shot.beat_index = max(0, min(shot.beat_index, len(names) - 1))
    for index in reversed(range(len(shot.sources))):
        if shot.sources[index].name not in opened.nodes:
            shot.sources.remove(index)
    if shot.tree is None:
        shot.tree = bpy.data.node_groups.new(shot.name, TREE)
    mirror.show_graph(shot.tree, opened)
    session.redraw()


def take_tree_edits(shot: StoredShot) -> None:
    if shot.tree is None:
        return
    # A copied scene starts with the same tree.
    if any(other != shot and other.tree == shot.tree for scene in bpy.data.scenes for other in scene.kinegraph.shots):
        shot.tree = shot.tree.copy()
    opened = view(shot)
    if mirror.fingerprint(shot.tree) != opened.shown:
        try:
            for old, new in mirror.read_tree(shot.tree, opened.graph).items():
                if old in shot.sources:
                    shot.sources[old].name = new
        finally:
            commit(shot, opened)


@contextlib.contextmanager
def editing(shot: StoredShot) -> Iterator[kg.Graph]:
    take_tree_edits(shot)
    opened = view(shot)
    try:
        yield opened.graph
    except BaseException:
        opened.graph.text = opened.text
        raise
    commit(shot, opened)


@contextlib.contextmanager
def outline_of(shot: StoredShot) -> Iterator[kg.Shot]:
    """The beats and switches, to be changed."""
    with editing(shot) as graph:
        outline = kg.Shot.read(graph)
        yield outline
        outline.write(graph)


def edit_from_field(shot: StoredShot, change: Callable[[kg.Graph], None]) -> None:
    """A property cannot report, so a refusal is left for the panel to show."""
    try:
        with editing(shot) as graph:
            change(graph)
    except FAILURES as failure:
        view(shot).errors = [str(failure)]
