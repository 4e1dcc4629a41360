"""The user's own settings: folders and shortcuts."""

import os
from typing import Annotated

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import AddonPreferences, Context

from . import watching
from .pose import shortcuts
from .registry import registered


def _trusted(folder: str) -> list[str]:
    """A path from the .blend would let a stranger's file bring its own native code, or choose where it writes."""
    return [folder] if os.path.isabs(folder) and not folder.startswith("//") else []


@registered
class Preferences(AddonPreferences):
    bl_idname = __package__

    plugins: Annotated[
        str,
        StringProperty(
            name="Custom Nodes",
            description="A folder of plugin libraries, besides those in Kinegraph's own settings",
            subtype="DIR_PATH",
            update=lambda preferences, _: watching.use_plugins(preferences.plugin_folders()),
        ),
    ]
    writable: Annotated[
        str,
        StringProperty(
            name="Also Write In",
            description="A folder, besides a graph's own, that its nodes may name for their output",
            subtype="DIR_PATH",
        ),
    ]
    regenerate: Annotated[
        bool,
        BoolProperty(
            name="Regenerate on Outside Changes",
            description="When the graph file or a plugin changes, update the result on show. It is not baked",
            default=True,
        ),
    ]

    def plugin_folders(self) -> list[str]:
        return _trusted(self.plugins)

    def writable_folders(self) -> list[str]:
        return _trusted(self.writable)

    def draw(self, context: Context) -> None:
        for name in ("plugins", "writable"):
            self.layout.prop(self, name)
            if getattr(self, name) and not _trusted(getattr(self, name)):
                self.layout.label(text="Give the folder's full path", icon="ERROR")
        self.layout.prop(self, "regenerate")
        shortcuts.draw(self.layout, context)


def preferences() -> Preferences | None:
    addon = bpy.context.preferences.addons.get(__package__)
    return addon.preferences if addon else None
