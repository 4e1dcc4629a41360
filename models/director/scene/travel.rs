//! Getting to a prop, round the others, at the gait's own pace.

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Curve, Kind, Path, Prop};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::scene::{STANDING_ROOM, Survey, is_blocked, route};

use super::super::take::{bearing, hips, level, yaw};
use super::super::{FPS, MotionModel, RATE, Timing};
use super::stage::Stage;
use crate::{Error, Result};

/// Metres a second squared, of starting and of stopping.
const ACCELERATION: f32 = 2.2;
/// Metres a second.
const RUN_UP_SPEED: f32 = 1.3;
/// Nearer than this, the next phase takes up the difference.
const THERE: f32 = 0.18;
/// Radians. A wider turn is made on the spot.
const SHARP_TURN: f32 = 1.9;
const SLIGHT_TURN: f32 = 0.45;
/// The way is straight for this long before a prop that must be faced.
const LINING_UP: f32 = 0.55;
/// Lower than this, a prop is walked on. Higher, it is walked under.
const IN_THE_WAY: [f32; 2] = [0.1, 1.75];
const WAYPOINT_FRAMES: usize = 6;

pub(super) fn survey(props: &[&Prop]) -> Option<Survey> {
    Survey::new(&Vec::from_iter(props.iter().flat_map(|prop| &prop.appearance.meshes)))
}

impl<Model: MotionModel> Stage<'_, Model> {
    /// What a body that starts at a point has to go round.
    pub fn obstacles(&self, from: Vec3) -> Vec<Survey> {
        let stands = |prop: &&&Prop| prop.attach.is_none() && self.moved.iter().all(|it| it.prop != prop.name);
        let surveys = self
            .request
            .props
            .iter()
            .filter(stands)
            .filter_map(|&prop| survey(&[prop]));
        surveys
            .filter(|it| {
                it.top > from.y + IN_THE_WAY[0] && it.bottom < from.y + IN_THE_WAY[1] && it.distance(from) > 0.0
            })
            .collect()
    }

    /// A way round the props to where a free performance ends, if it goes through one.
    pub fn detour(&self, clip: &Clip) -> Option<Kind> {
        let track: Vec<Vec3> = (0..clip.frame_count()).map(|frame| level(hips(clip, frame))).collect();
        let [from, mut to] = [track[0], track[track.len() - 1]];
        let obstacles = self.obstacles(from);
        let is_hit = |prop: &Survey| {
            track
                .iter()
                .any(|&point| prop.distance(point) < (STANDING_ROOM - 0.1).min(prop.distance(from) - 0.1))
        };
        if !obstacles.iter().any(is_hit) || from.distance(to) < 0.5 || self.spot().ok()?.at.y > 0.0 {
            return None;
        }
        let is_free = |point: &Vec3| obstacles.iter().all(|prop| prop.distance(*point) > STANDING_ROOM);
        to = (0..=50_u8)
            .map(|step| to.lerp(from, f32::from(step) / 50.0))
            .find(is_free)?;
        Some(Kind::Path(Path::new(
            route(from, to, &Vec::from_iter(&obstacles))?,
            Vec::new(),
        )))
    }

    /// Turns on the spot, unless the body faces nearly that way.
    pub fn face(&mut self, what: &str, way: Vec3) -> Result<()> {
        let angle = wrap_angle(bearing(way) - self.spot()?.heading);
        if angle.abs() > SLIGHT_TURN {
            let prompt = format!(
                "turn {} {:.0} degrees",
                if angle > 0.0 { "left" } else { "right" },
                angle.abs().to_degrees()
            );
            self.act(what, &prompt, 0.6 + 0.22 * angle.abs(), Vec::new())?;
        }
        Ok(())
    }

    /// Goes to a point and stops there. With `facing`, it arrives going that way.
    pub fn go(&mut self, name: &str, gait: Option<&str>, goal: Vec3, facing: Option<Vec3>) -> Result<()> {
        self.arrive(name, gait, goal, facing, 0.0)
    }

    /// As [`Stage::go`], but it does not stop.
    pub fn run_up(&mut self, name: &str, gait: Option<&str>, goal: Vec3, facing: Vec3) -> Result<()> {
        self.arrive(name, gait, goal, Some(facing), RUN_UP_SPEED)
    }

    fn arrive(&mut self, name: &str, gait: Option<&str>, goal: Vec3, facing: Option<Vec3>, speed: f32) -> Result<()> {
        let from = self.spot()?.at;
        let what = format!("{} to {name}", gait.unwrap_or("walk"));
        if level(goal - from).length() > THERE {
            self.rise()?;
            let way = self.way(name, goal.with_y(from.y), facing)?;
            let is_straight = facing
                .is_some_and(|it| (way[way.len() - 1] - way[way.len() - 2]).angle_between(it) < SLIGHT_TURN / 2.0);
            self.travel(&what, gait, way, if is_straight { speed } else { 0.0 })?;
        }
        facing.map_or(Ok(()), |facing| self.face(&what, facing))
    }

    fn way(&self, name: &str, goal: Vec3, facing: Option<Vec3>) -> Result<Vec<Vec3>> {
        let own = self.request.guides.iter().find_map(|guide| match &guide.kind {
            Kind::Path(path) if self.frames() == 0 => Some(path.points.clone()),
            _ => None,
        });
        let start = self.spot()?.at;
        let mut way = own.unwrap_or_default();
        way.retain(|point| {
            point.distance(goal) > LINING_UP && (self.previous().is_none() || point.distance(start) > LINING_UP)
        });
        way.splice(0..0, (way.is_empty() || self.previous().is_some()).then_some(start));
        let from = way.pop().unwrap_or(start);
        let obstacles = self.obstacles(from);
        let obstacles = Vec::from_iter(&obstacles);
        let is_free = |point: Vec3, room: f32| obstacles.iter().all(|prop| prop.distance(point) > room);
        let lined_up = facing.map(|facing| goal - facing * LINING_UP).filter(|&point| {
            point.distance(from) > LINING_UP
                && goal.distance(from) > 1.5 * LINING_UP
                && is_free(point, STANDING_ROOM)
                && !is_blocked(point, goal, &obstacles)
        });
        let found = route(from, lined_up.unwrap_or(goal), &obstacles).filter(|_| is_free(goal, 0.12));
        way.extend(found.ok_or_else(|| {
            Error::Unsuitable(format!(
                "other props leave no way to {name}, or no room to stand there. Move them apart"
            ))
        })?);
        way.extend(lined_up.map(|_| goal));
        Ok(way)
    }

    /// Follows a way to its end, and slows to `last_speed` there.
    pub fn travel(&mut self, what: &str, gait: Option<&str>, mut way: Vec<Vec3>, last_speed: f32) -> Result<()> {
        let gait = gait.unwrap_or("walk");
        let step = self.read(gait)?.swap_remove(0);
        if !matches!(step.timing, Timing::Gait | Timing::Unknown) {
            return Err(Error::Unsuitable(format!(
                "\"{gait}\" is no way to travel. Say \"walk to\" or \"run to\""
            )));
        }
        let is_free_to_face = self.previous().is_none() && self.request.heading.is_none();
        let spot = self.spot()?;
        if !is_free_to_face
            && spot.speed < 0.5
            && wrap_angle(bearing(way[1] - way[0]) - spot.heading).abs() > SHARP_TURN
        {
            self.face(what, way[1] - way[0])?;
            way[0] = self.spot()?.at;
        }
        let spot = self.spot()?;
        // A spline through far corners would swing wide of them.
        let between = |pair: &[Vec3]| {
            let [from, to] = [pair[0], pair[1]];
            let count = (from.distance(to) / 0.7).ceil().clamp(1.0, 3000.0) as u16;
            (0..count).map(move |at| from.lerp(to, f32::from(at) / f32::from(count)))
        };
        let points: Vec<Vec3> = way.windows(2).flat_map(between).chain(way.last().copied()).collect();
        let mut tangents = vec![Vec3::ZERO; points.len()];
        if spot.speed > 0.5 {
            tangents[0] = yaw(spot.heading) * Vec3::Z;
        }
        let curve = Curve::new(&points, &tangents);
        let top = step.velocity().length().max(0.3);
        let mut speed = if self.previous().is_some() { spot.speed } else { top };
        let mut distances = vec![0.0];
        let mut gone = 0.0;
        while gone < curve.length() - 0.002 && distances.len() <= 4 * self.request.frames.max(3000) {
            let stopping = (last_speed * last_speed + 2.0 * ACCELERATION * (curve.length() - gone)).sqrt();
            speed = (speed + (top - speed).clamp(-ACCELERATION / RATE, ACCELERATION / RATE)).min(stopping);
            gone = (gone + speed / RATE).min(curve.length());
            distances.push(gone);
        }
        let last = distances.len().max(12) - 1;
        if last > 2 * self.request.frames + 60 {
            let seconds = (self.frames() + last) as f32 / RATE;
            return Err(super::too_short(
                &format!("\"{what}\" does not fit"),
                self.request,
                seconds + 3.0,
                None,
            ));
        }
        let pieces = last / WAYPOINT_FRAMES;
        let frames = (0..=pieces).map(|piece| last * piece / pieces);
        let (points, times) = frames
            .map(|frame| {
                (
                    curve.point(distances[frame.min(distances.len() - 1)]),
                    frame as f64 / FPS,
                )
            })
            .unzip();
        self.act(
            what,
            &self.laden(gait),
            (last + 1) as f32 / RATE,
            vec![Kind::Path(Path::timed(points, times))],
        )
    }
}
