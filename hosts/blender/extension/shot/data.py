"""What a .blend keeps: each armature's bone map, and each shot's graph with the objects that feed it."""

from typing import Annotated, Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, NodeTree, Object, PropertyGroup

from ..registry import registered
from .fields import BeatRow, Switches

# A Blender collection of the named class.
Rows = Any


def is_armature(_: PropertyGroup, candidate: Object) -> bool:
    return bool(candidate.type == "ARMATURE")


@registered
class Source(PropertyGroup):
    """What the node called `name` takes from the scene."""

    target: Annotated[Object | None, PointerProperty(type=Object, name="Object")]
    action: Annotated[Action | None, PointerProperty(type=Action, name="Action")]
    # A pinned pose, as JSON: each joint's seven numbers in shot space.
    pose: Annotated[str, StringProperty()]


@registered
class ShotMarker(PropertyGroup):
    frame: Annotated[int, IntProperty()]


@registered
class ShotData(PropertyGroup):
    format: Annotated[int, IntProperty(default=1)]
    uid: Annotated[str, StringProperty()]
    armature: Annotated[Object | None, PointerProperty(type=Object, poll=is_armature)]
    tree: Annotated[NodeTree, PointerProperty(type=NodeTree)]
    text: Annotated[str, StringProperty()]
    # The graph's file, if it has one: in full, and from the .blend, so that either of them can move.
    path: Annotated[str, StringProperty()]
    relative_path: Annotated[str, StringProperty()]
    # That file's digest when it was last read or written, and the text that it then stood for.
    file_digest: Annotated[str, StringProperty()]
    saved_text: Annotated[str, StringProperty()]
    beats: Annotated[Rows, CollectionProperty(type=BeatRow)]
    beat_index: Annotated[int, IntProperty(name="Beat", options=set())]
    switches: Annotated[Switches, PointerProperty(type=Switches)]
    sources: Annotated[Rows, CollectionProperty(type=Source)]
    markers: Annotated[Rows, CollectionProperty(type=ShotMarker)]
    frame_start: Annotated[
        int, IntProperty(name="Start", description="The frame of the first key", default=1, options=set())
    ]
    auto_bake: Annotated[
        bool,
        BoolProperty(name="Auto-Bake", description="Keep each new result as a take", default=True, options=set()),
    ]
    exact: Annotated[
        bool,
        BoolProperty(
            name="Exact",
            description="Linear keys that keep every joint within a millimetre, in place of few smooth ones",
            options=set(),
        ),
    ]
    every_frame: Annotated[
        bool,
        BoolProperty(
            name="Key Every Frame",
            description="Key every frame, instead of only those that keep the joints in place",
            options=set(),
        ),
    ]

    @property
    def key(self) -> str:
        """Its open graph's. A copied scene has shots with the same `uid`."""
        return f"{self.id_data.session_uid} {self.uid}"


@registered
class PartRow(PropertyGroup):
    """The bone of the body part called `name`."""

    bone: Annotated[str, StringProperty(name="Bone")]


@registered
class RigData(PropertyGroup):
    armature: Annotated[Object, PointerProperty(type=Object, poll=is_armature)]
    shot_uid: Annotated[str, StringProperty()]
    parts: Annotated[Rows, CollectionProperty(type=PartRow)]
    part_index: Annotated[int, IntProperty(name="Part", options=set())]
    # The automatic map as it was shown, in JSON. While the rows still match it, the bones are found afresh.
    detected: Annotated[str, StringProperty()]
    summary: Annotated[str, StringProperty()]


@registered
class SceneData(PropertyGroup):
    """`scene.kinegraph`. It is on the scene because a linked armature can hold nothing."""

    rigs: Annotated[Rows, CollectionProperty(type=RigData)]
    shots: Annotated[Rows, CollectionProperty(type=ShotData)]
    ease_frames: Annotated[
        int,
        IntProperty(
            name="Ease",
            description="Frames on each side over which a pose keyed on a take or a result eases. 0 keys one frame",
            default=12,
            min=0,
            max=240,
            options=set(),
        ),
    ]

    @property
    def armature(self) -> Object | None:
        """The active armature, or the one that deforms the active mesh."""
        active = bpy.context.view_layer.objects.active
        if active is None or active.type == "ARMATURE":
            return active
        return active.find_armature() if active.type == "MESH" else None

    @property
    def rig(self) -> RigData | None:
        return self.rig_of(self.armature)

    @property
    def shot(self) -> ShotData | None:
        """The active armature's current shot."""
        rig = self.rig
        return self.shot_of(rig.shot_uid) if rig else None

    def rig_of(self, armature: Object | None) -> RigData | None:
        return next((rig for rig in self.rigs if armature and rig.armature == armature), None)

    def shot_of(self, uid: str) -> ShotData | None:
        return next((shot for shot in self.shots if shot.uid == uid), None)

    def shot_of_tree(self, tree: NodeTree) -> ShotData | None:
        return next((shot for shot in self.shots if shot.tree == tree.original), None)
