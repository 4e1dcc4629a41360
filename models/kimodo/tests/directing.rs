//! What guides and neighbours tell the model. A real run stands in for its draft.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::guide::{Guide, Kind, Options, Part, Parts, Path, Reach, take_pose};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, Side, resample, retarget};

use super::super::direction::direct;
use super::super::features::{self, Frame};
use super::super::neighbour::{Edge, Neighbour};
use super::super::observed::{Demand, Key};
use super::super::{Request, Settings, read_constraints, soma};
use super::representation::{positions, world};
use super::{Case, models, shared};

fn run_and_leap() -> Option<Vec<Frame>> {
    Some(Case::open("encode")?.rows("expected_raw_features"))
}

fn keys(draft: &Clip, kind: Kind) -> Vec<Key> {
    direct(draft.clone(), vec![Guide::new(kind)], &Options::default(), 0.0)
        .unwrap()
        .keys
}

#[test]
fn a_path_pins_the_root_on_every_frame_from_its_start_to_its_end() {
    let Some(draft) = run_and_leap().map(|raw| features::decode_clip(&raw)) else {
        return;
    };
    let path = Path::new(
        vec![
            Vec3::new(20.0, 0.0, 0.0),
            Vec3::new(22.0, 0.0, 4.0),
            Vec3::new(26.0, 0.0, 6.0),
        ],
        vec![],
    );
    let direction = direct(
        draft,
        vec![Guide::new(Kind::Path(path.clone()))],
        &Options::default(),
        0.0,
    )
    .unwrap();
    assert!(direction.keys.iter().map(|key| key.frame).eq(0..150));
    assert!(direction.start.unwrap().0.distance(Vec2::new(20.0, 0.0)) < 1e-3);
    assert!(direction.keys[149].root.distance(Vec2::new(26.0, 6.0)) < 1e-3);
    let curve = path.curve();
    for point in direction.keys.iter().map(|key| features::on_floor(key.root)) {
        assert!(curve.point(curve.nearest(point, 0.0, curve.length())).distance(point) < 0.01);
    }
}

#[test]
fn a_far_reach_becomes_whole_poses_with_the_palm_on_it() {
    let Some(draft) = run_and_leap().map(|raw| features::decode_clip(&raw[..60])) else {
        return;
    };
    let part = Part::Hand(Side::Right);
    let target = draft.pose(20)[0].translation.with_y(1.1) + Vec3::new(-1.5, 0.0, 0.5);
    let keys = keys(&draft, Kind::Reach(Reach::new(part, target, 0.6, 0.7)));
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
fn a_pose_of_another_rig_becomes_a_full_body_key_where_the_draft_stands() {
    let Some(draft) = run_and_leap().map(|raw| features::decode_clip(&raw)) else {
        return;
    };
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
fn a_neighbour_on_another_rig_rate_and_floor_gives_its_own_frames() {
    let Some(raw) = run_and_leap() else { return };
    let mut other = resample(&retarget(&features::decode_clip(&raw), &mannequin()).unwrap(), 60.0);
    other.poses_mut().for_each(|pose| pose[0].translation.y += 0.5);
    for (edge, first) in [(Edge::Head, 0), (Edge::Tail, 145)] {
        let neighbour = Neighbour::new(&other, edge).unwrap();
        assert!((neighbour.floor - 0.5).abs() < 0.03, "{}", neighbour.floor);
        for (found, wanted) in neighbour.frames(neighbour.floor).iter().zip(&raw[first..]) {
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
fn a_constraints_file_reaches_the_sampler_as_it_is_written() {
    let Some(case) = Case::open("ddim_constrained") else {
        return;
    };
    let guides = read_constraints(&std::fs::read_to_string(shared("fixtures/constraints_all.json")).unwrap()).unwrap();
    let (text, noise, settings): (_, _, Settings) =
        (case.values("text"), case.rows("noise"), super::network::settings(&case));
    let request = Request {
        text: Some(&text),
        frames: 24,
        noise: Some(&noise),
        heading: Some(case.number("heading")),
        guides: &guides,
        settings,
        ..Request::default()
    };
    for model in models("tiny-a") {
        let clip = model.generate(&request, &()).unwrap();
        case.check(
            "expected_root_positions",
            positions(world(&clip).into_iter().step_by(77)),
            2e-4,
        );
    }
}
