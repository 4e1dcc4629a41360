//! The feet of a planted clip, held where they are or moved a stance at a time while the body above them is bent.

use std::f32::consts::PI;
use std::ops::Range;

use glam::{Quat, Vec3};

use super::tracks::{Labels, Point, Tracks};
use super::{flattened, knees, legs, release_misses};
use crate::body::{Body, FootPose};
use crate::rotation::log;
use crate::smooth::{dying, ease, runs};
use crate::{Clip, Transform};

/// A whole stance is moved by up to these metres, for an adult. For more, the foot takes a step.
const MAX_STANCE_SHIFT: f32 = 0.08;
/// The same, in radians.
const MAX_STANCE_TURN: f32 = 0.45;
/// A stance that ends within these seconds of a pin leaves no time for a step.
const BRIEF_SECONDS: f32 = 0.6;
/// A stance is tilted as a whole by up to these radians. For more, the foot rolls on its heel or its ball.
const SLIGHT_TILT: f32 = 0.07;
/// How far a foot that is tilted to meet a pin may press into the ground, in metres.
const SINK: f32 = 0.005;
/// Metres a second squared that a correction may add to a swinging foot before it cuts into the next stance.
const HURRY: f32 = 30.0;
/// The accelerations of a knee in a calm step, in metres and in radians a second squared.
const CALM_KNEE: [f32; 2] = [18.0, 60.0];
/// A planted foot that is dragged by more metres than this is worth a warning.
const DRAGGED: f32 = 0.03;

/// Where one foot must be for some frames.
pub(crate) struct FootPin {
    pub side: usize,
    pub frames: Range<usize>,
    pub foot: FootPose,
    /// Whether its heel and its toe are then planted.
    pub planted: [bool; 2],
    /// The longest that it takes to get there, and to leave.
    pub fade_seconds: f32,
    /// Whether the whole body is in the air, so that the foot leaves the ground with it.
    pub flies: bool,
}

pub(crate) struct Footing<'a> {
    body: &'a Body<'a>,
    fps: f32,
    pub goals: [Vec<FootPose>; 2],
    /// The frames in which a pin has placed each foot. Later pins work around them.
    pub locked: [Vec<bool>; 2],
    labels: Labels,
    /// The clip as it was planted.
    planted: Tracks,
}

impl<'a> Footing<'a> {
    pub fn new(body: &'a Body<'a>, planted: &Clip) -> Self {
        let labels = Labels::new(planted.contacts.as_deref().unwrap_or_default());
        let planted = Tracks::new(planted, body);
        let locked = [0, 1].map(|_| vec![false; planted.len()]);
        Self {
            body,
            fps: planted.fps,
            goals: planted.feet.clone(),
            locked,
            labels,
            planted,
        }
    }

    pub fn stands(&self, side: usize, frame: usize) -> bool {
        self.labels.stands(side, frame)
    }

    /// Whether any foot has been pinned or moved since it was planted.
    pub fn has_changed(&self) -> bool {
        let mut pairs = self.goals.iter().flatten().zip(self.planted.feet.iter().flatten());
        self.locked.iter().flatten().any(|&locked| locked) || pairs.any(|(goal, foot)| goal.ankle != foot.ankle)
    }

    pub fn stances(&self, side: usize) -> Vec<Range<usize>> {
        runs(self.goals[side].len(), |frame| self.stands(side, frame))
    }

    fn label(&mut self, side: usize, frame: usize, [heel, toe]: [bool; 2]) {
        self.labels.of_mut(Point::heel(side))[frame] = heel;
        self.labels.of_mut(Point::toe(side))[frame] = toe;
    }

    /// Up to `most` frames before `frames` and after them, each from the edge outwards, the edge itself first.
    fn outwards(&self, frames: &Range<usize>, most: usize) -> [Vec<usize>; 2] {
        let before = (0..=frames.start).rev();
        let after = frames.end - 1..self.goals[0].len();
        [before.take(most).collect(), after.take(most).collect()]
    }

    /// Moves a whole stance rigidly, and bends the swings on either side to meet it.
    pub fn move_stance(&mut self, side: usize, stance: Range<usize>, by: Transform) {
        let edges = [stance.start, stance.end - 1].map(|frame| self.goals[side][frame]);
        self.goals[side][stance.clone()]
            .iter_mut()
            .for_each(|foot| *foot = foot.moved(by));
        // No fade lasts a second, and looking further for every stance would take quadratic time.
        for (frames, edge) in self.outwards(&stance, self.fps as usize + 2).iter().zip(edges) {
            self.fade(side, |_| edge, frames, None, (0.4, false));
        }
    }

    /// Places a foot. If it stands near by, its stance moves with it, and otherwise it steps there and back.
    pub fn pin(&mut self, pin: &FootPin) {
        let side = pin.side;
        let before = self.goals[pin.side].clone();
        let outwards = self.outwards(&pin.frames, usize::MAX);
        let stood = outwards
            .each_ref()
            .map(|frames| frames.iter().take_while(|&&at| self.stands(side, at)).count());
        for frame in pin.frames.clone() {
            self.goals[side][frame] = pin.foot;
            self.locked[side][frame] = true;
            self.label(side, frame, pin.planted);
        }
        for (frames, stood) in outwards.iter().zip(stood) {
            let own = before[frames[0]];
            let stance = &frames[1..stood.max(1)];
            let is_near = own.ankle.distance(pin.foot.ankle) < MAX_STANCE_SHIFT * self.body.size()
                && log(flattened(pin.foot.turn * own.turn.conjugate())).length() < MAX_STANCE_TURN;
            let is_free = pin.planted.contains(&true) && stance.iter().all(|&frame| !self.locked[side][frame]);
            let moves = is_free && (is_near || (stance.len() as f32) < BRIEF_SECONDS * self.fps);
            if moves {
                self.carry(pin, own, stance);
            }
            let carried = if moves { stance.len() } else { 0 };
            let inner = (2 * frames[0]).checked_sub(frames[frames.len().min(2) - 1]);
            let inner = inner.filter(|inner| carried == 0 && pin.frames.contains(inner));
            self.fade(
                side,
                |frame| before[frame],
                &frames[carried..],
                inner,
                (pin.fade_seconds, pin.flies),
            );
        }
    }

    /// Takes the rest of a stance along with a foot that was at `own`.
    fn carry(&mut self, pin: &FootPin, own: FootPose, stance: &[usize]) {
        let side = pin.side;
        let on_toe = pin.planted[1];
        let pivot = if on_toe { self.body.soles[side].ball } else { Vec3::ZERO };
        let turn = pin.foot.turn * own.turn.conjugate();
        let rolls = log(turn * flattened(turn).conjugate()).length() > SLIGHT_TILT;
        let turn = if rolls { flattened(turn) } else { turn };
        let shift = pin.foot.ankle + pin.foot.turn * pivot - turn * (own.ankle + own.turn * pivot);
        let roll_frames = (0.25 * self.fps).min(stance.len() as f32 + 1.0);
        for (step, &frame) in (1..).zip(stance) {
            let mut foot = self.goals[side][frame].moved(Transform::new(shift, turn));
            let share = 1.0 - ease(step as f32 / roll_frames);
            foot.toe_turn = foot.toe_turn.slerp(pin.foot.toe_turn, share);
            if rolls && share > 0.0 {
                let rolled = foot.turn.slerp(pin.foot.turn, share);
                foot.ankle += foot.turn * pivot - rolled * pivot;
                foot.turn = rolled;
                self.labels.of_mut(Point { side, is_toe: !on_toe })[frame] = false;
            }
            let sole = &self.body.soles[side];
            let sunk = sole.lowest(&self.goals[side][frame]).min(sole.lowest(&pin.foot)) - sole.lowest(&foot);
            if sunk > SINK {
                foot.ankle.y += sunk - SINK;
                self.label(side, frame, [false; 2]);
            }
            self.goals[side][frame] = foot;
        }
    }

    /// Lets the change made at `frames[0]` die out through the other `frames`, lifting the foot if it has to.
    ///
    /// `inner` is the frame on the other side, from which the change gets its slope.
    fn fade(
        &mut self,
        side: usize,
        before: impl Fn(usize) -> FootPose,
        frames: &[usize],
        inner: Option<usize>,
        (seconds, flies): (f32, bool),
    ) {
        let change = |frame: usize| {
            let old = before(frame);
            let new = &self.goals[side][frame];
            [
                new.ankle - old.ankle,
                log(new.turn * old.turn.conjugate()),
                log(new.toe_turn * old.toe_turn.conjugate()),
            ]
        };
        let edge = change(frames[0]);
        let inner = change(inner.unwrap_or(frames[0]));
        let distance = edge[0].length() + 0.1 * edge[1].length();
        let free = frames[1..]
            .iter()
            .take_while(|&&frame| !self.locked[side][frame])
            .count();
        let swing = frames[1..=free]
            .iter()
            .take_while(|&&frame| !self.stands(side, frame))
            .count();
        let shortest = (6.0 * distance / HURRY).sqrt() * self.fps;
        let must_step = swing == 0 && free > 0 && shortest > 1.0 && !flies;
        let longest = if must_step {
            (0.3 + 0.8 * distance).min(0.7)
        } else {
            seconds
        } * self.fps;
        let takes_off = flies && edge[0].y > 0.05 * self.body.size();
        let room = if must_step || takes_off {
            free
        } else {
            swing.max(shortest as usize).min(free)
        };
        let length = if room + 1 == frames.len() {
            longest
        } else {
            longest.min(room as f32 + 1.0)
        };
        let steep =
            f32::from(must_step && edge[0].distance(inner[0]) < 1e-3) * (edge[0].y / self.body.size()).clamp(-0.2, 0.2);
        let arc = f32::from(must_step) * (0.5 * edge[0].with_y(0.0).length()).min(0.06 * self.body.size());
        for (step, &frame) in frames
            .iter()
            .enumerate()
            .skip(1)
            .take_while(|(step, _)| (*step as f32) < length)
        {
            let left = |part: usize| dying(edge[part], edge[part] - inner[part], step as f32, length);
            let foot = &mut self.goals[side][frame];
            // A step up rises before it goes forwards, and a step down goes forwards first.
            let [level, upright] = [steep, -steep].map(|steep: f32| {
                let wait = (-steep).max(0.0) * length;
                dying(
                    edge[0],
                    edge[0] - inner[0],
                    (step as f32 - wait).max(0.0),
                    length * (1.0 - steep.abs()),
                )
            });
            foot.ankle += level.with_y(upright.y) + Vec3::Y * arc * (PI * step as f32 / length).sin().powi(2);
            foot.turn = Quat::from_scaled_axis(left(1)) * foot.turn;
            foot.toe_turn = Quat::from_scaled_axis(left(2)) * foot.toe_turn;
            foot.ankle.y -= (self.body.soles[side].lowest(foot) + 0.001).min(0.0);
            self.label(side, frame, [false; 2]);
        }
    }

    /// Bends the legs until the feet are on their goals. `freedom` is the share by which the pelvis may help.
    ///
    /// Returns a warning if a planted foot is dragged.
    pub fn pose_legs(&self, clip: &mut Clip, freedom: &[f32]) -> Option<String> {
        let body = self.body;
        let tracks = Tracks::new(clip, self.body);
        let give: Vec<f32> = freedom.iter().map(|share| share * 1.5 * legs::DEEPEST_DIP).collect();
        clip.poses_mut().for_each(|pose| body.carriers.carry(pose));
        let misses = legs::reach(body, clip, &tracks, &self.goals, &self.labels, &give);
        clip.poses_mut().for_each(|pose| body.carriers.release(pose));
        let mut labels = Labels::from_fn(|point| self.labels.of(point).to_vec());
        let missed = release_misses(body, &misses, &mut labels);
        clip.contacts = Some(labels.to_contacts());
        let name = &body.skeleton.joints[missed.joint].name;
        let frame = missed.frame;
        let warning = || {
            format!(
                "the guides drag \"{name}\" off its place at frame {frame}, by {:.1} cm",
                missed.value * 100.0
            )
        };
        (missed.value > DRAGGED).then(warning)
    }

    /// Calms the knees, by `freedom` in each frame. Unpinned goals follow.
    pub fn calm_knees(&mut self, clip: &mut Clip, freedom: &[f32]) {
        let body = self.body;
        let mut calmed = clip.clone();
        calmed.poses_mut().for_each(|pose| body.carriers.carry(pose));
        let allowed = CALM_KNEE.map(|acceleration| acceleration / (self.fps * self.fps));
        knees::calm(body, &mut calmed, &self.planted, &self.labels, freedom.len(), allowed);
        body.edit(clip, |frame, pose, _| {
            pose.iter_mut()
                .zip(calmed.pose(frame))
                .for_each(|(own, &calm)| *own = own.lerp(calm, freedom[frame]));
            let world = body.carriers.to_world(pose);
            for (side, sole) in body.soles.iter().enumerate() {
                let foot = body.foot_pose(&world, side);
                let goal = &mut self.goals[side][frame];
                let stays = sole.ball_world(&foot).distance(sole.ball_world(goal)) < 1e-5;
                if !self.locked[side][frame] && (stays || !self.labels.stands(side, frame)) {
                    *goal = foot;
                    goal.ankle.y -= if self.labels.stands(side, frame) {
                        0.0
                    } else {
                        sole.lowest(&foot).min(0.0)
                    };
                }
            }
        });
    }
}
