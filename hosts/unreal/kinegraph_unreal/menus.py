"""Every action, and the menus that it is in."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from . import custom_nodes, editor, new_shots, self_test, shot_actions
from .selection import Cancelled
from .session import Session

TOOLS = "LevelEditor.MainMenu.Tools"
MESH, ANIMATION, MONTAGE = (
    f"ContentBrowser.AssetContextMenu.{kind}" for kind in ("SkeletalMesh", "AnimSequence", "AnimMontage")
)
_SHOT = (TOOLS, ANIMATION, MONTAGE)


class Action(NamedTuple):
    label: str
    # Its second argument is whether the Content Browser's menu was used.
    run: Callable[[Session, bool], None]
    tooltip: str
    menus: tuple[str, ...] = (TOOLS,)


def _show_progress(session: Session, _: bool) -> None:
    session.runner.show_progress()


def _cancel(session: Session, _: bool) -> None:
    session.runner.cancel()


SECTIONS = {
    "New": [
        Action("Generate...", new_shots.generate, "From prompts, for the selected skeletal mesh", (TOOLS, MESH)),
        Action("Generate from Marked Frames", new_shots.generate_from_marks, "Each mark's label is a prompt"),
        Action("Extend...", new_shots.extend, "Go on from the selected animation", (TOOLS, ANIMATION)),
        Action("Bridge...", new_shots.bridge, "Join the two selected animations", (TOOLS, ANIMATION)),
        Action("Run Graph File...", new_shots.run_graph_file, "Bring in a graph's results", (TOOLS, MESH)),
    ],
    "Shot": [
        Action("Edit Shot...", shot_actions.edit_shot, "Beats, props, frame rate, foot lock, auto-bake", _SHOT),
        Action("Regenerate", shot_actions.regenerate, "Take in moved actors, marks, pins and rebuilt nodes", _SHOT),
        Action("Add Shot to Sequence", shot_actions.add_to_sequence, "At the playhead", (ANIMATION, MONTAGE)),
        Action(
            "Use as Library",
            shot_actions.use_library,
            "Answer a shot's prompts from the selected animations",
            (TOOLS, ANIMATION),
        ),
        Action("Custom Node...", custom_nodes.edit_node, "Add, change or remove one in this shot", _SHOT),
    ],
    "Beat": [
        Action("Edit Beat...", shot_actions.edit_beat, "Recipe, seed, trim, mirror, tweaks and guides", _SHOT),
        Action("Re-roll Beat", shot_actions.reroll, "Generate it again with a new seed", _SHOT),
        Action("Lock Beat", shot_actions.lock, "Keep its motion whatever else changes", _SHOT),
        Action("Unlock Beat", shot_actions.unlock, "Let it be generated again", _SHOT),
    ],
    "Control Rig": [
        Action("Bake All Blocks", shot_actions.bake_all, "A new, inactive take of each unique block"),
        Action("Bake Block at Playhead", shot_actions.bake_one, "A new, inactive take of one block"),
        Action("Capture Pose as Pin", shot_actions.capture_pose, "The next generation passes through this pose"),
        Action("Clear Pins of Beat", shot_actions.clear_pins, "Remove them, and generate again"),
    ],
    "Plugin": [
        Action("Show Progress", _show_progress, "Wait behind a progress bar"),
        Action("Cancel", _cancel, "Stop the work in progress"),
        Action("Custom Node Folders...", custom_nodes.choose_folders, "Where your own nodes are built"),
        Action("Self-test", self_test.start, "Try each step on the selected skeletal mesh"),
    ],
}
_ACTIONS = {action.label: action for actions in SECTIONS.values() for action in actions}
_session: Session | None = None


def start() -> None:
    global _session
    stop()
    _session = Session()
    editor.on_shutdown(stop)
    for menu in (TOOLS, MESH, ANIMATION, MONTAGE):
        entries = [
            (section, label, tooltip, f"import {__name__}; {__name__}.run({label!r}, {menu != TOOLS})")
            for section, actions in SECTIONS.items()
            for label, _, tooltip, menus in actions
            if menu in menus
        ]
        editor.add_menu(menu, entries)


def stop() -> None:
    global _session
    if _session:
        _session.close()
    _session = None


def run(label: str, from_assets: bool = False) -> None:
    """What a menu entry calls."""
    assert _session, "init_unreal.py starts the plugin"
    action = _ACTIONS[label]
    with _session.runner.attending(), contextlib.suppress(Cancelled):
        if action.run not in (_show_progress, _cancel):
            _session.runner.require_idle()
        action.run(_session, from_assets)
