//! Quantised skins keep their scale in the inverse bind matrices. Blender builds its rest pose from those, kilometres
//! from the origin, and loses millimetres to rounding. So an export holds such positions as floats again.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3, Vec3};
use serde_json::Value;

use super::accessor::FLOAT;
use super::document::Document;
use super::json::{index, items, lookup};
use super::nodes::push_inverse_binds;
use crate::error::Result;
use crate::scene::Scene;

/// The scene must be in its bind pose.
pub(super) fn dequantise_skins(document: &mut Document, scene: &Scene) -> Result<()> {
    let use_of = |node: &Value| Some((index(&node["mesh"])?, index(&node["skin"])));
    let uses: BTreeSet<_> = items(&document.json["nodes"]).iter().filter_map(use_of).collect();
    let worlds = scene.rest_worlds();
    for (number, skin) in scene.skins.iter().enumerate() {
        let meshes: Vec<_> = uses
            .iter()
            .filter(|(_, skin)| *skin == Some(number))
            .map(|&(mesh, _)| mesh)
            .collect();
        let is_shared = uses
            .iter()
            .any(|(mesh, skin)| *skin != Some(number) && meshes.binary_search(mesh).is_ok());
        if is_shared || !meshes.iter().any(|&mesh| is_quantised(&document.json, mesh)) {
            continue;
        }
        // Only scale and offset move into the positions, which leaves normals and tangents as they are.
        let bind_space = worlds[skin.nodes[0]] * skin.inverse_binds[0];
        let scale = DAffine3::from_scale(DVec3::splat(skin.inverse_binds[0].matrix3.determinant().abs().cbrt()));
        let expand = scale * DAffine3::from_translation(bind_space.matrix3.inverse() * bind_space.translation);
        if expand.inverse().is_finite() {
            meshes
                .into_iter()
                .try_for_each(|mesh| expand_mesh(document, mesh, expand, scale))?;
            let matrices: Vec<_> = skin
                .inverse_binds
                .iter()
                .map(|&matrix| matrix * expand.inverse())
                .collect();
            document.json["skins"][number]["inverseBindMatrices"] = push_inverse_binds(document, &matrices).into();
        }
    }
    Ok(())
}

fn is_quantised(json: &Value, mesh: usize) -> bool {
    items(&json["meshes"][mesh]["primitives"]).iter().any(|primitive| {
        lookup(json, "accessors", &primitive["attributes"]["POSITION"]).is_ok_and(|it| it.1["componentType"] != FLOAT)
    })
}

fn expand_mesh(document: &mut Document, mesh: usize, positions: DAffine3, offsets: DAffine3) -> Result<()> {
    let mut places = Vec::new();
    for (number, primitive) in items(&document.json["meshes"][mesh]["primitives"]).iter().enumerate() {
        let path = format!("/meshes/{mesh}/primitives/{number}");
        places.push((format!("{path}/attributes/POSITION"), positions));
        places.extend(
            (0..items(&primitive["targets"]).len()).map(|it| (format!("{path}/targets/{it}/POSITION"), offsets)),
        );
    }
    for (place, matrix) in places {
        let Some(reference) = document.json.pointer(&place) else {
            continue;
        };
        let expand = |point: [f32; 3]| matrix.transform_point3(Vec3::from(point).as_dvec3()).as_vec3();
        let points: Vec<_> = document.floats(reference)?.into_iter().map(expand).collect();
        let accessor = document.push_accessor(&points, FLOAT, "VEC3");
        if let Some(reference) = document.json.pointer_mut(&place) {
            *reference = accessor.into();
        }
    }
    Ok(())
}
