//! A clip's poses in the cache: the first one whole, and after it only the channels that ever change.

use glam::{Quat, Vec3};
use kinegraph_engine::{Decoder, Encoder, Result};
use kinegraph_motion::Transform;
use serde_bytes::{ByteBuf, Bytes};

/// Frames are packed a few at a time, so that the copy stays in the processor's cache.
const BLOCK_BYTES: usize = 1 << 15;

/// The joints whose translations change, and those whose rotations do.
struct Moving(Vec<usize>, Vec<usize>);

impl Moving {
    fn of(locals: &[Transform], joints: usize) -> Self {
        // Bits are compared, so that a zero keeps its sign.
        let differ =
            |a: &[f32], b: &[f32]| a.iter().zip(b).fold(0, |all, (a, b)| all | (a.to_bits() ^ b.to_bits())) != 0;
        let mut still = [Vec::from_iter(0..joints), Vec::from_iter(0..joints)];
        for pose in locals.chunks_exact(joints) {
            still[0].retain(|&at| !differ(&pose[at].translation.to_array(), &locals[at].translation.to_array()));
            still[1].retain(|&at| !differ(&pose[at].rotation.to_array(), &locals[at].rotation.to_array()));
        }
        let [shifts, turns] = still.map(|still| (0..joints).filter(|at| still.binary_search(at).is_err()).collect());
        Self(shifts, turns)
    }

    fn frame_bytes(&self) -> usize {
        12 * self.0.len() + 16 * self.1.len()
    }

    fn block_frames(&self) -> usize {
        BLOCK_BYTES.div_ceil(self.frame_bytes().max(1))
    }
}

pub(crate) fn pack(locals: &[Transform], joints: usize, encoder: &mut Encoder) -> Result<()> {
    let moving = Moving::of(locals, joints);
    let frames = locals.len() / joints;
    encoder.write(&(frames, &locals[..joints], &moving.0, &moving.1))?;
    encoder.reserve(frames * moving.frame_bytes() + frames.div_ceil(moving.block_frames()) * size_of::<u64>())?;
    let mut words: Vec<[u8; 4]> = Vec::new();
    for block in locals.chunks(moving.block_frames() * joints) {
        words.clear();
        for pose in block.chunks_exact(joints) {
            moving
                .0
                .iter()
                .for_each(|&at| words.extend(pose[at].translation.to_array().map(f32::to_le_bytes)));
            moving
                .1
                .iter()
                .for_each(|&at| words.extend(pose[at].rotation.to_array().map(f32::to_le_bytes)));
        }
        encoder.write(Bytes::new(words.as_flattened()))?;
    }
    Ok(())
}

pub(crate) fn unpack(decoder: &mut Decoder) -> Result<Vec<Transform>> {
    let (frames, first, shifts, turns): (usize, Vec<Transform>, _, _) = decoder.read()?;
    let moving = Moving(shifts, turns);
    let mut locals = Vec::new();
    locals.try_reserve_exact(frames.saturating_mul(first.len()))?;
    for start in (0..frames).step_by(moving.block_frames()) {
        let bytes = decoder.read::<ByteBuf>()?;
        let count = moving.block_frames().min(frames - start);
        if bytes.len() != count * moving.frame_bytes() || moving.0.iter().chain(&moving.1).any(|&at| at >= first.len())
        {
            return Err("the stored poses do not fit their skeleton".into());
        }
        for frame in 0..count {
            let words = bytes[frame * moving.frame_bytes()..].as_chunks::<4>().0;
            let (shifts, turns) = words.split_at(3 * moving.0.len());
            let base = locals.len();
            locals.extend_from_slice(&first);
            for (&at, words) in moving.0.iter().zip(shifts.as_chunks().0) {
                locals[base + at].translation = Vec3::from_array(words.map(f32::from_le_bytes));
            }
            for (&at, words) in moving.1.iter().zip(turns.as_chunks().0) {
                locals[base + at].rotation = Quat::from_array(words.map(f32::from_le_bytes));
            }
        }
    }
    Ok(locals)
}
