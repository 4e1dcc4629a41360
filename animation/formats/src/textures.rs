//! Image files, converted only where a format cannot hold them as they are.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader, Rgb, RgbImage};
use kinegraph_motion::Texture;

use crate::budget::Budget;
use crate::error::{Result, ensure, error};
use crate::limits;

/// The type of an image that glTF can hold, from its first bytes.
pub(crate) fn mime_type(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(b"\xABKTX 20") {
        return Some("image/ktx2");
    }
    let is_held = |format: &ImageFormat| {
        matches!(
            format,
            ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Avif
        )
    };
    image::guess_format(bytes)
        .ok()
        .filter(is_held)
        .map(|format| format.to_mime_type())
}

/// What the image takes once decoded, by its header. Zero for a kind that is only ever passed along.
pub(crate) fn decoded_bytes(bytes: &[u8]) -> Result<usize> {
    let (width, height) = reader(bytes).into_dimensions().unwrap_or_default();
    let most = limits::TEXTURE_SIDE;
    ensure!(
        width.max(height) <= most,
        "it is {width} by {height} pixels, and the limit is {most} a side"
    );
    Ok(4 * width as usize * height as usize)
}

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    // TGA has no signature.
    ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
    )
}

/// The image as PNG or JPEG, which every program reads.
pub(crate) fn portable(name: &str, bytes: &[u8], budget: &Budget) -> Result<Texture> {
    let decoded_bytes = decoded_bytes(bytes)?;
    let reader = reader(bytes);
    if let Some(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = reader.format() {
        return Ok(Texture {
            name: name.into(),
            mime_type: format.to_mime_type().into(),
            bytes: bytes.to_vec(),
        });
    }
    budget.spend(decoded_bytes)?;
    limits::check_memory(3 * decoded_bytes)?;
    let image = reader
        .decode()
        .map_err(|_| error!("it is damaged, or is not PNG, JPEG, WebP, TGA or BMP"))?;
    Ok(png(name, &image.into_rgba8().into()))
}

/// One white pixel.
pub(crate) fn blank(name: &str) -> Texture {
    png(name, &RgbImage::from_pixel(1, 1, Rgb([255; 3])).into())
}

fn png(name: &str, image: &DynamicImage) -> Texture {
    let mut bytes = Cursor::new(Vec::new());
    match image.write_to(&mut bytes, ImageFormat::Png) {
        Ok(()) => Texture {
            name: name.into(),
            mime_type: "image/png".into(),
            bytes: bytes.into_inner(),
        },
        // Only an image with no pixels cannot be written to memory.
        Err(_) => blank(name),
    }
}

/// The same for a writer, which needs some image in every case.
pub(crate) fn portable_or_blank(Texture { name, mime_type, bytes }: &Texture, warnings: &mut Vec<String>) -> Texture {
    portable(name, bytes, &Budget::for_file(bytes.len())).unwrap_or_else(|_| {
        warnings.push(format!(
            "texture `{name}` ({mime_type}) cannot be converted to PNG, and was left blank"
        ));
        blank(name)
    })
}
