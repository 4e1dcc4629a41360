//! The director under a model that ignores all that it is given, so that whatever holds is the director's doing.

use std::cell::RefCell;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use glam::Vec3;
use kinegraph_models::director::{
    Amounts, Conditions, FPS, Figure, Generated, Limits, MotionModel, Pace, Reading, Request, Root, SEAM_FRAMES,
    Sampling, Shortfall, Step, Take, Timing, Travel, direct, ending, perform,
};
use kinegraph_models::{Monitor, Result};
use kinegraph_motion::guide::{Guide, Kind, Part, Path, Reach};
use kinegraph_motion::heading::headings;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::{Character, Clip, Contacts, Side};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{hips, jolts};

/// It glides in its rest pose, easing to each step's usual speed, and veers a little.
struct Puppet {
    character: Arc<Character>,
    steps: Vec<Step<()>>,
}

impl MotionModel for Puppet {
    type Action = ();

    fn character(&self) -> &Arc<Character> {
        &self.character
    }

    fn limits(&self) -> Limits {
        Limits {
            longest_window: 100,
            context_frames: 4,
            steps: 1,
            draft_steps: 1,
            guidance: 1.0,
            needs_whole_poses: false,
            reads_native: false,
        }
    }

    fn read(&self, _: &str) -> Result<Reading<()>> {
        Ok(Reading {
            steps: self.steps.clone(),
            warnings: Vec::new(),
        })
    }

    fn sample(&self, step: &Step<()>, given: &Conditions, _: &Sampling, _: &dyn Monitor) -> Result<Take> {
        let count = given.frames + SEAM_FRAMES * given.lead_in.iter().chain(&given.lead_out).count();
        let lead = given
            .lead_in
            .iter()
            .flat_map(|it| &it.roots[it.roots.len() - SEAM_FRAMES..]);
        let mut roots: Vec<Root> = lead.copied().collect();
        while roots.len() < count {
            let onwards = |last: &Root| {
                let usual = last.transform().rotation * Vec3::Z * step.usual_speed / 30.0;
                let momentum = roots.last_chunk().map_or(usual, |[before, last]| last.at - before.at);
                Root::new(last.at + momentum.lerp(usual, 0.12), last.heading + 0.004)
            };
            roots.push(roots.last().map(onwards).unwrap_or_default());
        }
        let pelvis = self.character.require_humanoid()?.hips;
        let pose = |root: &Root| {
            let mut pose = self.character.skeleton.rest_local();
            pose[pelvis] = root.transform() * pose[pelvis];
            pose
        };
        let clip = Clip {
            contacts: Some(vec![Contacts::default(); count]),
            ..Clip::new(self.character.clone(), FPS, roots.iter().flat_map(pose).collect())
        };
        Ok(Take { clip, roots })
    }
}

/// A puppet whose takes each show a stated share of their step. It remembers the noise of each.
struct Unreliable {
    puppet: Puppet,
    shares: Vec<f32>,
    draws: RefCell<Vec<f32>>,
}

impl MotionModel for Unreliable {
    type Action = ();

    fn character(&self) -> &Arc<Character> {
        self.puppet.character()
    }

    fn limits(&self) -> Limits {
        self.puppet.limits()
    }

    fn read(&self, prompt: &str) -> Result<Reading<()>> {
        self.puppet.read(prompt)
    }

    /// The speed tells which take it is.
    fn sample(&self, step: &Step<()>, given: &Conditions, sampling: &Sampling, monitor: &dyn Monitor) -> Result<Take> {
        let mut draws = self.draws.borrow_mut();
        let step = Step {
            usual_speed: self.shares[draws.len()],
            ..step.clone()
        };
        draws.push(sampling.noise.clone().new_rows::<1>(1)[0][0]);
        self.puppet.sample(&step, given, sampling, monitor)
    }

    fn review(&self, _: &Step<()>, take: &Take) -> Option<Shortfall> {
        let share = take.roots[0].at.distance(take.roots[1].at) * 30.0;
        (share < 1.0).then_some(Shortfall {
            share,
            lack: "it dawdles",
        })
    }
}

#[test]
fn a_faint_take_is_made_again_and_the_best_of_four_faint_ones_comes_with_a_warning() {
    for (shares, takes, kept) in [
        ([1.2, 2.0, 2.0, 2.0], 1, 1.2),
        ([0.3, 1.5, 2.0, 2.0], 2, 1.5),
        ([0.3, 0.8, 0.5, 0.2], 4, 0.8),
    ] {
        let model = Unreliable {
            puppet: puppet(&[gait(1.0, Amounts::default())]),
            shares: shares.into(),
            draws: RefCell::default(),
        };
        let beat = perform(&model, &Request::new("", 31, 0), &()).unwrap();
        let mut draws = model.draws.take();
        draws.dedup();
        assert_eq!(draws.len(), takes);
        assert!((ground_track(&beat.clip)[30].length() - kept).abs() < 0.05);
        assert_eq!(beat.warnings.iter().any(|it| it.contains("it dawdles")), kept < 1.0);
    }
}

fn puppet(steps: &[Step<()>]) -> Puppet {
    Puppet {
        character: mannequin(),
        steps: steps.into(),
    }
}

fn gait(usual_speed: f32, amounts: Amounts) -> Step<()> {
    Step {
        amounts,
        ..Step::new((), "go".into(), Timing::Gait, usual_speed)
    }
}

fn event(amounts: Amounts) -> Step<()> {
    Step {
        amounts,
        ..Step::new((), "do".into(), Timing::Event { seconds: 1.5 }, 0.2)
    }
}

fn amounts(distance: Option<f32>, speed: Option<f32>, turn: Option<f32>) -> Amounts {
    Amounts {
        distance,
        speed,
        turn: turn.map(f32::abs),
        turn_sign: turn.map(f32::signum),
        ..Amounts::default()
    }
}

fn beat(steps: &[Step<()>], frames: usize, after: Option<&Clip>) -> Result<Generated> {
    let request = Request {
        after,
        ..Request::new("", frames, 0)
    };
    perform(&puppet(steps), &request, &())
}

fn ground_track(clip: &Clip) -> Vec<Vec3> {
    hips(clip).into_iter().map(|at| at.with_y(0.0)).collect()
}

fn turned(clip: &Clip) -> f32 {
    headings(clip)[clip.frame_count() - 1] - headings(clip)[0]
}

/// The seconds that a refusal asks for, as frames.
fn advised_frames(refusal: Result<Generated>) -> usize {
    let message = refusal.err().expect("it must be refused").to_string();
    let seconds = message.split_once("must be at least ").expect(&message).1;
    (seconds.split(' ').next().unwrap().parse::<f64>().unwrap() * FPS).round() as usize
}

#[test]
fn any_gait_holds_its_direction_distance_and_speed_whatever_comes_before_and_after() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let leads = [0.0, 1.2, 3.5].map(|speed| beat(&[gait(speed, Amounts::default())], 30, None).unwrap().clip);
    for case in 0..48 {
        let usual = random.random_range(0.6..4.0);
        let angle = random.random_range(-PI..PI);
        let distance = (case % 3 != 0).then(|| usual * random.random_range(0.8..3.0));
        let speed = (case % 3 != 1).then(|| usual * random.random_range(0.9..1.4));
        let mut steps = vec![Step {
            travel: Some(Travel::Towards(angle)),
            ..gait(usual, amounts(distance, speed, None))
        }];
        steps.extend((case % 2 == 0).then(|| event(amounts(None, None, Some(PI)))));
        let after = leads.get(case / 6 % 4);
        let clip = beat(&steps, 210, after).unwrap().clip;
        let track = ground_track(&clip);
        if let Some(distance) = distance {
            let covered = track[209].distance(track[0]);
            assert!(
                (covered / distance - 1.0).abs() < 0.03,
                "case {case}: {covered} of {distance}"
            );
        }
        let paces: Vec<Vec3> = track.windows(2).map(|pair| (pair[1] - pair[0]) * 30.0).collect();
        if let (Some(speed), None) = (speed, distance) {
            for pace in &paces[55..140] {
                assert!(
                    (pace.length() / speed - 1.0).abs() < 0.03,
                    "case {case}: {pace} for {speed}"
                );
            }
            let aside = paces[80].x.atan2(paces[80].z) - headings(&clip)[80];
            assert!(wrap_angle(aside - angle).abs() < 0.01, "case {case}");
        }
        let joined = [after.map(ground_track).unwrap_or_default(), track].concat();
        let worst = jolts(&joined).into_iter().fold(0.0, f32::max);
        assert!(worst < 0.025, "case {case}: {worst}");
    }
}

#[test]
fn a_pace_is_even_and_clearly_not_the_usual_one() {
    let paced = |pace, distance| {
        let pace = Some(pace);
        gait(
            2.0,
            Amounts {
                pace,
                ..amounts(distance, None, None)
            },
        )
    };
    let wave = event(Amounts::default());
    for (pace, speed) in [(Pace::Slow, 1.5), (Pace::Fast, 2.5)] {
        let track = ground_track(&beat(&[paced(pace, None), wave.clone()], 180, None).unwrap().clip);
        for pair in track[..110].windows(2) {
            assert!((pair[0].distance(pair[1]) * 30.0 / speed - 1.0).abs() < 0.03);
        }
    }
    assert_eq!(advised_frames(beat(&[paced(Pace::Slow, Some(6.0))], 90, None)), 123);
}

#[test]
fn a_gait_in_place_goes_nowhere() {
    let step = Step {
        travel: Some(Travel::InPlace),
        ..gait(3.0, Amounts::default())
    };
    let track = ground_track(&beat(&[step], 120, None).unwrap().clip);
    assert!(track.iter().all(|at| at.length() < 0.01));
}

#[test]
fn each_figure_is_traced() {
    let traced = |figure, travel, distance| {
        let step = Step {
            figure: Some(figure),
            travel,
            ..gait(1.2, amounts(distance, None, None))
        };
        let clip = beat(&[step], 180, None).unwrap().clip;
        (ground_track(&clip), turned(&clip))
    };
    let most = |track: &[Vec3], axis: Vec3| track.iter().map(|at| at.dot(axis)).fold(0.0, f32::max);

    let (track, turn) = traced(Figure::Corner(Side::Right), None, None);
    assert!((turn + FRAC_PI_2).abs() < 0.02 && track[179].x < -3.0 && track[179].z > 3.0);

    let (track, turn) = traced(Figure::Circle(Side::Left), None, None);
    assert!((turn - TAU).abs() < 0.05 && track[179].length() < 0.05 && most(&track, Vec3::X) > 2.0);

    let (track, turn) = traced(Figure::BackAndForth, None, Some(3.0));
    assert!((most(&track, Vec3::Z) - 3.0).abs() < 0.09 && track[179].length() < 0.4 && (turn - PI).abs() < 0.02);

    let (track, turn) = traced(Figure::BackAndForth, Some(Travel::Towards(FRAC_PI_2)), None);
    assert!(most(&track, Vec3::X) > 2.5 && track[179].length() < 0.1 && turn.abs() < 0.01);

    let (track, turn) = traced(Figure::Zigzag, None, Some(6.0));
    assert!(most(&track, Vec3::X) > 0.15 && most(&track, Vec3::NEG_X) > 0.15 && turn.abs() < 0.05);
    assert!((track[179].length() - 6.0).abs() < 0.18);
}

#[test]
fn an_event_is_repeated_aimed_and_turned() {
    let hop = Step {
        travel: Some(Travel::Towards(-FRAC_PI_2)),
        ..event(Amounts {
            count: Some(3),
            ..amounts(Some(1.0), None, None)
        })
    };
    let generated = beat(&[hop], 170, None).unwrap();
    assert_eq!(generated.reading.matches("do, going right, 1 m").count(), 3);
    assert!((ground_track(&generated.clip)[169].length() - 3.0).abs() < 0.09);
    assert!(ground_track(&generated.clip)[169].x < -2.7);

    for degrees in [-45.0_f32, 90.0, 360.0, -720.0] {
        let spin = event(amounts(None, None, Some(degrees.to_radians())));
        let found = turned(&beat(&[spin], 60, None).unwrap().clip).to_degrees();
        assert!((found / degrees - 1.0).abs() < 0.03, "{found}");
    }
}

#[test]
fn what_does_not_fit_is_refused_with_a_length_that_is_enough() {
    let standing = beat(&[gait(0.0, Amounts::default())], 30, None).unwrap().clip;
    let far = gait(1.2, amounts(Some(20.0), None, None));
    let paced = gait(1.2, amounts(Some(6.0), Some(1.0), None));
    for steps in [
        &[far.clone()][..],
        std::slice::from_ref(&paced),
        &[paced.clone(), event(amounts(None, None, Some(PI)))],
    ] {
        for after in [None, Some(&standing)] {
            let frames = advised_frames(beat(steps, 30, after));
            let track = ground_track(&beat(steps, frames, after).unwrap().clip);
            let share = track[frames - 1].distance(track[0]) / steps[0].amounts.distance.unwrap();
            assert!((share - 1.0).abs() < 0.03, "{share}");
        }
    }
    let message = beat(&[gait(1.2, amounts(None, Some(9.0), None))], 90, None)
        .err()
        .unwrap();
    assert!(message.to_string().contains("at most 3 m/s"), "{message}");
}

#[test]
fn a_guide_that_no_body_could_meet_is_refused_with_a_length_that_is_enough() {
    let walker = puppet(&[gait(1.2, Amounts::default())]);
    let guided = |kind: Kind, frames: usize| {
        let guides = [Guide::new(kind)];
        let request = Request {
            guides: &guides,
            ..Request::new("", frames, 0)
        };
        direct(&walker, &request, &())
    };
    let path = || Kind::Path(Path::new(vec![Vec3::ZERO, Vec3::Z * 20.0], Vec::new()));
    let frames = advised_frames(guided(path(), 30));
    assert!((180..230).contains(&frames), "{frames}");
    assert!(guided(path(), frames).unwrap().reports[0].is_met());

    let reach = |seconds| {
        Kind::Reach(Reach::new(
            Part::Hand(Side::Left),
            Vec3::new(0.0, 1.0, 15.0),
            seconds,
            seconds,
        ))
    };
    let frames = advised_frames(guided(reach(1.0), 60));
    assert!(guided(reach(frames as f64 / FPS), frames).is_ok());

    let timed = Path::timed(vec![Vec3::ZERO, Vec3::Z, Vec3::Z * 9.0], vec![0.0, 5.0, 6.0]);
    assert!(advised_frames(guided(Kind::Path(timed), 300)) > 225);
}

#[test]
fn a_placed_clip_is_arrived_at_or_refused() {
    let walk = gait(1.2, Amounts::default());
    let first = beat(std::slice::from_ref(&walk), 30, None).unwrap().clip;
    let detour = Step {
        figure: Some(Figure::Corner(Side::Left)),
        ..gait(1.2, amounts(Some(5.0), None, None))
    };
    let middle = beat(&[detour], 120, Some(&first)).unwrap().clip;
    let last = beat(std::slice::from_ref(&walk), 30, Some(&middle)).unwrap().clip;
    for after in [Some(&first), None] {
        let bridge = |frames| {
            let request = Request {
                after,
                before: Some(&last),
                before_is_placed: true,
                ..Request::new("", frames, 0)
            };
            perform(&puppet(std::slice::from_ref(&walk)), &request, &())
        };
        let clip = bridge(90).unwrap().clip;
        let next = ground_track(&last);
        assert!(ground_track(&clip)[89].distance(2.0 * next[0] - next[1]) < 0.003);
        assert!(wrap_angle(headings(&clip)[89] - headings(&last)[0]).abs() < 0.017);
        assert_eq!(bridge(15).is_err(), after.is_some());
    }
}

#[test]
fn the_ending_gives_the_place_and_the_heading() {
    let steps = [
        gait(1.2, amounts(Some(2.0), None, None)),
        event(amounts(None, None, Some(-FRAC_PI_2))),
    ];
    let generated = beat(&steps, 120, None).unwrap();
    assert_eq!(ending(&generated.clip), "ends at [0.00, 2.00], facing -90°");
    assert!(generated.reading.starts_with("go, 2 m (0-") && generated.reading.ends_with("-4 s)"));
}
