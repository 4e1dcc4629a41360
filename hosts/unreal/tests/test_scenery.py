"""Props, paths and reach targets, around a character that stands anywhere."""

import math
from types import SimpleNamespace

import pytest
import skeletons
from kinegraph_unreal import scenery
from kinegraph_unreal.body import Body
from kinegraph_unreal.records import Transform
from skeletons import yaw
from stand_in import state
from stand_in.level import add_actor
from stand_in.values import IDENTITY, compose
from studio import asset, at, beat, box, character, sequence_with, spline

# A Character Blueprint faces +X, with its mesh turned and lowered inside it.
PLACE, INSIDE = ((500.0, -200.0, 190.0), yaw(30), IDENTITY[2]), ((0.0, 0.0, -90.0), yaw(-90), IDENTITY[2])
FEET = compose(PLACE, INSIDE)


def generate(studio, selected, *beats):
    state.selected_actors = selected
    said = studio.do("Generate...", {"Name": "Shot", "Beats": list(beats)})
    assert "/game/kinegraph/shot/as_shot" in state.assets, said
    return asset("/Game/Kinegraph/Shot/AS_Shot")


def in_world(mesh, animation, key, bone):
    return compose(FEET, skeletons.at_key(mesh, animation, key)[bone])[0]


@pytest.mark.parametrize("kind", ["manny", "faces_x"])
def test_a_selected_spline_is_walked_and_follows_when_it_is_moved(studio, kind):
    mesh = skeletons.mesh(kind)
    facing = compose(FEET, ((0, 0, 0), yaw(-90 if kind == "faces_x" else 0), IDENTITY[2]))
    route = spline([(0, 0, 0), (0, 100, 0), (40, 200, 0), (120, 270, 0)], facing)
    walk = generate(studio, [character(mesh, placement=PLACE, relative=INSIDE), route], beat("walk", 3.0))
    for end in ((120, 270, 0), (-60, 280, 0)):
        route._components[0]._points[-1] = end
        studio.do("Regenerate", on=[walk])
        assert math.dist(in_world(mesh, walk, 89, "pelvis")[:2], compose(facing, at(*end))[0][:2]) < 10


def test_a_hand_is_held_on_a_prop_at_its_target(studio):
    mesh = skeletons.mesh()
    table = box("Table 1", (100, 100, 100), compose(FEET, ((-30, 55, 0), yaw(20), (0.6, 0.6, 1.0))))
    target = add_actor("Target", placement=compose(FEET, at(-25, 40, 108)))
    reach = {"Part": "right_hand", "Target": target, "Prop": table, "Start": 1.0, "End": 1.8}
    hero = character(mesh, placement=PLACE, relative=INSIDE)
    whole = generate(studio, [hero, table], beat("stand still", 2.0, Reach_targets=[reach]))
    on_top = compose(FEET, at(-25, 40, 100))[0]
    wrists = [in_world(mesh, whole, key, "hand_r") for key in (32, 42, 52)]
    assert all(math.dist(wrist, on_top) < 12 and 0 < wrist[2] - on_top[2] < 7 for wrist in wrists)
    assert [node.type for node in studio.graph().nodes().values()].count("Prop") == 1

    text = studio.graph().text
    studio.do("Edit Shot...", {}, on=[whole])
    assert studio.graph().text == text and whole._writes == 1
    state.actors.remove(table)
    assert "not in the open level" in studio.do("Regenerate", on=[whole])
    state.replies = ["NO"]
    studio.press("Edit Shot...", on=[whole])
    assert "Edit the shot without them?" in state.dialogs[0]
    studio.do("Edit Shot...", {"Beats": [{"Reach targets": []}]}, on=[whole])
    assert {"Prop", "Reach"}.isdisjoint(node.type for node in studio.graph().nodes().values())


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 1)])
def test_a_prop_faces_outwards_even_when_mirrored(studio, monkeypatch, scale):

    monkeypatch.setattr(scenery, "Prop", lambda *geometry: SimpleNamespace(named=lambda _: geometry))
    cube = box("Cube", (100, 100, 100), ((0, 0, 0), yaw(0), scale))
    points, triangles = scenery.Scenery(None, Body(skeletons.mesh()), Transform())._prop(cube)
    volume = sum(
        a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) / 6
        for a, b, c in ([points[vertex] for vertex in triangle] for triangle in triangles)
        for i in range(3)
    )
    assert volume == pytest.approx(abs(math.prod(scale)), abs=1e-3)


def test_actors_that_cannot_serve_are_named(studio, monkeypatch):
    state.selected_actors = [character(skeletons.mesh())]
    light, rock = add_actor("Light"), box("Rock", (10, 10, 10), at(0, 300, 0))
    assert "Light has no static mesh" in studio.do("Generate...", {"Beats": [beat("wave")], "Props": [light]})
    assert "Light has no spline" in studio.do("Generate...", {"Beats": [beat("wave", Path=light)], "Props": []})
    monkeypatch.setattr(scenery, "MAX_TRIANGLES", 11)
    assert "Rock has no triangles, or over 11" in studio.do("Generate...", {"Beats": [{"Path": None}], "Props": [rock]})


def test_a_prop_that_is_picked_up_is_keyed_with_the_hand_and_read_at_home(studio):
    mesh = skeletons.mesh()
    hero = character(mesh, placement=PLACE, relative=INSIDE)
    home = compose(FEET, ((0, 150, 0), yaw(20), IDENTITY[2]))
    parcel = box("Parcel", (14, 14, 18), home)
    sequence, _ = sequence_with(hero, {0: "pick up the parcel", 150: "end"})
    state.selected_actors = [hero, parcel]
    studio.do("Generate from Marked Frames", {"Name": "Shot", "Auto-bake": False})
    whole = asset("/Game/Kinegraph/Shot/AS_Shot")

    def keys():
        (track,) = next(each for each in sequence._bindings if each._object is parcel)._tracks
        return list(zip(*(channel._keys.values() for channel in track._sections[0]._channels), strict=True))

    rows = keys()
    assert rows[0] == pytest.approx((*home[0], 0, 0, 30 - 90 + 20, 1, 1, 1), abs=1e-3)
    assert math.dist(rows[-1][:3], in_world(mesh, whole, 149, "hand_r")) < 40 and rows[-1][2] > home[0][2] + 40
    # The playhead has taken it along.
    parcel._placement = at(*rows[-1][:3])
    studio.do("Regenerate", on=[whole])
    assert keys()[0] == pytest.approx(rows[0], abs=1e-3)
