//! The stored format.

use std::sync::Arc;

use glam::Vec3;
use kinegraph_engine::{Cache, GraphFile, Request, evaluate};
use kinegraph_motion::guide::{Kind, Part, Prop};
use kinegraph_motion::{Character, Clip, Side, Texture};
use kinegraph_standard::stored::{read_character, read_clip, read_prop, write_character, write_clip, write_prop};
use kinegraph_standard::values::{CHARACTER, CLIP, PROP};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::directed_clip;
use crate::support::{Project, repository};

fn prop() -> Prop {
    Prop::from_triangles(
        &[Vec3::ZERO, Vec3::X, Vec3::Y / 3.0],
        &[[0, 1, 2]],
        Some(Part::Hand(Side::Right)),
    )
    .unwrap()
}

/// With one textured triangle for a body.
fn small_clip() -> Clip {
    let mut clip = directed_clip();
    let appearance = &mut Arc::make_mut(&mut clip.character).appearance;
    appearance.meshes.truncate(1);
    let mesh = &mut appearance.meshes[0];
    (mesh.triangles, mesh.uvs, mesh.colors) = (vec![[0, 1, 2]], Vec::new(), Vec::new());
    [&mut mesh.positions, &mut mesh.normals]
        .into_iter()
        .for_each(|items| items.truncate(3));
    mesh.joints.truncate(3);
    mesh.weights.truncate(3);
    appearance.textures.push(Texture {
        name: "skin".into(),
        mime_type: "image/png".into(),
        bytes: vec![0, 200, 255],
    });
    clip
}

/// Changes the bytes before the checksum, as another version of the program might have written them.
fn rewritten(bytes: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = bytes[..bytes.len() - 32].to_vec();
    change(&mut bytes);
    bytes.extend(blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn every_bit_survives() {
    let mut clip = directed_clip();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    clip.locals
        .iter_mut()
        .for_each(|it| it.translation.x = f32::from_bits(random.random::<u32>() & 0xbfff_ffff));
    clip.locals[0].translation.y = -0.0;
    let bytes = write_clip(&clip).unwrap();
    let read = read_clip(&bytes).unwrap();
    assert!(read == clip && write_clip(&read).unwrap() == bytes);
    assert!(read.locals[0].translation.y.is_sign_negative());
    assert!(read_character(&bytes).unwrap() == *clip.character);
    let character = small_clip().character;
    assert!(read_character(&write_character(&character).unwrap()).unwrap() == *character);
    assert_eq!(read_prop(&write_prop(&prop()).unwrap()).unwrap(), prop());
}

#[test]
fn damage_is_always_noticed() {
    let bytes = write_prop(&prop()).unwrap();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(read_prop(&flipped).is_err() && read_prop(&bytes[..at]).is_err());
        // With a checksum that fits, it may be read or refused, but must not panic.
        read_prop(&rewritten(&flipped, |_| {})).ok();
    }
    let error = |bytes: &[u8]| read_clip(bytes).unwrap_err().to_string();
    assert_eq!(error(&bytes), "it holds a prop, not a clip");
    assert!(error(b"version https://git-lfs").contains("git lfs pull"));
    let mut unsound = small_clip();
    Arc::make_mut(&mut unsound.character).appearance.meshes[0].triangles[0][2] = 3;
    assert!(error(&write_clip(&unsound).unwrap()).contains("an index beyond its vertices"));
}

#[test]
fn a_new_field_is_passed_over_and_a_new_format_is_refused() {
    let bytes = write_prop(&prop()).unwrap();
    let value = 12 + b"\xa1\x64kind\x64prop".len();
    let extended = rewritten(&bytes, |bytes| {
        bytes[value] += 1;
        bytes.extend(b"\x64mass\x82\x01\x02");
    });
    assert_eq!(read_prop(&extended).unwrap(), prop());
    let newer = read_prop(&rewritten(&bytes, |bytes| bytes[8] = 2))
        .unwrap_err()
        .to_string();
    assert_eq!(newer, "format 2 needs a newer Kinegraph; this one reads format 1");
}

#[test]
fn what_a_host_supplied_is_the_same_when_run_headless() {
    let project = Project::new();
    let registry = kinegraph_standard::registry();
    let clip = Arc::new(small_clip());
    let text = "format = 1\n[nodes]\na = { type = 'Import' }\nb = { type = 'Character' }\nc = { type = 'Prop' }";
    let mut file = GraphFile::from_text(project.path("shot.toml"), text);
    file.supply("a", &CLIP, clip.clone()).unwrap();
    file.supply("b", &CHARACTER, clip.character.clone()).unwrap();
    file.supply("c", &PROP, Arc::new(prop())).unwrap();
    file.save(&registry).unwrap();
    let graph = GraphFile::open(file.path()).unwrap().compile(&registry, &[]).unwrap();
    let request = Request {
        keep_values: true,
        ..Request::default()
    };
    let headless = evaluate(&graph, &Cache::in_memory(), &request).unwrap();
    assert!(headless.value::<Clip>("a") == Some(clip.clone()));
    assert!(headless.value::<Character>("b") == Some(clip.character.clone()));
    assert_eq!(headless.value::<Prop>("c"), Some(Arc::new(prop())));
}

#[test]
fn files_of_format_one_are_still_read() {
    let project = Project::new();
    let folder = repository().join("tests/frozen/stored-1");
    let clip = read_clip(&project.read(folder.join("beat.kgv"))).unwrap();
    assert_eq!(
        (clip.fps, clip.frame_count(), &*clip.beats[0].name),
        (30000.0 / 1001.0, 5, "走る")
    );
    assert_eq!(clip.pose(3)[0].translation.z - clip.pose(0)[0].translation.z, 3.0 / 7.0);
    assert_eq!(clip.contacts.as_ref().unwrap()[4].toe, [false, true]);
    assert_eq!(clip.style.at(0.0).stiffness, 0.5);
    let [Kind::Path(path), Kind::Pose(pose), Kind::Reach(reach)] = [0, 1, 2].map(|index| &clip.guides[index].kind)
    else {
        panic!("{:?}", clip.guides);
    };
    assert_eq!(
        (path.points[1].z, pose.at, reach.part),
        (0.6, 0.1, Part::Hand(Side::Left))
    );
    let character = read_character(&project.read(folder.join("character.kgv"))).unwrap();
    assert!(character == *clip.character && character.humanoid.is_some());
    assert_eq!(character.appearance.textures[0].bytes, [0, 200, 255]);
    let prop = read_prop(&project.read(folder.join("prop.kgv"))).unwrap();
    assert_eq!(
        (prop.attach, prop.appearance.meshes[0].positions[2].y),
        (Some(Part::Hand(Side::Right)), 1.0 / 3.0)
    );

    // The lock still knows its origin: it is silent until an input changes.
    let graph = folder.join("shot.toml");
    let run = |more: &[&str]| {
        project
            .kinegraph(&[&["run", graph.to_str().unwrap(), "--json"], more].concat())
            .ok()
    };
    assert_eq!(run(&[]).warnings("beat"), [""; 0]);
    assert_eq!(run(&["--set", "words.text=hop"]).warnings("beat").len(), 1);
}
