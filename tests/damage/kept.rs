//! Sweeps over Kinegraph's own files, through the nodes that read them.

use std::fs;
use std::sync::Arc;

use kinegraph_engine::{Cache, GraphFile};
use kinegraph_motion::guide::{Guide, Kind, Path};
use kinegraph_motion::{Character, Clip};
use kinegraph_standard::stored::{read_clip, write_character, write_clip};

use super::sweep::{PANICKED, damaged, runs, sweep, sweep_project};
use super::{graph_of, sample, with_frozen};
use crate::formats::fixtures::{read, tube};
use crate::kimodo::fixtures::{files, finish};
use crate::support::Project;

const FIGURE: &str = "figure = { type = 'Character', path = 'figure.bvh' }";

#[test]
fn graph_files() {
    let project = Project::new();
    let registry = kinegraph_standard::registry();
    ["figure.bvh", "box.obj"]
        .into_iter()
        .for_each(|name| project.write(name, ""));
    let text = sample("guided.toml");
    let wide = format!("\u{feff}{}", str::from_utf8(&text).unwrap())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [text, wide] {
        sweep("graph.toml", &bytes, 600, |bytes| {
            project.write("graph.toml", bytes);
            let Ok(file) = GraphFile::open(project.path("graph.toml")) else {
                return false;
            };
            file.compile(&registry, &[])
                .map_err(|invalid| assert!(invalid.to_string().contains("graph.toml")))
                .is_ok()
        });
    }
}

#[test]
fn bone_maps_rigs_takes_and_recordings() {
    let project = with_frozen(&[
        "rig-1/figure.bvh",
        "rig-1/step.take.toml",
        "rig-1/poses.jsonl",
        "rig-1/rig.toml",
    ]);
    project.write("map.toml", sample("figure.map.toml"));
    for (file, nodes) in [
        (
            "map.toml",
            "a = { type = 'Import', path = 'figure.bvh', map = 'map.toml' }",
        ),
        (
            "step.take.toml",
            "a = { type = 'Take', character = 'figure', path = 'step.take.toml' }",
        ),
        (
            "poses.jsonl",
            "a = { type = 'Record', character = 'figure', path = 'poses.jsonl' }",
        ),
        (
            "rig.toml",
            "a = { type = 'Import', path = 'figure.bvh' }\nb = { type = 'RigBake', clip = 'a', rig = 'rig.toml' }",
        ),
    ] {
        project.write(
            "graph.toml",
            graph_of(&format!(
                "{FIGURE}\n{nodes}\nmirror = {{ type = 'Mirror', clip = 'a' }}"
            )),
        );
        sweep_project(&project, file, 150);
    }
}

/// A stored value with a checksum that fits, as someone who altered it on purpose would leave it.
fn signed(content: &[u8]) -> Vec<u8> {
    [content, blake3::hash(content).as_bytes()].concat()
}

#[test]
fn locks_and_stored_values_with_and_without_a_true_checksum() {
    let project = with_frozen(&[
        "rig-1/figure.bvh",
        "stored-1/beat.kgv",
        "stored-1/character.kgv",
        "stored-1/prop.kgv",
    ]);
    project.write(
        "avatar.kgv",
        write_character(&read("a.gltf", sample("avatar.gltf")).character).unwrap(),
    );
    let on_character = |file| {
        format!(
            "hero = {{ type = 'Character', path = '{file}' }}
             step = {{ type = 'Import', path = 'figure.bvh' }}
             a = {{ type = 'Retarget', clip = 'step', character = 'hero' }}"
        )
    };
    let locked = "words = { type = 'Prompt', text = 'walk' }
        beat = { type = 'Diffuse', prompt = 'words', locked = 'beat.kgv' }
        a = { type = 'Contact', clip = 'beat' }";
    let prop = "prop = { type = 'Prop', path = 'prop.kgv' }\na = { type = 'Import', path = 'figure.bvh' }";
    for (file, nodes) in [
        ("beat.kgv", locked.into()),
        ("character.kgv", on_character("character.kgv")),
        ("avatar.kgv", on_character("avatar.kgv")),
        ("prop.kgv", prop.into()),
    ] {
        project.write(
            "graph.toml",
            graph_of(&format!(
                "{nodes}\nout = {{ type = 'Export', clip = 'a', path = 'a.glb' }}"
            )),
        );
        let sound = project.read(file);
        let accepts = |bytes: &[u8]| {
            project.write(file, bytes);
            runs(&project, &Cache::in_memory())
        };
        assert!(
            damaged(&sound, 30).all(|(_, copy)| copy == sound || !accepts(&copy)),
            "{file}"
        );
        sweep(file, &sound[..sound.len() - blake3::OUT_LEN], 90, |content| {
            accepts(&signed(content))
        });
    }
}

#[test]
fn a_stored_clip_that_no_node_could_have_made_is_refused() {
    type Fault = fn(&mut Clip);
    let faults: [(Fault, &str); 4] = [
        (
            |it| it.locals[4].translation.x = f32::NAN,
            "at frame 1 is not a usable number",
        ),
        (
            |it| it.locals[0].rotation = glam::Quat::from_array([0.0; 4]),
            "at frame 0 is not a usable number",
        ),
        (|it| it.fps = 1e30, "frame rate"),
        (
            |it| {
                it.guides
                    .push(Guide::new(Kind::Path(Path::new(Vec::new(), Vec::new()))))
            },
            "is damaged",
        ),
    ];
    for (fault, words) in faults {
        let mut clip = tube();
        fault(&mut clip);
        assert!(
            read_clip(&write_clip(&clip).unwrap())
                .unwrap_err()
                .to_string()
                .contains(words),
            "{words}"
        );
    }
}

#[test]
fn a_stored_character_whose_gltf_does_not_fit_it_is_refused() {
    let faults: [fn(&mut Character); 4] = [
        |it| it.appearance.original.as_mut().unwrap().json = "[]".into(),
        |it| it.appearance.original.as_mut().unwrap().joint_nodes[0].1 = 99,
        |it| it.appearance.original.as_mut().unwrap().joint_nodes[0].1 = 1,
        |it| it.appearance.textures.extend_from_within(..1),
    ];
    for fault in faults {
        let mut clip = read("a.gltf", sample("avatar.gltf")).clip.unwrap();
        fault(Arc::make_mut(&mut clip.character));
        let written = kinegraph_formats::write_clip(&clip, kinegraph_formats::Format::Gltf, &Default::default());
        assert!(written.unwrap_err().to_string().contains("the character is damaged"));
    }
}

#[test]
fn cache_entries_never_change_a_result() {
    let project = with_frozen(&["graph-1/arm.bvh"]);
    let nodes = "a = { type = 'Import', path = 'arm.bvh' }\nout = { type = 'Export', clip = 'a', path = 'a.glb' }";
    project.write("graph.toml", graph_of(nodes));
    let export = || {
        assert!(runs(&project, &Cache::on_disk(project.cache())));
        let bytes = project.read("a.glb");
        fs::remove_file(project.path("a.glb")).map(|()| bytes).unwrap()
    };
    let expected = export();
    let entries: Vec<_> = files(project.cache())
        .into_iter()
        .filter(|(_, content)| !content.is_empty())
        .collect();
    assert!(entries.len() >= 4);
    for (name, sound) in entries {
        for (damage, copy) in damaged(&sound, 18) {
            fs::write(project.cache().join(&name), copy).unwrap();
            assert!(export() == expected, "{name} {damage}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn plugin_settings() {
    let project = Project::new();
    project.write("graph.toml", graph_of("a = { type = 'Character' }"));
    fs::create_dir(project.path("nodes")).unwrap();
    sweep(
        "settings.toml",
        b"plugins = ['../nodes', \"../nodes/\"] # mine\n",
        30,
        |bytes| {
            project.write("kinegraph/settings.toml", bytes);
            let run = finish(
                project
                    .command(&["check", "graph.toml"])
                    .env("XDG_CONFIG_HOME", project.path("")),
            );
            assert!(run.code == Some(0) && !run.stderr.contains(PANICKED), "{run:?}");
            !run.stderr.contains("settings.toml")
        },
    );
}
