//! The ways in which BVH files are spelled.

use glam::Vec3;
use kinegraph_formats::{Positions, ReadOptions};

use super::fixtures::{
    assert_near, assert_refused, assert_same_motion, assert_warns, clip_of, position, read, try_read,
};

const ARM: &str = "HIERARCHY
ROOT base
{
  OFFSET 0 0 0
  CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
  JOINT elbow
  {
    OFFSET 0 100 0
    CHANNELS 2 Xrotation Zrotation
    End Site
    {
      OFFSET 0 50 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.033333
0 0 0 10 20 30 0 0
90 90 0 0 0 0 90 90.0
";

#[test]
fn each_joint_has_its_own_channels_in_its_own_order() {
    let clip = clip_of("arm.bvh", ARM);
    assert_near(position(&clip, 0, "elbow_End"), Vec3::new(0.1, 1.7, 0.3));
    assert_near(position(&clip, 1, "elbow"), Vec3::Z);
    assert_near(position(&clip, 1, "elbow_End"), Vec3::new(0.0, -0.5, 1.0));
    let swapped = clip_of("arm.bvh", ARM.replace("2 Xrotation Zrotation", "2 Zrotation Xrotation"));
    assert_near(position(&swapped, 1, "elbow_End"), Vec3::new(0.5, 0.0, 1.0));
}

#[test]
fn position_channels_count_once_whether_they_replace_or_add() {
    let with_channel = |value: &str| {
        let text = ARM.replace("2 Xrotation Zrotation", "3 Yposition Xrotation Zrotation");
        text.replace("30 0 0", &format!("30 {value} 0 0"))
            .replace("0 90 90.0", &format!("0 {value} 90 90"))
    };
    for value in ["100", "0"] {
        assert_same_motion(&clip_of("arm.bvh", with_channel(value)), &clip_of("arm.bvh", ARM));
    }
    for (value, positions, height) in [("100", Positions::Add, 2.2), ("0", Positions::Replace, 0.2)] {
        let options = ReadOptions {
            positions: Some(positions),
            ..ReadOptions::default()
        };
        let clip = try_read("arm.bvh", with_channel(value), &options)
            .unwrap()
            .clip
            .unwrap();
        assert_near(position(&clip, 0, "elbow"), Vec3::new(0.1, height, 0.3));
    }
}

#[test]
fn a_root_offset_is_added_only_when_that_puts_the_body_on_the_floor() {
    let hanging = ARM
        .replace("OFFSET 0 0 0", "OFFSET 0 150 0")
        .replace(" 100 0", " -100 0")
        .replace(" 50 0", " -50 0");
    for height in ["0", "150"] {
        let rows = format!("0 0 0 0 {height} 0 0 0\n").repeat(2);
        let text = format!("{}0.04\n{rows}", hanging.split("0.033333").next().unwrap());
        assert_near(position(&clip_of("leg.bvh", text), 0, "elbow_End"), Vec3::ZERO);
    }
}

#[test]
fn names_may_hold_spaces_and_colons_or_be_end_and_bones_may_have_no_length() {
    let text = ARM
        .replace("ROOT base", "ROOT rig:Bip01 Pelvis")
        .replace("JOINT elbow", "JOINT End")
        .replace(" 100 ", " 0 ");
    let clip = clip_of("arm.bvh", text);
    assert_near(position(&clip, 0, "End"), position(&clip, 0, "rig:Bip01 Pelvis"));
    let twins = clip_of("arm.bvh", ARM.replace("elbow", "base"));
    assert_eq!(twins.character.skeleton.joints[1].name, "base_2");
}

#[test]
fn spellings_and_encodings_do_not_matter() {
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(ARM.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', " \n\n").replace(' ', "\t"),
        format!("\u{feff}{ARM}\u{1a}"),
        ARM.to_lowercase(),
        ARM.replace("\n{", " {").replace(": ", ":"),
        ARM.replace("100", "1.0E+2").replace("90.0", "9e1"),
        ARM.replace('.', ","),
        ARM.replace("10 20", "10\n20"),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16[2..].to_vec(), utf16])
    {
        let contents = read("ARM.BVH", bytes);
        assert_eq!(contents.report.warnings, [""; 0]);
        assert_same_motion(&contents.clip.unwrap(), &clip_of("arm.bvh", ARM));
    }
}

#[test]
fn rounded_frame_times_give_the_rate_that_was_meant() {
    let rates = [
        ("0.033333", 30.0),
        (".033", 30.0),
        ("0.033300", 30.0),
        ("0.008333", 120.0),
        ("8.33333e-03", 120.0),
    ];
    let others = [
        ("0.0416667", 24.0),
        ("0.04", 25.0),
        ("0.0333667", 30.0 / 1.001),
        ("0.0138889", 72.0),
        ("0.4", 2.5),
    ];
    for (written, fps) in rates.into_iter().chain(others) {
        assert_eq!(
            clip_of("arm.bvh", ARM.replace("0.033333", written)).fps,
            fps,
            "{written}"
        );
    }
}

#[test]
fn a_count_that_is_off_by_a_frame_or_two_is_ordinary() {
    for declared in [0, 1, 3, 4] {
        let contents = read("arm.bvh", ARM.replace("s: 2", &format!("s: {declared}")));
        assert_eq!(contents.report.warnings, [""; 0]);
        assert!(contents.report.notes[0].contains("but holds 2"));
        assert_eq!(contents.clip.unwrap().frame_count(), 2);
    }
    let contents = read("arm.bvh", ARM.replace(" 90 90.0", " -"));
    assert_warns(&contents, "holds 1 and part of another");
    assert_eq!(contents.clip.unwrap().frame_count(), 1);
    for declared in ["s: 5", "s: 900000"] {
        assert_refused("arm.bvh", ARM.replace("s: 2", declared), &["set `Frames` to 2"]);
    }
}

#[test]
fn faults_name_the_line_joint_and_frame() {
    assert_refused(
        "arm.bvh",
        ARM.replace("90.0", "9O.0"),
        &["line 20", "`elbow`", "frame 1"],
    );
    assert_refused(
        "arm.bvh",
        ARM.replace("30 0 0", "30 0"),
        &["line 19", "frame 0 has 7 values", "8 channels"],
    );
    assert_refused(
        "arm.bvh",
        ARM.replace("30 0 0", "30 0 0 0"),
        &["line 19", "frame 0 has 9 values"],
    );
    assert_refused(
        "arm.bvh",
        ARM.replace("2 Xrotation", "2 Wrotation"),
        &["line 9", "Wrotation"],
    );
    assert_refused(
        "arm.bvh",
        ARM.replace("}\nMOTION", "MOTION"),
        &["line 15", "closes `base`"],
    );
    assert_refused("arm.bvh", ARM.replace("0.033333", "0"), &["line 18", "Frame Time"]);
    assert_refused("arm.bvh", ARM.replace("10 20", "1e30 20"), &["`base` at frame 0"]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    assert_refused("arm.bvh", ARM.replace("s: 2", "s: 4000000000"), &["limit of 1000000"]);
    assert_refused(
        "deep.bvh",
        format!("HIERARCHY\nROOT a {{\n{}", "JOINT a {\n".repeat(100_000)),
        &["10000 joints"],
    );
    kinegraph_formats::check_frames(3600 * 120, 200).unwrap();
}
