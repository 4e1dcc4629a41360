//! The editable bone map file.

use kinegraph_motion::humanoid::{parse_map, write_map};

use super::rigs::{self, A_POSE};

const FROZEN: &str = include_str!("../frozen/bone_map_1.toml");

fn error_after(old: &str, new: &str) -> String {
    assert!(FROZEN.contains(old));
    parse_map(&FROZEN.replacen(old, new, 1), &rigs::UE4.build(A_POSE).skeleton)
        .unwrap_err()
        .to_string()
}

#[test]
fn every_map_survives_being_written_and_read() {
    for rig in rigs::ALL {
        let character = rig.character(A_POSE);
        let text = write_map(&character.skeleton, character.humanoid.as_ref());
        assert_eq!(
            parse_map(&text, &character.skeleton).ok(),
            character.humanoid,
            "{}",
            rig.name
        );
    }
}

#[test]
fn repeated_empty_and_awkward_names_survive() {
    let mut character = (*rigs::SPARSE.character(A_POSE)).clone();
    let names = ["", "bone", "say \"hi\"\n[left] \\"].into_iter().cycle();
    character
        .skeleton
        .joints
        .iter_mut()
        .zip(names)
        .for_each(|(joint, name)| joint.name = name.into());
    let text = write_map(&character.skeleton, character.humanoid.as_ref());
    assert_eq!(parse_map(&text, &character.skeleton).ok(), character.humanoid);
}

#[test]
fn the_frozen_map_still_reads_however_it_was_saved() {
    let character = rigs::UE4.character(A_POSE);
    let plain = FROZEN.replace('\r', "");
    let variants = [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace('\n', "\r"),
        plain.replace("\"pelvis\"", "' Pelvis'"),
    ];
    for text in variants.iter().chain([&plain]) {
        assert_eq!(parse_map(text, &character.skeleton).ok(), character.humanoid);
    }
}

#[test]
fn helper_bones_that_are_left_out_are_found_and_empty_ones_are_not() {
    let character = rigs::UE4.character(A_POSE);
    let main_joints = FROZEN.split("[ik]").next().unwrap();
    assert_eq!(parse_map(main_joints, &character.skeleton).unwrap().ik.len(), 5);
    assert!(
        parse_map(&format!("{main_joints}[ik]"), &character.skeleton)
            .unwrap()
            .ik
            .is_empty()
    );
}

#[test]
fn mistakes_are_reported_with_their_line_and_a_fix() {
    let cases = [
        (
            "\"pelvis\"",
            "\"pelvs\"",
            "line 7: the rig has no joint called \"pelvs\"; did you mean \"pelvis\"?",
        ),
        (
            "hips =",
            "hip =",
            "line 7: unknown key `hip` in the top of the file; did you mean \"hips\"?",
        ),
        ("\"pelvis\"", "pelvis", "line 7: this is not valid TOML"),
        ("\"pelvis\"", "3", "line 7: `hips` takes joint names in quotes"),
        ("\"pelvis\"", "\"\"", "line 7: every body has a `hips`"),
        (
            "format = 1",
            "format = 2",
            "line 4: this Kinegraph reads bone maps with `format = 1`",
        ),
        ("\"calf_r\"", "\"calf_l\"", "is both left_shin and right_shin"),
        (
            "\"spine_01\", \"spine_02\"",
            "\"spine_02\", \"spine_01\"",
            "line 8: \"spine_01\" should hang from \"spine_02\"",
        ),
    ];
    for (old, new, expected) in cases {
        let message = error_after(old, new);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_blank_map_lists_every_joint_and_no_truncation_panics() {
    let skeleton = rigs::UE4.build(A_POSE).skeleton;
    let blank = write_map(&skeleton, None);
    assert!(skeleton.joints.iter().all(|joint| blank.contains(&joint.name)));
    assert!(parse_map(&blank, &skeleton).unwrap_err().to_string().contains("`hips`"));
    for end in (0..FROZEN.find("[right]").unwrap()).step_by(7) {
        assert!(parse_map(&FROZEN[..end], &skeleton).is_err());
    }
}
