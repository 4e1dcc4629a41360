"""Clips as AnimSequences and montages, and back. Only an asset that this shot made is ever written again."""

import hashlib
import itertools
import math
import re
from array import array
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from kinegraph import Clip, Planted

from . import editor
from .body import Body
from .records import Keys, Refused
from .shot_file import ShotFile

FULL = "full"
SHOT_TAG, BEAT_TAG = "Kinegraph.Shot", "Kinegraph.Beat"
# A duplicate inherits the tags, so an asset is ours only at the path where we made it.
_PATH_TAG, _CONTENT_TAG = "Kinegraph.Path", "Kinegraph.Content"
_LONGEST_FOLDER = 100
_LONGEST_SOURCE_SECONDS = 600
# Unreal asserts on a longer Name.
_LONGEST_EVENT_NAME = 1023
_CURVES = {
    "contact_l": Planted.LEFT_HEEL | Planted.LEFT_TOE,
    "contact_r": Planted.RIGHT_HEEL | Planted.RIGHT_TOE,
    "contact_heel_l": Planted.LEFT_HEEL,
    "contact_heel_r": Planted.RIGHT_HEEL,
    "contact_toe_l": Planted.LEFT_TOE,
    "contact_toe_r": Planted.RIGHT_TOE,
}
_Asset = TypeVar("_Asset", bound=editor.Object)


def content_folder(text: str) -> str:
    """A package path that Unreal accepts. A malformed one can crash it."""
    parts = [part for part in re.split(r"[/\\]", text.strip()) if part]
    # The Content Browser shows paths with this in front.
    parts = parts[1:] if parts[:1] == ["All"] else parts
    parts[:1] = ["Game"] if parts and parts[0].lower() in ("game", "content") else parts[:1]
    folder = "/" + "/".join(parts)
    if not re.fullmatch(r"(/[\w+-]+)+", folder) or parts[0].lower() in ("engine", "script", "temp"):
        raise Refused(f"`{text}` cannot hold assets. Give a folder such as /Game/Animation, with no spaces or dots.")
    if len(folder) > _LONGEST_FOLDER:
        raise Refused(f"The folder's path is over {_LONGEST_FOLDER} characters. Choose a shorter one.")
    return folder


def path_for(shot: ShotFile, name: str) -> str:
    return f"{content_folder(shot.folder)}/{shot.name}/{name}"


def claim(asset: editor.Object, shot: ShotFile, beat: str) -> None:
    for tag, value in ((SHOT_TAG, shot.name), (BEAT_TAG, beat), (_PATH_TAG, editor.path_of(asset))):
        editor.set_tag(asset, tag, value)


def is_ours(asset: editor.Object | None, shot: ShotFile) -> bool:
    if asset is None:
        return False
    return editor.tag(asset, SHOT_TAG) == shot.name and editor.tag(asset, _PATH_TAG) == editor.path_of(asset)


def existing(shot: ShotFile, part: str, kind: type[_Asset]) -> _Asset | None:
    asset = editor.load(shot.assets.get(part, ""), kind)
    return asset if is_ours(asset, shot) else None


def save(asset: editor.Object) -> None:
    if not editor.save(asset):
        raise Refused(f"{editor.path_of(asset)} could not be saved. Check it out or make it writable, and try again.")


def keys_of(clip: Clip, body: Body, travels: bool) -> Keys:
    keys = Keys(round(clip.fps), body.tracks(clip), root_motion=travels and body.has_root)
    if keys.count == 1:
        keys.tracks = {name: track * 2 for name, track in keys.tracks.items()}
    contacts = clip.contacts()
    for name, bits in _CURVES.items():
        values = [float(bool(flags & bits)) for flags in contacts]
        # A key on each side of every change, and at both ends.
        changes = [key for key, (before, after) in enumerate(itertools.pairwise(values)) if before != after]
        kept = sorted({0, len(values) - 1, *changes, *(key + 1 for key in changes)})
        keys.curves[name] = [(key / keys.fps, values[key]) for key in kept]
    keys.markers = [(step.side[0].upper(), step.frame / keys.fps) for step in clip.footfalls()]
    # Unreal refuses a notify after the last key, where resampling can leave an event.
    keys.notifies = [(name[:_LONGEST_EVENT_NAME], min(at, keys.seconds)) for name, at in clip.events]
    return keys


def rate_steps(current: Fraction, wanted: Fraction) -> list[Fraction]:
    """Unreal takes only a multiple or a factor of the current rate, so go by way of a common multiple."""
    common = Fraction(math.lcm(current.numerator, wanted.numerator), math.gcd(current.denominator, wanted.denominator))
    return [rate for rate in dict.fromkeys((common, wanted)) if rate != current]


def _made(shot: ShotFile, part: str, beat: str, make: Callable[[], _Asset]) -> _Asset:
    asset = make()
    claim(asset, shot, beat)
    shot.assets[part] = editor.path_of(asset)
    return asset


def write_animation(shot: ShotFile, body: Body, part: str, name: str, keys: Keys, beat: str = "") -> editor.Animation:
    """Writes in place, so that whatever uses the asset follows, and its notifies stay.

    An asset cannot change its skeleton or its target rate, so one that no longer fits is left, and another is made.
    """
    animation, path = existing(shot, part, editor.Animation), path_for(shot, f"AS_{name}")
    if animation is None or not editor.plays_on(animation, body.mesh) or editor.target_rate(animation) != keys.fps:
        animation = _made(shot, part, beat, lambda: editor.create_animation(path, body.mesh, keys.fps))
        _require_target_rate(animation, keys.fps)
    content = _digest(keys)
    if editor.tag(animation, _CONTENT_TAG) != content:
        editor.set_tag(animation, _CONTENT_TAG, "")
        editor.write_bones(animation, body.mesh, keys, rate_steps(editor.rate_of(animation), Fraction(keys.fps)))
        _verify(animation, keys)
        editor.write_events(animation, keys)
        editor.write_notifies(animation, keys)
        editor.set_tag(animation, _CONTENT_TAG, content)
    save(animation)
    return animation


def write_montage(
    shot: ShotFile, body: Body, part: str, name: str, animation: editor.Animation, beat: str
) -> list[str]:
    """Python cannot edit a montage's segment, so one that no longer fits is left, and another is made."""
    part, source = f"{part}:montage", editor.path_of(animation)
    old = existing(shot, part, editor.Montage)
    fits = old and abs(editor.length_of(old) - editor.length_of(animation)) < 1e-3
    if old and fits and editor.tag(old, _CONTENT_TAG) == source:
        save(old)
        return []
    new = _made(shot, part, beat, lambda: editor.create_montage(path_for(shot, f"AM_{name}"), animation, body.mesh))
    editor.set_tag(new, _CONTENT_TAG, source)
    save(new)
    return [f"{editor.name_of(old)} no longer fits its beat. {editor.name_of(new)} does."] if old else []


def read_clip(animation: editor.Animation, body: Body) -> Clip:
    name = editor.name_of(animation)
    if not editor.plays_on(animation, body.mesh):
        raise Refused(f"{name} is not on the skeleton of {editor.name_of(body.mesh)}. Choose the mesh that plays it.")
    if editor.length_of(animation) > _LONGEST_SOURCE_SECONDS:
        raise Refused(f"{name} is over {_LONGEST_SOURCE_SECONDS} seconds long. Crop a copy of it first.")
    poses = (editor.read_pose(animation, key, body.mesh, body.bones) for key in range(editor.key_count(animation)))
    return body.clip(poses, float(editor.rate_of(animation)), name)


def _digest(keys: Keys) -> str:
    flatten = itertools.chain.from_iterable
    digest = hashlib.sha256(repr((keys.fps, keys.root_motion, keys.curves, keys.markers)).encode())
    # Only if there are any, so that assets from before notifies were written still match.
    if keys.notifies:
        digest.update(repr(keys.notifies).encode())
    for name, track in keys.tracks.items():
        digest.update(name.encode())
        digest.update(array("d", [*flatten(flatten(track))]))
    return digest.hexdigest()


def _require_target_rate(animation: editor.Animation, fps: int) -> None:
    """Compression crashes the editor unless the length is a whole number of frames at the target rate."""
    if (rate := editor.target_rate(animation)) != fps:
        raise Refused(
            f"Unreal fixed {editor.path_of(animation)} at {float(rate):g} fps instead of {fps}, so it is left empty. "
            f"In Project Settings > Animation, set Default Frame Rate to {fps}, and try again."
        )


def _verify(animation: editor.Animation, keys: Keys) -> None:
    """The controller can report success without doing what was asked."""
    written = {name.lower() for name in editor.track_names(animation)}
    missing = [name for name in keys.tracks if name.lower() not in written]
    if missing:
        raise Refused(
            f"{editor.path_of(animation)} did not take {len(missing)} bones, such as `{missing[0]}`. "
            "Open the mesh so that Unreal adds them to its Skeleton, save both, and try again."
        )
    count, rate = editor.key_count(animation), editor.rate_of(animation)
    if count != keys.count or rate != keys.fps:
        raise Refused(
            f"{editor.path_of(animation)} has {count} keys at {rate} fps instead of {keys.count} at {keys.fps}. "
            "The Output Log has Unreal's reason."
        )
