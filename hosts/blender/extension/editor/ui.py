"""The node editor's operators and Add menu."""

from typing import Annotated

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Menu

from .. import session
from ..engine import Refused
from ..operators import Action
from ..registry import registered
from ..shot import document, shots
from ..shot.data import ShotData
from . import parameters
from .mirror import free_name
from .tree import TREE


def _shot(context: Context) -> ShotData:
    """A pinned editor may show a shot other than the active armature's."""
    tree = getattr(context.space_data, "edit_tree", None)
    return (tree and context.scene.kinegraph.shot_of_tree(tree)) or shots.current(context, create=True)


@registered
class AddNode(Action):
    bl_idname, bl_label = "kinegraph.add_node", "Add Node"

    node_type: Annotated[str, StringProperty(name="Type")]
    name: Annotated[str, StringProperty(name="Name", options={"SKIP_SAVE"})]

    @classmethod
    def description(cls, context: Context, properties: "AddNode") -> str:
        declared = session.state.node_types.get(properties.node_type)
        return declared.help.rstrip(".") if declared else "Add a node to the graph"

    def invoke(self, context: Context, event: Event) -> set[str]:
        outcome = self.execute(context)
        if "FINISHED" in outcome and getattr(context.space_data, "tree_type", "") == TREE:
            context.space_data.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
            _shot(context).tree.nodes.active.location = context.space_data.cursor_location
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return outcome

    def run(self, context: Context) -> None:
        if self.node_type not in session.node_types():
            raise Refused(f"There is no node type '{self.node_type}'. They are {', '.join(session.node_types())}")
        shot = _shot(context)
        with document.editing(shot) as graph:
            name = self.name or free_name(self.node_type.rpartition(".")[2].lower(), graph.nodes())
            graph.add(name, self.node_type)
        for node in shot.tree.nodes:
            node.select = getattr(node, "key", None) == name
            if node.select:
                shot.tree.nodes.active = node


@registered
class SetParameter(Action):
    """Set a node's parameter, or with no value return it to its default"""

    bl_idname, bl_label = "kinegraph.set_parameter", "Set Parameter"

    node: Annotated[str, StringProperty(name="Node")]
    parameter: Annotated[str, StringProperty(name="Parameter")]
    value: Annotated[str, StringProperty(name="Value", options={"SKIP_SAVE"})]

    def run(self, context: Context) -> None:
        with document.editing(_shot(context)) as graph:
            node = graph.nodes().get(self.node)
            if node is None:
                raise Refused(f"The graph has no node named '{self.node}'")
            declared = session.node_types().get(node.type)
            if declared is None or self.parameter not in declared.parameters:
                raise Refused(f"{node.type} has no parameter '{self.parameter}'")
            value = parameters.parse(declared.parameters[self.parameter], self.value, graph.path.parent)
            graph.set(self.node, self.parameter, value)


@registered
class ShowGraph(Action):
    """Open the shot's graph in a node editor"""

    bl_idname, bl_label, bl_options = "kinegraph.show_graph", "Show Graph", set()

    def run(self, context: Context) -> None:
        shots.current(context)
        if context.area is None:
            raise Refused("A node editor needs a window")
        if not any(area.ui_type == TREE for area in context.screen.areas):
            bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.45)
            context.screen.areas[-1].ui_type = TREE


def close_editors() -> None:
    """An editor left on a tree type that is gone warns on every redraw."""
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        for space in area.spaces:
            if space.type == "NODE_EDITOR" and space.tree_type == TREE:
                space.tree_type = "ShaderNodeTree"


def drop_evaluated_trees() -> None:
    """Blender 4.2 frees a node's type even while evaluated copies of a tree use it, and crashes at the next update."""
    if bpy.app.version >= (4, 5):
        return
    held = [(shot, shot.tree) for scene in bpy.data.scenes for shot in scene.kinegraph.shots if shot.tree]
    for shot, _ in held:
        shot.tree = None
    try:
        for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers if held and layer.depsgraph):
            # Clearing a pointer does not by itself rebuild the dependency graph.
            layer.depsgraph.debug_tag_update()
            layer.update()
    finally:
        for shot, tree in held:
            shot.tree = tree


def draw_add_menu(menu: Menu, context: Context) -> None:
    if context.space_data.tree_type == TREE:
        menu.layout.operator_context = "INVOKE_REGION_WIN"
        # Custom nodes, whose names have a dot, come last.
        for name in sorted(session.state.node_types, key=lambda name: ("." in name, name)):
            menu.layout.operator(AddNode.bl_idname, text=name).node_type = name
