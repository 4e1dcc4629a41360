//! Writing binary FBX 7.4: centimetres, Y up, and no scale anywhere.

mod animation;
mod materials;
mod meshes;
mod skeleton;
mod tree;

use std::collections::BTreeMap;

use kinegraph_motion::Clip;

use self::tree::{Record, record};
use crate::WriteOptions;
use crate::error::Result;
use crate::write::translating;

const CENTIMETERS: f64 = 100.0;
/// The id of the scene's implicit root.
const SCENE: i64 = 0;

pub(crate) fn write(clip: &Clip, options: &WriteOptions, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let mut graph = Graph::default();
    let translating = translating(clip);
    let bones = skeleton::add_bones(&mut graph, &clip.character.skeleton, &translating);
    let mut bound = bones.clone();
    if options.mesh {
        let appearance = &clip.character.appearance;
        let materials = materials::add_materials(&mut graph, appearance, warnings);
        bound.extend(meshes::add_meshes(&mut graph, &appearance.meshes, &bones, &materials));
    }
    skeleton::add_bind_pose(&mut graph, &bound);
    let takes = animation::add_take(&mut graph, clip, &bones, &translating);

    let mut records = header();
    records.extend([settings(clip), documents(), record!("References"), graph.definitions()]);
    records.extend([
        record!("Objects").with(graph.objects),
        record!("Connections").with(graph.connections),
        takes,
    ]);
    tree::to_bytes(records)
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
