//! Writing a take: one key a line, so that an edit is a one-line diff.

use kinegraph_motion::{Contacts, Side};

use super::{Curve, KIND, SMOOTH_FORMAT, Take};
use crate::control::write_control;
use crate::fields::{FORMAT, key, quoted, row};

pub(super) const CONTACT_NAMES: [&str; 4] = ["left_heel", "left_toe", "right_heel", "right_toe"];
const LEGEND: &str = "\
# Yours to edit and rename: Kinegraph never changes a take. A key is [frame, values..., slopes a frame...]. Slopes may
# be left out, and a curve with none has straight lines. Locations are metres and rotations are degrees (or x, y, z, w),
# both measured from rest.
# The `ik` curve of a hand or a foot chooses what moves its limb: 0 the FK controls, 1 the IK control and the pole.
";

const FOOTPRINTS: &str = "
# Each contact as it was baked: [first frame, one past the last, height, slide]. Leave these as they are.
[footprints]
";

/// The side that has this place in [`CONTACT_NAMES`], and whether it is the toe.
pub(super) fn point(index: usize) -> (Side, bool) {
    (Side::BOTH[index / 2], index % 2 == 1)
}

/// The label that has this place in [`CONTACT_NAMES`].
pub(super) fn contact(contacts: &mut Contacts, index: usize) -> &mut bool {
    if index.is_multiple_of(2) {
        &mut contacts.heel[index / 2]
    } else {
        &mut contacts.toe[index / 2]
    }
}

impl Take {
    /// The text of its file.
    pub fn write(&self) -> String {
        let Self {
            active,
            fps,
            start,
            frames,
            ..
        } = self;
        let [kind, id, name, source] = [KIND, &self.id, &self.name, &self.source].map(quoted);
        let is_smooth = self
            .tracks
            .iter()
            .any(|it| !(it.location.slopes.is_empty() && it.rotation.slopes.is_empty()));
        let format = if is_smooth { SMOOTH_FORMAT } else { FORMAT };
        let mut text = format!(
            "{LEGEND}kind = {kind}\nformat = {format}\nid = {id}\nname = {name}\nactive = {active}\n\
             source = {source}\nfps = {fps:?}\nstart = {start}\nframes = {frames}\n"
        );
        let beats = self
            .beats
            .iter()
            .map(|beat| format!("[{}, {}, {}]", beat.start, beat.end, quoted(&beat.name)));
        text += &list("beats", beats.collect());
        for (control, track) in self.rig.controls.iter().zip(&self.tracks) {
            text += &write_control(control);
            text += &curve("ik", &track.ik, 1);
            text += &curve("location", &track.location, 3);
            text += &curve("rotation", &track.rotation, control.rotation_mode.width());
        }
        if let Some(labels) = &self.contacts {
            text += "\n[contacts]\n";
            for (index, name) in CONTACT_NAMES.iter().enumerate() {
                let planted: Vec<bool> = labels
                    .iter()
                    .copied()
                    .map(|mut frame| *contact(&mut frame, index))
                    .collect();
                text += &format!("{name} = [{}]\n", spans(&planted).join(", "));
            }
        }
        if !self.footprints.is_empty() {
            text += FOOTPRINTS;
            for (index, name) in CONTACT_NAMES.iter().enumerate() {
                let own = self.footprints.iter().filter(|it| (it.side, it.is_toe) == point(index));
                let rows = own.map(|it| row([it.frames.start as f32, it.frames.end as f32, it.height, it.slide]));
                text += &format!("{name} = [{}]\n", Vec::from_iter(rows).join(", "));
            }
        }
        text += "\n[joints]\n";
        text.extend(
            self.joints
                .iter()
                .map(|(name, rest)| format!("{} = {}\n", key(name), row(rest.to_array()))),
        );
        text
    }
}

fn curve(name: &str, curve: &Curve, width: usize) -> String {
    let line = |(at, (frame, value)): (usize, &(f32, glam::Vec4))| {
        let numbers = [value].into_iter().chain(curve.slopes.get(at));
        row([*frame]
            .into_iter()
            .chain(numbers.flat_map(|it| it.to_array().into_iter().take(width))))
    };
    list(name, curve.keys.iter().enumerate().map(line).collect())
}

fn list(name: &str, rows: Vec<String>) -> String {
    match &rows[..] {
        [] => String::new(),
        [only] => format!("{name} = [{only}]\n"),
        _ => format!("{name} = [\n  {},\n]\n", rows.join(",\n  ")),
    }
}

/// The first frame and one past the last of each run of `true`.
fn spans(planted: &[bool]) -> Vec<String> {
    let mut end = 0;
    let span = |run: &[bool]| {
        end += run.len();
        run[0].then(|| format!("[{}, {end}]", end - run.len()))
    };
    planted.chunk_by(|a, b| a == b).filter_map(span).collect()
}
