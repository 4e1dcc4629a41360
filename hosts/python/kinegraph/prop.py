"""A mesh that the character stands on, sits on, reaches for or holds."""

from typing import Self

from ._library import ARRAY, HANDLE, SIZE, TEXT, Immutable, bind
from .buffers import Floats, Integers, pack

_new = bind("kg_prop_new", ARRAY, SIZE, ARRAY, SIZE, TEXT, result=HANDLE)
_named = bind("kg_prop_named", HANDLE, TEXT, result=HANDLE)


class Prop(Immutable):
    """The value of a Prop node. It never changes."""

    def __init__(self, positions: Floats, triangles: Integers, *, attach: str | None = None) -> None:
        """Three floats a vertex, in shot space, and three indices a triangle, counter-clockwise from outside.

        `attach` names the part that carries it, such as `right_hand`. Positions then count from `Character.carrying`.
        """
        floats, indices = pack("f", positions, "positions", 3), pack("I", triangles, "triangles", 3)
        self._own(_new(floats, len(floats) // 3, indices, len(indices) // 3, attach))

    def named(self, name: str) -> Self:
        """With the name that a prompt calls it by."""
        return self._adopt(_named(self, name))
