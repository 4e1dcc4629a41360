"""The shot's library, and the edits that follow its beats."""

from typing import Annotated

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ..editor.mirror import free_name
from ..engine import Refused, kg
from ..operators import Action
from ..registry import registered
from . import document, files, shots, sources
from .data import ShotData

# New beats take the node of this name.
LIBRARY = "library"
_EDITS = (("Hands", "Hands", "Set a hand's shape"), ("LookAt", "Look At", "Turn the head or an arm to an object"))


def _use_library(shot: ShotData, fields: dict[str, kg.Value]) -> None:
    with document.editing(shot) as graph:
        if LIBRARY not in graph.nodes():
            graph.add(LIBRARY, "Library")
        elif graph.nodes()[LIBRARY].type != "Library":
            raise Refused(f"The graph has a node called '{LIBRARY}' that is no Library. Rename it")
        for key, value in fields.items():
            graph.set(LIBRARY, key, value)
        for beat in kg.Shot.read(graph).beats:
            if not beat.clip and not beat.locked:
                graph.set(beat.id, "library", LIBRARY)


@registered
class UseLibraryFolder(Action):
    """Answer prompts from a folder of your own clips, where their names match"""

    bl_idname, bl_label = "kinegraph.use_library_folder", "Folder"

    directory: Annotated[str, StringProperty(subtype="DIR_PATH")]

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        if not self.directory.strip():
            raise Refused("Choose a folder of clips")
        _use_library(shots.current(context, create=True), {"path": files.full_path(self.directory)})


@registered
class UseLibraryActions(Action):
    """Answer prompts from actions, where their names match. With none named, it takes those selected in the Outliner"""

    bl_idname, bl_label = "kinegraph.use_library_actions", "Actions"

    action: Annotated[str, StringProperty(name="Action", options={"SKIP_SAVE"})]
    armature: Annotated[
        str, StringProperty(name="Made On", description="The actions' armature, if not this one", options={"SKIP_SAVE"})
    ]

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.ask(context)

    def draw(self, context: Context) -> None:
        if count := len(_selected_actions(context)):
            self.layout.label(text=f"{count} selected in the Outliner")
        self.layout.prop_search(self, "action", bpy.data, "actions")
        self.layout.prop_search(self, "armature", context.scene, "objects")

    def run(self, context: Context) -> None:
        actions = [bpy.data.actions.get(self.action)] if self.action else _selected_actions(context)
        owner = bpy.data.objects.get(self.armature)
        if not actions or None in actions:
            raise Refused("Name an action, or select some in the Outliner")
        if self.armature and (owner is None or owner.type != "ARMATURE"):
            raise Refused(f"'{self.armature}' is no armature")
        shot = shots.current(context, create=True)
        for action in actions:
            with document.editing(shot) as graph:
                node = graph.add(free_name("example", graph.nodes()), "Import")
            source = sources.link(shot, node)
            source.action, source.target = action, owner
            _use_library(shot, {"clips": [*library_clips(shot), node]})


def _selected_actions(context: Context) -> list[bpy.types.Action]:
    found = []
    for area in context.screen.areas if context.screen else ():
        for region in (each for each in area.regions if area.type == "OUTLINER" and each.type == "WINDOW"):
            with context.temp_override(area=area, region=region):
                found += [each for each in context.selected_ids if isinstance(each, bpy.types.Action)]
    return list(dict.fromkeys(found))


def library_clips(shot: ShotData) -> list[str]:
    library = document.view(shot).nodes.get(LIBRARY)
    return list(library.links.get("clips", ())) if library else []


@registered
class RemoveLibrary(Action):
    """Stop using the library. Its files and actions stay"""

    bl_idname, bl_label = "kinegraph.remove_library", "Remove Library"

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        examples = [name for name in library_clips(shot) if name in shot.sources]
        with document.editing(shot) as graph:
            for name in (*[LIBRARY] * (LIBRARY in graph.nodes()), *examples):
                graph.remove(name)


@registered
class AddEdit(Action):
    """Add an edit to the whole shot. Look At takes the selected object"""

    bl_idname, bl_label = "kinegraph.add_edit", "Add Edit"

    type: Annotated[str, EnumProperty(name="Edit", items=_EDITS)]
    object: Annotated[str, StringProperty(name="Object", options={"SKIP_SAVE"})]

    def run(self, context: Context) -> None:
        shot = shots.current(context)
        others = (each for each in context.selected_objects if each.type != "ARMATURE" and not each.find_armature())
        target = bpy.data.objects.get(self.object) if self.object else next(others, None)
        edit = kg.Custom("Hands", {"side": "right", "shape": "fist"})
        if self.type == "LookAt":
            if target is None:
                raise Refused("Select what to look at, and then the armature")
            position = sources.reach_position(shots.body_of(shot.armature), shot.armature, target, None)
            edit = kg.Custom("LookAt", {"position": position})
        with document.outline_of(shot) as outline:
            outline.custom = [*(outline.custom or ()), edit]
        if self.type == "LookAt":
            sources.link(shot, edit.id).target = target
