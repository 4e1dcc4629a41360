//! Fills a step's slots and amounts from the spans that its action can take.

use kinegraph_motion::Side;

use super::action::{Slot, side_name, side_named};
use super::draft::{Draft, TURNS};
use super::vocabulary::{FreeArms, Kind, Tag, has};

const WAYS: [&str; 2] = ["left", "right"];
/// A step back or to one side is this share of one forward.
const BLIND_STEP_SHARE: f32 = 0.8;

impl Draft<'_> {
    pub fn fill(&mut self) {
        let facts = self.facts();
        let actions = Vec::from_iter((0..self.spans.len()).filter(|&at| self.spans[at].tag == Tag::Action));
        let side = self.side_of(&actions).filter(|_| facts.sided);
        self.set(Slot::Side, side.map(side_name));
        self.fill_route();
        if facts.directions.is_empty() {
            self.reuse_direction();
        } else {
            self.fill_direction();
        }
        self.fill_arms();
        self.fill_head_and_hands();
        let is_aiming = self
            .get(Slot::RightArm)
            .is_some_and(|arm| has(&self.vocabulary.aimed_arms, arm));
        let aim = self.take_if(Tag::Aim, |aim| is_aiming || has(&facts.aims, aim));
        self.set(Slot::Aim, aim);
        let stance = self.take_if(Tag::Stance, |stance| has(&facts.stances, stance));
        self.set(Slot::Stance, stance);
        for (tag, slot) in [(Tag::Pace, Slot::Pace), (Tag::Manner, Slot::Manner)] {
            let value = self.take_if(tag, |_| !facts.acrobatic);
            self.set(slot, value);
        }
        self.fill_amounts();
        for span in &mut self.spans {
            let is_two_handed = span.value == "both" && facts.free_arms != FreeArms::Other;
            span.is_used |= span.is_implied || is_two_handed || has(&facts.implied, span.value);
        }
    }

    fn get(&self, slot: Slot) -> Option<&str> {
        self.step.action.get(slot)
    }

    fn set(&mut self, slot: Slot, value: Option<&str>) {
        self.step.action.slots.extend(value.map(|value| (slot, value.into())));
    }

    fn is(&self, actions: &[&str]) -> bool {
        actions.contains(&&*self.step.action.name)
    }

    fn side(&self) -> Option<Side> {
        side_named(self.get(Slot::Side)?)
    }

    /// The first side that belongs to one of these spans that is used.
    fn side_of(&self, spans: &[usize]) -> Option<Side> {
        let used = spans.iter().map(|&at| &self.spans[at]).filter(|span| span.is_used);
        used.filter_map(|span| side_named(span.side?)).next()
    }

    fn take_way(&mut self) -> Option<Side> {
        side_named(
            self.take(Tag::Direction, &WAYS)
                .or_else(|| self.take(Tag::Side, &WAYS))?,
        )
    }

    fn fill_route(&mut self) {
        let routes = self.open(Tag::Route);
        let is_gait = self.facts().kind == Kind::Gait;
        if let Some(route) = self.take_if(Tag::Route, |_| is_gait) {
            let side = matches!(route, "turn" | "circle")
                .then(|| self.side_of(&routes).or_else(|| self.take_way()).unwrap_or(Side::Right));
            self.step.route = Some((route.into(), side));
        } else if self.is(&TURNS) {
            self.take(Tag::Route, &["circle", "turn"]);
            self.set(Slot::Side, self.side().or(self.side_of(&routes)).map(side_name));
        }
    }

    fn fill_direction(&mut self) {
        let allows = |way: &str| has(&self.facts().directions, way);
        let [in_place, across, diagonals] = ["in_place", "left", "back_left"].map(allows);
        let allowed = &self.facts().directions;
        if in_place && self.take(Tag::Direction, &["in_place"]).is_some() {
            self.take(Tag::Direction, &["forward"]);
            return self.set(Slot::Direction, Some("in_place"));
        }
        let mut along = self.take_if(Tag::Direction, |way| {
            matches!(way, "forward" | "back") && has(allowed, way)
        });
        let mut aside = None;
        if across && (diagonals || along.is_none()) {
            aside = self.take_way();
            let is_diagonal = diagonals && self.take(Tag::Direction, &["diagonal"]).is_some();
            let is_sideways =
                (aside.is_some() || along.is_none()) && self.take(Tag::Direction, &["sideways"]).is_some();
            aside = aside.or((is_diagonal || is_sideways).then_some(Side::Right));
            along = along.or(is_diagonal.then_some("forward"));
        }
        let direction = Vec::from_iter(along.into_iter().chain(aside.map(side_name))).join("_");
        self.set(Slot::Direction, Some(&*direction).filter(|it| !it.is_empty()));
    }

    /// For an action that goes nowhere, "to the left" is an aim or a side, and "forward" goes without saying.
    fn reuse_direction(&mut self) {
        let facts = self.facts();
        let has_front =
            facts.kind != Kind::Ongoing || facts.travels || self.has_open(Tag::Arm) || !facts.aims.is_empty();
        for (way, is_natural) in [
            ("in_place", !facts.travels),
            ("forward", has_front),
            ("sideways", facts.sided),
        ] {
            self.take_if(Tag::Direction, |it| it == way && is_natural);
        }
        let aimed = self.open_if(Tag::Arm, |arm| arm == "point" || has(&self.vocabulary.aimed_arms, arm));
        if has(&facts.aims, "left") || !aimed.is_empty() {
            let ways = [Tag::Direction, Tag::Side].map(|tag| self.open_if(tag, |way| WAYS.contains(&way)));
            ways.concat().into_iter().for_each(|at| self.spans[at].tag = Tag::Aim);
        } else if facts.sided && self.side().is_none() {
            let way = self.take_way();
            self.set(Slot::Side, way.map(side_name));
        }
    }

    fn fill_arms(&mut self) {
        let facts = self.facts();
        let mut arms = self.open_if(Tag::Arm, |arm| !has(&facts.implied, arm));
        let takes_right = arms.iter().any(|&at| self.spans[at].side == Some("right"));
        if facts.free_arms == FreeArms::Other && self.side().is_none() && takes_right {
            self.set(Slot::Side, Some("left"));
        }
        let busy = match facts.free_arms {
            FreeArms::Both => vec![],
            FreeArms::Other => vec![self.side().unwrap_or(Side::Right)],
            FreeArms::Neither => Side::BOTH.into(),
        };
        arms.sort_by_key(|&at| (self.spans[at].side.is_none(), self.spans[at].value != "shield"));
        for at in arms {
            let span = &self.spans[at];
            let is_its =
                |&aim: &usize| span.value == "point" && (facts.aims.is_empty() || self.spans[aim].overlaps(span));
            let aim = self.open(Tag::Aim).into_iter().find(is_its);
            let gesture = match aim.map(|aim| self.spans[aim].value) {
                Some("high") => "point_up",
                Some("low") => "point_down",
                Some("left") => "point_left",
                Some(_) => "point_right",
                None => span.value,
            };
            let side = if self.vocabulary.takes_both_arms(gesture) {
                Some("both")
            } else {
                span.side
            };
            let usual = if matches!(gesture, "shield" | "point_left") {
                Side::Left
            } else {
                Side::Right
            };
            let is_given = self.give(Slot::ARMS, gesture, side, usual, &busy);
            aim.into_iter()
                .chain([at])
                .for_each(|at| self.spans[at].is_used = is_given);
        }
    }

    fn fill_head_and_hands(&mut self) {
        let heads = self.open(Tag::Head);
        let is_free = !self.facts().acrobatic;
        if let Some(head) = self.take_if(Tag::Head, |_| is_free) {
            let mut side = || side_name(self.side_of(&heads).or_else(|| self.take_way()).unwrap_or(Side::Right));
            let value = match head {
                "nod" | "shake" => head.into(),
                "aside" => format!("look_{}", side()),
                "back" => format!("look_back_{}", side()),
                _ => format!("look_{head}"),
            };
            self.set(Slot::Head, Some(&value));
        }
        let gesturing = match Slot::ARMS.map(|arm| self.get(arm)) {
            [Some(_), None] => Side::Left,
            _ => Side::Right,
        };
        let mut hands = self.open(Tag::Hand);
        hands.sort_by_key(|&at| self.spans[at].side.is_none());
        for at in hands {
            let span = &self.spans[at];
            self.spans[at].is_used = self.give(
                Slot::HANDS,
                span.value,
                span.side,
                self.side().unwrap_or(gesturing),
                &[],
            );
        }
    }

    /// Gives `value` to the limb on `side`, or else to one that is free.
    fn give(&mut self, limbs: [Slot; 2], value: &str, side: Option<&str>, usual: Side, busy: &[Side]) -> bool {
        let is_free =
            |side: &Side| !busy.contains(side) && self.get(limbs[*side as usize]).is_none_or(|it| it == value);
        let sides = match side {
            None if limbs.iter().any(|&limb| self.get(limb) == Some(value)) => return true,
            None => Vec::from_iter([usual].into_iter().chain(Side::BOTH).find(is_free)),
            Some(side) => side_named(side).map_or(Side::BOTH.into(), |side| vec![side]),
        };
        let fits = !sides.is_empty() && sides.iter().all(is_free);
        for side in sides.into_iter().filter(|_| fits) {
            self.set(limbs[side as usize], Some(value));
        }
        fits
    }

    fn take_amount(&mut self, kind: &str, is_wanted: bool) -> Option<f32> {
        let &(value, span) = self.stated.get(kind).filter(|_| is_wanted)?;
        self.spans[span].is_used = true;
        Some(value)
    }

    fn fill_amounts(&mut self) {
        let facts = self.facts();
        let travels = facts.travels && self.get(Slot::Direction) != Some("in_place");
        self.step.seconds = self.take_amount("seconds", true);
        self.step.speed = self.take_amount("speed", travels);
        self.step.distance = self.take_amount("distance", travels);
        if let Some(steps) = self.take_amount(
            "steps",
            travels && facts.kind == Kind::Gait && self.step.distance.is_none(),
        ) {
            let is_forward = self.get(Slot::Direction).is_none_or(|way| way.starts_with("forward"));
            let share = if is_forward { 1.0 } else { BLIND_STEP_SHARE };
            self.step.distance = Some(steps * share * metres_a_footstep(&self.step.action.name));
        }
        let has_gesture = [Slot::LeftArm, Slot::RightArm, Slot::Head]
            .iter()
            .any(|&slot| self.get(slot).is_some());
        let is_idle = self.is(&["idle"]);
        let mut degrees = self.take_amount("turn", !(is_idle && has_gesture));
        if let Some(count) = self.take_amount("count", self.is(&["spin"])) {
            degrees = Some(degrees.unwrap_or(360.0) * count);
        } else {
            let repeats = matches!(facts.kind, Kind::Event | Kind::Ongoing) && !is_idle;
            let is_counted =
                (repeats || has_gesture || self.step.route.is_some()) && self.amount("count").fract() == 0.0;
            let count = self.take_amount("count", is_counted);
            let count = count.or_else(|| self.take_amount("steps", self.is(&["step"])));
            self.step.count = count.map(|count| count.round().max(1.0) as usize);
        }
        if let Some(degrees) = degrees {
            let is_its_own = self.is(&TURNS) || self.is(&["jump_turn", "pivot"]);
            let side = if is_its_own { self.side() } else { self.take_way() };
            let side = side.or(self.step.route.as_ref().and_then(|route| route.1));
            self.step.turn = Some(if side == Some(Side::Left) { degrees } else { -degrees });
        }
    }
}

fn metres_a_footstep(gait: &str) -> f32 {
    match gait {
        "jog" => 0.85,
        "run" => 1.3,
        "sprint" => 1.8,
        _ => 0.75,
    }
}
