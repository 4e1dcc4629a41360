//! The stamp inside every file that Kinegraph writes: a hash of the rest of the file.
//!
//! It tells our own unchanged output from a user's work by the bytes alone, so it needs no cache and no file beside
//! the output. Stamped files outlive this release, so neither the hash nor the places in `slots` may change.

mod slots;

pub(crate) use slots::FBX_CREATOR;
use slots::Slot;

/// What a file was written as. It is hashed into the stamp, so that an export can tell its own side files from other
/// exports and from copies that were given a new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role(u64);

impl Role {
    /// A file that the user named.
    pub const MAIN: Self = Self(0);

    /// The file `name`, which was written beside the file `main`.
    pub fn beside(main: &str, name: &str) -> Self {
        Self(first_word(blake3::hash(format!("{main}/{name}").as_bytes())))
    }
}

/// Stamps a GLB, FBX, BVH, NPZ, PNG, GIF or MP4 file that Kinegraph has just encoded.
pub fn apply(mut bytes: Vec<u8>, role: Role) -> Result<Vec<u8>, &'static str> {
    let slot = Slot::make(&mut bytes).ok_or("the file has no place for Kinegraph's stamp")?;
    let stamp = stamp_of(&bytes, &slot, role);
    slot.write(&mut bytes, stamp);
    Ok(bytes)
}

/// What the file was written as, if Kinegraph wrote it and nothing has changed it since.
pub fn verify(bytes: &[u8]) -> Option<Role> {
    let slot = Slot::find(bytes)?;
    let stamp = slot.read(bytes)?;
    let role = Role(stamp as u64);
    (stamp == stamp_of(bytes, &slot, role)).then_some(role)
}

/// Whether Kinegraph wrote the file and nothing has changed it since.
pub fn is_own_output(bytes: &[u8]) -> bool {
    verify(bytes).is_some()
}

/// The hash in the upper half, and the role in the lower.
fn stamp_of(bytes: &[u8], slot: &Slot, role: Role) -> u128 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&role.0.to_le_bytes());
    for part in slot.content(bytes) {
        hasher.update(part);
    }
    (u128::from(first_word(hasher.finalize())) << 64) | u128::from(role.0)
}

fn first_word(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}
