//! What sampling starts from: standard normal noise from a seed, or from a file.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Request;
use crate::{Error, Result, npy};

/// No standard normal value is anywhere near.
const MAX_VALUE: f32 = 100.0;

/// Noise that takes the place of the seed's.
pub struct NoiseFile {
    name: String,
    shape: Vec<usize>,
    values: Vec<f32>,
}

impl NoiseFile {
    /// From the bytes of an `.npy` file. `name` is for messages.
    pub fn read(name: String, bytes: &[u8]) -> Result<Self> {
        let fault = |why: String| Error::Unsuitable(format!("{name}: {why}"));
        let (shape, values) = npy::read(bytes).map_err(fault)?;
        if let Some(value) = values.iter().find(|value| value.abs() > MAX_VALUE) {
            return Err(fault(format!("it holds {value}, which is no standard normal noise")));
        }
        Ok(Self { name, shape, values })
    }

    /// Fails unless it has a row of `width` numbers for each frame. A model that samples `shared` frames twice, or
    /// outside the beat, can be given rows for those too.
    pub fn check(&self, frames: usize, width: usize, shared: usize) -> Result<()> {
        if let [rows, columns] | [1, rows, columns] = self.shape[..]
            && columns == width
            && [frames, frames + shared].contains(&rows)
        {
            return Ok(());
        }
        let or = match shared {
            0 => String::new(),
            _ => format!(", or {} rows with the frames that segments share", frames + shared),
        };
        Err(Error::Unsuitable(format!(
            "{} has the shape {:?}. This beat of {frames} frames needs a float32 array of [{frames}, {width}]{or}",
            self.name, self.shape
        )))
    }

    fn rows(&self) -> usize {
        self.shape.iter().rev().nth(1).copied().unwrap_or(1)
    }
}

/// The noise of one window, drawn row by row.
#[derive(Clone)]
pub struct Noise<'a> {
    random: ChaCha8Rng,
    /// What is left of the file.
    given: &'a [f32],
    gives_shared: bool,
}

impl<'a> Noise<'a> {
    /// For one take of the window that begins at this frame of the beat.
    pub(super) fn new(request: &Request<'a>, frame: usize, take: u64) -> Self {
        // With a file, the seed must make no difference.
        let mut random = ChaCha8Rng::seed_from_u64(request.noise.map_or(request.seed, |_| 0));
        random.set_stream((take << 32) + frame as u64);
        let rest = |file: &'a NoiseFile| file.values.get(frame * file.shape.last()?..);
        Self {
            random,
            given: request.noise.and_then(rest).unwrap_or_default(),
            gives_shared: request.noise.is_some_and(|file| file.rows() > request.frames),
        }
    }

    /// Rows for the next `frames` new frames.
    pub fn new_rows<const WIDTH: usize>(&mut self, frames: usize) -> Vec<[f32; WIDTH]> {
        (0..frames).map(|_| self.row(true)).collect()
    }

    /// Rows for frames that are not new, such as those of a lead-in.
    pub fn shared_rows<const WIDTH: usize>(&mut self, frames: usize) -> Vec<[f32; WIDTH]> {
        (0..frames).map(|_| self.row(self.gives_shared)).collect()
    }

    fn row<const WIDTH: usize>(&mut self, is_given: bool) -> [f32; WIDTH] {
        match self.given.split_first_chunk().filter(|_| is_given) {
            Some((row, rest)) => {
                self.given = rest;
                *row
            }
            None => [(); WIDTH].map(|()| self.random.sample(StandardNormal)),
        }
    }
}
