"""AnimSequences and montages, and whose they are."""

from fractions import Fraction

import pytest
import skeletons
from stand_in import state, unreal
from stand_in.assets import register
from stand_in.values import Name
from studio import asset, beat, delete, duplicate, fill, shown

FOLDER = "/Game/Kinegraph/Shot"


def written():
    return sorted(each.get_name() for path, each in state.assets.items() if path.startswith("/game/kinegraph"))


def test_each_beat_gets_an_asset_and_a_montage_beside_the_full_sequence(studio):
    mesh = skeletons.mesh()
    whole = studio.generate(mesh, beat("walk forward", 2.0), beat("run forward"))
    assert written() == [
        "AM_Shot_run_forward",
        "AM_Shot_walk_forward",
        "AS_Shot",
        "AS_Shot_run_forward",
        "AS_Shot_walk_forward",
    ]
    assert all(each._saved for path, each in state.assets.items() if path.startswith("/game/kinegraph"))
    walk, run = asset(f"{FOLDER}/AS_Shot_walk_forward"), asset(f"{FOLDER}/AS_Shot_run_forward")
    assert (whole._rate, whole._frames, walk._frames, run._frames) == (30, 89, 60, 29)
    assert asset(f"{FOLDER}/AM_Shot_run_forward")._source is run
    assert whole._enable_root_motion and whole._retarget_source_asset is mesh

    # The second starts at the origin, in the pose that the first ends in.
    assert run._tracks["root"][0][0] == pytest.approx((0, 0, 0), abs=0.01)
    for name in ("pelvis", "calf_l", "hand_r"):
        assert run._tracks[name][0][0] == pytest.approx(walk._tracks[name][-1][0], abs=0.01)
        assert abs(sum(a * b for a, b in zip(run._tracks[name][0][1], walk._tracks[name][-1][1], strict=True))) > 0.9999
    pose = skeletons.at_key(mesh, whole, 40)
    assert pose["ik_foot_l"][0] == pytest.approx(pose["foot_l"][0], abs=0.01)
    assert any("Check" in line and "slide" in line for line in state.log + state.warnings)


def test_sync_markers_and_contact_curves_tell_where_the_feet_are(studio):
    mesh = skeletons.mesh()
    walk = studio.generate(mesh, beat("walk forward", 3.0))
    markers = [(str(marker.marker_name), marker.time) for marker in walk._notify_tracks[Name("Kinegraph")]]
    sides = "".join(name for name, _ in markers)
    assert len(sides) >= 3 and "LL" not in sides and "RR" not in sides
    for name, time in markers:
        curve = {round(at * 30): value for at, value in walk._curves[f"contact_{name.lower()}"]}
        assert (curve[round(time * 30) - 1], curve[round(time * 30)]) == (0, 1)
    keys = [(round(at * 30), value) for at, value in walk._curves["contact_heel_l"]]
    stances = [(start, end) for (start, a), (end, b) in zip(keys, keys[1:], strict=False) if a == b == 1]
    assert stances
    for start, end in stances:
        assert skeletons.gap(skeletons.at_key(mesh, walk, start), skeletons.at_key(mesh, walk, end), ["foot_l"]) < 0.5


def test_in_place_keeps_the_root_still(studio):
    walk = studio.generate(skeletons.mesh(), beat("walk forward", 2.0), Travel="In place")
    assert len(set(walk._tracks["root"])) == 1 and not walk._enable_root_motion


@pytest.mark.parametrize(("default", "fps"), [(24, 30), (25, 30), (Fraction(30000, 1001), 30), (60, 30), (30, 60)])
def test_an_asset_is_compressed_at_its_own_rate_and_the_projects_stays(studio, default, fps):
    state.default_rate = Fraction(default)
    whole = studio.generate(skeletons.mesh(), beat("wave"), Frame_rate=str(fps))
    assert (whole._rate, whole._target_rate()) == (fps, fps)
    assert state.default_rate == default and not state.settings_saved


def test_the_projects_rate_is_restored_when_an_asset_cannot_be_created(studio):
    state.default_rate = Fraction(24)
    said = studio.do("Generate...", {"Folder": "/Nowhere", "Beats": [beat("wave")]}, on=[skeletons.mesh()])
    assert "could not create" in said and state.default_rate == 24


def test_an_asset_that_gets_another_target_rate_is_refused_before_it_can_crash(studio, monkeypatch):
    state.default_rate = Fraction(24)
    monkeypatch.setattr(unreal.AnimationSettings, "set_editor_property", lambda *_: None)
    said = studio.do("Generate...", {"Name": "Shot", "Beats": [beat("wave")]}, on=[skeletons.mesh()])
    assert "Default Frame Rate to 30" in said and asset(f"{FOLDER}/AS_Shot")._writes == 0


def test_another_frame_rate_gets_new_assets_and_leaves_the_old(studio):
    old = studio.generate(skeletons.mesh(), beat("wave"))
    said = studio.do("Edit Shot...", {"Frame rate": "60"}, on=[old])
    assert "AS_Shot is fixed at 30 fps" in said and "AS_Shot1" in said
    new = asset(f"{FOLDER}/AS_Shot1")
    assert (old._rate, old._writes, new._rate, new._target_rate()) == (30, 1, 60, 60)
    assert asset(f"{FOLDER}/AM_Shot_wave1")._source is asset(f"{FOLDER}/AS_Shot_wave1")
    assert "is fixed at" not in studio.do("Re-roll Beat", on=[new]) and new._writes == 2


def test_keys_at_another_rate_are_replaced_in_place_if_the_target_rate_fits(studio):
    whole = studio.generate(skeletons.mesh(), beat("wave"))
    whole._rate = Fraction(24)
    studio.do("Re-roll Beat", on=[whole])
    assert (whole._rate, whole._writes) == (30, 2)


def test_regenerating_writes_in_place_and_keeps_the_animators_additions(studio):
    whole = studio.generate(skeletons.mesh(), beat("walk forward", 2.0))
    whole._curves[Name("blink")], whole._notify_tracks[Name("Sounds")] = [(0.5, 1.0)], [unreal.AnimSyncMarker("X", 0.5)]
    before, names, keys = whole._tracks["calf_l"], written(), len(whole._curves["contact_l"])
    studio.do("Regenerate", on=[whole])
    assert whole._writes == 1
    studio.do("Re-roll Beat", on=[whole])
    assert whole._writes == 2 and whole._tracks["calf_l"] != before and written() == names
    assert (
        whole._curves["blink"] and whole._notify_tracks[Name("Sounds")] and len(whole._curves["contact_l"]) < 2 * keys
    )


def test_a_montage_that_no_longer_fits_is_left_and_followed_by_another(studio):
    whole = studio.generate(skeletons.mesh(), beat("wave"))
    assert "AM_Shot_wave no longer fits" in studio.do("Edit Beat...", {"Duration": 1.5}, on=[whole])
    assert asset(f"{FOLDER}/AM_Shot_wave1").get_play_length() == asset(f"{FOLDER}/AS_Shot_wave").get_play_length()


def test_an_asset_that_we_did_not_make_is_never_written(studio):
    theirs = register(unreal.AnimSequence(), f"{FOLDER}/AS_Shot_wave")
    studio.generate(skeletons.mesh(), beat("wave"))
    assert theirs._writes == 0 and asset(f"{FOLDER}/AS_Shot_wave1")._writes == 1

    # Nor is their copy of one of ours, even where another of ours was.
    copy = duplicate(asset(f"{FOLDER}/AS_Shot_wave1"), f"{FOLDER}/AS_Shot")
    tracks = dict(copy._tracks)
    studio.do("Re-roll Beat", on=[asset(f"{FOLDER}/AS_Shot_wave1")])
    assert copy._tracks == tracks and theirs._writes == 0
    assert asset(f"{FOLDER}/AS_Shot1")._tracks != tracks


def test_a_deleted_assets_name_is_not_used_again(studio):
    delete(studio.generate(skeletons.mesh(), beat("wave")))
    studio.do("Regenerate", on=[asset(f"{FOLDER}/AS_Shot_wave")])
    assert "AS_Shot1" in written()


def test_names_and_folders_are_made_safe_or_refused_with_the_form_kept(studio):
    def second_try(form):
        assert shown(shown(form, "Beats")[0], "Prompt") == 'wave/"hello" to Çelik?.'
        fill(form, {"Folder": " \\All\\Game//Anim/ "})

    first = {"Name": "../Ünï shot", "Folder": "/Game/My Anims", "Beats": [beat('wave/"hello" to Çelik?.')]}
    assert "cannot hold assets" in studio.do("Generate...", first, second_try, on=[skeletons.mesh()])
    assert asset("/Game/Anim/Ünï_shot/AS_Ünï_shot_wave_hello_to_Çelik")
    assert (state.project / "Kinegraph/Ünï_shot/shot.toml").is_file()


def test_a_shots_name_cannot_be_taken_twice(studio):
    mesh = skeletons.mesh()
    studio.generate(mesh, beat("wave"))
    said = studio.do("Generate...", {"Name": "SHOT", "Beats": [beat("jump")]}, lambda form: False, on=[mesh])
    assert "already a shot named SHOT" in said


def test_a_failed_check_is_shown_before_anything_is_written(studio):
    studio.press("Generate...", {"Beats": [beat("run forward", 2.0)], "Foot lock": False}, on=[skeletons.mesh()])
    studio.wait()
    assert "Check failed" in state.dialogs[0] and "foot slide" in state.dialogs[0].lower()
    assert written() == [] and not (state.project / "Kinegraph").exists()

    # The form opens as it was left.
    studio.do("Generate...", {}, on=state.selected_assets)
    assert "AS_manny_Shot_run_forward" in written()


def test_a_bone_that_the_skeleton_asset_lacks_is_reported(studio):
    mesh = skeletons.mesh()
    del mesh._skeleton._bones[Name("ball_l")]
    assert "such as `ball_l`" in studio.do("Generate...", {"Beats": [beat("wave")]}, on=[mesh])


def test_an_asset_that_cannot_be_saved_is_reported_and_saved_on_the_next_try(studio):
    whole = studio.generate(skeletons.mesh(), beat("wave"))
    state.unwritable = {f"{FOLDER}/AS_Shot"}
    assert "AS_Shot could not be saved" in studio.do("Re-roll Beat", on=[whole])
    state.unwritable = set()
    studio.do("Regenerate", on=[whole])
    assert whole._saved and len(written()) == 3
