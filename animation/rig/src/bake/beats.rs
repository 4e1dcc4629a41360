//! Cutting a shot into the beats that differ.

use kinegraph_motion::Clip;
use kinegraph_motion::edit::trim;
use kinegraph_motion::rotation::log;

/// Two uses of one beat differ by less than this, in mean radians at the limbs, after their seams have been blended.
const SAME_MOTION: f32 = 0.01;

/// Each beat with its first frame in the shot, or only those named `only`. A repeated beat comes once, and a clip
/// with no markers is one beat.
pub fn unique_beats(clip: &Clip, only: Option<&str>) -> Vec<(usize, Clip)> {
    if clip.beats.is_empty() && only.is_none() {
        return vec![(0, clip.clone())];
    }
    let mut found: Vec<(usize, Clip)> = Vec::new();
    for beat in clip
        .beats
        .iter()
        .filter(|beat| beat.start < beat.end && only.is_none_or(|name| name == beat.name))
    {
        let seconds = |frame: usize| frame as f64 / clip.fps;
        let Ok(mut cut) = trim(clip, seconds(beat.start), Some(seconds(beat.end - 1))) else {
            continue;
        };
        cut.beats = vec![kinegraph_motion::Beat {
            start: 0,
            end: cut.frame_count(),
            ..beat.clone()
        }];
        if !found.iter().any(|(_, earlier)| is_repeat(earlier, &cut)) {
            found.push((beat.start, cut));
        }
    }
    found
}

/// A repeat stands elsewhere and begins with another seam, so only the limbs near the end are compared.
fn is_repeat(first: &Clip, second: &Clip) -> bool {
    let Some(humanoid) = &first.character.humanoid else {
        return false;
    };
    let ends = [first.frame_count(), second.frame_count()];
    let segments = humanoid.segments();
    if first.beats[0].name != second.beats[0].name || ends[0].abs_diff(ends[1]) > 1 {
        return false;
    }
    let frames = ends[0].min(ends[1]).div_ceil(3);
    let apart = |back: usize| -> f32 {
        let a = first.pose(ends[0] - back);
        let b = second.pose(ends[1] - back);
        segments
            .iter()
            .map(|&(joint, _)| log(a[joint].rotation * b[joint].rotation.conjugate()).length())
            .sum()
    };
    (1..=frames).map(apart).sum::<f32>() < SAME_MOTION * (frames * segments.len()) as f32
}
