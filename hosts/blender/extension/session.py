"""What lives only while the extension is enabled: the engine, open graphs and the running task."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Timer

from .engine import kg
from .online import Request
from .steps import Steps


@dataclass
class Task:
    steps: Steps[None]
    fraction: float = 0.0
    label: str = ""
    timer: Timer | None = None


@dataclass
class OpenGraph:
    """A shot's graph. The text in the .blend is the truth, so that undo and saving need nothing of ours."""

    graph: kg.Graph
    path: str
    # These two are kept here as well as in the .blend, since an undo does not take back a saved file.
    file_digest: str
    saved_text: str
    # An outside edit that could not be taken, and that has been reported.
    declined_digest: str = ""
    text: str = ""
    # The node tree's fingerprint when it last matched.
    shown: object = None
    nodes: dict[str, kg.Node] = field(default_factory=dict)
    outline: kg.Shot = field(default_factory=kg.Shot)
    # Shown in the panels until the next edit or run.
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    request: Request | None = None
    # How each beat's prompt was read, when it last ran.
    readings: dict[str, str] = field(default_factory=dict)

    @property
    def is_modified(self) -> bool:
        return self.text != self.saved_text

    def read(self) -> None:
        if self.text != self.graph.text:
            self.errors, self.request = [], None
        self.text, self.nodes, self.outline = self.graph.text, self.graph.nodes(), kg.Shot.read(self.graph)


@dataclass
class State:
    engine: kg.Engine | None = None
    node_types: dict[str, kg.NodeType] = field(default_factory=dict)
    plugin_errors: dict[str, str] = field(default_factory=dict)
    graphs: dict[str, OpenGraph] = field(default_factory=dict)
    task: Task | None = None
    # `pose.posing` keeps its `Posing` here, to be dropped with the rest.
    posing: Any = None
    copied_pose: str = ""


state = State()


def engine() -> kg.Engine:
    if state.engine is None:
        state.engine = kg.Engine()
        state.node_types = state.engine.node_types()
    return state.engine


def node_types() -> dict[str, kg.NodeType]:
    engine()
    return state.node_types


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "NODE_EDITOR"):
                area.tag_redraw()


def stop_task() -> None:
    task, state.task = state.task, None
    if task is None:
        return
    task.steps.close()
    if task.timer:
        bpy.context.window_manager.event_timer_remove(task.timer)
    for window in bpy.context.window_manager.windows:
        with bpy.context.temp_override(window=window):
            window.workspace.status_text_set(None)
    redraw()


def close_graphs() -> None:
    stop_task()
    state.posing = None
    while state.graphs:
        state.graphs.popitem()[1].graph.close()


def close() -> None:
    close_graphs()
    if state.engine:
        state.engine.close()
    state.engine, state.node_types, state.plugin_errors = None, {}, {}
