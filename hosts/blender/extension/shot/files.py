"""A shot's graph file: loading it, saving it, and following what others write there."""

import hashlib
import os
from pathlib import Path

import bpy

from .. import session
from ..editor import mirror
from ..engine import Refused, kg
from . import document
from .data import ShotData


def _digest(path: str) -> str:
    """Empty while there is no file, as in the middle of an editor's save."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def full_path(typed: str) -> str:
    if not typed.strip():
        raise Refused("Name a graph file")
    return os.path.abspath(os.path.expanduser(str(bpy.path.abspath(typed))))


def read(path: str) -> session.OpenGraph:
    digest, graph = _digest(path), session.engine().open(path)
    opened = session.OpenGraph(graph, path, digest, graph.text)
    opened.read()
    # Faults in nodes can be mended here. A file that has no nodes to show, or is of a later format, cannot.
    for fault in graph.check():
        if not opened.nodes or fault.message.startswith("format "):
            raise Refused(fault.text.removeprefix("error: "))
    return opened


def adopt(shot: ShotData, opened: session.OpenGraph) -> None:
    session.state.graphs[shot.key] = opened
    document.commit(shot, opened)
    opened.errors = (
        [document.reworded(fault.text) for fault in document.check(opened.graph)] if not shot.sources else []
    )


def follow(shot: ShotData) -> bool:
    """Takes an outside edit, unless that would lose edits made here. Gives whether the graph changed."""
    opened = document.view(shot)
    digest = _digest(shot.path) if shot.path else ""
    if digest in ("", opened.file_digest, opened.declined_digest):
        return False
    opened.declined_digest = digest
    session.redraw()
    if opened.is_modified:
        opened.errors = [f"{Path(shot.path).name} changed outside, and this shot has unsaved edits. Reload or save it"]
        return False
    try:
        adopt(shot, read(shot.path))
    except (Refused, kg.KinegraphError) as failure:
        opened.errors = [str(failure)]
        return False
    return True


def save(shot: ShotData, path: str, *, overwrite: bool) -> None:
    opened = document.view(shot)
    if not overwrite and _digest(path) not in ("", opened.file_digest if path == shot.path else ""):
        raise Refused(f"{path} holds something that this shot did not write. Reload it, or save with Overwrite on")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    opened.graph.save(path, overwrite=True)
    opened.path, opened.file_digest, opened.saved_text = path, _digest(path), opened.graph.text
    document.commit(shot, opened)
    kg.write_layout(opened.graph, mirror.places(shot.tree))


def before_blend_save(shot: ShotData, blend: Path) -> None:
    """Locked beats are files, so a shot that has some gets a graph file beside the .blend, and travels with it."""
    document.take_tree_edits(shot)
    if not shot.path and any(node.locked for node in document.view(shot).nodes.values()):
        folder = blend.with_name(f"{blend.stem}_kinegraph")
        save(shot, str(folder / f"{bpy.path.clean_name(shot.name)}_{shot.uid[:6]}.toml"), overwrite=False)
    try:
        shot.relative_path = Path(os.path.relpath(shot.path, blend.parent)).as_posix() if shot.path else ""
    except ValueError:
        # It is on another drive.
        shot.relative_path = ""


def after_blend_load(shot: ShotData) -> None:
    beside = os.path.normpath(Path(bpy.data.filepath).parent / shot.relative_path)
    if shot.relative_path and os.path.isfile(beside):
        shot.path = beside
