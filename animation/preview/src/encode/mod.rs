//! Pictures to files.

mod animated;
mod video;

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage, imageops};

pub(crate) use self::animated::gif;
pub(crate) use self::video::mp4;
use crate::Error;

/// Pictures of one size, drawn as they are asked for.
pub(crate) trait Pictures: ExactSizeIterator<Item = Result<RgbaImage, Error>> {}

impl<T: ExactSizeIterator<Item = Result<RgbaImage, Error>>> Pictures for T {}

/// A PNG with the pictures in rows.
pub(crate) fn sheet(pictures: impl Pictures, [width, height]: [u32; 2]) -> Result<Vec<u8>, Error> {
    const GAP: u32 = 2;
    let count = pictures.len() as u32;
    let rows = count.div_ceil((count.isqrt() + 1).max(6));
    let columns = count.div_ceil(rows);
    let across = width + GAP;
    let down = height + GAP;
    let mut sheet = RgbaImage::from_pixel(columns * across - GAP, rows * down - GAP, Rgba([16, 18, 22, 255]));
    for (index, picture) in (0..).zip(pictures) {
        imageops::replace(
            &mut sheet,
            &picture?,
            (index % columns * across).into(),
            (index / columns * down).into(),
        );
    }
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(sheet)
        .to_rgb8()
        .write_to(&mut bytes, ImageFormat::Png)
        .map_err(Error::encoding)?;
    Ok(bytes.into_inner())
}
