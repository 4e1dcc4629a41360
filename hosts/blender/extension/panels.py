"""The sidebar: beats, takes, the graph and the bone map."""

from pathlib import Path

from bpy.types import Context, Menu, Panel, UILayout, UIList

from .editor.tree import TREE, property_name
from .engine import kg
from .registry import registered
from .rig import takes
from .shot import document
from .shot.beat_operators import guide_node
from .shot.data import PartRow, RigData, ShotData
from .shot.edit_operators import LIBRARY, library_clips
from .shot.fields import BeatRow
from .widgets import Sidebar, generate_button, messages

_GUIDE_ICONS = {
    "Path": "CURVE_DATA",
    "Reach": "EMPTY_DATA",
    "Pose": "ARMATURE_DATA",
    "Prop": "MESH_DATA",
    "Hands": "VIEW_PAN",
    "LookAt": "HIDE_OFF",
}
_GUIDE_FIELDS = {
    "Reach": ("part", "start", "end"),
    "Pose": ("at",),
    "Hands": ("side", "shape", "start", "end"),
    "LookAt": ("part", "start", "end"),
}


def _beat(shot: ShotData, name: str) -> kg.Beat | None:
    return next((beat for beat in document.view(shot).outline.beats if beat.id == name), None)


@registered
class KINEGRAPH_UL_beats(UIList):
    def draw_item(
        self,
        _: Context,
        layout: UILayout,
        shot: ShotData,
        row: BeatRow,
        icon: int,
        active: object,
        key: str,
        index: int,
    ) -> None:
        beat, source = _beat(shot, row.name), shot.sources.get(row.name)
        if beat is None or beat.clip:
            layout.label(text=source.action.name if source and source.action else row.name, icon="ACTION")
            return
        line = layout.row(align=True)
        line.prop(row, "text", text="", emboss=False, icon="OUTLINER_OB_FONT")
        reroll = line.row(align=True)
        reroll.enabled = not beat.locked
        reroll.operator("kinegraph.reroll", text="", icon="FILE_REFRESH", emboss=False).index = index
        switch, shown = ("kinegraph.unlock", "LOCKED") if beat.locked else ("kinegraph.lock", "UNLOCKED")
        line.operator(switch, text="", icon=shown, emboss=False).index = index


@registered
class KINEGRAPH_MT_shots(Menu):
    bl_label = "Shots"

    def draw(self, context: Context) -> None:
        for shot in context.scene.kinegraph.shots:
            if shot.armature == context.scene.kinegraph.armature:
                self.layout.operator("kinegraph.select_shot", text=shot.name).name = shot.uid


def _draw_guide(layout: UILayout, shot: ShotData, node: kg.Node) -> None:
    column = layout.column(align=True)
    row, source, icon = column.row(align=True), shot.sources.get(node.name), _GUIDE_ICONS.get(node.type, "NODE")
    if source:
        row.prop(source, "target", text="", icon=icon)
    else:
        row.label(text="Pinned pose" if node.type == "Pose" else node.name, icon=icon)
    row.operator("kinegraph.remove_guide", text="", icon="X").node = node.name
    shown = (
        next((each for each in shot.tree.nodes if getattr(each, "key", "") == node.name), None) if shot.tree else None
    )
    for name in _GUIDE_FIELDS.get(node.type, ()) if shown else ():
        column.prop(
            shown, property_name(node.type, name), text="" if name in ("part", "side", "shape") else name.title()
        )


def _draw_beat(layout: UILayout, shot: ShotData, row: BeatRow, beat: kg.Beat) -> None:
    if source := shot.sources.get(beat.id):
        layout.prop(source, "action", text="")
    elif not beat.clip:
        column = layout.column(align=True)
        column.enabled = not beat.locked
        column.prop(row, "text", text="")
        column.prop(row, "recipe", text="")
        for names in (("seconds", "seed"), ("guidance",)):
            line = column.row(align=True)
            for name in names:
                line.prop(row, name)
    line = layout.row(align=True)
    line.prop(row, "trim_start", text="Trim From")
    line.prop(row, "trim_end", text="To")
    line = layout.row(align=True)
    line.operator("kinegraph.add_guide", icon="OBJECT_DATA")
    line.operator("kinegraph.pin_pose", icon="PINNED")
    opened = document.view(shot)
    for name in (*map(guide_node, beat.guides), *opened.outline.props):
        _draw_guide(layout, shot, opened.nodes[name])


@registered
class KINEGRAPH_PT_beats(Sidebar):
    bl_label = "Beats"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return True

    def draw(self, context: Context) -> None:
        layout, shot = self.layout, context.scene.kinegraph.shot
        if context.scene.kinegraph.armature is None:
            layout.label(text="Select an armature", icon="ARMATURE_DATA")
            return
        if shot is None or shot.format > document.FORMAT:
            messages(layout, context, ["This shot needs a newer Kinegraph"] if shot else [], "CANCEL")
            layout.operator("kinegraph.add_beat", icon="ADD")
            layout.operator("kinegraph.add_action", icon="ACTION")
            layout.operator("kinegraph.load_graph", icon="FILEBROWSER")
            return
        row = layout.row(align=True)
        row.menu("KINEGRAPH_MT_shots", text="", icon="DOWNARROW_HLT")
        row.prop(shot, "name", text="")
        row.operator("kinegraph.new_shot", text="", icon="DUPLICATE")
        row.operator("kinegraph.remove_shot", text="", icon="X")
        row = layout.row()
        row.template_list("KINEGRAPH_UL_beats", "", shot, "beats", shot, "beat_index", rows=4)
        column = row.column(align=True)
        for name, icon in (("add_beat", "ADD"), ("add_action", "ACTION"), ("remove_beat", "REMOVE")):
            column.operator(f"kinegraph.{name}", text="", icon=icon)
        for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
            column.operator("kinegraph.move_beat", text="", icon=icon).by = by
        if 0 <= shot.beat_index < len(shot.beats) and (beat := _beat(shot, shot.beats[shot.beat_index].name)):
            _draw_beat(layout, shot, shot.beats[shot.beat_index], beat)
        row = layout.row(align=True)
        row.prop(shot.switches, "foot_lock", toggle=True)
        row.prop(shot.switches, "mirror", toggle=True)
        row = layout.row(align=True)
        row.prop(shot.switches, "root_motion", text="")
        row.prop(shot, "frame_start")
        generate_button(layout, context, document.view(shot))
        if 0 <= shot.beat_index < len(shot.beats):
            reading = document.view(shot).readings.get(shot.beats[shot.beat_index].name)
            messages(layout, context, [f"Read as: {reading}"] if reading else [], "INFO")


@registered
class KINEGRAPH_PT_extras(Sidebar):
    bl_label, bl_order, bl_options = "Library and Edits", 3, {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.kinegraph.shot is not None

    def draw(self, context: Context) -> None:
        layout, shot = self.layout, context.scene.kinegraph.shot
        opened, row = document.view(shot), layout.row(align=True)
        row.operator("kinegraph.use_library_folder", icon="FILE_FOLDER")
        row.operator("kinegraph.use_library_actions", icon="ACTION")
        if library := opened.nodes.get(LIBRARY):
            row.operator("kinegraph.remove_library", text="", icon="X")
            column = layout.column(align=True)
            if folder := library.params.get("path"):
                column.label(text=Path(str(folder)).name, icon="FILE_FOLDER")
            for source in filter(None, map(shot.sources.get, library_clips(shot))):
                column.prop(source, "action", text="")
        row = layout.row(align=True)
        row.operator("kinegraph.add_edit", text="Hands", icon="VIEW_PAN").type = "Hands"
        row.operator("kinegraph.add_edit", text="Look At", icon="HIDE_OFF").type = "LookAt"
        for edit in opened.outline.custom or ():
            _draw_guide(layout, shot, opened.nodes[edit.id])


@registered
class KINEGRAPH_PT_takes(Sidebar):
    bl_label, bl_order = "Takes", 2

    def draw(self, context: Context) -> None:
        layout, shot, armature = self.layout, context.scene.kinegraph.shot, context.scene.kinegraph.armature
        if shot:
            layout.prop(shot, "auto_bake")
            row = layout.row()
            row.prop(shot, "exact")
            row.prop(shot, "every_frame", text="Every Frame")
            row = layout.row(align=True)
            row.operator("kinegraph.bake", text="Bake All")
            row.operator("kinegraph.bake", text="Bake Beat").all_beats = False
        row = layout.row(align=True)
        row.operator("kinegraph.ease_pose", icon="KEY_HLT")
        row.prop(context.scene.kinegraph, "ease_frames")
        column = layout.column(align=True)
        for track in takes.takes(armature):
            row = column.row(align=True)
            row.prop(track, "name", text="")
            is_shown = any(strip.action == armature.animation_data.action for strip in track.strips)
            row.operator("kinegraph.show_take", text="", icon="HIDE_OFF" if is_shown else "HIDE_ON").track = track.name


def _draw_file(layout: UILayout, shot: ShotData) -> None:
    if shot.path:
        layout.label(text=Path(shot.path).name + (" (edited)" if document.view(shot).is_modified else ""), icon="FILE")
    row = layout.row(align=True)
    row.operator("kinegraph.load_graph", text="Load")
    row.operator("kinegraph.save_graph", text="Save As")
    if shot.path:
        row = layout.row(align=True)
        row.operator("kinegraph.reload_graph", text="Reload")
        row.operator_context = "EXEC_DEFAULT"
        row.operator("kinegraph.save_graph", text="Save")


@registered
class KINEGRAPH_PT_graph(Sidebar):
    bl_label, bl_order, bl_options = "Graph", 3, {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.kinegraph.shot is not None

    def draw(self, context: Context) -> None:
        self.layout.operator("kinegraph.show_graph", icon="NODETREE")
        _draw_file(self.layout, context.scene.kinegraph.shot)


@registered
class KINEGRAPH_PT_node_editor(Panel):
    bl_label, bl_space_type, bl_region_type, bl_category = "Shot", "NODE_EDITOR", "UI", "Kinegraph"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.space_data.tree_type == TREE and context.scene.kinegraph.shot)

    def draw(self, context: Context) -> None:
        generate_button(self.layout, context, document.view(context.scene.kinegraph.shot))
        _draw_file(self.layout, context.scene.kinegraph.shot)


@registered
class KINEGRAPH_UL_parts(UIList):
    def draw_item(
        self, _: Context, layout: UILayout, rig: RigData, row: PartRow, icon: int, active: object, key: str
    ) -> None:
        line = layout.split(factor=0.42)
        line.alert = row.name in kg.REQUIRED_PARTS and not row.bone
        line.label(text=row.name.replace("_", " ").capitalize())
        # A namespace such as `mixamorig:` would fill the column.
        line.label(text=row.bone.rpartition(":")[2] or ("Missing" if line.alert else ""))


@registered
class KINEGRAPH_PT_rig(Sidebar):
    bl_label, bl_order, bl_options = "Rig", 4, {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        rig, row = context.scene.kinegraph.rig, self.layout.row(align=True)
        row.operator("kinegraph.detect_rig", icon="BONE_DATA")
        if rig and rig.parts:
            row.operator("kinegraph.map_bone", icon="CHECKMARK")
            self.layout.template_list("KINEGRAPH_UL_parts", "", rig, "parts", rig, "part_index", rows=10)
            if 0 <= rig.part_index < len(rig.parts):
                self.layout.prop_search(rig.parts[rig.part_index], "bone", rig.armature.data, "bones", text="")
            messages(self.layout, context, [rig.summary], "INFO")
