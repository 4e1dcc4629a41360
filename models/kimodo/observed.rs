//! Constraints, and the values and mask that tell the model of them.

use glam::Vec2;
use kinegraph_motion::Side;
use kinegraph_motion::guide::Part;

use super::features::{self, FEATURES, Frame, HEADING, POSITIONS, ROTATIONS, on_floor, rotation_columns};
use super::soma::{JOINTS, Posture};

/// One constraint on one frame.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub frame: usize,
    /// Every kind pins the smooth root.
    pub root: Vec2,
    pub demand: Demand,
}

#[derive(Clone, Debug)]
pub(super) enum Demand {
    /// The cosine and sine of the heading, if it is pinned too.
    Root(Option<Vec2>),
    FullBody(Posture),
    Parts(Posture, Vec<Part>),
}

/// Raw values of one frame. Those whose mask is 0 are never read.
#[derive(Clone)]
pub(super) struct Observed {
    pub values: Frame,
    pub mask: Frame,
}

impl Observed {
    pub const NOTHING: Self = Self {
        values: [0.0; FEATURES],
        mask: [0.0; FEATURES],
    };

    pub fn is_empty(&self) -> bool {
        !self.mask.contains(&1.0)
    }

    fn write(&mut self, column: usize, values: &[f32]) {
        self.values[column..][..values.len()].copy_from_slice(values);
        self.mask[column..][..values.len()].fill(1.0);
    }
}

/// The joints whose positions stand for a part. The first gives its rotation too.
fn joints(part: Part) -> &'static [usize] {
    match part {
        Part::Hand(Side::Left) => &[13, 15],
        Part::Hand(Side::Right) => &[19, 21],
        Part::Foot(Side::Left) => &[24, 25],
        Part::Foot(Side::Right) => &[28, 29],
        Part::Hips => &[0],
    }
}

/// Later keys win, and those past the last frame are left out.
pub(super) fn observe(keys: &[Key], frames: usize) -> Vec<Observed> {
    let mut observed = vec![Observed::NOTHING; frames];
    let keys = keys.iter().filter(|key| key.frame < frames);
    for key in keys.clone() {
        let row = &mut observed[key.frame];
        row.write(0, &[key.root.x]);
        row.write(2, &[key.root.y]);
        match &key.demand {
            Demand::Root(heading) => heading
                .iter()
                .for_each(|heading| row.write(HEADING, &heading.to_array())),
            Demand::FullBody(posture) | Demand::Parts(posture, _) => {
                row.write(1, &[posture.hips().y]);
                row.write(HEADING, &Vec2::from_angle(posture.heading()).to_array());
            }
        }
    }
    // Positions count from the root that won its frame.
    for key in keys {
        let (posture, placed, turned): (_, Vec<usize>, Vec<usize>) = match &key.demand {
            Demand::Root(_) => continue,
            Demand::FullBody(posture) => (posture, (0..JOINTS).collect(), Vec::new()),
            Demand::Parts(posture, parts) => {
                let lists = parts.iter().map(|&part| joints(part));
                (
                    posture,
                    lists.clone().flatten().copied().collect(),
                    lists.map(|list| list[0]).collect(),
                )
            }
        };
        let row = &mut observed[key.frame];
        let below = on_floor(features::root(&row.values));
        for joint in placed {
            row.write(
                POSITIONS + 3 * joint,
                &(posture.0[joint].translation - below).to_array(),
            );
        }
        for joint in turned {
            row.write(ROTATIONS + 6 * joint, &rotation_columns(posture.0[joint].rotation));
        }
    }
    observed
}

/// Holds the model to raw frames that exist already: all their joints, and the rotations of hands and feet.
pub(super) fn pin(frames: &[Frame]) -> Vec<Observed> {
    let limbs: Vec<Part> = Side::BOTH
        .into_iter()
        .flat_map(|side| [Part::Hand(side), Part::Foot(side)])
        .collect();
    let keys = frames.iter().enumerate().flat_map(|(frame, raw)| {
        let posture = features::decode(raw);
        let root = features::root(raw);
        [Demand::FullBody(posture.clone()), Demand::Parts(posture, limbs.clone())].map(|demand| Key {
            frame,
            root,
            demand,
        })
    });
    observe(&keys.collect::<Vec<_>>(), frames.len())
}
