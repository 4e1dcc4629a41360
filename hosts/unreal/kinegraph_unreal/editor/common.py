"""The names under which other files hold Unreal's objects, and conversions to plain data."""

from fractions import Fraction
from typing import TypeAlias, TypeVar

import unreal

from ..records import Transform, Vector

Actor: TypeAlias = unreal.Actor
Animation: TypeAlias = unreal.AnimSequence
Binding: TypeAlias = unreal.MovieSceneBindingProxy
Channel: TypeAlias = unreal.MovieSceneScriptingFloatChannel
Component: TypeAlias = unreal.SkeletalMeshComponent
LevelSequence: TypeAlias = unreal.LevelSequence
Mesh: TypeAlias = unreal.SkeletalMesh
Montage: TypeAlias = unreal.AnimMontage
Object: TypeAlias = unreal.Object
Rig: TypeAlias = unreal.ControlRigBlueprint
Section: TypeAlias = unreal.MovieSceneSection
Track: TypeAlias = unreal.MovieSceneTrack

AnyObject = TypeVar("AnyObject", bound=unreal.Object)
OWNER = "Kinegraph"


def to_vector(vector: unreal.Vector) -> Vector:
    return (vector.x, vector.y, vector.z)


def to_transform(transform: unreal.Transform) -> Transform:
    turn = transform.rotation
    return Transform(to_vector(transform.translation), (turn.x, turn.y, turn.z, turn.w), to_vector(transform.scale3d))


def to_rate(rate: unreal.FrameRate) -> Fraction:
    return Fraction(rate.numerator, rate.denominator)


def editor_world() -> unreal.World:
    subsystem = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    assert subsystem
    return subsystem.get_editor_world()
