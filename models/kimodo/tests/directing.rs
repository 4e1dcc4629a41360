//! What guides and neighbours tell the model. A real run stands in for its draft.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::guide::{Guide, Kind, Part, Parts, Path, Reach, take_pose};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip, Side, resample, retarget};

use super::super::beat::raw_frames;
use super::super::features::{self, Frame};
use super::super::observed::{Demand, Key};
use super::super::{Kimodo, Settings, keys, read_constraints, soma};
use super::representation::{positions, world};
use super::{Case, models, shared};
use crate::director::{
    Conditions, Limits, MotionModel, NoiseFile, Reading, Request, Root, SEAM_FRAMES, Sampling, Step, Take, perform,
};
use crate::{Monitor, Result, npy};

fn run_and_leap() -> Vec<Frame> {
    Case::open("encode").rows("expected_raw_features")
}

/// What Kimodo would have been told of its last sample.
#[derive(Default)]
struct Told {
    keys: Vec<Key>,
    leads: Vec<Take>,
}

/// Kimodo, with a real run in place of its samples.
struct Replay<'a> {
    kimodo: Kimodo<'a>,
    run: Clip,
    told: RefCell<Told>,
}

impl MotionModel for Replay<'_> {
    type Action = ();

    fn character(&self) -> &Arc<Character> {
        self.kimodo.character()
    }

    fn limits(&self) -> Limits {
        self.kimodo.limits()
    }

    fn read(&self, prompt: &str) -> Result<Reading<()>> {
        self.kimodo.read(prompt)
    }

    fn roots(&self, clip: &Clip) -> Vec<Root> {
        self.kimodo.roots(clip)
    }

    fn sample(&self, _: &Step<()>, given: &Conditions, _: &Sampling, _: &dyn Monitor) -> Result<Take> {
        let leads: Vec<Take> = given.lead_in.iter().chain(&given.lead_out).cloned().collect();
        let frames = given.frames + SEAM_FRAMES * leads.len();
        let keys = keys::keys(given)?;
        self.told.replace(Told { keys, leads });
        let clip = self.run.clone();
        let roots = self.roots(&clip);
        Ok(Take { clip, roots }.slice(0..frames))
    }
}

fn told(run: &Clip, request: &Request) -> Told {
    let kimodo = Kimodo {
        model: &models("tiny-a")[0],
        text: None,
        settings: Settings::default(),
    };
    let replay = Replay {
        kimodo,
        run: run.clone(),
        told: RefCell::default(),
    };
    perform(&replay, request, &()).unwrap();
    replay.told.take()
}

fn keys(run: &Clip, kind: Kind) -> Vec<Key> {
    let request = Request {
        guides: &[Guide::new(kind)],
        ..Request::new("run", run.frame_count(), 0)
    };
    told(run, &request).keys
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_path_pins_the_root_on_every_frame_from_its_start_to_its_end() {
    let draft = features::decode_clip(&run_and_leap());
    let path = Path::new(
        vec![
            Vec3::new(20.0, 0.0, 0.0),
            Vec3::new(22.0, 0.0, 4.0),
            Vec3::new(26.0, 0.0, 6.0),
        ],
        vec![],
    );
    let mut keys = keys(&draft, Kind::Path(path.clone()));
    keys.retain(|key| matches!(key.demand, Demand::Root(None)));
    assert!(keys.iter().map(|key| key.frame).eq(0..150));
    assert!(keys[0].root.distance(Vec2::new(20.0, 0.0)) < 1e-3);
    assert!(keys[149].root.distance(Vec2::new(26.0, 6.0)) < 1e-3);
    let curve = path.curve();
    for point in keys.iter().map(|key| features::on_floor(key.root)) {
        assert!(curve.point(curve.nearest(point, 0.0, curve.length())).distance(point) < 0.01);
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_far_reach_becomes_whole_poses_with_the_palm_on_it() {
    let draft = features::decode_clip(&run_and_leap()[..60]);
    let part = Part::Hand(Side::Right);
    let target = draft.pose(20)[0].translation.with_y(1.1) + Vec3::new(-1.5, 0.0, 0.5);
    let mut keys = keys(&draft, Kind::Reach(Reach::new(part, target, 0.6, 0.7)));
    keys.retain(|key| !matches!(key.demand, Demand::Root(_)));
    assert_eq!(keys.iter().map(|key| key.frame).collect::<Vec<_>>(), [18, 21]);
    for key in keys {
        let Demand::Parts(posture, parts) = key.demand else {
            panic!("{key:?}")
        };
        let world = soma::character().skeleton.to_world(&posture.full());
        let palm = Parts::of(soma::character()).unwrap().frame(part, &world).translation;
        assert!(parts == [part] && palm.distance(target) < 0.02, "{palm} for {target}");
        assert!(key.root.distance(target.xz()) < 0.8);
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_pose_of_another_rig_becomes_a_full_body_key_where_the_draft_stands() {
    let draft = features::decode_clip(&run_and_leap());
    let pose = take_pose(&retarget(&draft, &mannequin()).unwrap(), 0.0, 4.9).unwrap();
    let [
        Key {
            frame: 147,
            root,
            demand: Demand::FullBody(posture),
        },
    ] = &keys(&draft, Kind::Pose(pose))[..]
    else {
        panic!()
    };
    assert!(root.distance(draft.pose(147)[0].translation.xz()) < 0.15);
    let span =
        |posture: &soma::Posture, [a, b]: [usize; 2]| posture.0[a].translation.distance(posture.0[b].translation);
    for joints in [[13, 19], [24, 28], [6, 24], [13, 28]] {
        assert!(
            (span(posture, joints) - span(&soma::Posture::of(draft.pose(0)), joints)).abs() < 0.04,
            "{joints:?}"
        );
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_neighbour_on_another_rig_rate_and_floor_gives_its_own_frames() {
    let raw = run_and_leap();
    let mut other = resample(&retarget(&features::decode_clip(&raw), &mannequin()).unwrap(), 60.0);
    other.poses_mut().for_each(|pose| pose[0].translation.y += 0.5);
    let request = Request {
        after: Some(&other),
        before: Some(&other),
        ..Request::new("run", 60, 0)
    };
    let leads = told(&features::decode_clip(&raw), &request).leads;
    assert_eq!(leads.len(), 2);
    for (mut lead, first) in leads.into_iter().zip([145, 0]) {
        let floor = lead.roots[0].at.y;
        assert!((floor - 0.5).abs() < 0.03, "{floor}");
        // The lead-out has been carried to where the beat ends.
        let turn = features::decode(&raw[first]).heading() - soma::Posture::of(lead.clip.pose(0)).heading();
        let turn = Root::new(Vec3::ZERO, turn).transform();
        lead.clip.poses_mut().for_each(|pose| pose[0] = turn * pose[0]);
        for (found, wanted) in raw_frames(&lead).iter().zip(&raw[first..]) {
            let [found, wanted] = [found, wanted]
                .map(features::decode)
                .map(|it| it.moved(-it.hips().with_y(0.0)));
            let worst = found
                .0
                .iter()
                .zip(&wanted.0)
                .map(|(a, b)| a.translation.distance(b.translation));
            let worst = worst.fold(0.0, f32::max);
            assert!(worst < 0.08, "{worst}");
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_constraints_file_reaches_the_sampler_as_it_is_written() {
    let case = Case::open("ddim_constrained");
    let guides = read_constraints(&std::fs::read_to_string(shared("fixtures/constraints_all.json")).unwrap()).unwrap();
    let text = case.values("text");
    let noise = NoiseFile::read("noise".into(), &npy::write(&[24, 369], &case.values("noise"))).unwrap();
    let request = Request {
        noise: Some(&noise),
        heading: Some(case.number("heading")),
        guides: &guides,
        ..Request::new("", 24, 0)
    };
    for model in &models("tiny-a") {
        let kimodo = Kimodo {
            model,
            text: Some(&text),
            settings: super::network::settings(&case),
        };
        let clip = perform(&kimodo, &request, &()).unwrap().clip;
        case.check(
            "expected_root_positions",
            positions(world(&clip).into_iter().step_by(77)),
            2e-4,
        );
    }
}
