//! Archives and images whose headers lie, or that unpack to far more than their size.

use std::io::{Cursor, Write};

use kinegraph_formats::Format;
use zip::write::SimpleFileOptions;

use super::{assert_refused, capped};
use crate::damage::sample;
use crate::formats::fixtures::{tube, write};
use crate::support::Project;

/// Arrays of zeros that are cut off after `kept` bytes, with the archive still declaring their whole size.
fn npz(frames: usize, joints: usize, kept: usize) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut sizes = Vec::new();
    for (name, shape) in [
        ("posed_joints.npy", &[frames, joints, 3][..]),
        ("global_rot_mats.npy", &[frames, joints, 3, 3]),
    ] {
        let header = kinegraph_models::npy::write(shape, &[]);
        let size = 4 * shape.iter().product::<usize>();
        zip.start_file(
            name,
            SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated),
        )
        .unwrap();
        zip.write_all(&[&header[..], &vec![0; size.min(kept)]].concat())
            .unwrap();
        sizes.push((header.len() + size) as u32);
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    let listings: Vec<_> = (0..bytes.len())
        .filter(|&at| bytes[at..].starts_with(b"PK\x01\x02"))
        .collect();
    listings
        .into_iter()
        .zip(sizes)
        .for_each(|(at, size)| bytes[at + 24..at + 28].copy_from_slice(&size.to_le_bytes()));
    bytes
}

#[test]
fn npz_sizes_and_bombs() {
    assert_refused("frames.npz", npz(1_000_001, 30, 1 << 17), "limit of 1000000");
    assert_refused("joints.npz", npz(1, 10_001, usize::MAX), "limit of 10000 joints");
    assert_refused("bomb.npz", npz(900_000, 77, 1 << 20), "unpacks to more than");
    assert_refused("short.npz", npz(1000, 77, 1 << 17), "cut short");
    assert_refused("shape.npz", npz(4_000_000_000, 77, 1 << 17), "past the limit");

    let mut bytes = write(&tube(), Format::Npz);
    let listing = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[listing + 24..listing + 28].fill(0x70);
    assert_refused("size.npz", bytes, "bytes, but it has");
}

#[test]
fn an_image_that_is_too_large_is_left_out() {
    let project = Project::new();
    project.write("a.fbx", sample("skinned.fbx"));
    for (side, words) in [
        (65_535_u16, "limit is 16384 a side"),
        (11_000, "unpacks to more than"),
        (4000, "damaged"),
    ] {
        let size = [side.to_le_bytes(); 2].concat();
        project.write(
            "paint.tga",
            [
                &[0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0],
                &size[..],
                &[32, 8, 255, 1, 2, 3, 4],
            ]
            .concat(),
        );
        capped(&project, &["inspect", "a.fbx"])
            .ok()
            .says("`paint.tga` was left out")
            .says(words);
    }
    let mut png = Cursor::new(Vec::new());
    image::GrayImage::new(16_385, 1)
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    project.write("a b.png", png.into_inner());
    project.write("a.gltf", sample("avatar.gltf"));
    capped(&project, &["inspect", "a.gltf"])
        .ok()
        .says("limit is 16384 a side");
}
