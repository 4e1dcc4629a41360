//! Clips and files made here, and ways to compare them.

use std::io;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use kinegraph_formats::{Contents, Error, Format, ReadOptions, WriteOptions, write_clip};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{
    Appearance, Beat, Character, Clip, Contacts, Joint, Material, Mesh, Morph, Skeleton, Transform,
};
use serde_json::{Value, json};

pub const FORMATS: [(Format, &str); 4] = [
    (Format::Gltf, "clip.glb"),
    (Format::Fbx, "clip.fbx"),
    (Format::Bvh, "clip.bvh"),
    (Format::Npz, "clip.npz"),
];

/// The mannequin striding along a curve, with two beats and contact labels.
pub fn stride() -> Clip {
    let character = mannequin();
    let skeleton = &character.skeleton;
    let body = character.humanoid.as_ref().unwrap();
    let mut locals = Vec::new();
    for frame in 0..40 {
        let mut pose = skeleton.rest_local();
        let phase = frame as f32 / 5.0;
        for ((arm, leg), sign) in body.arms.iter().zip(&body.legs).zip([1.0, -1.0]) {
            turn(
                skeleton,
                &mut pose,
                leg.lower,
                Quat::from_rotation_x(0.35 + 0.35 * sign * phase.cos()),
            );
            turn(
                skeleton,
                &mut pose,
                leg.upper,
                Quat::from_rotation_x(0.4 * sign * phase.sin() - 0.2),
            );
            turn(skeleton, &mut pose, arm.lower, Quat::from_rotation_y(-0.6 * sign));
            turn(skeleton, &mut pose, arm.upper, Quat::from_rotation_z(-1.2 * sign));
        }
        turn(skeleton, &mut pose, body.hips, Quat::from_rotation_y(1.0 + 0.1 * phase));
        pose[body.hips].translation += Vec3::new(0.5 + 0.15 * phase, 0.0, 0.1 * phase);
        locals.extend(pose);
    }
    labelled(Clip::new(character, 30.0, locals))
}

/// Turns a joint about the world's axes.
pub fn turn(skeleton: &Skeleton, pose: &mut [Transform], joint: usize, by: Quat) {
    let world = skeleton.joint_world(pose, joint).rotation;
    pose[joint].rotation *= world.conjugate() * by * world;
}

fn labelled(clip: Clip) -> Clip {
    let frames = clip.frame_count();
    let contact = |frame| Contacts {
        heel: [frame % 5 < 2, frame % 7 < 3],
        toe: [frame % 3 == 0, frame > 2],
    };
    let beat = |name: &str, start, end| Beat::new(name, start..end);
    let beats = vec![beat("set \"off\"", 0, frames / 2), beat("歩く", frames / 2, frames)];
    Clip {
        contacts: Some((0..frames).map(contact).collect()),
        beats,
        ..clip
    }
}

/// No humanoid: a skinned tube on three joints with axes of their own, bending over six frames.
pub fn tube() -> Clip {
    let joint = |name: &str, parent, y, roll| Joint {
        name: name.into(),
        parent,
        rest: Transform::new(Vec3::Y * y, Quat::from_rotation_y(roll)),
    };
    let joints = vec![
        joint("base", None, 0.0, 0.0),
        joint("middle", Some(0), 1.0, 0.5),
        joint("top", Some(1), 1.0, 1.0),
    ];
    let skeleton = Skeleton { joints };
    let mut mesh = Mesh {
        name: "tube".into(),
        material: Some(0),
        ..Mesh::default()
    };
    for (ring, around) in (0..6_u32).flat_map(|ring| (0..6_u32).map(move |around| (ring, around))) {
        let normal = Quat::from_rotation_y(around as f32 * 60_f32.to_radians()) * Vec3::Z;
        let height = ring as f32 / 5.0;
        mesh.positions.push(0.2 * normal + Vec3::Y * 2.0 * height);
        mesh.normals.push(normal);
        mesh.uvs.push(Vec2::new(around as f32 / 6.0, height));
        mesh.joints.push([0, 1, 2, 0]);
        mesh.weights.push([1.0 - height, height / 2.0, height / 2.0, 0.0]);
        let here = 6 * ring + around;
        let next = 6 * ring + (around + 1) % 6;
        mesh.triangles.extend(
            [[here, next, next + 6], [here, next + 6, here + 6]]
                .iter()
                .filter(|_| ring < 5),
        );
    }
    mesh.morphs.push(Morph {
        name: "bulge".into(),
        offsets: vec![(12, Vec3::Z * 0.1)],
    });
    let bent = |frame: usize| {
        let by = Transform::new(Vec3::ZERO, Quat::from_rotation_x(0.1 * frame as f32));
        skeleton.rest_local().into_iter().map(move |rest| rest * by)
    };
    let locals = (1..7).flat_map(bent).collect();
    let materials = vec![Material {
        name: "paint".into(),
        base_color: [0.5, 0.25, 1.0, 1.0],
        ..Material::default()
    }];
    let appearance = Appearance {
        meshes: vec![mesh],
        materials,
        ..Appearance::default()
    };
    labelled(Clip::new(
        Arc::new(Character {
            creature: None,
            skeleton,
            humanoid: None,
            appearance,
        }),
        25.0,
        locals,
    ))
}

/// The tube after `gltfpack -kn -af 25`: only quantised, then with `-cc`, then with `-cz`.
pub fn packed() -> [Vec<u8>; 3] {
    let folder = crate::support::repository().join("tests/formats/packed");
    ["quantised.glb", "meshopt-0.glb", "meshopt-1.glb"].map(|name| std::fs::read(folder.join(name)).unwrap())
}

pub fn write(clip: &Clip, format: Format) -> Vec<u8> {
    write_clip(clip, format, &WriteOptions::default()).unwrap().bytes
}

/// Reads a file that has nothing beside it.
pub fn try_read(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Contents, Error> {
    kinegraph_formats::read(name, bytes.as_ref(), options, &mut |_| {
        Err(io::ErrorKind::NotFound.into())
    })
}

#[track_caller]
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Contents {
    try_read(name, bytes, &ReadOptions::default()).unwrap()
}

#[track_caller]
pub fn clip_of(name: &str, bytes: impl AsRef<[u8]>) -> Clip {
    read(name, bytes).clip.unwrap()
}

/// Asserts that reading fails with a message that names the file and holds each of `words`.
#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message = try_read(name, bytes, &ReadOptions::default())
        .map(drop)
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with(name) && words.iter().all(|word| message.contains(word)),
        "{message}"
    );
}

#[track_caller]
pub fn assert_warns(contents: &Contents, words: &str) {
    assert!(
        contents.report.warnings.iter().any(|it| it.contains(words)),
        "{:?}",
        contents.report.warnings
    );
}

#[track_caller]
pub fn position(clip: &Clip, frame: usize, joint: &str) -> Vec3 {
    clip.pose_world(frame)[clip.character.skeleton.find(joint).unwrap()].translation
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 1e-4, "{found} is not {expected}");
}

/// Asserts that every joint of `expected` is within a tenth of a millimetre in `found`, on every frame.
#[track_caller]
pub fn assert_same_motion(found: &Clip, expected: &Clip) {
    assert_eq!((found.frame_count(), found.fps), (expected.frame_count(), expected.fps));
    let joints = &expected.character.skeleton.joints;
    let find = |name: &str| found.character.skeleton.find(name);
    let twins: Vec<_> = joints
        .iter()
        .map(|it| find(&it.name).or(find(&it.name.replace(' ', "_"))).unwrap())
        .collect();
    for frame in 0..expected.frame_count() {
        let world = found.pose_world(frame);
        for ((joint, wanted), &twin) in joints.iter().zip(expected.pose_world(frame)).zip(&twins) {
            let error = world[twin].translation.distance(wanted.translation);
            assert!(error < 1e-4, "`{}` is {error} m out at frame {frame}", joint.name);
        }
    }
}

/// Every vertex at a frame.
pub fn skin(clip: &Clip, frame: usize) -> Vec<Vec3> {
    let world = clip.pose_world(frame);
    let rest = clip.character.skeleton.rest_world();
    let moved =
        |point, joint: u16| (world[usize::from(joint)] * rest[usize::from(joint)].inverse()).transform_point(point);
    let vertices = clip
        .character
        .appearance
        .meshes
        .iter()
        .flat_map(|it| it.positions.iter().zip(&it.joints).zip(&it.weights));
    vertices
        .map(|((&point, joints), weights)| (0..4).map(|at| moved(point, joints[at]) * weights[at]).sum())
        .collect()
}

/// Compares a sample of the vertices on the last frame, in any order.
#[track_caller]
pub fn assert_same_skin(found: &Clip, expected: &Clip, tolerance: f32) {
    let [found, expected] = [found, expected].map(|clip| skin(clip, clip.frame_count() - 1));
    assert!(!expected.is_empty());
    for point in expected.iter().step_by(expected.len().div_ceil(100)) {
        assert!(
            found.iter().any(|other| other.distance(*point) < tolerance),
            "no vertex is at {point}"
        );
    }
}

/// A GLB taken apart for editing.
pub struct Glb {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Glb {
    pub fn parse(bytes: &[u8]) -> Self {
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            json: serde_json::from_slice(&bytes[20..20 + length]).unwrap(),
            buffer: bytes[28 + length..].to_vec(),
        }
    }

    pub fn of(clip: &Clip) -> Self {
        Self::parse(&write(clip, Format::Gltf))
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = items.clone().into();
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        self.push("bufferViews", view)
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let count = values.len() / kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        let view = self.view(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "type": kind, "count": count}),
        )
    }

    pub fn floats_of(&self, accessor: &Value) -> Vec<f32> {
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let view = &self.json["bufferViews"][number(&self.json["accessors"][number(accessor)]["bufferView"])];
        let bytes = &self.buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])];
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| f32::from_le_bytes(word))
            .collect()
    }

    /// Replaces the animation with one channel.
    pub fn animate(&mut self, node: usize, path: &str, interpolation: &str, times: &[f32], values: &[f32]) {
        let input = self.floats("SCALAR", times);
        let output = self.floats(if path == "rotation" { "VEC4" } else { "VEC3" }, values);
        self.json["animations"] = json!([{
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        }]);
    }

    /// Puts node 0, the top joint, under a new node, and returns that.
    pub fn wrap(&mut self, mut node: Value) -> usize {
        node["children"] = json!([0]);
        let wrapper = self.push("nodes", node);
        self.json["scenes"][0]["nodes"][0] = wrapper.into();
        wrapper
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes().to_vec();
        let header = [
            b"glTF".to_vec(),
            word(2),
            word(28 + json.len() + self.buffer.len()),
            word(json.len()),
        ]
        .concat();
        [
            &header[..],
            b"JSON",
            &json,
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }
}
