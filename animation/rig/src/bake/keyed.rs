//! Smooth curves for a rig that an editor has solved by itself, with a key on every frame.

use glam::{Vec3, Vec4};
use kinegraph_motion::Transform;
use kinegraph_motion::smooth::runs;

use super::channel::{Channel, LOCATION, ROTATION};
use super::dense::SKIN;
use super::fit::{Judge, PLANTED, Samples, fit, transform};
use crate::{Error, Result, RotationMode, Track};

const MODE: RotationMode = RotationMode::EULERS[0];
/// Metres a frame squared. A planted foot is still, or on a treadmill, and so has less.
const EVEN: f32 = 1e-4;
/// How many tolerances a curve's own error may come to.
const LEEWAY: f32 = 3.0;

/// One control of an editor's own rig.
#[derive(Clone, Debug)]
pub struct KeyedControl {
    /// An earlier control, which carries it.
    pub parent: Option<usize>,
    /// Where it is on its parent while its channels are zero.
    pub rest: Transform,
    /// Metres to the farthest thing that it moves, other than controls. `None` is a joint's skin.
    pub reach: Option<f32>,
    /// Whether it keeps to a millimetre while it is still.
    pub plants: bool,
    /// By frame, its location in metres, and its degrees about X, then Y, then Z.
    pub keys: Vec<[Vec3; 2]>,
}

struct Hierarchy<'a> {
    controls: &'a [KeyedControl],
    allowance: f32,
    /// By frame, where each control should be, and whether it is planted.
    wanted: Vec<Vec<Transform>>,
    planted: Vec<Vec<bool>>,
    /// For each control, those above it, itself and those below it, in order.
    families: Vec<Vec<usize>>,
    placed: Vec<Transform>,
}

/// Curves that keep each control within `tolerance` metres, as [`super::bake`] does for joints.
pub fn smooth_keys(controls: &[KeyedControl], tolerance: f32) -> Result<Vec<Track>> {
    check(controls, tolerance)?;
    let values = unwound(controls);
    let wanted = Vec::from_iter(values.iter().map(|values| {
        let channels = Vec::from_iter(values.iter().map(|&it| transform(MODE, it)));
        let mut placed = channels.clone();
        place(controls, 0..controls.len(), &channels, &mut placed);
        placed
    }));
    let is_related = |one: usize, other: usize| carries(controls, one, other) || carries(controls, other, one);
    let family = |control: usize| {
        (0..controls.len())
            .filter(|&other| is_related(control, other))
            .collect()
    };
    let hierarchy = Hierarchy {
        controls,
        allowance: 0.98 * tolerance,
        planted: planted(controls, &wanted),
        families: (0..controls.len()).map(family).collect(),
        placed: vec![Transform::IDENTITY; controls.len()],
        wanted,
    };
    let samples = Samples {
        values: &values,
        modes: &vec![MODE; controls.len()],
        allowance: hierarchy.allowance,
    };
    let channels = (0..controls.len()).flat_map(|it| hierarchy.channels(it)).collect();
    fit(&samples, channels, hierarchy, &|| false)
}

fn check(controls: &[KeyedControl], tolerance: f32) -> Result<()> {
    let is_sound = |(index, it): (usize, &KeyedControl)| {
        it.parent.is_none_or(|parent| parent < index)
            && !it.keys.is_empty()
            && it.keys.len() == controls[0].keys.len()
            && it.keys.iter().flatten().all(|value| value.is_finite())
    };
    match controls.iter().enumerate().position(|it| !is_sound(it)) {
        Some(index) => Err(Error::Invalid(format!(
            "control {index} needs an earlier parent or none, and as many finite keys as the others"
        ))),
        None if !(0.0..=1.0).contains(&tolerance) => Err(Error::Invalid(format!(
            "the tolerance is {tolerance} m, and must be from 0 to 1"
        ))),
        None => Ok(()),
    }
}

/// By frame and control, without the jumps of angles that wrap round.
fn unwound(controls: &[KeyedControl]) -> Vec<Vec<[Vec4; 2]>> {
    let mut values: Vec<Vec<[Vec4; 2]>> = Vec::new();
    for frame in 0..controls.first().map_or(0, |it| it.keys.len()) {
        let of_control = |(index, control): (usize, &KeyedControl)| {
            let [location, rotation] = control.keys[frame].map(|it| it.extend(0.0));
            let previous = values.last().map_or(rotation, |last| last[index][ROTATION]);
            match (rotation - previous).abs().max_element() > 90.0 {
                true => [location, MODE.value(MODE.rotation(rotation), previous)],
                false => [location, rotation],
            }
        };
        values.push(controls.iter().enumerate().map(of_control).collect());
    }
    values
}

fn carries(controls: &[KeyedControl], above: usize, control: usize) -> bool {
    std::iter::successors(Some(control), |&it| controls[it].parent).any(|it| it == above)
}

fn place(
    controls: &[KeyedControl],
    which: impl Iterator<Item = usize>,
    channels: &[Transform],
    placed: &mut [Transform],
) {
    for index in which {
        let local = controls[index].rest * channels[index];
        placed[index] = controls[index].parent.map_or(local, |parent| placed[parent] * local);
    }
}

fn planted(controls: &[KeyedControl], wanted: &[Vec<Transform>]) -> Vec<Vec<bool>> {
    let mut planted = vec![vec![false; controls.len()]; wanted.len()];
    for control in (0..controls.len()).filter(|&it| controls[it].plants) {
        for (first, three) in wanted.windows(3).enumerate() {
            let [before, now, after] = [0, 1, 2].map(|at| three[at][control].translation);
            if (after - now).distance(now - before) < EVEN || now.distance(before).max(now.distance(after)) < PLANTED {
                planted[first..first + 3]
                    .iter_mut()
                    .for_each(|frame| frame[control] = true);
            }
        }
    }
    planted
}

impl Hierarchy<'_> {
    fn reach(&self, control: usize) -> f32 {
        self.controls[control].reach.unwrap_or(SKIN)
    }

    fn channels(&self, control: usize) -> [Channel; 2] {
        let all = 0..self.controls.len();
        let influence = Vec::from_iter(all.clone().map(|it| carries(self.controls, control, it)));
        let at = |it: usize| self.wanted[0][it].translation;
        let reaches = all
            .filter(|&it| influence[it])
            .map(|it| at(it).distance(at(control)) + self.reach(it));
        let reach = reaches.fold(SKIN, f32::max);
        let mut contacts = runs(self.planted.len(), |frame| self.planted[frame][control]);
        // The top of a swing is even for a moment too.
        contacts.retain(|it| it.len() > 4);
        [(LOCATION, 1.0), (ROTATION, reach)].map(|(kind, lever)| Channel {
            control,
            kind,
            keys: Vec::new(),
            fixed: contacts.iter().flat_map(|it| [it.start, it.end - 1]).collect(),
            lever,
            leeway: LEEWAY,
            influence: influence.clone(),
        })
    }
}

impl Judge for Hierarchy<'_> {
    fn holds(&mut self, control: usize, frame: usize, channels: &[Transform]) -> bool {
        let family = &self.families[control];
        place(self.controls, family.iter().copied(), channels, &mut self.placed);
        family.iter().all(|&it| {
            let [found, wanted] = [self.placed[it], self.wanted[frame][it]];
            let turned = 2.0 * (found.rotation * wanted.rotation.conjugate()).xyz().length() * self.reach(it);
            let limit = if self.planted[frame][it] {
                PLANTED
            } else {
                self.allowance
            };
            found.translation.distance(wanted.translation) <= limit && turned <= self.allowance
        })
    }

    fn is_firm(&self, channel: &Channel, frame: usize) -> bool {
        self.planted[frame]
            .iter()
            .zip(&channel.influence)
            .any(|(&is_planted, &is_moved)| is_planted && is_moved)
    }
}
