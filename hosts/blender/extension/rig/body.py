"""An armature as the engine's character."""

from collections.abc import Mapping
from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix

from ..engine import Refused, kg
from .layout import Control, Joint, Layout, is_rigify, read_layout
from .meshes import read_skin, skinned_meshes
from .stage import Stage, find_stage, flatten


@dataclass(frozen=True)
class Body:
    """It holds nothing of Blender's, so it outlives an undo."""

    layout: Layout
    stage: Stage
    character: kg.Character

    def pose(self, armature: Object, placement: Matrix | None = None) -> list[float]:
        """The evaluated pose in shot space. `placement` is the object's, if that is not where the stage was found."""
        to_shot = self.stage.from_world @ placement if placement else self.stage.from_armature
        return flatten(to_shot @ _evaluated(armature, joint) for joint in self.layout.joints)

    def rest(self, armature: Object) -> list[float]:
        """The armature's own rest pose in shot space. The character's differs if this one does not stand there."""
        return _rest(armature, self.layout, self.stage)

    @property
    def mover(self) -> str:
        """The control whose location carries the body."""
        controls, hips = self.layout.controls, self.joint_of("hips")
        free = (each.bone for each in controls if each.joint == hips and each.has_location)
        return "torso" if self.layout.followers else next(free)

    def joint_of(self, part: str) -> int:
        return self.character.names.index(self.character.bone_map[part])


def _evaluated(armature: Object, joint: Joint) -> Matrix:
    bone = armature.pose.bones[joint.follows]
    if joint.follows == joint.bone:
        return bone.matrix
    return bone.matrix @ bone.bone.matrix_local.inverted() @ armature.data.bones[joint.bone].matrix_local


def _rest(armature: Object, layout: Layout, stage: Stage) -> list[float]:
    return flatten(stage.from_armature @ armature.data.bones[joint.bone].matrix_local for joint in layout.joints)


def read_character(armature: Object, bone_map: Mapping[str, str] | None = None, *, skin: bool = False) -> Body:
    """With no `bone_map` the parts are found automatically. The character may turn out to be no humanoid."""
    layout = read_layout(armature)
    stage = find_stage(armature)
    names = [joint.name for joint in layout.joints]
    for part, name in (bone_map or {}).items():
        if name and name not in names:
            kind = "DEF- bone with an FK control" if is_rigify(armature) else "bone"
            raise Refused(f"The bone map's {part} is '{name}', but '{armature.name}' has no such {kind}. Correct it")
    character = kg.Character(
        names,
        [-1 if joint.parent is None else joint.parent for joint in layout.joints],
        _rest(armature, layout, stage),
        space="world",
        skin=read_skin(armature, stage.from_world, _joint_of_bone(armature, names)) if skin else None,
        bone_map=bone_map or None,
    )
    stage = stage.at_home(character.home)
    if not character.problem:
        feet = (layout.joints[names.index(character.bone_map[part])] for part in ("left_foot", "right_foot"))
        ankle = min((armature.matrix_world @ armature.data.bones[foot.bone].head_local).z for foot in feet)
        stage = stage.on_floor(armature, ankle, is_bare=not skinned_meshes(armature))
    return Body(layout, stage, character)


def read_body(armature: Object, bone_map: Mapping[str, str] | None = None, *, skin: bool = False) -> Body:
    """The same, for work that needs a humanoid."""
    body = read_character(armature, bone_map, skin=skin)
    if body.character.problem:
        raise Refused(f"'{armature.name}' is no humanoid: {body.character.problem}. Name its bones in the Rig panel")
    _choose_mover(armature, body)
    return body


def _joint_of_bone(armature: Object, names: list[str]) -> dict[str, int]:
    """A deforming bone that is no joint counts as the nearest joint above it."""
    joints = {name: number for number, name in enumerate(names)}
    for bone in armature.data.bones:
        if bone.name not in joints and bone.parent and bone.parent.name in joints:
            joints[bone.name] = joints[bone.parent.name]
    return joints


def _choose_mover(armature: Object, body: Body) -> None:
    """Where the hips' own control cannot travel, another follows the joint about which the body then turns."""
    controls, bones = body.layout.controls, armature.data.bones
    if is_rigify(armature):
        pivot = bones.get("hips", bones["torso"])
        spine = [body.joint_of(part) for part in body.character.bone_map if part.startswith(("hips", "spine"))]
        joint = min(spine, key=lambda each: (bones[body.layout.joints[each].bone].head_local - pivot.head_local).length)
        mover = Control("torso", joint, has_location=True)
    else:
        hips = bones[body.character.bone_map["hips"]]
        free = next(bone for bone in [hips, *hips.parent_recursive] if not (bone.use_connect and bone.parent))
        mover = Control(free.name, body.joint_of("hips"), has_location=True)
    controls[:] = [mover if each.bone == mover.bone else each for each in controls]
