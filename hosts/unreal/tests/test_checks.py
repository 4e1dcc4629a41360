"""The checks themselves can fail, and the stand-in has the traps that the plugin must avoid."""

import ast
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import kinegraph
import pytest
import skeletons
from stand_in import Crash, state, unreal
from stand_in.strict import CLASSES, NEWER, lookup, model
from studio import character, sequence_with

PLUGIN = Path(os.environ["KINEGRAPH_UNREAL_PLUGIN"])
SOURCE = PLUGIN / "Content" / "Python" / "kinegraph_unreal"
MISTAKES = [
    "unreal.AnimSequenze()",
    "animation.get_length()",
    "animation.controller.set_number_of_frames(3)",
    "animation.controller.set_frame_rate()",
    "animation.controller.open_bracket('title', transact=False)",
    "animation.set_editor_property('enable_root_moton', True)",
    "animation.get_editor_property('skelton')",
    "animation.set_editor_property('enable_root_motion', 'yes')",
    "animation.set_editor_property('skeleton', unreal.Skeleton())",
    "animation.sequence_length = 2.0",
    "unreal.Transform(unreal.Vector(), unreal.Quat())",
]


def test_the_type_check_catches_each_planted_mistake_and_nothing_else(tmp_path):
    right = [
        "import unreal",
        "animation = unreal.AnimSequence()",
        "animation.set_editor_property('force_root_lock', True)",
    ]
    (tmp_path / "planted.py").write_text("\n".join(right + MISTAKES))
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "planted.py"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()
    flagged = {int(line.split(":")[1]) for line in lines if ": error:" in line}
    assert flagged == set(range(len(right) + 1, len(right) + len(MISTAKES) + 1))


@pytest.mark.parametrize(("release", "wrong_lines"), [("0.1", {5, 6}), ("0.2.1", {6})])
def test_an_older_version_allows_a_newer_call_only_behind_a_feature_test(tmp_path, release, wrong_lines):
    planted = [
        "import unreal",
        "animation = unreal.AnimSequence()",
        'if hasattr(unreal.AnimSequence, "get_retarget_source_asset"):',
        "    animation.get_retarget_source_asset()",
        "unreal.LevelSequenceEditorBlueprintLibrary.force_update()",
        "unreal.ControlRigSequencerLibrary.load_anim_sequence_into_control_rig_section_with_range",
    ]
    (tmp_path / "planted.py").write_text("\n".join(planted))
    check, folder = Path(__file__).parents[1] / "checks/older.py", Path(os.environ["KINEGRAPH_UNREAL_OLDER"], release)
    done = subprocess.run([sys.executable, check, folder, tmp_path], capture_output=True, text=True)
    flagged = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    assert (done.returncode, flagged) == (1, wrong_lines)


def nodes(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def test_only_the_editor_package_imports_unreal():
    def imported(node):
        return [alias.name for alias in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", "")]

    users = [path for path in SOURCE.rglob("*.py") if any("unreal" in imported(node) for node in nodes(path))]
    assert {path.parent for path in users} == {SOURCE / "editor"}


def test_each_feature_test_names_a_call_in_the_stubs_that_the_old_version_lacks():
    calls = [node for path in SOURCE.glob("editor/*.py") for node in nodes(path) if isinstance(node, ast.Call)]
    tested = [(call.args[0].attr, call.args[1].value) for call in calls if ast.unparse(call.func) == "hasattr"]
    assert all(lookup(owner, "methods", name) for owner, name in tested)
    assert {name for _, name in tested} == NEWER


def test_the_built_plugin_is_content_only_and_holds_its_library():
    descriptor = json.loads((PLUGIN / "Kinegraph.uplugin").read_text())
    assert descriptor["CanContainContent"] and "Modules" not in descriptor
    assert descriptor["VersionName"] == kinegraph.version()
    assert kinegraph.library_path().is_relative_to(PLUGIN)


def test_the_build_replaces_only_its_own_folder(tmp_path):
    def build():
        environment = os.environ | {"KINEGRAPH_LIBRARY": str(kinegraph.library_path())}
        return subprocess.run(
            [sys.executable, Path(__file__).parents[1] / "build", tmp_path], env=environment
        ).returncode

    asset, stale = tmp_path / "Kinegraph/Content/Mine.uasset", tmp_path / "Kinegraph/Content/Python/stale.py"
    asset.parent.mkdir(parents=True)
    asset.write_text("mine")
    assert build() == 1
    (stale.parent / "kinegraph_unreal").mkdir(parents=True)
    stale.touch()
    assert build() == 0
    assert asset.read_text() == "mine" and not stale.exists()


def test_the_stand_in_refuses_a_model_that_differs_from_the_stubs():
    assert "AnimSequence" in CLASSES
    for members in ({"get_length": lambda self: 0}, {"set_retarget_source_asset": lambda self, mesh: None}):
        with pytest.raises(TypeError, match="stubs"):
            model(type("AnimSequence", (), members))


def test_the_stand_in_is_strict(studio):
    animation = unreal.AnimSequence()
    for mistake in MISTAKES:
        with pytest.raises(Exception):  # noqa: B017
            exec(mistake, {"unreal": unreal, "animation": animation})
    crashes = []

    def elsewhere():
        with pytest.raises(Crash) as crash:
            unreal.log("from a worker")
        crashes.append(crash)

    thread = threading.Thread(target=elsewhere)
    thread.start()
    thread.join()
    assert crashes


def test_the_stand_in_has_the_documented_traps(studio):
    mesh, tools, factory = skeletons.mesh(), unreal.AssetTools(), unreal.AnimSequenceFactory()
    factory.target_skeleton = mesh.skeleton
    animation = tools.create_asset("A", "/Game", unreal.AnimSequence, factory)
    controller, keys = animation.controller, ([unreal.Vector()] * 2, [unreal.Quat()] * 2, [unreal.Vector()] * 2)
    controller.open_bracket("title")
    controller.set_frame_rate(unreal.FrameRate(24, 1))
    assert "Incompatible" in state.errors.pop()
    assert controller.set_bone_track_keys("pelvis", *keys) and not animation._tracks
    assert controller.add_bone_curve("pelvis") and not controller.add_bone_curve("pelvis")
    for name, folder in (("A", "/Game"), ("B", "/Game//Folder")):
        with pytest.raises(Crash):
            tools.create_asset(name, folder, unreal.AnimSequence, factory)

    sequence, binding = sequence_with(character(mesh), {})
    section = binding.add_track(unreal.MovieSceneSkeletalAnimationTrack).add_section()
    section.params.animation = animation
    assert section.params.animation is None
    rigs, arguments = unreal.ControlRigSequencerLibrary, (unreal.World(), sequence, unreal.FKControlRig)
    mine = rigs.find_or_create_control_rig_track(*arguments, binding)
    assert rigs.find_or_create_control_rig_track(*arguments, binding) is mine
    assert rigs.bake_to_control_rig(*arguments, None, False, 0.0, binding)
    assert mine not in binding._tracks and not section.is_active()
