"""The channels of a rig section: for each bone a control, whose location and rotator count from the reference pose."""

import bisect
import math

from .strict import model, unreal
from .values import compose, rotate, single

PARTS = [f"{kind}.{axis}" for kind in ("Location", "Rotation") for axis in "XYZ"]


def quaternion(roll, pitch, yaw):
    (sr, cr), (sp, cp), (sy, cy) = (
        (math.sin(a), math.cos(a)) for a in (math.radians(it) / 2 for it in (roll, pitch, yaw))
    )
    return (
        cr * sp * sy - sr * cp * cy,
        -cr * sp * cy - sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


def rotator(x, y, z, w):
    """Each angle wraps round at 180 degrees."""
    roll = math.atan2(-2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    pitch = math.asin(max(-1.0, min(1.0, 2 * (z * x - w * y))))
    yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    return [math.degrees(angle) for angle in (roll, pitch, yaw)]


def key_pose(section, tick, pose, bones):
    for name, (_, (place, (x, y, z, w), scale)) in bones.items():
        if name not in section._controls:
            section._controls[name] = [unreal.MovieSceneScriptingFloatChannel() for _ in PARTS]
            suffix = "_CONTROL" if section._rig is unreal.FKControlRig else "_ctrl"
            for channel, part in zip(section._controls[name], PARTS, strict=True):
                channel._channel_name, channel._sequence = f"{name}{suffix}.{part}", section._sequence
        undo = (-x, -y, -z, w)
        moved = rotate(undo, [now - rest for now, rest in zip(pose[name][0], place, strict=True)])
        turn = compose((place, undo, scale), pose[name])[1]
        values = [*(it / size for it, size in zip(moved, scale, strict=True)), *rotator(*turn)]
        for channel, value in zip(section._controls[name], values, strict=True):
            channel._record(tick, single(round(value, 4)))


def pose_at(section, tick, bones):
    def local(name, rest):
        values = [channel._at(tick) for channel in section._controls[name]]
        return compose(rest, (values[:3], quaternion(*values[3:]), (1, 1, 1)))

    return {name: local(name, rest) for name, (_, rest) in bones.items()}


@model
class MovieSceneControlRigParameterSection:
    def get_all_channels(self):
        return [unreal.MovieSceneScriptingChannel(), *(it for control in self._controls.values() for it in control)]


@model
class MovieSceneScriptingFloatChannel:
    def _setup(self):
        # By tick: the value, and the tangents that arrive and leave.
        self._keys, self._held = {}, None

    def _record(self, tick, value):
        """Unreal keys every frame. To be quick, a value that stays the same is keyed only at its ends."""
        if self._held is None or value != self._held[1]:
            self._keys |= {at: [it, 0.0, 0.0] for at, it in [*filter(None, [self._held]), (tick, value)]}
        self._held = (tick, value)

    def _at(self, tick):
        ticks = sorted(self._keys)
        after = bisect.bisect_right(ticks, tick)
        if after in (0, len(ticks)):
            return self._keys[ticks[max(after - 1, 0)]][0]
        (start, _, leaving), (end, arriving, _) = self._keys[ticks[after - 1]], self._keys[ticks[after]]
        span = ticks[after] - ticks[after - 1]
        t = (tick - ticks[after - 1]) / span
        points = (start, start + leaving * span / 3, end - arriving * span / 3, end)
        return sum(math.comb(3, n) * t**n * (1 - t) ** (3 - n) * point for n, point in enumerate(points))

    def _key(self, tick):
        key = object.__new__(unreal.MovieSceneScriptingFloatKey)
        vars(key).update(_channel=self, _tick=tick)
        return key

    def get_num_keys(self):
        return len(self._keys)

    def get_keys(self):
        return [self._key(tick) for tick in sorted(self._keys)]

    def remove_key(self, key):
        del self._keys[key._tick]

    def add_key(self, time, new_value, sub_frame, time_unit, interpolation):
        # Any other kind of key works out its own tangents.
        assert interpolation is unreal.MovieSceneKeyInterpolation.USER
        tick = self._sequence._ticks(time.value, time_unit)
        self._keys[tick] = [single(new_value), 0.0, 0.0]
        return self._key(tick)


@model
class MovieSceneScriptingFloatKey:
    def get_time(self, time_unit):
        frame, rest = divmod(self._tick, self._channel._sequence._ticks(1, time_unit))
        return unreal.FrameTime(unreal.FrameNumber(frame), rest / self._channel._sequence._ticks(1, time_unit))

    def get_value(self):
        return self._channel._keys[self._tick][0]

    def set_arrive_tangent(self, new_value):
        self._channel._keys[self._tick][1] = single(new_value)

    def set_leave_tangent(self, new_value):
        self._channel._keys[self._tick][2] = single(new_value)
