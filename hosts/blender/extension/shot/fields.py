"""The properties of the beats panel. They store nothing: they read and write the graph."""

from collections.abc import Callable
from typing import Annotated, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from .. import session
from ..engine import Refused, kg
from ..registry import registered
from . import document

_ROOT_MOTION = (
    ("NONE", "On the Hips", "The hips carry the travel"),
    ("WORLD", "On the Root", "The root bone follows the ground path"),
    ("IN_PLACE", "In Place", "The character stays over its root"),
)
_ROOT_MODES = (None, "world", "in-place")

# Blender does not keep the strings of a generated list alive.
_recipes: list[tuple[str, str, str]] = []


def recipes(owner: object = None, context: object = None) -> list[tuple[str, str, str]]:
    if not _recipes:
        declared = session.node_types()["Prompt"].parameters.get("recipe")
        names = ("none", *(declared.choices if declared else ()))
        _recipes.extend(
            (name, name.title().replace("None", "No Recipe"), declared.help if declared else "") for name in names
        )
    return _recipes


def _owner(part: PropertyGroup) -> document.StoredShot:
    return part.id_data.path_resolve(part.path_from_id().rpartition(".")[0])


def _field(
    key: str, blank: Any, show: Callable[[Any], Any] | None = None, store: Callable[[Any], Any] | None = None
) -> dict[str, Any]:
    """Accessors for a field of the engine's `Beat`, or of its `Shot` if the property group has no name."""

    def holder(outline: kg.Shot, name: str) -> kg.Beat | kg.Shot:
        return outline.beat(name) if name else outline

    def read(part: PropertyGroup) -> Any:
        try:
            value = getattr(holder(document.view(_owner(part)).outline, part.name), key)
            return blank if value is None else (show or type(blank))(value)
        except (kg.KinegraphError, Refused, TypeError, ValueError):
            # The graph's own check reports a value of the wrong type.
            return blank

    def write(part: PropertyGroup, value: Any) -> None:
        name = part.name

        def change(graph: kg.Graph) -> None:
            outline = kg.Shot.read(graph)
            setattr(holder(outline, name), key, store(value) if store else value)
            outline.write(graph)

        document.edit_from_field(_owner(part), change)

    return {"get": read, "set": write, "options": set()}


def _number(key: str, name: str, description: str, blank: float, least: float, most: float) -> Any:
    store = (lambda value: document.tidy(value) or None) if key == "trim_end" else document.tidy
    return FloatProperty(name=name, description=description, min=least, max=most, **_field(key, blank, store=store))


def _recipe_number(name: str) -> int:
    return [item[0] for item in recipes()].index(name.lower())


@registered
class BeatRow(PropertyGroup):
    """The beat whose node is called `name`."""

    text: Annotated[str, StringProperty(name="Prompt", description="One action, in English", **_field("text", ""))]
    seconds: Annotated[float, _number("seconds", "Seconds", "The length of the beat", 3.0, 0.5, 30)]
    recipe: Annotated[
        str,
        EnumProperty(
            name="Recipe",
            items=recipes,
            **_field("recipe", 0, _recipe_number, lambda number: recipes()[number][0] if number else None),
        ),
    ]
    seed: Annotated[
        int,
        IntProperty(
            name="Seed",
            description="Another seed gives another performance",
            min=0,
            **_field("seed", 0, lambda seed: min(seed, 2**31 - 1)),
        ),
    ]
    guidance: Annotated[float, _number("guidance", "Guidance", "Lower is more varied, higher more literal", 2.0, 0, 10)]
    trim_start: Annotated[float, _number("trim_start", "Trim Start", "Seconds to drop from the start", 0.0, 0, 3600)]
    trim_end: Annotated[float, _number("trim_end", "Trim End", "The last second to keep. 0 keeps all", 0.0, 0, 3600)]
    model: Annotated[
        str,
        StringProperty(
            name="Model",
            description="A hub id or a folder of weights. Empty is the built-in model",
            **_field("model", "", store=lambda text: text.strip() or None),
        ),
    ]


@registered
class Switches(PropertyGroup):
    foot_lock: Annotated[
        bool, BoolProperty(name="Foot Lock", description="Plant the feet, and hold guides", **_field("foot_lock", True))
    ]
    mirror: Annotated[bool, BoolProperty(name="Mirror", description="Swap left and right", **_field("mirror", False))]
    root_motion: Annotated[
        str,
        EnumProperty(
            name="Travel", items=_ROOT_MOTION, **_field("root_motion", 0, _ROOT_MODES.index, _ROOT_MODES.__getitem__)
        ),
    ]
