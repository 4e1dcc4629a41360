//! Each use of a standing prop, as its phases.

use glam::{Vec2, Vec3};
use kinegraph_motion::edit::{Span, shape_hand};
use kinegraph_motion::guide::{Kind, Part, Prop, Reach};
use kinegraph_motion::scene::{Choreography, Edge, STANDING_ROOM, Seat, Stairs, Survey};
use kinegraph_motion::{HandShape, Side};

use super::super::MotionModel;
use super::super::take::bearing;
use super::script::{Line, Use};
use super::stage::Stage;
use super::travel::survey;
use crate::{Error, Result};

/// Metres, for an adult.
const HIGHEST_STEP: f32 = 0.55;
const HIGHEST_LEDGE: f32 = 1.95;
const HIGHEST_DROP: f32 = 3.0;
/// The height and the depth that can be stepped over, and those that can be vaulted.
const STRIDE: [f32; 2] = [0.5, 0.45];
const VAULT: [f32; 2] = [1.25, 0.9];
const SEAT: Vec2 = Vec2::new(0.25, 0.2);
const BED: Vec2 = Vec2::new(1.6, 0.55);

/// A prop, or several that are used as one.
pub(super) struct Target {
    pub name: String,
    pub survey: Survey,
}

impl Target {
    pub fn refusal(&self, why: impl std::fmt::Display) -> Error {
        Error::Unsuitable(format!("{} {why}", self.name))
    }
}

impl<Model: MotionModel> Stage<'_, Model> {
    pub fn play(&mut self, line: &Line, is_last: bool) -> Result<()> {
        let uses = match line.uses {
            None => return self.plain(line, is_last),
            Some(Use::Take) => return self.take(line),
            Some(Use::Put) => return self.put(line),
            Some(uses) => uses,
        };
        let Some(target) = self.target(line, uses)? else {
            return self.plain(line, is_last);
        };
        if uses != Use::Down {
            self.begin_clear_of(&target)?;
        }
        let gait = line.gait.as_deref();
        match uses {
            Use::Sit => self.sit(&target, gait, SEAT).map(drop),
            Use::Lie => self.lie(&target, gait),
            Use::Lean => self.lean(&target, gait, line),
            Use::Up => self.go_up(&target, gait),
            Use::Down => self.go_down(&target, line.says(&["jump", "hop", "leap", "drop"])),
            Use::Over | Use::Vault => self.cross(&target, gait, uses == Use::Vault),
            Use::Cover => self.take_cover(&target, gait),
            Use::Peek => self.peek(&target, gait),
            _ => {
                let edge = self.open_edge(&target, |_| true)?;
                let (edge, facing) = if uses == Use::GoPast {
                    (edge.opposite(), None)
                } else {
                    (edge, Some(edge.inwards()))
                };
                self.go(
                    &target.name,
                    gait,
                    edge.point(0.0, 0.0, if uses == Use::GoPast { -1.0 } else { -0.5 }),
                    facing,
                )
            }
        }
    }

    /// A beat that follows no other begins at the origin, unless the prop stands there.
    pub fn begin_clear_of(&mut self, target: &Target) -> Result<()> {
        const ROOM: f32 = 1.8;
        let survey = &target.survey;
        if self.previous().is_some() || survey.distance(Vec3::ZERO) > 0.12 {
            return Ok(());
        }
        let behind = Vec3::NEG_Z * 100.0;
        let offered = survey
            .stairs(behind)
            .map(|it| it.edge)
            .or(survey.seat(-behind, SEAT).map(|it| it.edge));
        let edge = offered.unwrap_or(survey.edges(behind)[0]);
        self.begin_at(edge.point(0.0, 0.0, -ROOM), bearing(edge.inwards()))
    }

    pub fn target_of(&self, props: &[usize]) -> Result<Target> {
        let props: Vec<&Prop> = props.iter().map(|&prop| self.request.props[prop]).collect();
        let name = format!("`{}`", props[0].name);
        match survey(&props).filter(|_| props[0].attach.is_none()) {
            Some(survey) => Ok(Target { name, survey }),
            None => Err(Error::Unsuitable(format!(
                "{name} is carried or has no surface, so it cannot be used that way"
            ))),
        }
    }

    /// What the line names. If it names none: what was used last, or else the nearest prop that offers the use.
    fn target(&mut self, line: &Line, uses: Use) -> Result<Option<Target>> {
        let from = self.spot()?.at;
        let offers = |props: &[usize]| {
            let survey = self.target_of(props).ok()?.survey;
            let is_fit = match uses {
                Use::Sit => survey.seat(from, SEAT).is_some(),
                Use::Lie => survey.seat(from, BED).is_some(),
                Use::Up if line.says(&["stair", "upstairs"]) => survey.stairs(from).is_some(),
                Use::Up if line.says(&["ladder"]) => survey.ladder(from).is_some(),
                Use::Down => self.previous().is_none() || survey.distance(from) == 0.0,
                _ => true,
            };
            is_fit.then(|| survey.distance(from))
        };
        let nearest = |props: &[usize]| {
            let offered = props.iter().filter_map(|&prop| Some((offers(&[prop])?, prop)));
            offered.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| vec![it.1])
        };
        let is_flight = |props: &[usize]| {
            matches!(uses, Use::Up | Use::Down)
                && self.target_of(props).is_ok_and(|it| it.survey.stairs(from).is_some())
        };
        let props = match line.named.last() {
            Some(props) if is_flight(props) => Some(props.clone()),
            Some(props) => nearest(props).or(Some(vec![props[0]])),
            None if !self.last_used.is_empty() && offers(&self.last_used).is_some() => Some(self.last_used.clone()),
            None => nearest(&Vec::from_iter(0..self.request.props.len())),
        };
        let Some(props) = props else { return Ok(None) };
        self.last_used.clone_from(&props);
        self.target_of(&props).map(Some)
    }

    /// The nearest side that suits, and that has room before it.
    pub fn open_edge(&self, target: &Target, suits: impl Fn(&Edge) -> bool) -> Result<Edge> {
        let from = self.spot()?.at;
        let obstacles = self.obstacles(from);
        let has_room = |edge: &Edge| {
            obstacles
                .iter()
                .all(|it| it.distance(edge.point(0.0, 0.0, -0.5)) > STANDING_ROOM - 0.1)
        };
        let edges = target.survey.edges(from).map(|edge| edge.towards(from, 0.75));
        let found = edges.into_iter().filter(suits).find(has_room);
        found.ok_or_else(|| target.refusal("has no side with room to stand before it. Move the other props away"))
    }

    fn stand_before(&mut self, target: &Target, gait: Option<&str>, edge: &Edge, metres: f32) -> Result<()> {
        self.go(&target.name, gait, edge.point(0.0, 0.0, -metres), Some(edge.inwards()))
    }

    fn sit(&mut self, target: &Target, gait: Option<&str>, least: Vec2) -> Result<Seat> {
        let seat = target.survey.seat(self.spot()?.at, least).ok_or_else(|| {
            let Vec2 { x, y } = least;
            target.refusal(format!(
                "has no open, level surface 0.22 to 0.9 m high and at least {x} by {y} m. Check its size and `units`"
            ))
        })?;
        if self.is_seated() && target.survey.distance(self.spot()?.at) == 0.0 {
            return Ok(seat);
        }
        let what = format!("sit on {}", target.name);
        let out = -seat.edge.inwards();
        // A high seat is perched on.
        let inwards = (seat.depth / 2.0).min(if seat.height > 0.6 { 0.12 } else { 0.19 });
        self.go(&target.name, gait, seat.edge.point(0.0, 0.0, -0.3), None)?;
        if self.previous().is_none() {
            self.begin_at(Vec3::ZERO, bearing(out))?;
        }
        self.face(&what, out)?;
        let (position, normal) = target.survey.nearest(seat.edge.point(0.0, seat.height + 0.01, inwards));
        let reach = Reach {
            normal: Some(normal),
            facing: Some(out),
            ..Reach::new(Part::Hips, position, 1.2, 2.0)
        };
        self.act(&what, "sit down", 1.85, vec![Kind::Reach(reach.clone())])?;
        self.held = vec![reach];
        self.resting = Some("sit still");
        Ok(seat)
    }

    fn lie(&mut self, target: &Target, gait: Option<&str>) -> Result<()> {
        let Seat { edge, height, depth } = self.sit(target, gait, BED)?;
        // The head goes to the end with a pillow or a headboard.
        let raised = |way: f32| {
            (1..12_u8).filter_map(move |at| {
                target
                    .survey
                    .height_at(edge.point(way * (edge.half_width - 0.03 * f32::from(at)), 0.0, depth / 2.0))
            })
        };
        let way = if raised(1.0).fold(0.0, f32::max) >= raised(-1.0).fold(0.0, f32::max) {
            1.0
        } else {
            -1.0
        };
        self.keyed(&format!("lie on {}", target.name), edge.frame, |it| {
            it.lie_back(height, (depth / 2.0).min(0.45), way)
        })?;
        self.held.clear();
        self.resting = None;
        self.pin_hips()
    }

    /// Holds the hips where the last phase leaves them, for a body that does not stand on its feet.
    fn pin_hips(&mut self) -> Result<()> {
        let Some(clip) = self.phases.last_mut() else {
            return Ok(());
        };
        let parts = kinegraph_motion::guide::Parts::of_clip(clip)?;
        let pins = (0..clip.frame_count()).rev().step_by(10).map(|frame| {
            let seconds = frame as f64 / clip.fps;
            Kind::Reach(Reach::new(
                Part::Hips,
                parts.frame(Part::Hips, &clip.pose_world(frame)).translation,
                seconds,
                seconds,
            ))
        });
        let pins: Vec<_> = pins.map(kinegraph_motion::guide::Guide::new).collect();
        clip.guides = pins;
        Ok(())
    }

    fn lean(&mut self, target: &Target, gait: Option<&str>, line: &Line) -> Result<()> {
        let edge = self.open_edge(target, |edge| 2.6 * edge.half_width > edge.depth)?;
        let height = target.survey.highest(&edge);
        if height < 0.6 {
            return Err(target.refusal(format!("is {height:.2} m high, and too low to lean on")));
        }
        let is_wall = height > 1.35;
        let sides: &[Side] = match () {
            () if line.says(&["left"]) => &[Side::Left],
            () if is_wall || line.says(&["right", "one"]) => &[Side::Right],
            () => &Side::BOTH,
        };
        self.stand_before(target, gait, &edge, if is_wall { 0.55 } else { 0.42 })?;
        let reach = |side: &Side| {
            let x = 0.22_f32.min(0.7 * edge.half_width) * side.sign();
            let near = if is_wall {
                edge.point(x, 1.3, -0.05)
            } else {
                edge.point(x, height + 0.02, (edge.depth / 2.0).min(0.12))
            };
            let (position, normal) = target.survey.nearest(near);
            Reach {
                normal: Some(normal),
                ..Reach::new(Part::Hand(*side), position, 0.8, 1.4)
            }
        };
        self.held = sides.iter().map(reach).collect();
        self.act(
            &format!("lean on {}", target.name),
            "stand still",
            1.3,
            self.held.iter().cloned().map(Kind::Reach).collect(),
        )
    }

    fn go_up(&mut self, target: &Target, gait: Option<&str>) -> Result<()> {
        let from = self.spot()?.at;
        let name = &target.name;
        if let Some(stairs) = target.survey.stairs(from) {
            let what = format!("go up {name}");
            if stairs.treads.is_empty() {
                self.stand_before(target, gait, &stairs.edge, 0.6)?;
                return self.travel(&what, gait, [&[self.spot()?.at], &slope(&stairs)[..]].concat(), 0.0);
            }
            self.stand_before(target, gait, &stairs.edge, 0.3)?;
            return self.keyed(&what, stairs.edge.frame, |it| it.tread(&footprints(&stairs.treads)));
        }
        if let Some(ladder) = target.survey.ladder(from) {
            if Choreography::ladder_steps(&ladder.rungs) < 2 {
                return Err(target.refusal("is too short to climb: the hands need a rung above the chest"));
            }
            self.stand_before(target, gait, &ladder.edge, 0.42 - ladder.rungs[0].z)?;
            self.keyed(&format!("climb {name}"), ladder.edge.frame, |it| {
                it.climb_ladder(&ladder.rungs)
            })?;
            self.resting = None;
            return self.close_hands();
        }
        let edge = self.open_edge(target, |_| true)?;
        let top = target
            .survey
            .height_at(edge.point(0.0, 0.0, edge.depth.min(0.4) / 2.0))
            .unwrap_or(target.survey.top);
        let height = top - from.y;
        let room = if height > HIGHEST_STEP { 0.45 } else { 0.25 };
        if height > HIGHEST_LEDGE || edge.depth < room {
            let depth = edge.depth;
            return Err(target.refusal(format!(
                "has no steps or rungs, and is {height:.2} m high and {depth:.2} m deep. A top can be climbed onto if it is under {HIGHEST_LEDGE} m high and over {room} m deep"
            )));
        }
        if height > HIGHEST_STEP {
            self.stand_before(target, gait, &edge, 0.38)?;
            return self.keyed(&format!("climb onto {name}"), edge.frame, |it| it.mantle(top));
        }
        self.stand_before(target, gait, &edge, 0.34)?;
        self.keyed(&format!("step onto {name}"), edge.frame, |it| {
            it.tread(&[[(edge.depth / 2.0).min(0.22), top]])
        })
    }

    /// Closes both hands, as round a rung, early in the last phase.
    fn close_hands(&mut self) -> Result<()> {
        let span = Span {
            start: Some(0.3),
            end: None,
            ease_seconds: 0.3,
        };
        let Some(clip) = self.phases.last_mut() else {
            return Ok(());
        };
        for side in Side::BOTH {
            let closed = shape_hand(clip, side, HandShape::Grip, None, &span);
            *clip = closed.map_err(|why| Error::Unsuitable(why.to_string()))?;
        }
        Ok(())
    }

    fn go_down(&mut self, target: &Target, jumps: bool) -> Result<()> {
        let name = &target.name;
        let survey = &target.survey;
        if let Some(stairs) = survey.stairs(self.spot()?.at).filter(|_| !jumps) {
            let what = format!("go down {name}");
            let mut places = footprints(&stairs.treads);
            let top = places.pop().map_or_else(
                || slope(&stairs).pop().unwrap_or_default(),
                |[z, y]| stairs.edge.point(0.0, y, z),
            );
            self.start_on(target, top, -stairs.edge.inwards())?;
            if stairs.treads.is_empty() {
                let below = slope(&stairs)
                    .into_iter()
                    .rev()
                    .skip(1)
                    .chain([stairs.edge.point(0.0, 0.0, -0.8)]);
                return self.travel(&what, None, [self.spot()?.at].into_iter().chain(below).collect(), 0.0);
            }
            let depth = stairs.edge.depth;
            let below = places.into_iter().rev().chain([[-0.25, 0.0], [-0.6, 0.0]]);
            let places: Vec<[f32; 2]> = below.map(|[z, y]| [depth - z + 0.03, y]).collect();
            return self.keyed(&what, stairs.edge.opposite().frame, |it| it.tread(&places));
        }
        let spot = self.spot()?;
        let ahead = survey.centre() + super::super::take::yaw(spot.heading) * Vec3::Z * 1e3;
        let near = if self.previous().is_some() {
            spot.at
        } else {
            survey.centre()
        };
        let edge = survey.edges(ahead)[0].towards(near, 0.3);
        let brink = edge.point(0.0, 0.0, (edge.depth / 2.0).min(0.2));
        let height = survey.height_at(brink).unwrap_or(survey.top);
        if height > HIGHEST_DROP {
            return Err(target.refusal(format!(
                "is {height:.2} m high. No one jumps down more than {HIGHEST_DROP} m"
            )));
        }
        self.start_on(target, brink.with_y(height), -edge.inwards())?;
        let space = Edge { depth: 0.0, ..edge }.opposite().frame;
        match jumps || height > HIGHEST_STEP {
            true => self.keyed(&format!("jump down from {name}"), space, |it| it.jump_down(0.0)),
            false => self.keyed(&format!("step down from {name}"), space, |it| {
                it.tread(&[[0.3, 0.0], [0.6, 0.0]])
            }),
        }
    }

    /// Gets to a point on top of a prop. A beat that follows none begins there.
    fn start_on(&mut self, target: &Target, at: Vec3, facing: Vec3) -> Result<()> {
        if self.previous().is_none() {
            return self.begin_at(at, bearing(facing));
        }
        if (self.spot()?.at.y - at.y).abs() > 0.15 {
            return Err(target.refusal("is not what the character stands on. Go up it first"));
        }
        self.go("its edge", None, at, Some(facing))
    }

    fn cross(&mut self, target: &Target, gait: Option<&str>, vaults: bool) -> Result<()> {
        let edge = self.open_edge(target, |edge| 2.4 * edge.half_width > edge.depth)?;
        let [height, depth] = [target.survey.highest(&edge), edge.depth];
        let name = &target.name;
        if height <= STRIDE[0] && depth <= STRIDE[1] && !vaults {
            self.stand_before(target, gait, &edge, 0.26)?;
            return self.keyed(&format!("step over {name}"), edge.frame, |it| {
                it.step_over(height, depth)
            });
        }
        if !(STRIDE[0]..=VAULT[0]).contains(&height) || depth > VAULT[1] {
            let ([step_height, step_depth], [vault_height, vault_depth]) = (STRIDE, VAULT);
            return Err(target.refusal(format!(
                "is {height:.2} m high and {depth:.2} m deep. One can step over up to {step_height} by {step_depth} m, and vault from {step_height} up to {vault_height} by {vault_depth} m. Try climbing onto it"
            )));
        }
        self.run_up(
            name,
            gait,
            edge.point(0.0, 0.0, -Choreography::VAULT_RUN_UP),
            edge.inwards(),
        )?;
        self.keyed(&format!("vault {name}"), edge.frame, |it| it.vault(height, depth))
    }

    fn take_cover(&mut self, target: &Target, gait: Option<&str>) -> Result<()> {
        if target.survey.top < 0.6 {
            return Err(target.refusal(format!(
                "is {:.2} m high, and too low to hide behind",
                target.survey.top
            )));
        }
        let is_there = target.survey.distance(self.spot()?.at) < 0.9;
        if is_there
            && self
                .previous()
                .is_some_and(|it| super::super::take::hips(it, it.frame_count() - 1).y < 0.7)
        {
            self.resting = Some("crouch");
            return Ok(());
        }
        let edge = self.open_edge(target, |edge| 2.4 * edge.half_width > edge.depth)?;
        self.stand_before(target, gait, &edge, 0.62)?;
        self.act(&format!("take cover behind {}", target.name), "crouch", 1.1, Vec::new())?;
        self.resting = Some("crouch");
        Ok(())
    }

    fn peek(&mut self, target: &Target, gait: Option<&str>) -> Result<()> {
        let height = target.survey.top;
        if height > 1.55 {
            return Err(target.refusal(format!("is {height:.2} m high, and too high to see over")));
        }
        self.take_cover(target, gait)?;
        let spot = self.spot()?;
        let space = super::super::Root::new(spot.at, spot.heading).transform();
        self.keyed(&format!("peek over {}", target.name), space, |it| {
            it.peek(height - spot.at.y)
        })
    }
}

/// Where to put the feet: one on each tread, more on a landing, and the last just onto the top.
fn footprints(treads: &[[f32; 3]]) -> Vec<[f32; 2]> {
    let mut places = Vec::new();
    for (at, &[near, far, height]) in treads.iter().enumerate() {
        let first = near + ((far - near) / 2.0).min(0.17).min(far - near - 0.17);
        let more = if at + 1 < treads.len() {
            ((far - 0.15 - first) / 0.45).round().max(0.0) as u16
        } else {
            0
        };
        places.extend((0..=more).map(|step| {
            [
                first + (far - 0.15 - first) * f32::from(step) / f32::from(more.max(1)),
                height,
            ]
        }));
    }
    places
}

/// Points up the middle of a ramp, as far as there is room to stand.
fn slope(ramp: &Stairs) -> Vec<Vec3> {
    let last = ramp
        .profile
        .iter()
        .rposition(|it| it[0] < ramp.edge.depth - 0.2)
        .unwrap_or(0);
    ramp.profile[..=last]
        .iter()
        .map(|&[z, y]| ramp.edge.point(0.0, y, z))
        .collect()
}
