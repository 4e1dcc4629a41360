//! Times one step of a drag on a 65-joint rig: `cargo bench -p kinegraph-rig --bench posing`.

use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Humanoid, Joint, Skeleton};
use kinegraph_rig::Handle::{self, *};
use kinegraph_rig::{Poser, Result};

const STEPS: usize = 60;
/// Every drag is repeated and each step's least time is kept, which leaves out what other programs cost.
const REPEATS: usize = 7;

/// The mannequin without its twist and IK bones.
fn figure() -> Character {
    let whole = mannequin();
    let is_helper = |name: &str| name.contains("twist") || name.starts_with("ik_") || name == "interaction";
    let joints = &whole.skeleton.joints;
    let new_index = |old: usize| joints[..old].iter().filter(|joint| !is_helper(&joint.name)).count();
    let kept = joints.iter().filter(|joint| !is_helper(&joint.name));
    let joints = kept
        .map(|joint| Joint {
            parent: joint.parent.map(new_index),
            ..joint.clone()
        })
        .collect();
    let humanoid = whole.humanoid.clone().map(|it| {
        Humanoid {
            twists: vec![],
            ik: vec![],
            ..it
        }
        .reindexed(new_index)
    });
    Character {
        skeleton: Skeleton { joints },
        humanoid,
        ..Character::default()
    }
}

/// The milliseconds of each step, and the last shortfall in metres.
fn drag(poser: &mut Poser, pins: &[Handle], handle: Handle, by: Vec3) -> Result<(Vec<f64>, f32)> {
    let mut times = vec![f64::MAX; STEPS];
    let mut shortfall = 0.0;
    for _ in 0..REPEATS {
        poser.restore()?;
        pins.iter()
            .try_for_each(|&pin| poser.begin_drag(pin).and_then(|()| poser.end_drag()))?;
        let start = poser.handle(handle).1.translation;
        poser.begin_drag(handle)?;
        for (step, least) in (1..).zip(&mut times) {
            let began = Instant::now();
            shortfall = poser.drag_to(start + by * step as f32 / STEPS as f32, None)?;
            *least = least.min(began.elapsed().as_secs_f64() * 1e3);
        }
        poser.end_drag()?;
    }
    Ok((times, shortfall))
}

fn main() -> Result<()> {
    let mut poser = Poser::new(Arc::new(figure()), None, "")?;
    println!(
        "{} joints, {STEPS} steps a drag; milliseconds a step",
        poser.pose().len()
    );
    println!("{:32}{:>8}{:>8}{:>16}", "drag", "median", "worst", "shortfall (mm)");
    let feet = [LeftFoot, RightFoot];
    let all_fours = [LeftFoot, RightFoot, LeftHand, RightHand];
    let drags: [(&str, &[Handle], Handle, [f32; 3]); 6] = [
        ("reach to the floor", &[], LeftHand, [-0.55, -1.2, 0.45]),
        ("kick", &[], RightFoot, [0.0, 0.6, 0.6]),
        ("lean, 2 pins", &feet, Head, [0.0, -0.25, 0.45]),
        ("crouch, 2 pins", &feet, Hips, [0.0, -0.45, -0.15]),
        ("held back by 4 pins", &all_fours, Hips, [0.0, -0.15, -0.1]),
        ("out of reach, 2 pins", &feet, RightHand, [0.4, 1.5, 1.5]),
    ];
    for (name, pins, handle, by) in drags {
        let (mut times, shortfall) = drag(&mut poser, pins, handle, by.into())?;
        times.sort_by(f64::total_cmp);
        println!(
            "{name:32}{:8.2}{:8.2}{:16.2}",
            times[STEPS / 2],
            times[STEPS - 1],
            shortfall * 1e3
        );
    }
    Ok(())
}
