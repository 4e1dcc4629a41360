//! Planting a loop as the middle one of three rounds, so that its ends still meet.

use crate::body::Carriers;
use crate::heading::ground_frame;
use crate::rotation::log;
use crate::{BodyPlan, Clip, Contacts, Transform};

/// Three rounds of a clip whose last frame repeats its first, with these labels. `None` for any other clip.
pub(super) fn repeated(
    clip: &Clip,
    contacts: Option<&[Contacts]>,
    plan: &BodyPlan,
    carriers: &Carriers,
) -> Option<Clip> {
    let period = clip.frame_count().checked_sub(1).filter(|&period| period >= 2)?;
    let [first, last] = [0, period].map(|frame| clip.pose_world(frame));
    let round = ground_frame(&clip.character, &last) * ground_frame(&clip.character, &first).inverse();
    let closes = |(joint, _): (usize, usize)| {
        let expected = round * first[joint];
        expected.translation.distance(last[joint].translation) < 0.003 * plan.size()
            && log(expected.rotation * last[joint].rotation.conjugate()).length() < 0.02
    };
    if !plan.links.iter().copied().all(closes) {
        return None;
    }
    let mut thrice = Clip::new(clip.character.clone(), clip.fps, Vec::new());
    let frames = || {
        [
            (round.inverse(), 0..period),
            (Transform::IDENTITY, 0..period),
            (round, 0..period + 1),
        ]
        .into_iter()
    };
    for (index, (shift, range)) in frames().enumerate() {
        for frame in range {
            // The middle round's last frame is its own, so that bones outside the body keep their motion.
            let is_own = index == 1 || (index == 2 && frame == 0);
            let mut pose = clip.pose(if index == 2 && is_own { period } else { frame }).to_vec();
            if !is_own {
                carriers.carry(&mut pose);
                pose[plan.hips] = shift * pose[plan.hips];
                carriers.release(&mut pose);
            }
            thrice.locals.extend(pose);
        }
    }
    let labels = |labels: &[Contacts]| {
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] || b[0], a[1] || b[1]];
        let seam = Contacts {
            heel: either(labels[0].heel, labels[period].heel),
            toe: either(labels[0].toe, labels[period].toe),
        };
        (0..=3 * period)
            .map(|frame| {
                if frame % period == 0 {
                    seam
                } else {
                    labels[frame % period]
                }
            })
            .collect()
    };
    Some(Clip {
        contacts: contacts.map(labels),
        ..thrice
    })
}

/// The middle round of `thrice`, with the beats and guides of the clip that it was made from.
pub(super) fn middle(thrice: &Clip, original: &Clip, plan: &BodyPlan, carriers: &Carriers) -> Clip {
    let period = original.frame_count() - 1;
    let joints = original.joint_count();
    let mut round = Clip {
        contacts: thrice
            .contacts
            .as_ref()
            .map(|labels| labels[period..=2 * period].to_vec()),
        ..original.with_locals(thrice.locals[period * joints..(2 * period + 1) * joints].to_vec())
    };
    // The rounds are never quite alike, and an engine shows even a tenth of a degree on every pass.
    let mut first = round.pose(0).to_vec();
    let last = round.pose_mut(period);
    carriers.carry(&mut first);
    carriers.carry(last);
    plan.links.iter().for_each(|&(joint, _)| last[joint] = first[joint]);
    carriers.release(last);
    round
}
