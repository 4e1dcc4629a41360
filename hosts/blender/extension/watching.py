"""Keeps up with what happens around the extension: outside edits, plugin builds, undo, saving and loading."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import bpy
from bpy.app import handlers
from bpy.types import Context

from . import session
from .editor import parameters
from .engine import FAILURES
from .operators import Action
from .registry import registered
from .rig import takes
from .shot import document, files
from .shot.data import ShotData

_TICK_SECONDS = 0.25


@contextlib.contextmanager
def _noting_failure(shot: ShotData) -> Iterator[None]:
    """Timers and handlers cannot report, so the panel shows it."""
    try:
        yield
    except FAILURES as failure:
        if opened := session.state.graphs.get(shot.key):
            opened.errors = [str(failure)]


def _every_shot() -> list[ShotData]:
    return [shot for scene in bpy.data.scenes if not scene.library for shot in scene.kinegraph.shots]


def _take_plugins(*, always: bool = False) -> bool:
    events = session.engine().poll()
    for event in events:
        session.state.plugin_errors.pop(event.path, None)
        if event.error:
            session.state.plugin_errors[event.path] = event.error
    declared = session.engine().node_types() if events or always else session.state.node_types
    if declared != session.state.node_types:
        session.state.node_types = declared
        parameters.define_all()
    if events:
        session.redraw()
    return any(not event.error for event in events)


def use_plugins(folders: list[str]) -> None:
    session.state.plugin_errors.clear()
    try:
        session.engine().set_plugins(folders)
        _take_plugins(always=True)
    except FAILURES as failure:
        session.state.plugin_errors[""] = str(failure)


def catch_up(context: Context) -> bool:
    """Gives whether something outside changed what the current shot would generate."""
    reloaded, current, is_stale = _take_plugins(), context.scene.kinegraph.shot, False
    for shot in context.scene.kinegraph.shots:
        with _noting_failure(shot):
            document.take_tree_edits(shot)
            changed = files.follow(shot)
            if reloaded:
                document.commit(shot, document.view(shot))
                changed |= any("." in node.type for node in document.view(shot).nodes.values())
            is_stale |= changed and shot == current
    return is_stale


@registered
class Refresh(Action):
    """Take in edits to the graph file and the node tree, and rebuilt plugins. A window does this by itself"""

    bl_idname, bl_label = "kinegraph.refresh", "Refresh"

    def run(self, context: Context) -> None:
        catch_up(context)
        opened = session.state.graphs.get(getattr(context.scene.kinegraph.shot, "key", ""))
        for problem in (*session.state.plugin_errors.values(), *(opened.errors if opened else ())):
            self.report({"WARNING"}, problem)


def _tick() -> float:
    context, windows = bpy.context, bpy.context.window_manager.windows
    # In the middle of a drag, a link or a node is only half made.
    is_dragging = any(each.bl_idname.startswith(("NODE_", "TRANSFORM_")) for w in windows for each in w.modal_operators)
    if windows and not is_dragging and not context.window_manager.is_interface_locked and catch_up(context):
        addon = context.preferences.addons.get(__package__)
        wanted = addon is None or addon.preferences.regenerate
        if wanted and not session.state.posing and takes.shows_result(context.scene.kinegraph.armature):
            session.stop_task()
            with context.temp_override(window=windows[0]), contextlib.suppress(RuntimeError):
                bpy.ops.kinegraph.generate("EXEC_DEFAULT", True, bake=False)
    return _TICK_SECONDS


@handlers.persistent
def _before_undo(*_: object) -> None:
    session.stop_task()


@handlers.persistent
def _after_undo(*_: object) -> None:
    # An undo step may have been taken between an edit of the tree and its arrival in the text.
    for opened in session.state.graphs.values():
        opened.shown = None
    if session.state.posing:
        session.state.posing.after_undo()


@handlers.persistent
def _before_save(path: str, *_: object) -> None:
    # The start-up file is saved with no path.
    for shot in _every_shot() if path else ():
        with _noting_failure(shot):
            files.before_blend_save(shot, Path(path).absolute())


@handlers.persistent
def _before_load(*_: object) -> None:
    session.close_graphs()


@handlers.persistent
def _after_load(*_: object) -> None:
    for shot in _every_shot():
        with _noting_failure(shot):
            files.after_blend_load(shot)
            document.commit(shot, document.view(shot))
            files.follow(shot)


_HANDLERS = (
    (handlers.undo_pre, _before_undo),
    (handlers.redo_pre, _before_undo),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.save_pre, _before_save),
    (handlers.load_pre, _before_load),
    (handlers.load_post, _after_load),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handler)
    # With no window a timer never fires, and Blender 4.5 then hangs as it exits.
    if not bpy.app.background:
        bpy.app.timers.register(_tick, persistent=True)


def unregister() -> None:
    for event, handler in _HANDLERS:
        event.remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
