"""The whole shot to and from a graph. The library does the editing."""

from dataclasses import dataclass, field
from typing import Literal, Self

from .._library import HANDLE, TEXT, bind, bind_json, to_json
from ..character import Character
from ..errors import ArgumentError
from ..graph import Graph
from ..prop import Prop
from .encoding import decode_shot, encode, take_names
from .parts import Beat, Custom, Existing, Tweak

_read = bind_json("kg_shot_read", HANDLE)
_write = bind_json("kg_shot_write", HANDLE, TEXT)
_unlock = bind("kg_shot_unlock", HANDLE, TEXT)


@dataclass
class Shot:
    """The beats are stitched, then go through the switches in the order of the fields below.

    The graph is the only store: read, change and write in one go. Nodes, keys and comments that a shot does not
    describe are kept. A string in place of a character, a clip or a prop is a file's path.

    character: None leaves the result on the first beat's rig.
    props: by node name. Contact sees them all.
    custom: None leaves those nodes as they are.
    check: adds a Check as a side branch, so that its failure does not hide the result.
    result, check_node, character_node: the names to evaluate, set by `read` and `write`.
    """

    beats: list[Beat] = field(default_factory=list)
    blend_seconds: float | None = None
    mirror: bool = False
    fps: float | None = None
    character: Character | str | Existing | None = None
    tweaks: list[Tweak] = field(default_factory=list)
    custom: list[Custom] | None = None
    foot_lock: bool = True
    props: dict[str, Prop | str | Existing] = field(default_factory=dict)
    root_motion: Literal["world", "in-place"] | None = None
    check: bool = False
    result: str = field(default="", init=False)
    check_node: str | None = field(default=None, init=False)
    character_node: str | None = field(default=None, init=False)

    @classmethod
    def read(cls, graph: Graph) -> Self:
        """The shot around the Stitch named `shot`, or else the first. A graph with no Stitch has no beats."""
        shot = cls()
        vars(shot).update(decode_shot(_read(graph)))
        return shot

    def write(self, graph: Graph) -> None:
        """Edits the graph, in memory, until it holds this shot. If that fails, its text is left as it was."""
        take_names(self, _write(graph, to_json(encode(self))))

    def beat(self, beat_id: str) -> Beat:
        """The beat with this `id`."""
        for beat in self.beats:
            if beat.id == beat_id:
                return beat
        raise ArgumentError(f"the shot has no beat `{beat_id}`")

    def reroll(self, graph: Graph, beat_id: str) -> int:
        """Gives a beat a new seed. The beats after it follow, up to a locked one, which they then arrive at."""
        beat, text = self.beat(beat_id), graph.text
        seed = beat.seed = graph.reroll(beat_id)
        try:
            self.write(graph)
        except BaseException:
            graph.text = text
            raise
        return seed

    def lock(self, graph: Graph, beat_id: str, *, generate: bool = False) -> None:
        """As `Graph.lock`. No other beat changes."""
        beat = self.beat(beat_id)
        graph.lock(beat_id, generate=generate)
        beat.locked = True

    def unlock(self, graph: Graph, beat_id: str) -> None:
        """Lets a beat be generated again. A beat that arrived at it no longer can, and so is also generated again."""
        beat = self.beat(beat_id)
        _unlock(graph, beat_id)
        beat.locked = False
