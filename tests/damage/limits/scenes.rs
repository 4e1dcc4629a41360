//! glTF and FBX files that declare more than they hold, or repeat a little without end.

use kinegraph_formats::Format;
use serde_json::{Value, json};

use super::{assert_refused, capped};
use crate::damage::sample;
use crate::formats::fixtures::{Glb, tube, write};
use crate::support::Project;

fn changed(change: impl FnOnce(&mut Glb)) -> Vec<u8> {
    let mut glb = Glb::of(&tube());
    change(&mut glb);
    glb.bytes()
}

fn primitive(glb: &mut Glb) -> &mut Value {
    &mut glb.json["meshes"][0]["primitives"][0]
}

fn add_nodes(glb: &mut Glb, node: Value, count: usize) {
    glb.json["nodes"].as_array_mut().unwrap().extend(vec![node; count]);
}

/// Makes the mesh so many vertices at the origin, which take no room in the file.
fn empty_mesh(glb: &mut Glb, count: usize) -> usize {
    let zeros = glb.push(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": count}),
    );
    *primitive(glb) = json!({"attributes": {"POSITION": zeros}});
    zeros
}

#[test]
fn gltf_sizes_that_lie() {
    for at in [8, 12] {
        let mut bytes = write(&tube(), Format::Gltf);
        bytes[at..at + 4].fill(0xF0);
        assert_refused("chunk.glb", bytes, if at == 8 { "cut short" } else { "past its end" });
    }
    let with = |pointer: &str, value: Value| changed(|glb| *glb.json.pointer_mut(pointer).unwrap() = value);
    assert_refused(
        "buffer.glb",
        with("/buffers/0/byteLength", json!(4e12)),
        "declares 4000000000000 bytes",
    );
    assert_refused(
        "view.glb",
        with("/bufferViews/0/byteLength", json!(4e12)),
        "past the end",
    );
    assert_refused("count.glb", with("/accessors/0/count", json!(100_000)), "past the end");
    assert_refused("count.glb", with("/accessors/0/count", json!(4e9)), "limit");
    assert_refused(
        "empty.glb",
        changed(|glb| _ = empty_mesh(glb, 9_000_000)),
        "unpacks to more than",
    );
    let sparse = |glb: &mut Glb| {
        let accessor = empty_mesh(glb, 3);
        let view = json!({"bufferView": 0, "componentType": 5125});
        glb.json["accessors"][accessor]["sparse"] = json!({"count": 50_000_000, "indices": view, "values": view});
    };
    assert_refused("sparse.glb", changed(sparse), "past the end");
}

#[test]
fn gltf_keys_far_apart() {
    for (seconds, words) in [(1e30, "limit of 1000000"), (30_000.0, "unpacks to more than")] {
        let mut glb = Glb::of(&crate::formats::fixtures::stride());
        glb.animate(0, "translation", "LINEAR", &[0.0, seconds], &[0.0; 6]);
        assert_refused("long.glb", glb.bytes(), words);
    }
}

#[test]
fn gltf_nodes_without_end() {
    assert_refused(
        "cycle.glb",
        changed(|glb| glb.json["nodes"][2]["children"] = json!([0])),
        "cycle",
    );
    assert_refused(
        "twice.glb",
        changed(|glb| glb.json["nodes"][0]["children"] = json!([1, 1])),
        "two parents",
    );
    assert_refused(
        "nodes.glb",
        changed(|glb| add_nodes(glb, json!({}), 200_000)),
        "limit of 200000 nodes",
    );
    assert_refused(
        "joints.glb",
        changed(|glb| glb.json["skins"][0]["joints"] = json!(vec![0; 10_001])),
        "10000 joints",
    );
    assert_refused(
        "values.gltf",
        format!("{{\"extras\": [{}", "0,".repeat(20_000_000)),
        "limit of 20000000 values",
    );
    assert_refused(
        "values.gltf",
        format!("{{\"extras\": [{}", "0,".repeat(10_000_000)),
        "not enough memory",
    );
}

#[test]
fn gltf_instances() {
    let repeats: [fn(&mut Glb); 4] = [
        |glb| _ = empty_mesh(glb, 9000),
        |glb| glb.json["meshes"][0]["primitives"] = json!(vec![json!({}); 10_000]),
        |glb| primitive(glb)["targets"] = json!(vec![json!({}); 10_000]),
        |glb| glb.json["meshes"][0]["extras"]["targetNames"][0] = "long".repeat(250_000).into(),
    ];
    for repeat in repeats {
        let bytes = changed(|glb| {
            repeat(glb);
            add_nodes(glb, json!({"mesh": 0}), 1000);
        });
        assert_refused("instances.glb", bytes, "every instance");
    }
}

#[test]
fn a_buffer_that_is_named_again_and_again() {
    let project = Project::new();
    let mut glb = Glb::of(&tube());
    project.write("a.bin", vec![0; 1 << 20]);
    glb.json["buffers"] = (0..2000)
        .map(|number| json!({"uri": format!("{number}/../a.bin")}))
        .collect();
    project.write("a.gltf", glb.json.to_string());
    capped(&project, &["inspect", "a.gltf"])
        .exits(1)
        .says("unpacks to more than");
}

#[test]
fn fbx_sizes_that_lie() {
    let sound = write(&tube(), Format::Fbx);
    let after = |word: &[u8]| sound.windows(word.len()).position(|it| it == word).unwrap() + word.len();
    // An array's count, its packed length, the length of a text, and the end of the first record.
    for at in [
        after(b"Verticesd"),
        after(b"Verticesd") + 8,
        after(b"\x05ModelL") + 9,
        27,
    ] {
        let mut bytes = sound.clone();
        bytes[at..at + 4].copy_from_slice(&0x7000_0000_u32.to_le_bytes());
        assert_refused("lie.fbx", bytes, "may be damaged");
    }
}

#[test]
fn fbx_keys_far_apart_and_instances() {
    let sound = String::from_utf8(sample("skinned.fbx")).unwrap();
    assert_refused(
        "long.fbx",
        sound.replace("0,4618615800", "0,4618615800000000000"),
        "limit of 1000000",
    );

    let models: String = (100..5100)
        .map(|id| format!("Model: {id}, \"Model::copy\", \"Mesh\" {{\n}}\n"))
        .collect();
    let links: String = (100..5100)
        .map(|id| format!("C: \"OO\",{id},0\nC: \"OO\",4,{id}\n"))
        .collect();
    let crowd = sound
        .replace(
            "*4 {\na: 0,1,2,-4",
            &format!("*30000 {{\na: {}", ["0,1,-3"; 10_000].join(",")),
        )
        .replace("Objects: {\n", &format!("Objects: {{\n{models}"))
        .replace("Connections: {\n", &format!("Connections: {{\n{links}"));
    assert_refused("crowd.fbx", crowd, "every instance");
}
