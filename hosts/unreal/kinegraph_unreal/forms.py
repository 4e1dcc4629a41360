"""The forms for shots and beats. Ranges, choices and help come from the nodes' declarations."""

from collections.abc import Mapping
from dataclasses import replace

from kinegraph import NodeType, Parameter

from .records import Field, Kind

Types = Mapping[str, NodeType]
UNSET = "(default)"
ROOT_MOTION = {"Root motion": "world", "In place": "in-place"}
_KINDS: dict[str, Kind] = {
    "boolean": "bool",
    "integer": "int",
    "number": "float",
    "choice": "choice",
    "input file": "file",
    "output file": "file",
    "vector": "vector",
    "points": "vector",
}
_MAX_INT = 2**31 - 1


def declared(parameter: Parameter, label: str = "") -> Field:
    kind = _KINDS.get(parameter.type, "text")
    label = label or parameter.name.replace("_", " ").capitalize()
    choices, default = parameter.choices, parameter.default
    if kind == "choice" and default is None:
        choices = choices if parameter.required else (UNSET, *choices)
        default = choices[0]
    least, most = parameter.minimum, parameter.maximum
    if kind == "int":
        least, most = (None if limit is None else int(max(-_MAX_INT, min(limit, _MAX_INT))) for limit in (least, most))
    label += f" ({parameter.unit})" if parameter.unit else ""
    return Field(
        parameter.name, label, kind, default, parameter.help, least, most, choices, (), parameter.type == "points"
    )


def output_fields() -> list[Field]:
    return [
        Field(
            "folder", "Folder", "text", "/Game/Kinegraph", "The shot's assets go in a folder of their own inside it."
        ),
        Field("fps", "Frame rate", "choice", "30", choices=("30", "60")),
        Field("root_motion", "Travel", "choice", "Root motion", choices=tuple(ROOT_MOTION)),
    ]


MESH = Field("mesh", "Skeletal mesh", "mesh", help="Its own reference pose is used.")
NAME = Field("name", "Name", "text", help="Names the shot and its assets.")


def shot_fields(types: Types, *, is_new: bool, in_sequence: bool, marked: bool) -> list[Field]:
    beats = Field("beats", "Beats", "group", fields=tuple(beat_fields(types, listed=True)), many=True)
    return [
        *([NAME] if is_new else []),
        *([] if in_sequence else [MESH]),
        *([] if marked else [beats]),
        Field("props", "Props", "actor", help="Static mesh actors to stand on and keep out of.", many=True),
        Field("foot_lock", "Foot lock", "bool", True, "Plants the feet, and holds each guide exactly on this mesh."),
        *output_fields(),
        Field(
            "auto_bake", "Auto-bake", "bool", True, "In a Level Sequence, bakes each new result to an inactive take."
        ),
        Field("exact_takes", "Exact takes", "bool", False, "Keys every frame of a take, in place of smooth curves."),
        Field("rig", "Control Rig", "rig", help="For takes. It needs a Backwards Solve. Empty is Unreal's FK rig."),
    ]


def beat_fields(types: Types, *, listed: bool = False, marked: bool = False, supplied: bool = False) -> list[Field]:
    """A `marked` beat has its prompt and duration from Sequencer, and a `supplied` one is an existing animation."""
    prompt, diffuse, tweak, reach = (types[name].parameters for name in ("Prompt", "Diffuse", "Tweak", "Reach"))
    tweak_fields = (
        declared(tweak["joint"]),
        replace(declared(tweak["degrees"], "Turn"), default=(0.0, 0.0, 0.0)),
        replace(declared(tweak["start"]), help="When it eases in. 0 holds it from the first frame."),
        replace(declared(tweak["end"]), help="When it has eased out. 0 holds it to the last frame."),
    )
    reach_fields = (
        declared(reach["part"]),
        Field("target", "Target", "actor", help="Any actor, such as a Target Point. Its location is reached."),
        Field("prop", "Prop", "actor", help="A static mesh actor to whose surface the target is snapped."),
        declared(reach["start"]),
        declared(reach["end"]),
    )
    said = [declared(prompt["text"], "Prompt"), declared(prompt["seconds"], "Duration")]
    generated = [
        *([] if marked else said),
        declared(prompt["recipe"]),
        replace(
            declared(diffuse["seed"]), default=-1, least=-1, help="Another gives another performance. -1 picks one."
        ),
        declared(diffuse["guidance"]),
        declared(diffuse["model"]),
        Field("path", "Path", "actor", help="An actor with a spline component, which starts where the beat does."),
        Field("reaches", "Reach targets", "group", fields=reach_fields, many=True),
    ]
    return [
        *([] if supplied else generated),
        Field("head", "Trim start (seconds)", "float", help="How much to cut from the start.", least=0),
        Field("tail", "Trim end (seconds)", "float", help="How much to cut from the end.", least=0),
        Field("mirror", "Mirror", "bool", help="Swaps left and right."),
        Field("tweaks", "Joint tweaks", "group", fields=tweak_fields, many=True),
        *([Field("id", "Node", "text", help="Its name in the graph. Leave it as it is.")] if listed else []),
    ]
