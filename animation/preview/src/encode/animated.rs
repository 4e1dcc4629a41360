//! GIF, with one palette for the whole clip: that is quicker and smaller than one a picture, and does not flicker.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::{Rgba, RgbaImage};

use super::Pictures;
use crate::Error;

/// The palette entry for a pixel that has not changed.
const UNCHANGED: u8 = 255;

struct Palette {
    colors: NeuQuant,
    /// The entries already found, by the top six bits of each channel.
    known: Vec<Option<u8>>,
}

impl Palette {
    /// Runs of one colour count once, which leaves the entries to the character instead of the backdrop.
    fn learn(samples: &[RgbaImage]) -> Self {
        let mut pixels: Vec<[u8; 4]> = samples
            .iter()
            .flat_map(RgbaImage::pixels)
            .map(|pixel| pixel.0)
            .collect();
        pixels.dedup();
        Self {
            colors: NeuQuant::new(3, UNCHANGED.into(), pixels.as_flattened()),
            known: vec![None; 1 << 18],
        }
    }

    fn index(&mut self, pixel: &Rgba<u8>) -> u8 {
        let key = pixel.0[..3]
            .iter()
            .fold(0, |key, &channel| key << 6 | usize::from(channel >> 2));
        *self.known[key].get_or_insert_with(|| self.colors.index_of(&pixel.0.map(|channel| channel & !3 | 2)) as u8)
    }
}

/// A looping GIF whose palette is learnt from `samples`.
pub(crate) fn gif(samples: &[RgbaImage], pictures: impl Pictures, size: [u32; 2], fps: f64) -> Result<Vec<u8>, Error> {
    let mut palette = Palette::learn(samples);
    let [width, height] = size.map(|side| side as u16);
    let colors = palette.colors.color_map_rgb();
    let mut encoder = Encoder::new(Vec::new(), width, height, &colors).map_err(Error::encoding)?;
    encoder.set_repeat(Repeat::Infinite).map_err(Error::encoding)?;
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for picture in pictures {
        let change = |(pixel, shown): (&Rgba<u8>, &mut u8)| {
            let index = palette.index(pixel);
            if std::mem::replace(shown, index) == index {
                UNCHANGED
            } else {
                index
            }
        };
        let changes: Vec<u8> = picture?.pixels().zip(&mut shown).map(change).collect();
        let mut frame = Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
        frame.delay = (100.0 / fps).round() as u16;
        frame.dispose = DisposalMethod::Keep;
        encoder.write_frame(&frame).map_err(Error::encoding)?;
    }
    encoder.into_inner().map_err(Error::encoding)
}
