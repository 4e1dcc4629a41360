//! The most that a file may hold, as `docs/limits.md` lists it. Each is checked before memory is set aside.

use kinegraph_motion::Transform;

use crate::error::{Result, ensure, error};

pub(crate) const JOINTS: usize = 10_000;
/// Two hours and a quarter at 120 frames a second.
pub(crate) const FRAMES: usize = 1_000_000;
/// Frames times joints.
pub(crate) const TRANSFORMS: usize = 100_000_000;
pub(crate) const VERTICES: usize = 10_000_000;
/// Joints, meshes, empties and the like in one scene.
const NODES: usize = 200_000;
/// Enough for 200 takes of 800 joints.
const JSON_VALUES: usize = 20_000_000;
pub(crate) const TEXTURE_SIDE: u32 = 16_384;
/// In the file's own units. Squares and sums of larger coordinates would overflow.
pub(crate) const COORDINATE: f32 = 1e9;

pub(crate) fn check_joints(joints: usize) -> Result<()> {
    ensure!(joints <= JOINTS, "it has more than the limit of {JOINTS} joints");
    Ok(())
}

pub(crate) fn check_vertices(vertices: usize) -> Result<()> {
    ensure!(
        vertices <= VERTICES,
        "it has more than the limit of {VERTICES} vertices"
    );
    Ok(())
}

pub(crate) fn check_nodes(nodes: usize) -> Result<()> {
    ensure!(nodes <= NODES, "it has more than the limit of {NODES} nodes");
    Ok(())
}

/// A parsed value can be a hundred times the size of its shortest text, so they are counted first.
pub(crate) fn check_json(text: &[u8]) -> Result<()> {
    const VALUE_BYTES: usize = 300;
    let values = text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    ensure!(
        values <= JSON_VALUES,
        "its JSON has more than the limit of {JSON_VALUES} values"
    );
    check_memory(values * VALUE_BYTES + 2 * text.len())
}

/// Fails if this much cannot be had now. A failed allocation further on would end the process, and the host with it.
pub(crate) fn check_memory(bytes: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    // Small amounts would only churn the heap.
    let fits = bytes < 16 << 20 || trial.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(trial);
    ensure!(
        fits,
        "there is not enough memory to read it; it needs {} MiB more",
        bytes >> 20
    );
    Ok(())
}

/// Fails for a clip that is too long to be read back.
pub fn check_frames(frames: usize, joints: usize) -> Result<()> {
    ensure!(
        frames <= FRAMES,
        "{frames} frames are more than the limit of {FRAMES}; split the take"
    );
    ensure!(
        frames.saturating_mul(joints) <= TRANSFORMS,
        "{frames} frames of {joints} joints are more than the limit of {TRANSFORMS} joint poses; split the take"
    );
    Ok(())
}

/// An empty buffer with room for a whole clip.
pub(crate) fn pose_buffer(frames: usize, joints: usize) -> Result<Vec<Transform>> {
    check_frames(frames, joints)?;
    let mut poses = Vec::new();
    poses
        .try_reserve_exact(frames * joints)
        .map_err(|_| error!("there is not enough memory for {frames} frames of {joints} joints; split the take"))?;
    Ok(poses)
}
