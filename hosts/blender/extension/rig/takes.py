"""Where actions go: the latest result is the active action, and each take is a muted NLA track."""

import bpy
from bpy.types import Action, NlaTrack, Object

from ..engine import Refused
from . import keys

# On a result: its digest and name when it was made. On a take: the digest of the result that it came from.
_RESULT, _NAME, _TAKE = "kinegraph_result", "kinegraph_name", "kinegraph_take"


def require_editable(armature: Object) -> None:
    if armature.library or (armature.override_library and armature.override_library.is_system_override):
        raise Refused(
            f"'{armature.name}' is linked, so it cannot keep keys. Use Object > Library Override > Make on it first"
        )
    if armature.mode == "EDIT":
        raise Refused(f"'{armature.name}' is in Edit Mode. Leave it first")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise Refused(f"'{armature.name}' has an NLA strip in tweak mode. Leave it first")


def _is_untouched(action: Action) -> bool:
    """A result that the animator renamed, copied or edited is theirs."""
    return bool(action.get(_NAME) == action.name and action.get(_RESULT) == keys.digest(action))


def show(armature: Object, action: Action) -> Action | None:
    """Makes `action` the active one. An unedited result gives way; anything else is kept, and returned."""
    previous = armature.animation_data.action if armature.animation_data else None
    keys.assign(armature, action)
    if previous is None or previous == action or (previous.users and _TAKE in previous):
        return None
    if previous.users == 0 and _is_untouched(previous):
        bpy.data.actions.remove(previous)
        return None
    if previous.users == 0 and not previous.library:
        previous.use_fake_user = True
    return previous


def show_result(armature: Object, action: Action, name: str) -> Action | None:
    action[_RESULT] = keys.digest(action)
    kept = show(armature, action)
    action.name = name
    action[_NAME] = action.name
    return kept


def shows_ours(armature: Object) -> bool:
    """Whether the active action is a result or a take, edited or not."""
    action = armature.animation_data.action if armature.animation_data else None
    return action is not None and (_RESULT in action or _TAKE in action)


def shows_result(armature: Object) -> bool:
    action = armature.animation_data.action if armature.animation_data else None
    return action is not None and _is_untouched(action)


def edited_result(armature: Object) -> Action | None:
    """The active action, if it is a result whose keys have been changed."""
    action = armature.animation_data.action if armature.animation_data else None
    return action if action and _RESULT in action and action[_RESULT] != keys.digest(action) else None


def takes(armature: Object) -> list[NlaTrack]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else []
    return [track for track in tracks if any(strip.action and _TAKE in strip.action for strip in track.strips)]


def has_take_of(armature: Object, result: Action) -> bool:
    actions = (strip.action for track in takes(armature) for strip in track.strips if strip.action)
    return any(action.get(_TAKE) == result[_RESULT] for action in actions)


def add_take(armature: Object, action: Action, label: str) -> NlaTrack:
    """Puts `action` on a new muted track, at the frames of its keys."""
    action[_TAKE] = action.pop(_RESULT, None) or keys.digest(action)
    action.pop(_NAME, None)
    tracks = armature.animation_data_create().nla_tracks
    used = {track.name.partition(":")[0] for track in tracks}
    number = len(takes(armature)) + 1
    while f"Take {number}" in used:
        number += 1
    track = tracks.new()
    track.name = action.name = f"Take {number}: {label}"
    track.mute = True
    track.strips.new(track.name, round(action.frame_range[0]), action)
    return track


def add_edited_take(armature: Object, result: Action, label: str) -> NlaTrack:
    """A copy of an edited result. It does not count as a take of the result that was generated."""
    action = result.copy()
    del action[_RESULT]
    return add_take(armature, action, label)
