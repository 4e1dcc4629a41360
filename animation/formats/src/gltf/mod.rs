//! glTF 2.0, GLB and VRM.
//!
//! The document stays untyped JSON, because an export must carry extensions and extras that we know nothing of. The
//! `gltf` crate's types would be a second copy of it, and they refuse a whole file for one `null` or misspelt value in
//! a part that we never read.

mod accessor;
mod animation;
mod build;
mod container;
mod dequantise;
mod document;
mod graft;
mod json;
mod keys;
mod lean;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod repack;
mod vrm;
mod vrma;
mod write;

use glam::DAffine3;
use kinegraph_motion::{Appearance, Original};
use serde_json::Value;
pub(crate) use vrma::write as write_vrma;
pub(crate) use write::write;

use self::document::Document;
use crate::error::Result;
use crate::raw::{Raw, Space};
use crate::read::Request;
use crate::scene::{Kind, Rig, Scene};
use crate::siblings::Folder;
use crate::{Finding, Report};

fn open(
    bytes: &[u8],
    choose: impl FnOnce(&Value) -> Option<usize>,
    folder: &mut Folder,
    report: &mut Report,
) -> Result<(Document, Scene)> {
    let document = container::open(bytes, choose, folder, report)?;
    let mut scene = nodes::read_tree(&document.json)?;
    nodes::read_skins(&document, &mut scene)?;
    meshes::read_parts(&document, &mut scene, report)?;
    scene.spend_on_skins(&document.budget)?;
    Ok((document, scene))
}

pub(crate) fn read_prop(mut request: Request, report: &mut Report) -> Result<(Appearance, Space)> {
    let folder = &mut request.folder;
    let (mut document, scene) = open(request.bytes, |_| None, folder, report)?;
    let textures = materials::take_images(&mut document, folder, report);
    let materials = materials::read(&document.json);
    let appearance = Appearance {
        meshes: scene.into_static_meshes(),
        materials,
        textures,
        original: None,
        joint_scales: Vec::new(),
    };
    Ok((appearance, Space::OURS))
}

pub(crate) fn read(mut request: Request, report: &mut Report) -> Result<Raw> {
    let choose = |json: &Value| {
        let mut listing = Report {
            takes: animation::takes(json),
            ..Report::default()
        };
        listing
            .choose_take(request.options.take)
            .ok()?
            .filter(|_| request.wants_motion)
    };
    let (mut document, mut scene) = open(request.bytes, choose, &mut request.folder, report)?;
    let vrm_bones = vrm::bones(&document.json, report);
    vrm::mark_bones(&vrm_bones, &mut scene);

    let saved_locals: Vec<_> = scene.nodes.iter().map(|node| node.local).collect();
    // VRM defines the nodes' own pose as the T-pose.
    let rest_pose = if vrm_bones.is_empty() && scene.move_to_bind_pose() {
        Finding::new("bind pose", "from the inverse bind matrices, since the nodes are posed")
    } else if vrm_bones.is_empty() && scene.nodes.iter().any(|node| node.kind == Kind::Bone) {
        Finding::new("bind pose", "the nodes and the inverse bind matrices agree")
    } else {
        Finding::new("default pose", "the nodes' own transforms")
    };
    let rig = scene.rig(report)?;

    report.takes = animation::takes(&document.json);
    let take = if request.wants_motion {
        report.choose_take(request.options.take)?
    } else {
        None
    };
    let motion = take
        .map(|take| animation::read(&document, take, &scene, &rig, &saved_locals, report))
        .transpose()?;

    let textures = materials::take_images(&mut document, &mut request.folder, report);
    let materials = materials::read(&document.json);
    let meshes = scene.take_meshes(&rig, report);
    let is_own_export = document.json["asset"]["generator"] == crate::write::MAKER;
    let original = Some(keep_original(document, &scene, &rig, &saved_locals)?);
    Ok(Raw {
        humanoid: vrm::humanoid(&vrm_bones, &rig, report),
        skeleton: rig.skeleton,
        rest_pose,
        appearance: Appearance {
            meshes,
            materials,
            textures,
            original,
            joint_scales: Vec::new(),
        },
        space: Some(Space::OURS),
        is_own_export,
        motion,
        ..Raw::default()
    })
}

fn keep_original(mut document: Document, scene: &Scene, rig: &Rig, saved_locals: &[DAffine3]) -> Result<Original> {
    json::remove(&mut document.json, "animations");
    for (index, node) in scene.nodes.iter().enumerate() {
        if !node.local.abs_diff_eq(saved_locals[index], 1e-6) {
            nodes::set_local(&mut document.json["nodes"][index], node.local);
        }
    }
    dequantise::dequantise_skins(&mut document, scene)?;
    let (json, buffer) = repack::repack(&document)?;
    let names = rig.skeleton.joints.iter().map(|joint| joint.name.clone());
    let joint_nodes = names.zip(rig.node_of_joint.iter().copied()).collect();
    Ok(Original {
        json: json.to_string(),
        buffer,
        joint_nodes,
        placement: DAffine3::IDENTITY,
    })
}
