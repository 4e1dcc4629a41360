"""Kinegraph for editors and pipeline scripts.

Everything is in metres and seconds, right-handed with Y up. A character faces +Z with its left hand on +X.

    with Engine() as engine:
        graph = engine.open("shot.toml")
        graph.set("walk", "seed", 7)
        clip = graph.run("planted").clip("planted", fps=24)
        floats = clip.transforms("world")
"""

from ._library import library_path, version
from .bone_map import PARTS, REQUIRED_PARTS
from .buffers import TRANSFORM, FloatArray, Floats, Space
from .character import Character, Skin
from .clip import Clip, Footfall, Marker, Planted
from .declarations import NodeType, Parameter, Port, Value
from .downloads import accept_downloads, forbid_downloads
from .engine import Engine, PluginEvent
from .errors import (
    ArgumentError,
    ConflictError,
    HandleError,
    InvalidGraphError,
    KinegraphError,
    NodeError,
    RefusedError,
)
from .graph import Changes, Diagnostic, Graph, MayRun, Node
from .job import Job, Progress, Report
from .keys import KeyedControl, SmoothKey, smooth_keys
from .layout import read_layout, write_layout
from .posing import Action as PoseAction
from .posing import Poser, Recording, read_recording
from .prop import Prop
from .shot import Beat, Custom, Existing, Guide, PathGuide, PoseGuide, ReachGuide, Shot, Tweak
from .takes import Control, Curve, Rig, Saved, Take, bake, bake_graph, ease_pose, list_takes, relabel, unique_beats

__all__ = [
    "ArgumentError",
    "Beat",
    "Changes",
    "Character",
    "Clip",
    "ConflictError",
    "Control",
    "Curve",
    "Custom",
    "Diagnostic",
    "Engine",
    "Existing",
    "FloatArray",
    "Floats",
    "Footfall",
    "Graph",
    "Guide",
    "HandleError",
    "InvalidGraphError",
    "Job",
    "KinegraphError",
    "Marker",
    "MayRun",
    "Node",
    "NodeError",
    "NodeType",
    "PARTS",
    "Parameter",
    "PathGuide",
    "Planted",
    "PluginEvent",
    "Port",
    "PoseAction",
    "PoseGuide",
    "Poser",
    "Progress",
    "Prop",
    "REQUIRED_PARTS",
    "ReachGuide",
    "Recording",
    "RefusedError",
    "Report",
    "Rig",
    "Saved",
    "Shot",
    "Skin",
    "Space",
    "TRANSFORM",
    "Take",
    "Tweak",
    "Value",
    "accept_downloads",
    "bake",
    "bake_graph",
    "ease_pose",
    "forbid_downloads",
    "library_path",
    "list_takes",
    "KeyedControl",
    "SmoothKey",
    "smooth_keys",
    "read_layout",
    "read_recording",
    "relabel",
    "unique_beats",
    "version",
    "write_layout",
]
