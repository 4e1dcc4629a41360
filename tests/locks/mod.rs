//! Locked beats, and the files that values are stored in.

mod beats;
mod stored;

use glam::Vec3;
use kinegraph_motion::guide::{Guide, Kind, Part, Path, Reach, take_pose};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Beat, Clip, Contacts, Side, Style};

/// Five frames of the mannequin, with everything that a clip can carry.
pub fn directed_clip() -> Clip {
    let character = mannequin();
    let mut clip = Clip::new(
        character.clone(),
        30000.0 / 1001.0,
        character.skeleton.rest_local().repeat(5),
    );
    for (pose, frame) in clip.poses_mut().zip(0_u8..) {
        pose[0].translation.z += f32::from(frame) / 7.0;
    }
    let label = |frame| Contacts {
        heel: [frame < 2, false],
        toe: [frame < 3, frame > 3],
    };
    clip.contacts = Some((0..5).map(label).collect());
    clip.beats = vec![Beat::new("走る", 0..3), Beat::new("stop", 3..5)];
    clip.style = Style {
        grip: 2.0,
        hands_plant: true,
        stiffness: 0.5,
    }
    .into();
    let kinds = [
        Kind::Path(Path::new(vec![Vec3::ZERO, Vec3::new(0.0, 0.0, 0.6)], Vec::new())),
        Kind::Pose(take_pose(&clip, 0.0, 0.1).unwrap()),
        Kind::Reach(Reach::new(
            Part::Hand(Side::Left),
            Vec3::new(0.3, 1.0, 0.4),
            0.1 / 3.0,
            0.1,
        )),
    ];
    Clip {
        guides: kinds.map(Guide::new).into(),
        ..clip
    }
}
