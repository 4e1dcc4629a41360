"""Pieces that several panels draw."""

import textwrap
from collections.abc import Iterable

from bpy.types import Context, Panel, UILayout

from . import online, session

_PIXELS_PER_LETTER = 7


class Sidebar(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Kinegraph"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.kinegraph.armature is not None


def messages(layout: UILayout, context: Context, texts: Iterable[str], icon: str, most_lines: int | None = 12) -> None:
    """A label does not wrap by itself."""
    width = max(20, int(context.region.width / (context.preferences.system.ui_scale or 1) / _PIXELS_PER_LETTER) - 8)
    for text in texts:
        column = layout.box().column(align=True)
        column.scale_y, column.alert = 0.8, icon == "CANCEL"
        lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, width)]
        for number, line in enumerate(lines[:most_lines]):
            column.label(text=line, icon="BLANK1" if number else icon)


def generate_button(layout: UILayout, context: Context, opened: session.OpenGraph) -> None:
    row, task = layout.row(align=True), session.state.task
    row.scale_y = 1.4
    if task:
        row.progress(factor=task.fraction, text=task.label)
        row.operator("kinegraph.cancel", text="", icon="X")
    else:
        row.operator("kinegraph.generate", icon="PLAY")
    if opened.request and not task:
        messages(layout, context, [opened.request.text], "INFO", most_lines=None)
        layout.operator("kinegraph.accept_download")
    elif offline := [error for error in opened.errors if error.endswith(online.SWITCH_ON)]:
        messages(layout, context, offline[:1], "INFO", most_lines=None)
        layout.prop(context.preferences.system, "use_online_access", text="Allow Online Access")
    elif not opened.request:
        messages(layout, context, (*opened.errors[:3], *session.state.plugin_errors.values()), "CANCEL")
    messages(layout, context, opened.warnings[:3], "ERROR")
