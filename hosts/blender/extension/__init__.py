"""Kinegraph in Blender. It converts spaces and shows things; all animation is the engine's."""

import bpy

from . import panels, preferences, registry, session, watching
from .editor import parameters, ui
from .pose import handles, panel, pose_operators, record_operators, shortcuts
from .shot import beat_operators, data, edit_operators, generate_operators, shot_operators

# Importing a module is what collects its classes.
_MODULES = (
    beat_operators,
    edit_operators,
    generate_operators,
    shot_operators,
    panels,
    handles,
    panel,
    pose_operators,
    record_operators,
)


def register() -> None:
    # First, so that nothing is half registered if the library cannot be loaded.
    session.engine()
    registry.register()
    bpy.types.Scene.kinegraph = bpy.props.PointerProperty(type=data.SceneData)
    parameters.define_all()
    bpy.types.NODE_MT_add.append(ui.draw_add_menu)
    shortcuts.register()
    watching.register()
    if settings := preferences.preferences():
        watching.use_plugins(settings.plugin_folders())


def unregister() -> None:
    watching.unregister()
    shortcuts.unregister()
    bpy.types.NODE_MT_add.remove(ui.draw_add_menu)
    ui.close_editors()
    ui.drop_evaluated_trees()
    session.close()
    parameters.remove_all()
    del bpy.types.Scene.kinegraph
    registry.unregister()
