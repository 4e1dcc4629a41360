//! A character's skin, and props.

use glam::Vec3;
use kinegraph_motion::guide::{Part, Parts, Prop};
use kinegraph_motion::{Character, Mesh};

use crate::edge::transforms::{self, FARTHEST, Space};
use crate::edge::{Buffer, Failure, Handle, Items, Out, Result, Status, Text, guard};

/// `KgSkin`.
#[repr(C)]
pub struct Skin {
    size: usize,
    vertex_count: usize,
    triangle_count: usize,
    positions: Items<f32>,
    triangles: Items<u32>,
    joints: Items<u32>,
    weights: Items<f32>,
}

fn surface(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Vec<Vec3>> {
    let positions: Vec<Vec3> = positions.iter().copied().map(Vec3::from).collect();
    if let Some(index) = positions
        .iter()
        .position(|at| !at.is_finite() || at.length() >= FARTHEST)
    {
        return Err(Failure::argument(format!(
            "vertex {index} must be a position in metres, not {}",
            positions[index]
        )));
    }
    match triangles
        .as_flattened()
        .iter()
        .find(|&&corner| corner as usize >= positions.len())
    {
        Some(corner) => Err(Failure::argument(format!(
            "a triangle names vertex {corner}, of only {}",
            positions.len()
        ))),
        None => Ok(positions),
    }
}

impl Skin {
    /// A vertex with no weight does not move with the body, so it is left out. `None` if no triangle is left.
    pub fn mesh(&self, joint_count: usize) -> Result<Option<Mesh>> {
        let triangles = self.triangles.rows("triangles", self.triangle_count)?;
        let positions = surface(self.positions.rows("positions", self.vertex_count)?, triangles)?;
        let joints = self.joints.rows::<4>("joints", self.vertex_count)?;
        let weights = self.weights.rows::<4>("weights", self.vertex_count)?;
        let mut mesh = Mesh {
            name: "skin".into(),
            ..Mesh::default()
        };
        let mut kept = Vec::new();
        for (index, (joints, weights)) in joints.iter().zip(weights).enumerate() {
            let total: f32 = weights.iter().sum();
            let is_known = |at: usize| weights[at] == 0.0 || (weights[at] > 0.0 && (joints[at] as usize) < joint_count);
            if !total.is_finite() || !(0..4).all(is_known) {
                return Err(Failure::argument(format!(
                    "vertex {index} has joints {joints:?} with weights {weights:?}"
                )));
            }
            kept.push((total > 0.0).then_some(mesh.positions.len() as u32));
            if total > 0.0 {
                mesh.positions.push(positions[index]);
                mesh.joints.push(std::array::from_fn(|at| {
                    if weights[at] > 0.0 { joints[at] as u16 } else { 0 }
                }));
                mesh.weights.push(weights.map(|weight| weight / total));
            }
        }
        let whole = |&[a, b, c]: &[u32; 3]| Some([kept[a as usize]?, kept[b as usize]?, kept[c as usize]?]);
        mesh.triangles = triangles.iter().filter_map(whole).collect();
        let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
            triangle
                .iter()
                .for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        mesh.normals = normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        Ok((!mesh.triangles.is_empty()).then_some(mesh))
    }
}

fn part(name: &str) -> Result<Part> {
    let parts = Part::ALL.map(Part::name).join(", ");
    Part::named(name).ok_or_else(|| Failure::argument(format!("a prop is carried by one of {parts}, not {name:?}")))
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_carrying(
    character: Handle<Character>,
    attach: Text,
    pose: Items<f32>,
    space: Space,
    transform: Buffer<f32>,
) -> Status {
    guard(|| {
        let character = character.get()?;
        let skeleton = &character.skeleton;
        let world =
            skeleton.to_world(&space.localise(skeleton, transforms::read(&pose, "pose", skeleton.joints.len())?)?);
        let frame = Parts::of(&character)?.carrying(Some(part(attach.get("attach")?)?), &world);
        transform.fill(7, &transforms::flatten(&[frame]))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_prop_new(
    positions: Items<f32>,
    vertex_count: usize,
    triangles: Items<u32>,
    triangle_count: usize,
    attach: Text,
    out: Out<Handle<Prop>>,
) -> Status {
    guard(|| {
        let triangles = triangles.rows("triangles", triangle_count)?;
        let positions = surface(positions.rows("positions", vertex_count)?, triangles)?;
        let prop = Prop::from_triangles(&positions, triangles, attach.optional("attach")?.map(part).transpose()?);
        out.give(prop.ok_or_else(|| Failure::argument("a prop needs at least one triangle"))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_prop_named(prop: Handle<Prop>, name: Text, out: Out<Handle<Prop>>) -> Status {
    guard(|| {
        out.give(Prop {
            name: name.get("name")?.into(),
            ..Prop::clone(&*prop.get()?)
        })
    })
}
