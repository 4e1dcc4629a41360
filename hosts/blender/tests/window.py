"""Generating, cancelling, dragging, recording and undo in a real window. `hosts/blender/test-window` runs it."""

import importlib
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

HERE = Path(__file__).parent
sys.path.append(str(HERE))
rigs, hub = map(importlib.import_module, ("rigs", "hub"))
HAND = "hand_l"
ops, pointer = bpy.ops.kinegraph, [0, 0]


def window():
    return bpy.context.window_manager.windows[0]


def viewport(kind="WINDOW"):
    area = next(each for each in window().screen.areas if each.type == "VIEW_3D")
    return area, next(each for each in area.regions if each.type == kind)


def inside():
    area, region = viewport()
    return bpy.context.temp_override(window=window(), area=area, region=region)


def hero():
    return bpy.data.objects["Hero"]


def place(bone):
    return hero().matrix_world @ hero().pose.bones[bone].head


def state():
    return sys.modules["bl_ext.user_default.kinegraph.session"].state


def on_screen(point):
    area, region = viewport()
    return location_3d_to_region_2d(region, area.spaces[0].region_3d, point) + Vector((region.x, region.y))


def send(kind, value, **modifiers):
    window().event_simulate(kind, value, x=pointer[0], y=pointer[1], **modifiers)


def move(to):
    pointer[:] = round(to[0]), round(to[1])
    send("MOUSEMOVE", "NOTHING")
    # Timers run after events but before the scene is evaluated again.
    yield
    yield


def press(key, **modifiers):
    send(key, "PRESS", **modifiers)
    send(key, "RELEASE", **modifiers)
    yield
    yield


def click(x, y):
    """In pixels from the sidebar's top left corner."""
    sidebar = viewport("UI")[1]
    yield from move((sidebar.x + x + 2, sidebar.y + sidebar.height - y))
    yield from move((sidebar.x + x, sidebar.y + sidebar.height - y))
    yield from press("LEFTMOUSE")


def drag(bone, by, ending="LEFTMOUSE"):
    start = on_screen(place(bone))
    yield from move(start + Vector((2, 0)))
    yield from move(start)
    send("LEFTMOUSE", "PRESS")
    yield
    for share in (0.5, 1):
        yield from move(start + share * Vector(by))
    assert (on_screen(place(bone)) - start - Vector(by)).length < 4, f"{bone} did not follow the pointer"
    if ending == "ESC":
        yield from press("ESC")
    send("LEFTMOUSE", "RELEASE")
    yield
    yield


def until(condition, what):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        yield


def shoot(name):
    yield
    yield
    subprocess.run(["scrot", "-o", HERE / "screenshots" / f"{name}.png"], check=True)
    print("screenshot", name, flush=True)


def takes():
    return len(hero().animation_data.nla_tracks) if hero().animation_data else 0


def set_up():
    zipped = str(HERE / "kinegraph-blender.zip")
    bpy.ops.extensions.package_install_files(filepath=zipped, repo="user_default", enable_on_install=True)
    bpy.data.batch_remove(list(bpy.data.objects))
    with inside():
        bpy.ops.import_scene.gltf(filepath=str(HERE / "mannequin.glb"), disable_bone_shape=True)
        armature = rigs.activate(next(each for each in bpy.data.objects if each.type == "ARMATURE"))
        armature.name = "Hero"
        armature.animation_data_clear()
        bpy.data.batch_remove(list(bpy.data.actions))
    for kind in ("PROPERTIES", "OUTLINER"):
        with bpy.context.temp_override(window=window(), area=next(a for a in window().screen.areas if a.type == kind)):
            if bpy.ops.screen.area_close.poll():
                bpy.ops.screen.area_close()
        yield
    # A taller timeline, which has room for markers.
    yield from move((600, viewport()[0].y - 1))
    send("LEFTMOUSE", "PRESS")
    yield from move((600, pointer[1] + 25))
    yield from move((600, pointer[1] + 25))
    send("LEFTMOUSE", "RELEASE")
    space = viewport()[0].spaces[0]
    space.show_region_ui, space.show_region_toolbar, space.overlay.show_bones = True, False, False
    space.shading.color_type = "MATERIAL"
    view = space.region_3d
    view.view_location, view.view_distance = (0.3, 0, 0.95), 3.4
    view.view_rotation = Euler((1.45, 0, 0.35)).to_quaternion()
    yield
    yield
    viewport("UI")[1].active_panel_category = "Kinegraph"
    yield from shoot("empty")


def downloading():
    """It comes first, since the text encoder stays loaded."""
    with inside():
        ops.add_beat(prompt="stand", seconds=1)
    shot, graphs = bpy.context.scene.kinegraph.shot, state().graphs
    (HERE / "text.npy").write_bytes(hub.npy([[0.5] * hub.WIDTH]))
    with hub.serving(hub.text_encoder() | hub.checkpoint(), HERE / "downloads") as asked:
        yield from click(*GENERATE)
        yield from until(lambda: graphs[shot.key].errors, "a refusal")
        yield from shoot("offline")
        assert not asked and "Allow Online Access" in graphs[shot.key].errors[0]
        yield from press("ESC")
        yield from click(*ALLOW_ONLINE)
        assert bpy.app.online_access, "the panel's switch did not allow online access"
        yield from click(*GENERATE)
        yield from until(lambda: takes() and not state().task, "a take")
        assert len(asked) == 2
        with inside():
            shot.beats[0].model = "studio/tiny"
            ops.set_parameter(node="beat1", parameter="steps", value="2")
            ops.set_parameter(node="beat1_prompt", parameter="embedding", value=str(HERE / "text.npy"))
        yield from click(*GENERATE)
        yield from until(lambda: graphs[shot.key].request, "a request for consent")
        yield from shoot("consent")
        assert len(asked) == 2
        yield from press("ESC")
        yield from click(*ACCEPT)
        yield from until(lambda: takes() == 2 and not state().task, "the downloaded model's take")
    bpy.context.preferences.system.use_online_access = False
    with inside():
        ops.remove_shot()
    hero().animation_data_clear()


def generating():
    with inside():
        ops.add_beat("EXEC_DEFAULT", True, prompt="wave the right hand", seconds=30)
        ops.set_parameter(node="beat1", parameter="steps", value="200")
    yield from click(*GENERATE)
    assert state().task, "the Generate button started nothing"
    yield from shoot("progress")
    yield from press("ESC")
    assert not state().task and not takes(), "Esc did not cancel"
    with inside():
        ops.set_parameter(node="beat1", parameter="steps")
        bpy.context.scene.kinegraph.shot.beats[0].seconds = 3
        ops.add_beat("EXEC_DEFAULT", True, prompt="walk forward", seconds=2)
        ops.add_beat("EXEC_DEFAULT", True, seconds=2)
    yield from click(*PROMPT)
    for letter in "jump":
        send(letter.upper(), "PRESS", unicode=letter)
        send(letter.upper(), "RELEASE")
    yield from press("RET")
    assert 'text = "jump"' in bpy.context.scene.kinegraph.shot.text, "the typed prompt is not in the graph"
    yield from click(*GENERATE)
    yield from until(lambda: takes() and not state().task, "a take")
    bpy.context.scene.frame_set(30)
    yield from shoot("beats")
    yield from move(on_screen(place(HAND)) - Vector((250, 0)))
    yield from press("Z", ctrl=True)
    assert not takes(), "one undo did not remove the result"
    yield from press("Z", ctrl=True, shift=True)
    assert takes() == 1


def posing():
    bpy.context.scene.frame_set(30)
    with inside():
        ops.start_posing()
        bpy.ops.ed.undo_push(message="Frame")
    yield from shoot("handles")
    before = place(HAND)
    yield from drag(HAND, (20, 90), ending="ESC")
    assert (place(HAND) - before).length < 1e-4, "Esc did not take the drag back"
    yield from drag(HAND, (30, 120))
    raised = place(HAND)
    yield from press("C", ctrl=True)
    yield from press("Z", ctrl=True)
    assert (place(HAND) - before).length < 1e-3, "undo did not take the drag back"
    yield from press("V", ctrl=True)
    assert (place(HAND) - raised).length < 1e-3, "the pose was not pasted"
    yield from drag(HAND, (10, 30))
    yield from press("RET")
    assert not any(handle.active for handle in state().posing.poser.handles()), "Enter did not set the base"
    posed, turned = place(HAND), hero().pose.bones[HAND].matrix.to_quaternion()
    start = on_screen(posed)
    yield from move(start + Vector((2, 0)))
    yield from move(start)
    send("LEFTMOUSE", "PRESS")
    yield
    for across in (30, 60):
        pointer[0] = round(start.x + across)
        send("MOUSEMOVE", "NOTHING", ctrl=True)
        yield
        yield
    send("LEFTMOUSE", "RELEASE")
    yield
    yield
    angle = turned.rotation_difference(hero().pose.bones[HAND].matrix.to_quaternion()).angle
    assert angle > 0.1 and (place(HAND) - posed).length < 0.01, "a drag with Ctrl did not turn the hand in place"
    yield from press("I")
    for frame in (1, 30):
        bpy.context.scene.frame_set(frame)
    assert (place(HAND) - posed).length < 0.01, "I keyed nothing"


def recording():
    action = hero().animation_data.action.name
    # They would move the buttons.
    for opened in state().graphs.values():
        opened.warnings.clear()
        opened.readings.clear()
    viewport()[0].tag_redraw()
    yield from click(*RECORD)
    assert state().posing.poser.recorded == 1, "the Record button started nothing"
    yield from drag("pelvis", (0, -60))
    yield from drag(HAND, (20, -40))
    yield from drag("head", (15, -5))
    assert state().posing.poser.recorded == 4
    yield from shoot("recording")
    send("ESC", "PRESS")
    yield from until(lambda: takes() == 2 and not state().task, "the recorded take")
    yield from shoot("recorded")
    yield from press("Z", ctrl=True)
    assert (takes(), hero().animation_data.action.name) == (1, action), "one undo did not remove the whole take"
    with inside():
        ops.stop_posing()


def graph():
    path = HERE / "shot.toml"
    with inside():
        ops.generate()
    yield from until(lambda: not state().task, "a result")
    with inside():
        ops.save_graph(filepath=str(path))
        ops.show_graph()
    yield from until(lambda: path.exists() and not state().task, "the file")
    count = takes()
    path.write_text(path.read_text().replace('"jump"', '"kick"'))
    yield from until(lambda: "kick" in bpy.context.scene.timeline_markers, "the outside edit's result")
    assert takes() == count, "following a file must not bake"
    editor = next(each for each in window().screen.areas if each.type == "NODE_EDITOR")
    yield from move((editor.x + 30, editor.y + 30))
    yield from press("SPACE", ctrl=True)
    yield from press("HOME")
    yield
    yield from shoot("graph")
    tree = bpy.context.scene.kinegraph.shot.tree
    for node in tree.nodes:
        node.select = node.name == "beat1_prompt"
    yield from press("D", shift=True)
    yield from press("RET")
    yield from until(lambda: "beat1_prompt_2" in bpy.context.scene.kinegraph.shot.text, "the copied node")
    yield from press("SPACE", ctrl=True)


def panels():
    """What the other parts do not draw."""
    with inside():
        ops.new_shot()
        ops.add_beat(prompt="reach for the table")
        bpy.ops.mesh.primitive_cube_add(size=0.4, location=(-0.4, -0.5, 0.8))
        bpy.ops.object.empty_add(radius=0.1, location=(-0.3, -0.4, 1))
        rigs.activate(hero())
        ops.add_guide(object="Empty", prop="Cube")
        ops.pin_pose(at=0.2)
        ops.add_edit(type="Hands")
        bpy.ops.object.mode_set(mode="POSE")
        ops.start_posing()
    yield from drag(HAND, (-30, 60))
    yield from press("C", ctrl=True)
    assert state().copied_pose, "Ctrl+C is not ours in Pose Mode"
    with inside():
        ops.show_graph()
    yield
    editor = next(each for each in window().screen.areas if each.type == "NODE_EDITOR")
    yield from move((editor.x + 300, editor.y + 200))
    yield from press("A", shift=True)
    yield from shoot("add")
    count = len(bpy.context.scene.kinegraph.shot.tree.nodes)
    yield from press("RET")
    yield from move((editor.x + 320, editor.y + 180))
    yield from press("LEFTMOUSE")
    assert bpy.context.scene.kinegraph.shot.text.count("[nodes.") == count + 1, "the Add menu added no node"
    settings = bpy.context.preferences.addons["bl_ext.user_default.kinegraph"].preferences

    def draw_settings(popover, context):
        settings.layout = popover.layout
        settings.draw(context)

    popups = {
        "rig": lambda: bpy.ops.wm.call_panel(name="KINEGRAPH_PT_rig"),
        "library": lambda: bpy.ops.wm.call_panel(name="KINEGRAPH_PT_extras"),
        "guide": lambda: ops.add_guide("INVOKE_DEFAULT"),
        "preferences": lambda: bpy.context.window_manager.popover(draw_settings, ui_units_x=24),
    }
    for name, show in popups.items():
        yield from move((300, 750))
        with inside():
            show()
        yield from shoot(name)
        yield from move((900, 820))
        yield from press("ESC")


def disabling():
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.kinegraph")
    yield from shoot("disabled")


def script():
    chosen = sys.argv[sys.argv.index("--") + 1 :]
    parts = (downloading, generating, posing, recording, graph, panels, disabling)
    for part in (set_up, *(each for each in parts if not chosen or each.__name__ in chosen)):
        yield from part()
        print("passed", part.__name__, flush=True)


def step(steps=script()):  # noqa: B008
    try:
        next(steps)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        subprocess.run(["scrot", "-o", HERE / "screenshots" / "failure.png"])
        sys.stderr.flush()
        os._exit(1)
    return 0.2


PROMPT, GENERATE, RECORD = (130, 182), (130, 379), (130, 523)
ALLOW_ONLINE, ACCEPT = (60, 520), (130, 520)
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.app.timers.register(step, first_interval=1, persistent=True)
