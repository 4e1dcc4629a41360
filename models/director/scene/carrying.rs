//! Picking a prop up and putting it down, and drawing one that is worn.

use std::ops::Range;

use glam::{Quat, Vec3};
use kinegraph_motion::edit::{Span, shape_hand};
use kinegraph_motion::guide::{Kind, Part, Parts, Prop, Reach};
use kinegraph_motion::scene::Survey;
use kinegraph_motion::{Clip, HandShape, Handover, Side, Transform};

use super::super::take::{level, yaw};
use super::super::{MotionModel, Root};
use super::script::Line;
use super::stage::Stage;
use super::travel::survey;
use super::uses::Target;
use crate::{Error, Result};

/// The longest side of what one hand lifts, and the highest that it reaches, in metres.
const LARGEST: f32 = 1.3;
const HIGHEST: f32 = 1.9;
/// A thing is put down on a prop of such a height, if it is within these metres.
const TABLE: Range<f32> = 0.3..1.3;
const AT_HAND: f32 = 0.8;
/// Below this height one bends down for it.
const STOOPING: f32 = 0.6;
/// Where a thing lies that is taken, so that the arm passes before the knees and between them.
const AHEAD: f32 = 0.48;
const ASIDE: f32 = 0.05;
/// When the hand is there, when it leaves, and when the phase is over.
const REACH_SECONDS: [f32; 3] = [0.9, 1.1, 2.0];
const DRAW_SECONDS: [f32; 3] = [0.45, 0.6, 1.2];

impl<Model: MotionModel> Stage<'_, Model> {
    fn now(&self, prop: &Prop) -> (Option<Part>, Transform) {
        let moved = self.moved.iter().find(|it| it.prop == prop.name);
        moved.map_or((prop.attach, Transform::IDENTITY), |it| (it.to, it.offset))
    }

    /// A gait's prompt, with the arm that has a prop held up in front. A swinging one would take it through the thigh.
    pub fn laden(&self, gait: &str) -> String {
        let is_plain = !gait.contains(' ') && !self.request.library.is_some_and(|it| it.has(gait));
        let is_full = |side: Side| self.moved.iter().any(|it| it.to == Some(Part::Hand(side)));
        match Side::BOTH.map(|side| is_plain && is_full(side)) {
            [true, true] => format!("{gait} carrying a box"),
            [true, false] => format!("{gait} holding a cup in the left hand"),
            [false, true] => format!("{gait} holding a cup in the right hand"),
            [false, false] => gait.into(),
        }
    }

    /// The clip with each hand that has a prop closed throughout.
    pub fn gripping(&self, mut clip: Clip) -> Clip {
        for handover in &self.moved {
            if let Some(Part::Hand(side)) = handover.to {
                clip = shape_hand(&clip, side, HandShape::Grip, None, &Span::WHOLE).unwrap_or(clip);
            }
        }
        clip
    }

    pub fn take(&mut self, line: &Line) -> Result<()> {
        let props = self.request.props;
        let from = self.spot()?.at;
        let is_drawn = line.says(&["draw", "unholster", "unsheathe"]);
        let cost = |&prop: &usize| match (self.now(props[prop]).0, survey(&[props[prop]])) {
            (Some(Part::Hips), _) => {
                if is_drawn {
                    -1.0
                } else {
                    1e3
                }
            }
            (None, Some(survey)) => survey.distance(from) + 20.0 * (survey.top - survey.bottom),
            _ => 1e6,
        };
        let candidates = line
            .named
            .first()
            .cloned()
            .unwrap_or_else(|| (0..props.len()).collect());
        let prop = props[candidates
            .into_iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or_default()];
        let (carrier, offset) = self.now(prop);
        let placed = prop.clone().placed(Vec3::ONE, offset);
        let name = format!("`{}`", prop.name);
        let target = Target {
            survey: survey(&[&placed]).ok_or_else(|| Error::Unsuitable(format!("{name} has no surface")))?,
            name,
        };
        let survey = &target.survey;
        let size = survey.edges(from)[0];
        let longest = (survey.top - survey.bottom).max(size.depth).max(2.0 * size.half_width);
        if matches!(carrier, Some(Part::Hand(_) | Part::Foot(_))) {
            return Err(target.refusal("is held already"));
        }
        if longest > LARGEST || survey.bottom > HIGHEST {
            return Err(target.refusal(format!(
                "is {longest:.2} m across and {:.2} m up. A hand takes up to {LARGEST} m, from up to {HIGHEST} m",
                survey.bottom
            )));
        }
        if carrier.is_none() {
            self.begin_clear_of(&target)?;
        }
        let is_full = |side: Side| props.iter().any(|it| self.now(it).0 == Some(Part::Hand(side)));
        let is_left = line.says(&["left"])
            || is_full(Side::Right)
            || carrier.is_some() && survey.centre().x > 0.0 && longest < 0.5;
        let side = if is_left { Side::Left } else { Side::Right };
        if is_full(side) {
            return Err(target.refusal("cannot be taken, since the hand is full. Put something down first"));
        }
        let near = match carrier {
            Some(_) => survey.centre().with_y(survey.top - 0.05) + Vec3::X * 0.1 * survey.centre().x.signum(),
            None => {
                (survey.centre() + level(from - survey.centre()).normalize_or_zero() * 0.03).with_y(survey.top + 0.02)
            }
        };
        let (position, normal) = survey.nearest(near);
        let reach = Reach {
            normal: Some(normal),
            carrier,
            ..Reach::new(Part::Hand(side), position, 0.0, 0.0)
        };
        let at = self.reach_for(
            &format!("{} {}", if carrier.is_some() { "draw" } else { "pick up" }, target.name),
            &target.name,
            line,
            reach,
        )?;
        let clip = &self.phases[self.phases.len() - 1];
        let parts = Parts::of_clip(clip)?;
        let world = clip.pose_world((at * clip.fps).round() as usize);
        self.hand_over(
            Handover {
                prop: prop.name.clone(),
                at,
                to: Some(Part::Hand(side)),
                offset: parts.carrying(Some(Part::Hand(side)), &world).inverse()
                    * parts.carrying(carrier, &world)
                    * offset,
                grip: offset.inverse().transform_point(position),
            },
            side,
        );
        Ok(())
    }

    pub fn put(&mut self, line: &Line) -> Result<()> {
        let props = self.request.props;
        let is_held = |&prop: &usize| matches!(self.now(props[prop]).0, Some(Part::Hand(_)));
        let held = line.named.iter().flatten().copied().chain(0..props.len()).find(is_held);
        let held = held.ok_or_else(|| {
            Error::Unsuitable(
                "there is nothing in the hands to put down. Pick it up first, in this beat or the one before".into(),
            )
        })?;
        let prop = props[held];
        let Some(Part::Hand(side)) = self.now(prop).0 else {
            return Ok(());
        };
        let grip = self
            .moved
            .iter()
            .find(|it| it.prop == prop.name)
            .map_or(Vec3::ZERO, |it| it.grip);
        let name = format!("`{}`", prop.name);
        let onto = line
            .named
            .iter()
            .find(|named| !named.contains(&held) && props[named[0]].attach.is_none());
        let spot = self.spot()?.at;
        let is_at_hand = |&other: &usize| {
            let is_table =
                |it: Survey| TABLE.contains(&(it.top - spot.y)) && (0.01..AT_HAND).contains(&it.distance(spot));
            other != held
                && self.now(props[other]) == (None, Transform::IDENTITY)
                && survey(&[props[other]]).is_some_and(is_table)
        };
        let is_worn = prop.attach == Some(Part::Hips) && onto.is_none() && !line.says(&["down", "drop"]);
        let (to, offset, place) = if is_worn {
            (prop.attach, Transform::IDENTITY, name.clone())
        } else {
            let bottom = survey(&[prop]).map_or(0.0, |it| it.bottom);
            let near = (0..props.len())
                .find(is_at_hand)
                .filter(|_| !line.says(&["floor", "ground", "drop"]));
            let (ground, place) = self.ground_for(onto.or(near.map(|it| vec![it]).as_ref()), side)?;
            (
                None,
                Transform::new(ground - grip.with_y(bottom), Quat::IDENTITY),
                place,
            )
        };
        let reach = Reach {
            carrier: to,
            ..Reach::new(Part::Hand(side), offset.transform_point(grip), 0.0, 0.0)
        };
        let at = self.reach_for(
            &match &*place {
                _ if is_worn => format!("put {name} away"),
                "it" => format!("put {name} down"),
                place => format!("put {name} on {place}"),
            },
            &place,
            line,
            reach,
        )?;
        self.hand_over(
            Handover {
                prop: prop.name.clone(),
                at,
                to,
                offset,
                grip,
            },
            side,
        );
        Ok(())
    }

    /// Where to set a thing down: near the edge of a prop's top, or on the ground ahead.
    fn ground_for(&self, onto: Option<&Vec<usize>>, side: Side) -> Result<(Vec3, String)> {
        let spot = self.spot()?;
        let Some(props) = onto else {
            return Ok((
                spot.at + yaw(spot.heading) * Vec3::new(ASIDE * side.sign(), 0.0, AHEAD),
                "it".into(),
            ));
        };
        let target = self.target_of(&props[..1])?;
        let edge = self.open_edge(&target, |_| true)?;
        let point = edge.point(0.0, 0.0, (edge.depth / 2.0).min(0.18));
        let height = target.survey.height_at(point).filter(|&it| it < HIGHEST - 0.2);
        Ok((
            point.with_y(height.ok_or_else(|| target.refusal("has no top within reach"))?),
            target.name,
        ))
    }

    /// Gets within reach and puts the hand there. Returns when it is there, in the last phase.
    fn reach_for(&mut self, what: &str, place: &str, line: &Line, reach: Reach) -> Result<f64> {
        let [start, end, seconds] = if reach.carrier.is_some() {
            DRAW_SECONDS
        } else {
            REACH_SECONDS
        };
        let from = self.spot()?.at;
        let is_low = reach.carrier.is_none() && reach.position.y - from.y < STOOPING;
        if reach.carrier.is_none() {
            // What it stands on is as much in the way as it is itself.
            let under = self
                .obstacles(from)
                .into_iter()
                .filter(|it| it.distance(reach.position) == 0.0);
            let edges = under
                .map(|it| it.edges(reach.position)[0])
                .max_by(|a, b| a.half_width.total_cmp(&b.half_width));
            let ahead = edges
                .filter(|it| it.half_width > 0.25)
                .map_or(level(reach.position - from).normalize_or(Vec3::Z), |it| it.inwards());
            let inside = edges.map_or(0.0, |it| {
                (reach.position - it.point(0.0, 0.0, 0.0)).dot(it.inwards()).max(0.0)
            });
            if inside > 0.55 {
                return Err(Error::Unsuitable(format!(
                    "{place} is {inside:.2} m from the nearest edge of what it stands on, and out of reach. Move it nearer"
                )));
            }
            let aside = Vec3::Y.cross(ahead)
                * if reach.part == Part::Hand(Side::Left) {
                    -ASIDE
                } else {
                    ASIDE
                };
            self.go(
                place,
                line.gait.as_deref(),
                level(reach.position) + aside - ahead * (inside + 0.26).max(AHEAD),
                Some(ahead),
            )?;
        }
        if is_low && !self.is_seated() {
            let spot = self.spot()?;
            let space = Root::new(spot.at, spot.heading).transform();
            let point = space.inverse().transform_point(reach.position);
            let side = Side::BOTH[usize::from(reach.part != Part::Hand(Side::Left))];
            self.keyed(what, space, |it| it.stoop(side, point, [start, end]))?;
            return Ok(f64::from(start.midpoint(end)));
        }
        let mut guides = if self.is_seated() {
            self.holding(seconds)
        } else {
            Vec::new()
        };
        guides.push(Kind::Reach(Reach {
            start: start.into(),
            end: end.into(),
            ..reach
        }));
        self.act(
            what,
            if is_low {
                "pick up"
            } else {
                self.resting.unwrap_or("stand still")
            },
            seconds,
            guides,
        )?;
        Ok(f64::from(start.midpoint(end)))
    }

    fn hand_over(&mut self, handover: Handover, side: Side) {
        self.moved.retain(|it| it.prop != handover.prop);
        self.moved.push(Handover {
            at: 0.0,
            ..handover.clone()
        });
        let Some(clip) = self.phases.last_mut() else { return };
        let shape = if handover.is_taken() {
            HandShape::Grip
        } else {
            HandShape::Relaxed
        };
        let span = Span {
            start: Some(handover.at - 0.1),
            end: None,
            ease_seconds: 0.2,
        };
        if let Ok(shaped) = shape_hand(clip, side, shape, None, &span) {
            *clip = shaped;
        }
        clip.marks.handovers.push(handover);
    }
}
