//! Rigs that name a user's own controls.

use glam::{Quat, Vec3};
use kinegraph_motion::{Clip, Transform};
use kinegraph_rig::{BakeOptions, Control, Limbs, Parent, Rig, Role, RotationMode, bake};

use crate::fixtures::*;

/// The generated rig with other names, pivots and axes, a head that ignores the neck, and a thigh that aims.
fn studio_rig(clip: &Clip) -> Rig {
    let mut rig = Rig::for_clip(clip).unwrap();
    let mut random = random(3);
    for control in &mut rig.controls {
        control.rest_rotation = Quat::from_scaled_axis(2.0 * random());
        match control.name.as_str() {
            "left_foot_ik" | "hips" => control.rest_position = Some(random()),
            "head" => (control.orient, control.orient_weight) = (Some("hips".into()), 0.5),
            "left_index_1" => control.parent = Parent::Joint("left_hand".into()),
            "left_knee_pole" => control.parent = Parent::Control("left_foot_ik".into()),
            _ => {}
        }
    }
    let aiming = Control::new("thigh \"ik\".L", Role::Fk, Some("left_thigh"));
    rig.controls.push(Control {
        parent: Parent::Joint("hips".into()),
        aim: Some("foot_l".into()),
        ..aiming
    });
    rig.controls.reverse();
    rig
}

#[test]
fn a_rig_file_with_its_own_axes_and_spaces_plays_the_clip() {
    let clip = dance();
    let rig = studio_rig(&dance());
    assert_eq!(Rig::read(rig.write().as_bytes()).unwrap().write(), rig.write());
    let take = baked(&clip, Some(&Rig::read(rig.write().as_bytes()).unwrap()));
    for limbs in [Limbs::Fk, Limbs::Ik] {
        assert!(gap(&clip, &played(&take, &clip, limbs)) <= MILLIMETRE, "{limbs:?}");
    }
}

#[test]
fn channels_are_relative_to_rest_in_the_controls_own_axes() {
    let character = dance().character;
    let mut pose = turned(&character, &[("pelvis", Vec3::Y * 0.5)]);
    pose[0].translation.z += 2.0;
    let clip = Clip::new(character.clone(), 30.0, pose);
    let mut rig = Rig::generate(&character).unwrap();
    let hips = rig.controls.iter().position(|control| control.name == "hips").unwrap();
    // Its own Y points forwards, and its Z down.
    rig.controls[hips].rest_rotation = Quat::from_rotation_x(90_f32.to_radians());
    rig.controls[hips].rotation_mode = RotationMode::named("ZXY").unwrap();
    let track = &baked(&clip, Some(&rig)).tracks[hips];
    assert!(track.location.keys[0].1.truncate().abs_diff_eq(Vec3::Y * 2.0, 1e-5));
    assert!(
        track.rotation.keys[0]
            .1
            .truncate()
            .abs_diff_eq(Vec3::Z * -0.5_f32.to_degrees(), 1e-3)
    );
    let world: Transform = rig.place(&clip).unwrap()[hips];
    assert!(world.translation.abs_diff_eq(at(&clip, 0, "pelvis"), 1e-5));
}

#[test]
fn an_aiming_control_rolls_to_the_plane_in_which_its_limb_bends() {
    let character = dance().character;
    let clip = Clip::new(
        character.clone(),
        30.0,
        turned(&character, &[("calf_l", Vec3::new(1.0, 0.0, 0.5))]),
    );
    let mut rig = Rig::generate(&character).unwrap();
    rig.controls.insert(
        0,
        Control {
            aim: Some("foot_l".into()),
            ..Control::new("aim", Role::Fk, Some("thigh_l"))
        },
    );
    let hinge = rig.place(&clip).unwrap()[0].rotation * Vec3::X;
    assert!(hinge.abs_diff_eq(Vec3::new(1.0, 0.0, 0.5).normalize(), 1e-4), "{hinge}");
}

#[test]
fn a_leg_with_only_ik_and_an_angled_pole_reaches_its_foot() {
    let clip = dance();
    let mut rig = Rig::for_clip(&dance()).unwrap();
    let removed = ["left_thigh_fk", "left_shin_fk", "left_foot_fk"];
    rig.controls.retain(|control| !removed.contains(&control.name.as_str()));
    for control in &mut rig.controls {
        if matches!(&control.parent, Parent::Control(parent) if removed.contains(&parent.as_str())) {
            control.parent = Parent::Control("left_foot_ik".into());
        }
        control.pole_angle = if control.name == "left_knee_pole" { 40.0 } else { 0.0 };
    }
    let baked = bake(
        &clip,
        &BakeOptions {
            rig: Some(&rig),
            ..BakeOptions::default()
        },
    )
    .unwrap();
    let again = played(&baked.take, &clip, Limbs::Fk);
    for frame in 0..clip.frame_count() {
        let apart = |name: &str| at(&clip, frame, name).distance(at(&again, frame, name));
        let is_bent = at(&clip, frame, "thigh_l").distance(at(&clip, frame, "foot_l")) < 0.84;
        assert!(
            apart("ball_l") <= MILLIMETRE && (!is_bent || apart("calf_l") <= MILLIMETRE),
            "{frame}"
        );
    }
    // A plain IK limb cannot lock backwards, as this clip's does.
    assert!(baked.warnings[0].contains("calf_l"), "{:?}", baked.warnings);
}

#[test]
fn a_rig_that_cannot_be_solved_says_what_to_fix() {
    let clip = dance();
    type Spoil = fn(&mut Control);
    let cases: [(&str, Spoil, &str); 8] = [
        (
            "hips",
            |it| it.joint = Some("pelvsi".into()),
            "no such joint (the nearest is `pelvis`)",
        ),
        ("hips", |it| it.moves = false, "control `hips` misses `pelvis`"),
        (
            "hips",
            |it| it.parent = Parent::Control("head".into()),
            "hangs from something that it moves itself",
        ),
        ("hips", |it| it.joint = Some("head".into()), "no control moves `pelvis`"),
        (
            "head",
            |it| it.parent = Parent::Control("nobody".into()),
            "the rig has no such control",
        ),
        ("head", |it| it.role = Role::Ik, "only IK control of a hand or a foot"),
        ("head", |it| it.joint = None, "must have a `joint`"),
        ("head", |it| it.name = "hips".into(), "two controls are named `hips`"),
    ];
    for (name, spoil, words) in cases {
        let mut rig = Rig::generate(&clip.character).unwrap();
        spoil(rig.controls.iter_mut().find(|control| control.name == name).unwrap());
        let result = bake(
            &clip,
            &BakeOptions {
                rig: Some(&rig),
                ..BakeOptions::default()
            },
        );
        assert_says(result.clone(), words);
        assert_says(result, "fix the rig and bake again");
    }
}

#[test]
fn mistakes_in_a_rig_file_name_their_line() {
    let cases = [
        ("format = 2\n", "update Kinegraph"),
        ("[controls.a]\n", "must give its `format`"),
        ("format = 1\n", "there are no controls"),
        (
            "format = 1\n[controls.a]\njiont = 'x'\n",
            "line 3: `jiont` means nothing here; did you mean `joint`?",
        ),
        (
            "format = 1\n[controls.a]\nrotation_mode = 'XXY'\n",
            "line 3: `rotation_mode` must be",
        ),
        (
            "format = 1\n[controls.a]\nrest_rotation = [0, 0, 0, 0]\n",
            "line 3: `rest_rotation` must be",
        ),
        (
            "format = 1\n[controls.a]\nrest_position = [0, nan, 0]\n",
            "line 3: `rest_position` must be",
        ),
        ("format = 1\n[controls.a\n", "line 2: this is not valid TOML"),
    ];
    cases
        .into_iter()
        .for_each(|(text, words)| assert_says(Rig::read(text.as_bytes()), words));
    let windows = "\u{feff}format = 1\r\n[controls.\"手\"]\r\nrole = 'IK'\r\njoint = 'left_hand'\r\n";
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &wide] {
        assert_eq!(
            Rig::read(bytes).unwrap().controls,
            [Control::new("手", Role::Ik, Some("left_hand"))]
        );
    }
}
