//! Text over a picture.

use image::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const MARGIN: usize = 6;
const TITLE_LINES: usize = 2;

/// Writes `title` at the top left, cut short if two lines cannot hold it, and `footer` at the bottom left.
pub(crate) fn write(picture: &mut RgbaImage, title: &str, footer: &str) {
    let size = if picture.height() < 360 {
        RasterHeight::Size16
    } else {
        RasterHeight::Size20
    };
    let columns = (picture.width() as usize).saturating_sub(2 * MARGIN) / get_raster_width(FontWeight::Regular, size);
    for (row, line) in wrap(title, columns.max(4)).iter().enumerate() {
        write_line(picture, line, MARGIN / 2 + row * size.val(), size, 255);
    }
    write_line(
        picture,
        footer,
        (picture.height() as usize).saturating_sub(size.val() + MARGIN / 2),
        size,
        225,
    );
}

fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut rest: Vec<char> = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect();
    let mut lines = Vec::new();
    while rest.len() > columns && lines.len() + 1 < TITLE_LINES {
        let end = rest[..=columns]
            .iter()
            .rposition(|&letter| letter == ' ')
            .map_or(columns, |space| space + 1);
        lines.push(rest.drain(..end).collect());
    }
    if rest.len() > columns {
        rest.splice(columns - 3.., "...".chars());
    }
    lines.push(rest.into_iter().collect());
    lines
}

fn write_line(picture: &mut RgbaImage, text: &str, top: usize, size: RasterHeight, brightness: u32) {
    let glyph = |letter| get_raster(letter, FontWeight::Regular, size);
    let glyphs = text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?')));
    for (column, glyph) in glyphs.enumerate() {
        let left = MARGIN + column * glyph.width();
        for (index, &cover) in glyph.pixels().iter().enumerate() {
            let x = left + index % glyph.width();
            let y = top + index / glyph.width();
            let Some(pixel) = picture.get_pixel_mut_checked(x as u32, y as u32) else {
                continue;
            };
            let cover = u32::from(cover);
            for channel in &mut pixel.0[..3] {
                *channel = ((u32::from(*channel) * (255 - cover) + brightness * cover) / 255) as u8;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_title_breaks_at_a_space_and_is_then_cut() {
        assert_eq!(wrap("walk\n forward", 20), ["walk forward"]);
        assert_eq!(
            wrap("très lente marche en avant puis saut", 12),
            ["très lente ", "marche en..."]
        );
        assert_eq!(wrap("abcdefgh", 5), ["abcde", "fgh"]);
    }
}
