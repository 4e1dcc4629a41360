//! Rig files, takes, recordings and bone maps, each read and then used on the character that it was made for.

#![no_main]

use std::io;
use std::sync::LazyLock;

use kinegraph_formats::ReadOptions;
use kinegraph_motion::Clip;
use kinegraph_rig::{BakeOptions, Limbs, Recording, Rig, Take, bake};

const FIGURE: &[u8] = include_bytes!("../../tests/frozen/rig-1/figure.bvh");
static CLIP: LazyLock<Clip> = LazyLock::new(|| figure(&ReadOptions::default()).unwrap());

fn figure(options: &ReadOptions) -> Option<Clip> {
    kinegraph_formats::read("figure.bvh", FIGURE, options, &mut |_| {
        Err(io::ErrorKind::NotFound.into())
    })
    .ok()?
    .clip
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(recording) = Recording::read(bytes) {
        _ = recording.clip(&CLIP.character);
    } else if let Ok(mut take) = Take::read(bytes) {
        assert!(Take::read(take.write().as_bytes()).is_ok());
        take.frames = take.frames.min(20);
        _ = take.play(&CLIP.character, Limbs::AsKeyed);
    } else if let Ok(rig) = Rig::read(bytes) {
        assert!(Rig::read(rig.write().as_bytes()).is_ok());
        _ = bake(
            &CLIP,
            &BakeOptions {
                rig: Some(&rig),
                ..BakeOptions::default()
            },
        );
    } else if kinegraph_motion::humanoid::parse_map(&String::from_utf8_lossy(bytes), &CLIP.character.skeleton).is_ok() {
        figure(&ReadOptions {
            map: Some(("map.toml", bytes)),
            ..ReadOptions::default()
        });
    }
});
