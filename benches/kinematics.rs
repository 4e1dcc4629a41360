//! Our half of `kinematics.py`: times Mirror on the clip in a folder, and saves its result there.
//!
//! A transform is seven little-endian floats: the translation, then the rotation as x, y, z and w.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use glam::{Quat, Vec3};
use kinegraph_motion::edit::mirror;
use kinegraph_motion::{Character, Clip, Joint, Skeleton, Transform, humanoid};

/// The allocator of the `kinegraph` program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn read(path: &Path) -> Result<Vec<Transform>, Box<dyn Error>> {
    let floats: Vec<f32> = fs::read(path)?
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(f32::from_le_bytes)
        .collect();
    Ok(floats
        .chunks(7)
        .map(|it| Transform::new(Vec3::from_slice(it), Quat::from_slice(&it[3..])))
        .collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo bench` gives no folder.
    let [_, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    let folder = Path::new(folder);
    let joint = |(line, rest): (&str, Transform)| {
        let (name, parent) = line.split_once(' ').unwrap_or((line, ""));
        Joint {
            name: name.into(),
            parent: parent.parse().ok(),
            rest,
        }
    };
    let joints = fs::read_to_string(folder.join("joints"))?
        .lines()
        .zip(read(&folder.join("rest"))?)
        .map(joint)
        .collect();
    let skeleton = Skeleton { joints };
    let character = Character {
        humanoid: Some(humanoid::detect(&skeleton)?),
        skeleton,
        ..Character::default()
    };
    let clip = Clip::new(Arc::new(character), 120.0, read(&folder.join("locals"))?);

    let started = Instant::now();
    let result = mirror(&clip)?.locals;
    println!("{}", started.elapsed().as_secs_f64());

    let floats = result
        .iter()
        .flat_map(|it| it.translation.to_array().into_iter().chain(it.rotation.to_array()));
    Ok(fs::write(
        folder.join("mirror"),
        floats.flat_map(f32::to_le_bytes).collect::<Vec<u8>>(),
    )?)
}
