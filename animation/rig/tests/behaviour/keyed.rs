//! Smooth curves for a rig that an editor has keyed by itself.

use glam::{Quat, Vec3};
use kinegraph_motion::Transform;
use kinegraph_rig::{KeyedControl, smooth_keys};

fn control(parent: Option<usize>, key: impl Fn(f32) -> [Vec3; 2]) -> KeyedControl {
    KeyedControl {
        parent,
        rest: Transform::new(Vec3::Y * 0.4, Quat::IDENTITY),
        reach: None,
        plants: false,
        keys: (0..90_u8).map(|frame| key(f32::from(frame))).collect(),
    }
}

#[test]
fn a_spin_that_wraps_round_becomes_one_line_and_a_swing_has_keys_on_its_extremes() {
    let spin = control(None, |frame| {
        [Vec3::ZERO, Vec3::Z * ((8.0 * frame + 180.0) % 360.0 - 180.0)]
    });
    let swing = control(Some(0), |frame| {
        [
            Vec3::ZERO,
            Vec3::X * 40.0 * (frame * std::f32::consts::TAU / 40.0).sin(),
        ]
    });
    let tracks = smooth_keys(&[spin, swing], 0.005).unwrap();
    let [spin, swing] = [0, 1].map(|at| &tracks[at].rotation.keys);
    assert!(spin.len() == 2 && (spin[1].1.z - 8.0 * 89.0).abs() < 0.1, "{spin:?}");
    let frames = Vec::from_iter(swing.iter().map(|key| key.0));
    assert!(
        frames.len() < 12 && [10.0, 30.0, 50.0, 70.0].iter().all(|it| frames.contains(it)),
        "{frames:?}"
    );
}

#[test]
fn controls_that_make_no_hierarchy_are_refused() {
    let still = |parent| control(parent, |_| [Vec3::ZERO; 2]);
    let short = KeyedControl {
        keys: vec![[Vec3::ZERO; 2]],
        ..still(None)
    };
    for second in [still(Some(1)), short, control(None, |_| [Vec3::NAN; 2])] {
        assert!(
            smooth_keys(&[still(None), second], 0.005)
                .unwrap_err()
                .to_string()
                .contains("control 1")
        );
    }
    assert!(smooth_keys(&[], 0.005).unwrap().is_empty());
}
