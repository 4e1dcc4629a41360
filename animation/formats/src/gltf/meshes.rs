//! Reading mesh primitives.

use glam::{Affine2, Vec2, Vec3};
use kinegraph_motion::{Mesh, Morph};
use serde_json::Value;

use super::document::Document;
use super::json::{floats, index, items, lookup, text};
use super::materials::base_color_texture;
use crate::Report;
use crate::error::{Result, ensure, error};
use crate::scene::{MeshSizes, Part, Scene, strongest_four};

pub(super) fn read_parts(document: &Document, scene: &mut Scene, report: &mut Report) -> Result<()> {
    check_size(document, scene)?;
    for &node in &scene.order {
        let holder = &document.json["nodes"][node];
        let Some(reference) = holder.get("mesh") else { continue };
        let name = &scene.nodes[node].name;
        let mesh = lookup(&document.json, "meshes", reference)?.1;
        let skin = holder
            .get("skin")
            .map(|skin| lookup(&document.json, "skins", skin))
            .transpose()?
            .map(|it| it.0);
        for primitive in items(&mesh["primitives"]) {
            let attributes = &primitive["attributes"];
            if attributes["POSITION"].is_null() || index(&primitive["mode"]).is_some_and(|mode| mode < 4) {
                report.note(format!(
                    "mesh `{name}` has points or lines, which only a GLB export keeps"
                ));
                continue;
            }
            let skin = skin.filter(|_| !attributes["JOINTS_0"].is_null());
            let mesh = read_primitive(
                document,
                mesh,
                primitive,
                skin.map(|skin| scene.skins[skin].nodes.len()),
            );
            let mesh = mesh.map_err(|cause| cause.within(format!("mesh `{name}`")))?;
            scene.parts.push(Part {
                node,
                skin,
                mesh: Mesh {
                    name: name.clone(),
                    ..mesh
                },
            });
        }
    }
    Ok(())
}

/// Every node that shows a mesh gets a copy.
fn check_size(document: &Document, scene: &Scene) -> Result<()> {
    let json = &document.json;
    let mut sizes = MeshSizes::new(&document.budget);
    // A count that its view cannot hold is refused later, with a better message.
    let count = |accessor: &Value| {
        let accessor = &json["accessors"][index(accessor)?];
        let room = document
            .view(&accessor["bufferView"])
            .map_or(usize::MAX, |(_, bytes)| bytes.len());
        Some(index(&accessor["count"])?.min(room))
    };
    for &node in &scene.order {
        let Some(mesh) = index(&json["nodes"][node]["mesh"]).map(|mesh| &json["meshes"][mesh]) else {
            continue;
        };
        for primitive in items(&mesh["primitives"]) {
            let vertices = count(&primitive["attributes"]["POSITION"]).unwrap_or(0);
            let corners = count(&primitive["indices"]).unwrap_or(vertices);
            let is_strip = index(&primitive["mode"]).is_some_and(|mode| mode > 4);
            sizes.add(
                &scene.nodes[node].name,
                1,
                vertices,
                if is_strip { 3 * corners } else { corners },
            )?;
            for number in 0..items(&primitive["targets"]).len() {
                // Most vertices of most blend shapes stay still, and only reading them tells which.
                sizes.add_morph(morph_name(mesh, primitive, number), 1, 0)?;
            }
        }
    }
    sizes.check_memory()
}

fn morph_name<'a>(mesh: &'a Value, primitive: &'a Value, number: usize) -> &'a str {
    text(&mesh["extras"]["targetNames"][number]).max(text(&primitive["extras"]["targetNames"][number]))
}

fn read_primitive(document: &Document, mesh: &Value, primitive: &Value, skin_joints: Option<usize>) -> Result<Mesh> {
    let positions = document.floats(&primitive["attributes"]["POSITION"])?;
    let vertices = Vertices {
        document,
        attributes: &primitive["attributes"],
        count: positions.len(),
    };
    let material = primitive
        .get("material")
        .map(|it| lookup(&document.json, "materials", it))
        .transpose()?;
    let (joints, weights) = skin_joints
        .map(|joints| vertices.influences(joints))
        .transpose()?
        .unwrap_or_default();
    let morph = |(number, target): (usize, &Value)| {
        let offsets = Vertices {
            attributes: target,
            ..vertices
        }
        .floats("POSITION")?
        .into_iter()
        .map(Vec3::from);
        let name = Some(morph_name(mesh, primitive, number));
        Ok(Morph {
            name: name
                .filter(|name| !name.is_empty())
                .map_or(format!("morph_{number}"), String::from),
            offsets: (0..).zip(offsets).filter(|&(_, offset)| offset != Vec3::ZERO).collect(),
        })
    };
    Ok(Mesh {
        name: String::new(),
        positions: positions.into_iter().map(Vec3::from).collect(),
        normals: vertices.floats("NORMAL")?.into_iter().map(Vec3::from).collect(),
        uvs: vertices.uvs(material.map_or(&Value::Null, |(_, material)| base_color_texture(material)))?,
        joints,
        weights,
        triangles: triangles(document, primitive, vertices.count)?,
        material: material.map(|(number, _)| number),
        colors: vertices.colors()?,
        morphs: items(&primitive["targets"])
            .iter()
            .enumerate()
            .map(morph)
            .collect::<Result<_>>()?,
    })
}

#[derive(Clone, Copy)]
struct Vertices<'a> {
    document: &'a Document,
    attributes: &'a Value,
    count: usize,
}

impl Vertices<'_> {
    /// One a vertex, or none if there is no such attribute.
    fn floats<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let Some(accessor) = self.attributes.get(name) else {
            return Ok(Vec::new());
        };
        let values = self.document.floats(accessor)?;
        ensure!(
            values.len() == self.count,
            "it has {} vertices but {} of {name}",
            self.count,
            values.len()
        );
        Ok(values)
    }

    /// The set that the base colour uses, with its transform applied: quantised files keep their scale there.
    fn uvs(&self, texture: &Value) -> Result<Vec<Vec2>> {
        let transform = &texture["extensions"]["KHR_texture_transform"];
        let set = index(&transform["texCoord"])
            .or(index(&texture["texCoord"]))
            .unwrap_or(0);
        let matrix = Affine2::from_scale_angle_translation(
            floats(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
            -transform["rotation"].as_f64().unwrap_or(0.0) as f32,
            floats(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from),
        );
        Ok(self
            .floats(&format!("TEXCOORD_{set}"))?
            .into_iter()
            .map(|uv| matrix.transform_point2(uv.into()))
            .collect())
    }

    fn colors(&self) -> Result<Vec<[f32; 4]>> {
        let opaque = |colors: Vec<[f32; 3]>| colors.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect();
        self.floats("COLOR_0").or_else(|_| self.floats("COLOR_0").map(opaque))
    }

    #[expect(clippy::type_complexity, reason = "the two fields of a mesh")]
    fn influences(&self, skin_joints: usize) -> Result<(Vec<[u16; 4]>, Vec<[f32; 4]>)> {
        let mut sets = Vec::new();
        for set in (0..).take_while(|set| self.attributes.get(format!("JOINTS_{set}")).is_some()) {
            sets.push((
                self.floats::<4>(&format!("JOINTS_{set}"))?,
                self.floats::<4>(&format!("WEIGHTS_{set}"))?,
            ));
        }
        let mut influences = Vec::new();
        let vertex = |vertex: usize| {
            influences.clear();
            for (joints, weights) in &sets {
                let weights = weights
                    .get(vertex)
                    .ok_or_else(|| error!("it has joints but no weights"))?;
                influences.extend(joints[vertex].map(|joint| joint as u16).into_iter().zip(*weights));
            }
            let (joints, weights) = strongest_four(&mut influences);
            let exists = |&joint: &u16| usize::from(joint) < skin_joints;
            ensure!(
                joints.iter().all(exists),
                "vertex {vertex} is bound to a joint that its skin does not have"
            );
            Ok((joints, weights))
        };
        (0..self.count).map(vertex).collect()
    }
}

fn triangles(document: &Document, primitive: &Value, vertices: usize) -> Result<Vec<[u32; 3]>> {
    let corners: Vec<u32> = match primitive.get("indices") {
        Some(accessor) => document.integers::<1>(accessor)?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    ensure!(
        corners.iter().all(|&corner| (corner as usize) < vertices),
        "an index is past its {vertices} vertices"
    );
    let runs = corners.windows(3);
    Ok(match index(&primitive["mode"]) {
        Some(5) => runs
            .enumerate()
            .map(|(number, run)| [run[0], run[1 + number % 2], run[2 - number % 2]])
            .collect(),
        Some(6) => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}
