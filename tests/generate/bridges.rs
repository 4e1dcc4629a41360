//! Beats that must meet their neighbours.

use kinegraph_models::director::Request;
use kinegraph_motion::edit::trim;
use kinegraph_motion::{Clip, stitch};

use super::{beat, highest, hips, jolts, perform, track};

const JOINTS: [&str; 6] = ["pelvis", "head", "hand_l", "hand_r", "foot_l", "foot_r"];

fn bridge(text: &str, seed: u64, after: &Clip, before: &Clip) -> Clip {
    let mut request = Request::new(text, 60, seed);
    (request.after, request.before) = (Some(after), Some(before));
    perform(&request).unwrap().clip
}

/// Laid end to end as they are, no joint jolts at a seam much more than it does in the neighbours themselves.
#[track_caller]
fn assert_seamless(clips: [&Clip; 2]) {
    for joint in JOINTS {
        let tracks = clips.map(|clip| track(clip, joint));
        let own = tracks.iter().flat_map(|track| jolts(track)).fold(0.0, f32::max);
        let seam = jolts(&tracks.concat()[tracks[0].len() - 2..][..4]);
        assert!(
            seam.iter().all(|&jolt| jolt < 0.01 + own.min(0.04)),
            "{joint}: {seam:?}, against {own}"
        );
    }
}

#[test]
fn a_rerolled_middle_beat_meets_both_neighbours_where_they_are() {
    let Some(first) = beat("walk forward", 60, 0, None) else {
        return;
    };
    let middle = beat("walk forward", 60, 1, Some(&first)).unwrap();
    let last = beat("jump", 60, 2, Some(&middle)).unwrap();
    for seed in 5..8 {
        let again = bridge("walk forward", seed, &first, &last);
        assert_ne!(again, middle);
        assert_seamless([&first, &again]);
        assert_seamless([&again, &last]);
    }
}

#[test]
fn a_bridge_to_a_clip_elsewhere_arrives_at_its_pose_and_speed() {
    let Some(walk) = beat("walk forward", 90, 0, None) else {
        return;
    };
    let run = trim(&beat("run", 90, 1, None).unwrap(), 1.0, Some(2.5)).unwrap();
    let between = bridge("speed up to a run", 2, &walk, &run);
    let pace = |path: &[glam::Vec3], frame: usize| (path[frame + 1] - path[frame]).with_y(0.0).length() * 30.0;
    assert!((pace(&hips(&between), 58) - pace(&hips(&run), 0)).abs() < 0.4);
    let shot = stitch(&[&walk, &between, &run], 0.0).unwrap();
    for joint in JOINTS {
        let worst = |jolts: &[f32]| jolts.iter().copied().fold(0.0, f32::max);
        let seam = jolts(&track(&shot, joint)[147..153]);
        let running = jolts(&track(&run, joint));
        assert!(worst(&seam) < 1.3 * worst(&running) + 0.01, "{joint}: {seam:?}");
    }
}

#[test]
fn a_beat_goes_on_from_mid_air_and_from_the_floor() {
    let Some(jump) = beat("jump", 90, 0, None) else { return };
    let heights = hips(&jump);
    let top = heights.iter().position(|it| it.y == highest(&heights)).unwrap();
    let rising = trim(&jump, 0.0, Some(top as f64 / 30.0)).unwrap();
    let landing = beat("walk forward", 75, 1, Some(&rising)).unwrap();
    assert_seamless([&rising, &landing]);
    assert!(hips(&landing)[12].y < 1.0 && (0.85..1.05).contains(&hips(&landing)[74].y));

    let fall = beat("fall down", 75, 0, None).unwrap();
    let recovery = beat("get back up", 105, 1, Some(&fall)).unwrap();
    assert_seamless([&fall, &recovery]);
    assert!(hips(&recovery)[0].y < 0.3 && hips(&recovery)[104].y > 0.8);
}
