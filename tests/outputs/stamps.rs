use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use kinegraph_formats::stamp::{Role, apply, verify};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::formats::fixtures::{FORMATS, clip_of, stride, write};

fn picture(format: ImageFormat) -> Vec<u8> {
    let image = DynamicImage::from(RgbaImage::from_pixel(9, 7, Rgba([200, 0, 0, 255])));
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn a_stamp_changes_nothing_that_a_reader_sees() {
    for (format, name) in FORMATS {
        let plain = write(&stride(), format);
        let stamped = apply(plain.clone(), Role::MAIN).unwrap();
        assert_eq!(clip_of(name, stamped).locals, clip_of(name, plain).locals, "{name}");
    }
    for plain in [ImageFormat::Png, ImageFormat::Gif].map(picture) {
        let stamped = apply(plain.clone(), Role::MAIN).unwrap();
        assert_eq!(
            image::load_from_memory(&stamped).unwrap(),
            image::load_from_memory(&plain).unwrap()
        );
    }
}

#[test]
fn any_cut_addition_or_changed_byte_breaks_the_stamp() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let role = Role::beside("shot.glb", "shot_walk.glb");
    let animations = FORMATS.map(|(format, _)| write(&stride(), format));
    let pictures = [ImageFormat::Png, ImageFormat::Gif].map(picture);
    let video = b"\0\0\0\x10ftypisom\0\0\x02\0".to_vec();
    for plain in animations.into_iter().chain(pictures).chain([video]) {
        assert_eq!(verify(&plain), None);
        let stamped = apply(plain, role).unwrap();
        assert_eq!(verify(&stamped), Some(role));
        assert_eq!(verify(&[&stamped[..], b"0"].concat()), None);
        let anywhere = (0..100).map(|_| random.random_range(0..stamped.len()));
        for at in (0..stamped.len().min(200)).chain(anywhere) {
            let mut changed = stamped.clone();
            changed[at] ^= 0x20;
            assert_eq!(verify(&stamped[..at]), None, "cut at {at}");
            assert_eq!(verify(&changed), None, "changed at {at}");
        }
    }
}

/// Files that users keep carry it, so it must stay as it is.
#[test]
fn the_stamp_is_frozen() {
    let stamped = apply(b"\0\0\0\x08ftyp".to_vec(), Role::beside("a.mp4", "a_b.mp4")).unwrap();
    assert_eq!(
        String::from_utf8_lossy(&stamped[12..]),
        "freeKinegraph 222d8d2cca2f73a6425eba461804a90e"
    );
}
