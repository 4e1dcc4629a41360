//! What a file may unpack to. Compression, instancing and keys far apart all let a few bytes ask for any amount of
//! memory and time, so the allowance follows the size of the file.

use std::cell::Cell;

use kinegraph_motion::Transform;

use crate::error::{Result, ensure};
use crate::limits;

const FOR_ANY_FILE: usize = 128 << 20;
/// Deflate reaches 1,032 on zeros. Sparse blend shapes and meshopt come nearest in real files.
const FOR_EACH_BYTE: usize = 256;

#[derive(Clone)]
pub(crate) struct Budget {
    read_bytes: Cell<usize>,
    spent_bytes: Cell<usize>,
}

impl Budget {
    pub(crate) fn for_file(bytes: usize) -> Self {
        Self {
            read_bytes: Cell::new(bytes),
            spent_bytes: Cell::new(0),
        }
    }

    /// Counts another file, such as a buffer or a texture, as part of this one.
    pub(crate) fn include(&self, bytes: usize) {
        self.read_bytes.set(self.read_bytes.get().saturating_add(bytes));
    }

    pub(crate) fn most(&self) -> usize {
        self.read_bytes
            .get()
            .saturating_mul(FOR_EACH_BYTE)
            .saturating_add(FOR_ANY_FILE)
    }

    /// Call it before the work. What is refused is not counted.
    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        let total = self.spent_bytes.get().saturating_add(bytes);
        ensure!(total <= self.most(), "{}", self.refusal());
        self.spent_bytes.set(total);
        Ok(())
    }

    pub(crate) fn spend_poses(&self, frames: usize, joints: usize) -> Result<()> {
        limits::check_frames(frames, joints)?;
        let spent = self.spend(frames * joints * size_of::<Transform>());
        spent.map_err(|cause| cause.within(format!("{frames} frames of {joints} joints")))
    }

    pub(crate) fn refusal(&self) -> String {
        let most = self.most() >> 20;
        let size = self.read_bytes.get();
        format!("it unpacks to more than {most} MiB, the limit for a file of {size} bytes; it may be damaged")
    }
}
