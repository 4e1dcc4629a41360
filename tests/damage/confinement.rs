//! What a file refers to stays within its folder, whichever way the file is opened.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{graph_of, sample};
use crate::formats::fixtures::{Glb, tube};
use crate::support::{Project, Run};

const SECRET: &[u8] = b"not for sharing";

/// Its files are in `asset/`, where `link.*`, `linked/` and `chain.*` lead to the private ones.
fn project() -> Project {
    let project = Project::new();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(1, 1)
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    fs::create_dir(project.path("asset")).unwrap();
    for (extension, content) in [
        ("bin", Glb::of(&tube()).buffer),
        ("png", png.into_inner()),
        ("mtl", b"newmtl wood\n#".into()),
    ] {
        project.write(&format!("asset-private/a.{extension}"), [&content, SECRET].concat());
        project.write(&format!("asset/below/own.{extension}"), [&content, SECRET].concat());
        let link = |target: &str, name: &str| {
            symlink(
                format!("{target}.{extension}"),
                project.path(format!("asset/{name}.{extension}")),
            )
        };
        link("../asset-private/a", "link")
            .and(link("link", "chain"))
            .and(link("below/own", "inner"))
            .unwrap();
    }
    symlink(project.path("asset-private"), project.path("asset/linked")).unwrap();
    project
}

/// Without the extension.
fn ways_out(project: &Project) -> Vec<String> {
    let absolute = project.path("asset-private/a").display().to_string();
    let relative = [
        "../asset-private/a",
        "below/../../asset-private/a",
        "%2e%2e%2fasset-private%2Fa",
        "..\\asset-private\\a",
    ];
    let linked = ["link", "chain", "linked/a", "%6cink", "C:\\asset-private\\a"];
    relative
        .into_iter()
        .chain(linked)
        .map(String::from)
        .chain([format!("file://{absolute}"), absolute])
        .collect()
}

fn run_node(project: &Project, node_type: &str, file: &str) -> Run {
    project.run_graph(&graph_of(&format!(
        "a = {{ type = '{node_type}', path = 'asset/{file}' }}"
    )))
}

#[test]
fn a_gltf_buffer_cannot_leave_the_folder() {
    let project = project();
    let mut glb = Glb::of(&tube());
    let mut runs_with = |uri: &str| {
        glb.json["buffers"][0]["uri"] = format!("{uri}.bin").into();
        project.write("asset/a.gltf", glb.json.to_string());
        let nodes = ["Import", "Character", "Prop"].map(|node_type| run_node(&project, node_type, "a.gltf"));
        let inside = project
            .command(&["inspect", "a.gltf"])
            .current_dir(project.path("asset"))
            .output()
            .unwrap();
        nodes
            .into_iter()
            .chain([project.kinegraph(&["inspect", "asset/a.gltf"]), inside.into()])
    };
    for uri in ways_out(&project) {
        runs_with(&uri).for_each(|run| drop(run.exits(1).says("outside the file's folder")));
    }
    ["below/own", "inner"]
        .into_iter()
        .flat_map(runs_with)
        .for_each(|run| drop(run.ok()));
}

#[test]
fn a_texture_from_outside_never_reaches_an_export() {
    let project = project();
    let mut glb = Glb::of(&tube());
    let fbx = String::from_utf8(sample("skinned.fbx")).unwrap();
    let mut leaks = |path: &str| {
        glb.json["images"] = json!([{"uri": format!("{path}.png")}]);
        project.write("asset/a.glb", glb.bytes());
        project.write("asset/a.fbx", fbx.replace("maps\\paint.tga", &format!("{path}.png")));
        ["a.glb", "a.fbx"].map(|file| {
            let nodes = format!(
                "a = {{ type = 'Import', path = 'asset/{file}' }}\nout = {{ type = 'Export', clip = 'a', path = 'out.glb' }}"
            );
            let run = project.run_graph(&graph_of(&nodes)).ok();
            let leaks = project.read("out.glb").windows(SECRET.len()).any(|bytes| bytes == SECRET);
            assert_eq!(run.warnings("a").iter().any(|warning| warning.contains("was left out")), !leaks);
            leaks
        })
    };
    ways_out(&project)
        .iter()
        .for_each(|path| assert_eq!(leaks(path), [false; 2], "{path}"));
    assert_eq!([leaks("inner"), leaks("link")], [[true; 2], [false; 2]]);
    // Doing as the warning says is noticed, though the content stays the same.
    fs::remove_file(project.path("asset/link.png")).unwrap();
    project.copy("asset-private/a.png", "asset/link.png");
    assert_eq!(leaks("link"), [true; 2]);
}

#[test]
fn an_objs_materials_cannot_leave_the_folder() {
    let project = project();
    let is_refused = |path: &str| {
        project.write(
            "asset/a.obj",
            format!("mtllib {path}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3\n"),
        );
        run_node(&project, "Prop", "a.obj")
            .ok()
            .warnings("a")
            .iter()
            .any(|it| it.contains("without materials"))
    };
    ways_out(&project)
        .iter()
        .for_each(|path| assert!(is_refused(path), "{path}"));
    assert!(!is_refused("inner"));
}

#[test]
fn the_folder_itself_may_be_a_link() {
    let project = project();
    let mut glb = Glb::of(&tube());
    glb.json["buffers"][0]["uri"] = "a.bin".into();
    project.write("asset-private/a.gltf", glb.json.to_string());
    run_node(&project, "Import", "linked/a.gltf").ok();
}
