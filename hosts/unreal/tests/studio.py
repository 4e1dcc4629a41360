"""Does what an animator does: arranges a level, clicks menus, fills in forms by their labels, and waits."""

import copy
import sys
import time

from stand_in import state, unreal
from stand_in.assets import register
from stand_in.interface import displayed, tick
from stand_in.level import add_actor
from stand_in.sequencer import TICKS
from stand_in.values import IDENTITY, Array

TOOLS = "LevelEditor.MainMenu.Tools"


def rows(form):
    """Each property's name by its label, less any unit, from the top down."""
    return {it.meta["DisplayName"].partition(" (")[0]: name for name, it in displayed(type(form))}


def fill(form, values):
    """A list takes a dict for each row: existing rows are edited, and others are added or dropped."""

    def entered(kind, value, old):
        if isinstance(kind, Array):
            return [entered(kind.type, item, old[i] if i < len(old) else None) for i, item in enumerate(value)]
        if isinstance(value, dict):
            return fill(old or kind(), value)
        if issubclass(kind, unreal.EnumBase):
            return next(option for option in kind._options if option._label == value)
        if issubclass(kind, unreal.StructBase) and not isinstance(value, kind):
            return kind(value) if isinstance(value, str) else kind(*value)
        return value

    for label, value in values.items():
        name = rows(form)[label]
        setattr(form, name, entered(getattr(type(form), name).kind, value, getattr(form, name)))
    return form


def shown(form, label):
    return getattr(form, rows(form)[label])


def beat(prompt, seconds=1.0, **more):
    return {"Prompt": prompt, "Duration": seconds, **{key.replace("_", " "): value for key, value in more.items()}}


def asset(path):
    return state.assets[path.lower()]


def duplicate(original, package):
    """Like the editor's, it copies the metadata."""
    twin = type(original)()
    own = ("_controller", "_data_model_interface")
    vars(twin).update(
        {
            key: copy.copy(it) if isinstance(it, dict | list) else it
            for key, it in vars(original).items()
            if key not in own
        }
    )
    return register(twin, package)


def delete(doomed):
    package = doomed._path.partition(".")[0].lower()
    del state.assets[package]
    state.deleted.add(package)


def character(mesh, label="Hero", placement=IDENTITY, relative=IDENTITY):
    component = unreal.SkeletalMeshComponent()
    component._mesh, component._relative = mesh, relative
    return add_actor(label, component, placement=placement)


def box(label, size, placement):
    """Its pivot is under its middle. Its IDs have gaps, and its winding is Unreal's."""
    source = unreal.StaticMeshDescription()
    corners = [(x * size[0], y * size[1], z * size[2]) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0.0, 1.0)]
    faces = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    triangles = [triangle for a, b, c, d in faces for triangle in ((a, b, c), (a, c, d))]
    source._points = {2 * index: corner for index, corner in enumerate(corners)}
    source._triangles = {3 * index: [2 * vertex for vertex in each] for index, each in enumerate(triangles)}
    component = unreal.StaticMeshComponent()
    component._static_mesh = unreal.StaticMesh()
    component._static_mesh._levels = [source]
    return add_actor(label, component, placement=placement)


def spline(points, placement=IDENTITY):
    component = unreal.SplineComponent()
    component._points = points
    return add_actor("Route", component, placement=placement)


def at(x, y, z):
    return ((x, y, z), *IDENTITY[1:])


def sequence_with(actor, marks, rate=30):
    """Opens a new sequence. `marks` are labels by display frame."""
    sequence = register(unreal.LevelSequence(), "/Game/Scene")
    sequence.set_display_rate(unreal.FrameRate(rate, 1))
    sequence._marks = [(frame * TICKS // rate, label) for frame, label in marks.items()]
    state.opened = sequence
    return sequence, sequence.add_possessable(actor)


class Studio:
    @property
    def session(self):
        return sys.modules["kinegraph_unreal.menus"]._session

    def press(self, label, *forms, on=None):
        """From the Tools menu, or from the Content Browser's `on` these assets."""
        state.forms += [form if callable(form) else lambda shown, form=form: fill(shown, form) for form in forms]
        state.dialogs.clear()
        if on:
            state.selected_assets = on
        exec(state.menus[f"ContentBrowser.AssetContextMenu.{type(on[0]).__name__}" if on else TOOLS][label], {})

    def wait(self):
        deadline = time.monotonic() + 300
        while self.session.runner._work:
            assert time.monotonic() < deadline
            tick()
            time.sleep(0.01 if self.session.runner._job else 0)
        tick()
        assert not state.errors, "\n".join(state.errors)

    def do(self, label, *forms, on=None):
        """Returns the dialogs' text. A failed Check is accepted, since these tests are not about the model."""
        state.replies = ["YES"] * 3
        self.press(label, *forms, on=on)
        self.wait()
        return "\n".join(state.dialogs)

    def generate(self, mesh, *beats, **settings):
        """Makes the shot `Shot`, and returns its full sequence."""
        form = {"Name": "Shot", "Beats": list(beats), **{key.replace("_", " "): it for key, it in settings.items()}}
        said = self.do("Generate...", form, on=[mesh])
        assert "/game/kinegraph/shot/as_shot" in state.assets, said
        return asset("/Game/Kinegraph/Shot/AS_Shot")

    def scrub(self, frame):
        state.playhead = frame
        tick()

    def graph(self, name="Shot"):
        return self.session.engine.open(state.project / "Kinegraph" / name / "shot.toml")
