"""A Blender property for each declared parameter. They store nothing: they read and write the graph."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy.types import Node

from .. import session
from ..engine import Refused, kg
from ..shot import document
from .tree import KinegraphNode, property_name

_LARGEST_INTEGER = 2**31 - 1
_defined: list[str] = []


def parse(parameter: kg.Parameter, text: str, folder: Path) -> Any:
    """What an animator typed, as the parameter's value. Nothing at all unsets it."""
    if not text.strip():
        return None
    if parameter.type.endswith("file"):
        return _from_folder(bpy.path.abspath(text), folder) if text.startswith("//") else text
    if parameter.type in ("text", "choice"):
        return text
    if parameter.type == "texts":
        return [item.strip() for item in text.split(",")]
    try:
        return json.loads(text.lower())
    except ValueError:
        if "text" in parameter.type:
            return text
        raise Refused(f"'{text}' is no {parameter.type} for `{parameter.name}`. {parameter.help}") from None


def _from_folder(path: str, folder: Path) -> str:
    inside = Path(os.path.normpath(path))
    return (inside.relative_to(folder) if inside.is_relative_to(folder) else inside).as_posix()


def _define(parameter: kg.Parameter) -> Any:
    def accessors(show: Callable[[Any], Any], blank: Any, store: Callable[[Any, Path], Any]) -> dict[str, Any]:
        def read(node: Node) -> Any:
            shot = bpy.context.scene.kinegraph.shot_of_tree(node.id_data)
            written = document.view(shot).nodes.get(node.key) if shot else None
            value = written.params.get(parameter.name, parameter.default) if written else None
            try:
                return blank if value is None else show(value)
            except (TypeError, ValueError):
                # The graph's own check reports a value of the wrong type.
                return blank

        def write(node: Node, value: Any) -> None:
            shot, key = bpy.context.scene.kinegraph.shot_of_tree(node.id_data), node.key
            if shot:
                document.edit_from_field(
                    shot, lambda graph: graph.set(key, parameter.name, store(value, graph.path.parent))
                )

        unit = f" In {parameter.unit}." if parameter.unit else ""
        description = (parameter.help + unit).rstrip(".")
        return {"name": parameter.name, "description": description, "get": read, "set": write, "options": set()}

    limits = {
        name: limit for name, limit in (("min", parameter.minimum), ("max", parameter.maximum)) if limit is not None
    }
    if parameter.type == "boolean":
        return props.BoolProperty(**accessors(bool, False, lambda value, _: value))
    if parameter.type == "integer":
        whole = {name: _clamp(limit) for name, limit in limits.items()}
        return props.IntProperty(**whole, **accessors(_clamp, 0, lambda value, _: value))
    if parameter.type == "number":
        return props.FloatProperty(**limits, **accessors(float, 0.0, lambda value, _: document.tidy(value)))
    if parameter.type == "vector":
        fields = accessors(_vector, (0, 0, 0), lambda value, _: [document.tidy(each) for each in value])
        return props.FloatVectorProperty(**limits, **fields)
    if parameter.type == "choice":
        choices = parameter.choices
        fields = accessors(lambda value: choices.index(str(value).lower()), 0, lambda index, _: choices[index])
        return props.EnumProperty(items=[(choice, choice, "") for choice in choices], **fields)
    fields = accessors(_text, "", lambda text, folder: parse(parameter, text, folder))
    return props.StringProperty(subtype="FILE_PATH" if parameter.type.endswith("file") else "NONE", **fields)


def _text(value: Any) -> str:
    is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return ", ".join(value) if is_texts else str(value)


def _clamp(number: float) -> int:
    return int(max(-_LARGEST_INTEGER, min(number, _LARGEST_INTEGER)))


def _vector(value: Any) -> tuple[float, float, float]:
    x, y, z = [value] * 3 if isinstance(value, int | float) else value
    return float(x), float(y), float(z)


def define_all() -> None:
    """Call again when the declarations change."""
    remove_all()
    for node_type in session.node_types().values():
        for parameter in node_type.parameters.values():
            _defined.append(property_name(node_type.name, parameter.name))
            setattr(KinegraphNode, _defined[-1], _define(parameter))


def remove_all() -> None:
    while _defined:
        delattr(KinegraphNode, _defined.pop())
