//! Writing binary FBX 7.4: centimetres, Y up, and no scale but what the character's own FBX had.

mod animation;
mod cues;
mod materials;
mod meshes;
mod skeleton;
mod tree;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use kinegraph_motion::{Appearance, Clip};

use self::tree::{Record, record};
use crate::Delivery;
use crate::error::Result;

const CENTIMETERS: f64 = 100.0;
/// The id of the scene's implicit root.
const SCENE: i64 = 0;

pub(crate) fn write(delivery: &Delivery, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let mut graph = Graph::default();
    let translating = delivery.translating();
    let attributes: BTreeSet<String> = delivery
        .animations
        .iter()
        .flat_map(|it| cues::cues(it.clip).into_keys())
        .collect();
    let bones = skeleton::add_bones(&mut graph, delivery.character(), &translating, &attributes);
    let mut bound = bones.clone();
    if delivery.options.mesh {
        let appearance = &with_props(delivery);
        let materials = materials::add_materials(&mut graph, appearance, warnings);
        bound.extend(meshes::add_meshes(&mut graph, &appearance.meshes, &bones, &materials));
    }
    skeleton::add_bind_pose(&mut graph, &bound);
    let mut takes = record!("Takes").with([record!("Current", &*delivery.animations[0].name)]);
    for animation in &delivery.animations {
        takes = takes.with([animation::add_take(&mut graph, animation, &bones, &translating)]);
    }

    let mut records = header();
    records.extend([
        settings(delivery.first()),
        documents(),
        record!("References"),
        graph.definitions(),
    ]);
    records.extend([
        record!("Objects").with(graph.objects),
        record!("Connections").with(graph.connections),
        takes,
    ]);
    tree::to_bytes(records)
}

/// A carried prop is skinned to its joint, which every importer makes part of the skeletal mesh.
fn with_props<'a>(delivery: &'a Delivery) -> Cow<'a, Appearance> {
    let mut all = Cow::Borrowed(&delivery.character().appearance);
    for prop in &delivery.props {
        let mut own = prop.numbered_from(all.materials.len(), all.textures.len());
        for (mesh, joint) in own.meshes.iter_mut().filter_map(|mesh| Some((mesh, prop.joint?))) {
            mesh.joints = vec![[joint as u16, 0, 0, 0]; mesh.positions.len()];
            mesh.weights = vec![[1.0, 0.0, 0.0, 0.0]; mesh.positions.len()];
        }
        let all = all.to_mut();
        all.meshes.extend(own.meshes);
        all.materials.extend(own.materials);
        all.textures.extend(own.textures);
    }
    all
}

/// The file's objects, and the links between them.
#[derive(Default)]
struct Graph {
    objects: Vec<Record>,
    connections: Vec<Record>,
}

impl Graph {
    /// Returns the new object's id. `kind` is its record's name, its class and its subclass.
    fn add(&mut self, kind: [&'static str; 3], name: &str, children: impl IntoIterator<Item = Record>) -> i64 {
        let [record, class, subclass] = kind;
        let id = 1_000_000 + self.objects.len() as i64;
        let name = format!("{}\0\u{1}{class}", name.replace(['\0', '\u{1}'], "_"));
        self.objects.push(record!(record, id, name, subclass).with(children));
        id
    }

    fn link(&mut self, child: i64, parent: i64) {
        self.connections.push(record!("C", "OO", child, parent));
    }

    fn link_property(&mut self, child: i64, parent: i64, property: &str) {
        self.connections.push(record!("C", "OP", child, parent, property));
    }

    fn definitions(&self) -> Record {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects
            .iter()
            .for_each(|object| *counts.entry(object.name).or_insert(0) += 1);
        let head = [record!("Version", 100), record!("Count", counts.values().sum::<i32>())];
        let types = counts
            .into_iter()
            .map(|(name, count)| record!("ObjectType", name).with([record!("Count", count)]));
        record!("Definitions").with(head).with(types)
    }
}

fn properties(list: impl IntoIterator<Item = Record>) -> Record {
    record!("Properties70").with(list)
}

fn time_property(name: &str, ticks: i64) -> Record {
    record!("P", name, "KTime", "Time", "", ticks)
}

/// The time is fixed so that equal clips give equal bytes.
fn header() -> Vec<Record> {
    let stamp = [
        ("Version", 1000),
        ("Year", 1970),
        ("Month", 1),
        ("Day", 1),
        ("Hour", 10),
        ("Minute", 0),
        ("Second", 0),
        ("Millisecond", 0),
    ];
    let extension = record!("FBXHeaderExtension").with([
        record!("FBXHeaderVersion", 1003),
        record!("FBXVersion", 7400),
        record!("EncryptionType", 0),
        record!("CreationTimeStamp").with(stamp.map(|(name, value)| record!(name, value))),
        record!("Creator", "Kinegraph"),
    ]);
    let id = record!("FileId", tree::FILE_ID.to_vec());
    vec![
        extension,
        id,
        record!("CreationTime", tree::CREATION_TIME),
        record!("Creator", crate::stamp::FBX_CREATOR),
    ]
}

fn settings(clip: &Clip) -> Record {
    const CUSTOM_RATE: i32 = 14;
    let modes = [
        (120.0, 1),
        (100.0, 2),
        (60.0, 3),
        (50.0, 4),
        (48.0, 5),
        (30.0, 6),
        (25.0, 10),
        (24.0, 11),
    ];
    let mode = modes
        .into_iter()
        .find(|&(fps, _)| fps == clip.fps)
        .map_or(CUSTOM_RATE, |(_, mode)| mode);
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)].map(|(name, axis)| {
        [
            record!("P", name, "int", "Integer", "", axis),
            record!("P", format!("{name}Sign"), "int", "Integer", "", 1),
        ]
    });
    let others = [
        record!("P", "UnitScaleFactor", "double", "Number", "", 1.0),
        record!("P", "OriginalUnitScaleFactor", "double", "Number", "", 1.0),
        record!("P", "TimeMode", "enum", "", "", mode),
        time_property("TimeSpanStart", 0),
        time_property("TimeSpanStop", animation::ticks(clip, clip.frame_count() - 1)),
        record!("P", "CustomFrameRate", "double", "Number", "", clip.fps),
    ];
    record!("GlobalSettings").with([
        record!("Version", 1000),
        properties(axes.into_iter().flatten().chain(others)),
    ])
}

fn documents() -> Record {
    let scene = record!("Document", 999_999_i64, "Scene", "Scene").with([properties([]), record!("RootNode", SCENE)]);
    record!("Documents").with([record!("Count", 1), scene])
}
