//! One window: a walk through the examples, with each crossing blended away.

use glam::{Quat, Vec3};
use kinegraph_motion::body::Carriers;
use kinegraph_motion::inertialize::PoseOffset;
use kinegraph_motion::smooth::{ease, gaussian};
use kinegraph_motion::{Clip, Transform};

use super::example::{Example, Features, MIN_LEAP, distance, features};
use crate::Result;
use crate::director::{Conditions, FPS, Noise, Root, SEAM_FRAMES, Take, Timing};

const BLEND_SECONDS: f32 = 0.35;
/// The way into a new action takes these seconds longer for each metre a joint that its pose is away, up to the most.
const ENTRY_SECONDS_A_METRE: f32 = 2.0;
const LONGEST_ENTRY_SECONDS: f32 = 0.9;
/// Metres that an adult's body may skid to a slower action, unless that takes under these seconds.
const SKID: f32 = 1.0;
const SHORTEST_SKID_SECONDS: f32 = 0.35;
/// After a crossing it plays on for about this many frames.
const RUN_FRAMES: f32 = 30.0;
/// What a seed does to the tempo, as a deviation, and the frames over which that changes.
const TEMPO_VARIETY: f32 = 0.25;
const TEMPO_FRAMES: f32 = 12.0;
/// Metres a joint that a moment costs for each time that it has been played, and that a seed adds to or takes from it.
const WEAR: f32 = 0.012;
const WHIM: f32 = 0.008;
/// What it costs to go to a moment after which nothing happens.
const LULL: f32 = 0.06;
/// How many times as fast an action may be played, to fit.
pub(super) const MAX_HURRY: f32 = 1.5;
/// The share of a straight take's veering that is taken back each frame.
const STRAIGHTENING: f32 = 0.04;

/// An example, and a time in it in frames.
#[derive(Clone, Copy)]
struct Place {
    example: usize,
    frame: f32,
}

struct Walk<'a> {
    examples: &'a [Example],
    noise: Noise<'a>,
    /// How often each frame of each example has been played.
    wear: Vec<Vec<f32>>,
}

impl Walk<'_> {
    fn normal(&mut self) -> f32 {
        self.noise.shared_rows::<1>(1)[0][0]
    }

    fn pose(&self, place: Place, ahead: f32) -> Vec<Transform> {
        self.examples[place.example]
            .clip
            .sample(f64::from(place.frame + ahead) / FPS)
    }

    /// The cheapest frame that leaves room to play on, by a cost that is `None` for those that will not do.
    fn cheapest(&mut self, cost: impl Fn(usize, usize) -> Option<f32>) -> Option<Place> {
        let mut best: Option<(f32, Place)> = None;
        for (example, own) in self.examples.iter().enumerate() {
            for frame in 0..own.last_crossing.saturating_sub(MIN_LEAP).max(1) {
                let Some(cost) = cost(example, frame) else { continue };
                let ahead = &self.wear[example][frame..(frame + RUN_FRAMES as usize).min(own.steps.len())];
                let cost = cost + LULL * own.lulls[frame];
                let cost = cost + WEAR * ahead.iter().sum::<f32>() / ahead.len() as f32 + WHIM * self.normal();
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((
                        cost,
                        Place {
                            example,
                            frame: frame as f32,
                        },
                    ));
                }
            }
        }
        best.map(|(_, place)| place)
    }

    /// Another moment that is like this one. At an example's end, the nearest will do.
    fn crossing(&mut self, from: Place, must: bool) -> Option<Place> {
        let examples = self.examples;
        let own = &examples[from.example];
        let frame = (from.frame.round() as usize).min(own.features.len() - 1);
        let unlike = |example: usize, other: usize| {
            let is_elsewhere = example != from.example || other.abs_diff(frame) >= MIN_LEAP;
            is_elsewhere.then(|| distance(&own.features[frame], &examples[example].features[other]))
        };
        let alike = self.cheapest(|example, other| unlike(example, other).filter(|&it| it <= own.tolerance));
        alike.or_else(|| must.then(|| self.cheapest(|example, other| Some(4.0 * unlike(example, other)?)))?)
    }

    fn start(&mut self, lead: Option<&Features>) -> Place {
        let examples = self.examples;
        let found = match lead {
            _ if examples[0].is_event() => {
                let example = (self.normal().abs() * 1e4) as usize % examples.len();
                Some(Place { example, frame: 0.0 })
            }
            Some(lead) => {
                self.cheapest(|example, frame| Some(2.0 * distance(lead, &examples[example].features[frame])))
            }
            None => self.cheapest(|_, _| Some(0.0)),
        };
        found.unwrap_or(Place { example: 0, frame: 0.0 })
    }
}

/// With `entry`, the way in from the lead takes so many frames, and an action that is done once waits for it.
pub(super) fn sample<'a>(
    examples: &'a [Example],
    given: &Conditions,
    noise: Noise<'a>,
    entry: Option<usize>,
) -> Result<Take> {
    let character = &examples[0].clip.character;
    let plan = character.body_plan()?;
    let carriers = Carriers::new(character);
    let lead = given.lead_in.as_ref().map_or(0, |_| SEAM_FRAMES);
    let count = lead + given.frames + given.lead_out.as_ref().map_or(0, |_| SEAM_FRAMES);
    let wear = examples.iter().map(|it| vec![0.0; it.steps.len()]).collect();
    let mut walk = Walk { examples, noise, wear };
    let margin = 3 * TEMPO_FRAMES as usize;
    let tempos = gaussian(
        &Vec::from_iter((0..count + 2 * margin).map(|_| walk.normal())),
        TEMPO_FRAMES,
    );
    let before = given
        .lead_in
        .as_ref()
        .map(|it| features(&it.clip, &plan, &it.roots).swap_remove(0));
    let mut place = walk.start(before.as_ref());
    let mut root = match &given.lead_in {
        Some(lead_in) => lead_in.roots[lead_in.roots.len() - lead],
        None => Root::new(Vec3::ZERO, given.heading.unwrap_or_default()),
    };
    let course = root.heading;
    let mut blends: Vec<(usize, f32, PoseOffset)> = Vec::new();
    let mut momentum = None;
    if let Some((lead_in, before)) = given.lead_in.as_ref().zip(before) {
        let mut old = lead_in.clip.pose(0).to_vec();
        carriers.carry(&mut old);
        old[plan.hips] = root.transform().inverse() * old[plan.hips];
        let new = walk.pose(place, 0.0);
        let apart = distance(&before, &examples[place.example].features[place.frame as usize]);
        let seconds = (BLEND_SECONDS + ENTRY_SECONDS_A_METRE * apart).min(LONGEST_ENTRY_SECONDS);
        let seconds = entry.map_or(seconds, |frames| frames as f32 / FPS as f32);
        let seconds = seconds.min(count as f32 / FPS as f32);
        // Limbs that kept their speed for all of a long blend would overshoot, so only the seam itself matches that.
        blends.push((0, seconds, PoseOffset::between([&old, &old], [&new, &new], 1.0)));
        let step = root.transform().inverse().transform_point(lead_in.roots[1].at);
        // With no steps to brake on, a body that kept its speed for all of the blend would glide for metres.
        let excess = (step.length() * FPS as f32 - examples[place.example].speed).max(f32::EPSILON);
        let skid = (2.0 * SKID * plan.size() / excess).max(SHORTEST_SKID_SECONDS);
        momentum = Some((step, if entry.is_some() { seconds } else { seconds.min(skid) }));
    }
    let mut next_crossing = RUN_FRAMES * (1.0 + 0.4 * walk.normal());
    let mut take = Take {
        clip: Clip::new(character.clone(), FPS, Vec::new()),
        roots: Vec::new(),
    };
    let mut labels = Vec::new();
    let wait = entry.map_or(0, |frames| lead + frames);
    for frame in 0..count {
        let is_event = examples[place.example].is_event();
        let must = place.frame >= examples[place.example].last_crossing as f32;
        if !is_event
            && (must || frame as f32 >= next_crossing)
            && let Some(to) = walk.crossing(place, must)
        {
            let [old, new] = [place, to].map(|it| [walk.pose(it, 0.0), walk.pose(it, 1.0)]);
            blends.push((
                frame,
                BLEND_SECONDS,
                PoseOffset::between([&old[0], &old[1]], [&new[0], &new[1]], 1.0 / FPS as f32),
            ));
            next_crossing = frame as f32 + RUN_FRAMES * (1.0 + 0.4 * walk.normal()).max(0.5);
            place = to;
        }
        let example = &examples[place.example];
        let at = (place.frame.round() as usize).min(example.steps.len() - 1);
        let mut pose = walk.pose(place, 0.0);
        for (start, seconds, offset) in blends.iter().rev().take(3) {
            offset.apply(&mut pose, (frame - start) as f32 / FPS as f32, *seconds, 1.0);
        }
        pose[plan.hips] = root.transform() * pose[plan.hips];
        carriers.release(&mut pose);
        take.clip.locals.extend(pose);
        take.roots.push(root);
        labels.push(example.clip.contacts.as_ref().map(|it| it[at]).unwrap_or_default());
        walk.wear[place.example][at] += 1.0;

        let wanted = given
            .root
            .get(frame.saturating_sub(lead)..)
            .and_then(|it| Some(it.first()?.at.distance(it.get(1)?.at)));
        let rate = match wanted.filter(|_| example.timing == Timing::Gait) {
            // An action keeps its shape, and is only hurried if it would not fit.
            _ if is_event => {
                (example.steps.len() as f32 / (count - wait) as f32).clamp(1.0, MAX_HURRY)
                    * (1.0 + 0.3 * TEMPO_VARIETY * tempos[margin].abs())
            }
            // The cadence takes half of a change of speed, and the stride the rest.
            Some(metres) => (metres * FPS as f32 / example.speed).sqrt().clamp(0.5, 1.6),
            None => 1.0 + TEMPO_VARIETY * tempos[margin + frame],
        };
        let step = example.steps[(place.frame as usize).min(example.steps.len() - 1)];
        let travel = momentum.map_or(step.at * rate, |(momentum, seconds): (Vec3, f32)| {
            momentum.lerp(step.at * rate, ease(frame as f32 / FPS as f32 / seconds))
        });
        let veer = f32::from(example.is_straight) * STRAIGHTENING * (root.heading - course);
        root = Root::new(
            root.at + Quat::from_rotation_y(root.heading) * travel,
            root.heading + step.heading * rate - veer,
        );
        if !is_event || frame >= wait {
            place.frame += rate;
        }
    }
    take.clip.contacts = Some(labels);
    Ok(take)
}
