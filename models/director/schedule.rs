//! Shares a beat's frames among its steps, and adds the steps that the prompt leaves unsaid.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Quat, Vec3};
use kinegraph_motion::guide::{Kind, Reach};

use super::feasibility::{check_step, too_short};
use super::route::change_frames;
use super::take::level;
use super::{FPS, Figure, MotionModel, RATE, Request, Step, Take, Timing, Travel};
use crate::{Error, Result};

/// What an action with no end of its own is given when time is short.
const ONGOING_FRAMES: usize = 45;
/// The same for each lap of a figure.
const LAP_FRAMES: usize = 120;
/// No step is shorter, where a beat has several.
const MIN_STEP_FRAMES: usize = 8;
/// The shortest approach, and the shortest wind-up after one.
const MIN_APPROACH_FRAMES: usize = 15;
/// An event's usual time runs on this long after its point is made.
const SETTLING_FRAMES: usize = 8;
/// An event is given this many times its usual length, where there is room.
const EVENT_MARGIN: f32 = 1.25;
/// With less than this share of its usual length, a counted event is cut off, and the count is wrong.
const COUNTED_SHARE: f32 = 0.6;
/// With this much time left over, a beat ends at rest.
const MIN_REST_FRAMES: usize = 15;
/// Metres. Nearer than this, a lean or a shuffle gets there.
const WALKING_DISTANCE: f32 = 1.0;
/// Radians a second.
const MAX_SPIN_RATE: f32 = 2.0 * TAU;
const MAX_GAIT_TURN_RATE: f32 = TAU / 1.5;
/// A distance is measured from a step's first frame to its last, and neither of those is all travel.
const EDGE_FRAMES: usize = 2;
/// More than would fit into any beat.
const MAX_COUNT: usize = 200;

/// Where a beat sets out from.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// How many frames of lead-in come first.
    pub frame: usize,
    pub at: Vec3,
    /// Metres a second, in the root's axes. `None` with no lead-in, when a beat may open at any speed.
    pub velocity: Option<Vec3>,
    /// Where the beat must end, if it has a lead-in and so cannot start anywhere else.
    pub goal: Option<Vec3>,
}

impl Start {
    pub fn new(lead_in: &Take, goal: Option<Vec3>) -> Self {
        let last = lead_in.roots.last_chunk();
        Self {
            frame: lead_in.roots.len(),
            at: last.map_or(Vec3::ZERO, |[_, last]| last.at),
            velocity: last
                .map(|[before, last]| Quat::from_rotation_y(-last.heading) * level(last.at - before.at) * RATE),
            goal: last.and(goal),
        }
    }
}

/// A step with its frames.
pub(super) struct Scheduled<Action> {
    pub step: Step<Action>,
    pub span: Range<usize>,
    /// The frame from which its amounts count: the one before it, or the beat's first.
    pub measured_from: usize,
    /// Whether it must be standing by its last frame, so that the next step does not carry it beyond its distance.
    pub stops: bool,
    /// Whether its route is laid out even if the prompt asks nothing of it. Over several windows, a gait's pace drifts.
    pub is_paced: bool,
}

/// The frames that a step needs.
#[derive(Clone, Copy)]
struct Need {
    least: usize,
    wanted: usize,
    /// Whether it fills any time that is left.
    is_elastic: bool,
}

pub(super) fn schedule<Model: MotionModel>(
    model: &Model,
    read: Vec<Step<Model::Action>>,
    request: &Request,
    start: Start,
    warnings: &mut Vec<String>,
) -> Result<Vec<Scheduled<Model::Action>>> {
    read.iter().try_for_each(check_step)?;
    let is_guided = request.guides.iter().any(|guide| guide.is_in_shot());
    let mut steps = Vec::new();
    let mut counted = Vec::new();
    for mut step in read {
        let is_event = matches!(step.timing, Timing::Event { .. }) && step.figure.is_none();
        let count = step
            .amounts
            .count
            .take_if(|_| is_event)
            .unwrap_or(1)
            .clamp(1, MAX_COUNT);
        if step.figure.is_none() && step.amounts.count.take().is_some() {
            warnings.push(format!(
                "the count is not followed, since \"{}\" goes on for as long as its step. Give it a time instead",
                step.description
            ));
        }
        steps.extend(std::iter::repeat_n(step, count));
        counted.extend(std::iter::repeat_n(count > 1, count));
    }
    let cue = add_approach(model, &mut steps, request, start)?;
    counted.splice(0..0, vec![false; steps.len() - counted.len()]);
    for at in 1..steps.len() {
        if stops(&steps, at - 1) && steps[at].amounts.turn.is_some() && !steps[at].travels() {
            steps[at].travel = Some(Travel::InPlace);
        }
    }

    flow_on(&mut steps);

    let Some(last) = steps.len().checked_sub(1) else {
        return Err(Error::Prompt("the prompt names no action".into()));
    };
    let need_of = |steps: &[Step<_>], at: usize| {
        let momentum = match at.checked_sub(1) {
            None => start.velocity,
            Some(last) if steps[last].is_gait() && !stops(steps, last) => Some(steps[last].velocity()),
            Some(_) => Some(Vec3::ZERO),
        };
        need(&steps[at], momentum, stops(steps, at), counted.get(at) == Some(&true))
    };
    let mut needs: Vec<Need> = (0..=last).map(|at| need_of(&steps, at)).collect();
    let least: usize = needs.iter().map(|need| need.least).sum();
    let wanted: usize = needs.iter().map(|need| need.wanted).sum();
    if least > request.frames && (last > 0 || least > MIN_STEP_FRAMES) {
        let asked: Vec<String> = steps.iter().map(Step::summary).take(6).collect();
        let what = format!("\"{}\" does not fit", asked.join(", then "));
        return Err(too_short(
            &what,
            request,
            least as f32 / RATE,
            Some(wanted as f32 / RATE),
        ));
    }
    if last > 0 && 5 * request.frames < 2 * wanted {
        warnings.push(format!(
            "the beat is too short for its {} actions. Give it about {} seconds",
            last + 1,
            (wanted as f64 / FPS).ceil()
        ));
    }
    let amounts = &steps[last].amounts;
    let is_measured = counted[last] || amounts.distance.or(amounts.seconds).or(amounts.turn).is_some();
    let is_done = is_measured || matches!(steps[last].timing, Timing::Event { .. });
    let has_time = !needs.iter().any(|need| need.is_elastic) && request.frames >= wanted + MIN_REST_FRAMES;
    if is_done && has_time && !is_guided && request.before.is_none() {
        let rest = model.rest(&steps[last])?.map(|rest| Step {
            travel: is_measured.then_some(Travel::InPlace),
            ..rest
        });
        steps.extend(rest);
        needs = (0..steps.len()).map(|at| need_of(&steps, at)).collect();
    }

    let lengths = timed_for_cue(&steps, &needs, request.frames, cue).unwrap_or_else(|| share(&needs, request.frames));
    let mut end = start.frame;
    let place = |(at, length): (usize, usize)| {
        let first = end;
        end += length;
        Scheduled {
            step: steps[at].clone(),
            span: first..end,
            measured_from: first - usize::from(at > 0),
            stops: stops(&steps, at),
            is_paced: steps[at].timing == Timing::Gait && length > model.limits().longest_window,
        }
    };
    Ok(lengths.into_iter().enumerate().map(place).collect())
}

/// An event that another follows has no time to settle in. Only those keep their `follow_through`.
fn flow_on<Action>(steps: &mut [Step<Action>]) {
    for at in 0..steps.len() {
        let is_followed = steps
            .get(at + 1)
            .is_some_and(|next| matches!(next.timing, Timing::Event { .. }));
        let step = &mut steps[at];
        step.follow_through
            .take_if(|_| !is_followed || step.amounts.seconds.or(step.amounts.distance).is_some());
        if let Some(seconds) = step.follow_through {
            step.timing = Timing::Event {
                seconds: seconds / EVENT_MARGIN,
            };
        }
    }
}

fn stops<Action>(steps: &[Step<Action>], at: usize) -> bool {
    steps[at].amounts.distance.is_some() && steps.get(at + 1).is_some_and(|next| !next.takes_momentum())
}

/// Adds a walk if a guide is far off and no step travels. Returns the frame of the first Reach, if there is time to
/// approach it.
fn add_approach<Model: MotionModel>(
    model: &Model,
    steps: &mut Vec<Step<Model::Action>>,
    request: &Request,
    start: Start,
) -> Result<Option<usize>> {
    let kinds = request.guides.iter().map(|guide| &guide.kind);
    let reaches = kinds.clone().filter_map(|kind| match kind {
        Kind::Reach(reach @ Reach { carrier: None, .. }) => Some(reach),
        _ => None,
    });
    let first_reach = reaches.min_by(|a, b| a.start.total_cmp(&b.start));
    let cue = first_reach
        .map(|reach| (reach.start * FPS) as usize)
        .filter(|&cue| cue >= 2 * MIN_APPROACH_FRAMES);
    let is_far = first_reach.is_some_and(|reach| level(reach.position - start.at).length() > WALKING_DISTANCE);
    let has_way = kinds
        .clone()
        .any(|kind| matches!(kind, Kind::Path(path) if path.curve().length() > WALKING_DISTANCE))
        || start
            .goal
            .is_some_and(|goal| level(goal - start.at).length() > WALKING_DISTANCE);
    let must_travel = request.frames >= 3 * MIN_APPROACH_FRAMES && (has_way || is_far && cue.is_some());
    if !must_travel || steps.iter().any(Step::travels) {
        return Ok(cue);
    }
    if let ([only], None) = (&mut steps[..], cue) {
        if let Some(walk) = model.walk(Some(only))? {
            *only = walk;
        }
        // A dance or a fight can travel by itself.
        if !matches!(only.timing, Timing::Event { .. }) {
            return Ok(cue);
        }
    }
    steps.splice(0..0, model.walk(None)?);
    Ok(cue)
}

/// `momentum` is `None` if the step may open at any speed.
fn need<Action>(step: &Step<Action>, momentum: Option<Vec3>, stops: bool, is_counted: bool) -> Need {
    let frames = |seconds: f32| (seconds.min(1e6) * RATE).ceil() as usize;
    let amounts = &step.amounts;
    let laps = amounts.count.unwrap_or(1).clamp(1, MAX_COUNT);
    let (mut least, mut wanted) = match step.timing {
        Timing::Event { seconds } if !step.is_gait() => {
            let share = if is_counted { COUNTED_SHARE } else { 0.0 };
            (frames(share * seconds), frames(EVENT_MARGIN * seconds))
        }
        _ => match step.figure {
            None | Some(Figure::Corner(_)) => (0, ONGOING_FRAMES),
            Some(_) => (laps * frames(TAU / MAX_GAIT_TURN_RATE), laps * LAP_FRAMES),
        },
    };
    let turn_rate = if step.is_gait() {
        MAX_GAIT_TURN_RATE
    } else {
        MAX_SPIN_RATE
    };
    least = least.max(frames(amounts.turn.unwrap_or(0.0) / turn_rate));
    if let Some(distance) = amounts.distance {
        let legs = step.legs().min(2 * MAX_COUNT) as f32;
        let at = |speed: f32| {
            let speed = speed.max(0.01);
            // A smooth change of speed costs half of its time.
            let lost = |other: Vec3| {
                let shortfall = (1.0 - other.dot(step.direction()) / speed).max(0.0);
                0.5 * change_frames(other.distance(speed * step.direction())) * shortfall / RATE
            };
            let halts = f32::from(stops) + 2.0 * (legs - 1.0);
            frames(legs * distance / speed + momentum.map_or(0.0, lost) + halts * lost(Vec3::ZERO)) + EDGE_FRAMES
        };
        least = least.max(at(amounts.speed.unwrap_or(step.top_speed())));
        if step.is_gait() || step.timing == Timing::Unknown {
            wanted = at(amounts.speed.unwrap_or(step.at_pace(step.usual_speed))) + 1;
        }
    }
    if let Some(seconds) = amounts.seconds {
        least = least.max((seconds.min(1e6) * RATE).round() as usize);
        wanted = least;
    }
    least = least.max(MIN_STEP_FRAMES);
    let has_end = amounts.distance.or(amounts.seconds).is_some() || matches!(step.timing, Timing::Event { .. });
    Need {
        least,
        wanted: wanted.max(least),
        is_elastic: !has_end,
    }
}

/// Times the action that follows an approach to make its point as the first Reach begins.
fn timed_for_cue<Action>(
    steps: &[Step<Action>],
    needs: &[Need],
    frames: usize,
    cue: Option<usize>,
) -> Option<Vec<usize>> {
    let cue = cue?;
    let at = (1..steps.len()).find(|&at| steps[at - 1].travels() && !steps[at].travels())?;
    let (approach, action) = needs.split_at(at);
    let least = |needs: &[Need]| needs.iter().map(|it| it.least.max(MIN_APPROACH_FRAMES)).sum::<usize>();
    let earliest = least(approach);
    let latest = frames.checked_sub(least(action)).filter(|&latest| latest >= earliest)?;
    let usual = match steps[at].timing {
        Timing::Event { seconds } => (seconds * RATE) as usize,
        _ => 0,
    };
    let wind_up = usual
        .saturating_sub(SETTLING_FRAMES)
        .clamp(MIN_APPROACH_FRAMES, cue / 2);
    let boundary = (cue - wind_up).clamp(earliest, latest);
    Some([share(approach, boundary), share(action, frames - boundary)].concat())
}

/// Each step gets its least and then, as far as the frames go, what it wants. Elastic steps share what is left, and
/// with none of those the last step has it.
fn share(needs: &[Need], frames: usize) -> Vec<usize> {
    if needs.len() == 1 {
        return vec![frames];
    }
    let mut lengths: Vec<usize> = needs.iter().map(|need| need.least).collect();
    let mut deal = |weights: Vec<usize>, most: usize| {
        let count = (frames - lengths.iter().sum::<usize>()).min(most);
        let total = weights.iter().sum::<usize>().max(1);
        let mut before = 0;
        for (length, weight) in lengths.iter_mut().zip(weights) {
            *length += (before + weight) * count / total - before * count / total;
            before += weight;
        }
    };
    let wishes: Vec<usize> = needs.iter().map(|need| need.wanted - need.least).collect();
    deal(wishes.clone(), wishes.iter().sum());
    deal(needs.iter().map(|need| usize::from(need.is_elastic)).collect(), frames);
    deal(
        (1..=needs.len()).map(|at| usize::from(at == needs.len())).collect(),
        frames,
    );
    lengths
}
