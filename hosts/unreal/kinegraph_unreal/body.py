"""A skeletal mesh as the engine's character, and poses to and from its bones."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from kinegraph import TRANSFORM, Character, Clip, KinegraphError

from . import editor, space
from .records import Refused, Transform, Vector

Tracks = list[list[Transform]]


def _map_path(mesh: editor.Mesh) -> Path:
    return editor.project_folder() / "Kinegraph" / f"{editor.name_of(mesh)}.map.toml"


def _read_map(path: Path) -> str | None:
    """The animator's correction of which bone is which, if there is one."""
    try:
        content = path.read_bytes()
        return content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except FileNotFoundError:
        return None
    except (OSError, UnicodeError) as error:
        raise Refused(f"Cannot read {path}: {error}. Save it as UTF-8.") from None


class Body:
    """The engine has no scale, so each bone's offset is multiplied by its parents' going in, and divided after."""

    def __init__(self, mesh: editor.Mesh) -> None:
        self.mesh, self.bones = mesh, editor.read_skeleton(mesh)
        if not self.bones:
            raise Refused(f"{editor.name_of(mesh)} has no bones. Reimport it.")
        self.parents = [bone.parent for bone in self.bones]
        rest = self._unscaled([bone.rest for bone in self.bones])
        parents = [-1 if parent is None else parent for parent in self.parents]
        names, path = [bone.name for bone in self.bones], _map_path(mesh)
        try:
            self.character = Character(names, parents, map(space.to_engine, rest), bone_map=_read_map(path))
        except KinegraphError as error:
            raise Refused(f"{path if path.exists() else editor.name_of(mesh)}: {error}") from None
        if problem := self.character.problem:
            raise Refused(f"{editor.name_of(mesh)} is not a humanoid: {problem}\n\nA bone map can go in {path}.")
        # From shot space to the mesh's own, for one that does not face +Y.
        self.home = space.to_unreal(self.character.home)

    @property
    def has_root(self) -> bool:
        """Whether a bone above the hips can carry the travel."""
        return "root" in self.character.roles

    def clip(self, poses: Iterable[Sequence[Transform]], fps: float, name: str) -> Clip:
        floats = [space.to_engine(local) for pose in poses for local in self._unscaled(pose)]
        return Clip(self.character, fps, floats, name=name).moved(space.to_engine(space.inverse(self.home)))

    def tracks(self, clip: Clip) -> dict[str, list[Transform]]:
        """Each bone's keys, with the travel on the first bone: Unreal looks for it nowhere else."""
        floats, joints = clip.moved(self.character.home).transforms(), len(clip.character.names)
        tracks = []
        for start in range(0, joints * TRANSFORM, TRANSFORM):
            rows = list(zip(*(floats[start + part :: joints * TRANSFORM] for part in range(TRANSFORM)), strict=True))
            converted = {row: space.to_unreal(row) for row in set(rows)}
            tracks.append([converted[row] for row in rows])
        if joints > len(self.bones):
            # The engine added a root, which a Skeleton asset cannot gain.
            added = tracks.pop(0)
            tracks[0] = list(map(space.compose, added, tracks[0]))
        elif self.has_root and self.character.roles["root"] != self.bones[0].name:
            tracks = self._with_travel_on_first_bone(tracks)
        scales = self._parent_scales([bone.rest for bone in self.bones])
        result = {}
        for bone, track, scale in zip(self.bones, tracks, map(space.reciprocal, scales), strict=True):
            scaled = {key: Transform(space.times(scale, key[0]), key.rotation, bone.rest.scale) for key in set(track)}
            result[bone.name] = [scaled[key] for key in track]
        return result

    def rigid_rest(self) -> list[tuple[Transform, Vector]]:
        """Each bone's offset in true centimetres, and the scale of whatever moves in its own axes."""
        rest = [bone.rest for bone in self.bones]
        scales = (space.times(above, own.scale) for above, own in zip(self._parent_scales(rest), rest, strict=True))
        return list(zip(self._unscaled(rest), scales, strict=True))

    def _parent_scales(self, pose: Sequence[Transform]) -> list[tuple[float, float, float]]:
        scales: list[tuple[float, float, float]] = []
        for parent in self.parents:
            scales.append((1.0, 1.0, 1.0) if parent is None else space.times(scales[parent], pose[parent].scale))
        return scales

    def _unscaled(self, pose: Sequence[Transform]) -> list[Transform]:
        scales = self._parent_scales(pose)
        return [Transform(space.times(scale, key[0]), key.rotation) for scale, key in zip(scales, pose, strict=True)]

    def _with_travel_on_first_bone(self, tracks: Tracks) -> Tracks:
        """For a rig such as `Armature > root > pelvis`. No bone with a role moves."""
        index = {bone.name: index for index, bone in enumerate(self.bones)}
        root, kept = index[self.character.roles["root"]], {index[name] for name in self.character.roles.values()}
        rest = self._unscaled([bone.rest for bone in self.bones])
        first_from_root = space.compose(space.inverse(space.to_component(self.parents, rest)[root]), rest[0])
        poses = []
        for pose in map(list, zip(*tracks, strict=True)):
            was = space.to_component(self.parents, pose)
            pose[0] = space.compose(was[root], first_from_root)
            now = [pose[0]]
            for bone, parent in enumerate(self.parents):
                if parent is not None:
                    if bone in kept and now[parent] is not was[parent]:
                        pose[bone] = space.compose(space.inverse(now[parent]), was[bone])
                    now.append(was[bone] if bone in kept else space.compose(now[parent], pose[bone]))
            poses.append(pose)
        return [list(track) for track in zip(*poses, strict=True)]
