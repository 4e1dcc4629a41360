"""What each node type takes and gives: all that an editor needs to draw its panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

# What a key of a node holds. A link is a node's name, and a list input takes several.
Value = bool | int | float | str | Sequence[str] | Sequence[float] | Sequence[Sequence[float]]


@dataclass(frozen=True)
class Port:
    """An input or an output. Two can be linked when their `type` is the same."""

    name: str
    type: str
    help: str
    required: bool
    is_list: bool


@dataclass(frozen=True)
class Parameter:
    """`type` is boolean, integer, number, text, choice, input file, output file, vector or points."""

    name: str
    type: str
    help: str
    required: bool
    default: Value | None
    unit: str | None
    minimum: float | None
    maximum: float | None
    choices: tuple[str, ...]
    extensions: tuple[str, ...]


@dataclass(frozen=True)
class NodeType:
    """A standard type, or a plugin's, which is named `vendor.Name`. `effect` is none, files or external."""

    name: str
    help: str
    effect: str
    inputs: dict[str, Port]
    parameters: dict[str, Parameter]
    outputs: dict[str, Port]

    @classmethod
    def _from_json(cls, name: str, found: Any) -> Self:
        def ports(side: str) -> dict[str, Port]:
            return {
                key: Port(key, port["type"], port["help"], port.get("required", True), port.get("list", False))
                for key, port in found[side].items()
            }

        parameters = {
            key: Parameter(
                key,
                given["type"],
                given["help"],
                given["required"],
                given["default"],
                given["unit"],
                given["minimum"],
                given["maximum"],
                tuple(given["choices"] or ()),
                tuple(given["extensions"] or ()),
            )
            for key, given in found["parameters"].items()
        }
        return cls(name, found["help"], found["effect"], ports("inputs"), parameters, ports("outputs"))
