//! Polygon meshes as triangles, one part for each material.

use std::collections::HashMap;

use glam::{DAffine3, Vec2, Vec3};
use kinegraph_motion::{Mesh, Morph};

use super::{index_of, matrix, owner, vector};
use crate::budget::Budget;
use crate::error::Result;
use crate::scene::{Kind, MeshSizes, Part, Scene, Skin, strongest_four};
use crate::{Report, limits};

pub(super) fn read_parts(file: &ufbx::Scene, scene: &mut Scene, budget: &Budget, report: &mut Report) -> Result<()> {
    check_size(file, budget)?;
    for node in &file.nodes {
        let Some(mesh) = node.mesh.as_deref() else { continue };
        let deformer = mesh
            .skin_deformers
            .into_iter()
            .find(|deformer| !deformer.clusters.is_empty());
        let skin = deformer.map(|deformer| push_skin(deformer, scene)).transpose()?;
        if deformer.is_some_and(|deformer| deformer.max_weights_per_vertex > 4) {
            report.note(format!(
                "mesh `{}` keeps the four strongest joints of each vertex",
                owner(node).element.name
            ));
        }
        // A skin's matrices already start from the geometry's own space.
        let to_node = if skin.is_some() {
            DAffine3::IDENTITY
        } else {
            matrix(&node.geometry_to_node)
        };
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let mut builder = PartBuilder {
                source: mesh,
                to_node,
                mesh: Mesh::default(),
                points: Vec::new(),
            };
            builder.add_faces(&part.face_indices);
            builder.add_morphs();
            deformer.into_iter().for_each(|deformer| builder.add_weights(deformer));
            let material = node
                .materials
                .get(part.index as usize)
                .map(|material| material.element.typed_id as usize);
            let mesh = Mesh {
                name: owner(node).element.name.to_string(),
                material,
                ..builder.mesh
            };
            scene.parts.push(Part {
                node: index_of(node),
                skin,
                mesh,
            });
        }
    }
    Ok(())
}

/// Every node that shows a mesh gets a copy, and every material's part of that a copy of its blend shapes.
fn check_size(file: &ufbx::Scene, budget: &Budget) -> Result<()> {
    let mut sizes = MeshSizes::new(budget);
    for (node, mesh) in file
        .nodes
        .into_iter()
        .filter_map(|node| Some((node, node.mesh.as_deref()?)))
    {
        let parts = mesh.material_parts.len();
        // A vertex is shared by six corners at most in an ordinary mesh.
        sizes.add(
            &owner(node).element.name,
            parts,
            mesh.num_vertices.max(mesh.num_indices / 6),
            mesh.num_indices,
        )?;
        for deformer in &mesh.skin_deformers {
            budget.spend(deformer.clusters.len() * size_of::<DAffine3>())?;
        }
        for channel in mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels) {
            let moved = channel.target_shape.as_deref().map_or(0, |shape| shape.num_offsets);
            sizes.add_morph(&channel.element.name, parts, moved)?;
            budget.spend(mesh.num_vertices)?;
        }
    }
    sizes.check_memory()
}

fn push_skin(deformer: &ufbx::SkinDeformer, scene: &mut Scene) -> Result<usize> {
    limits::check_joints(deformer.clusters.len())?;
    let mut skin = Skin {
        nodes: Vec::new(),
        inverse_binds: Vec::new(),
        bind_space: None,
    };
    for cluster in &deformer.clusters {
        // ufbx drops clusters that have no bone.
        let [node, bone] = cluster
            .bone_node
            .as_deref()
            .map_or([0; 2], |node| [node, owner(node)].map(index_of));
        if scene.nodes[bone].kind == Kind::Plain {
            scene.nodes[bone].kind = Kind::Bone;
        }
        skin.nodes.push(node);
        skin.inverse_binds.push(matrix(&cluster.geometry_to_bone));
        if cluster.num_weights > 0 {
            skin.bind_space
                .get_or_insert(matrix(&cluster.bind_to_world) * matrix(&cluster.geometry_to_bone));
        }
    }
    scene.skins.push(skin);
    Ok(scene.skins.len() - 1)
}

struct PartBuilder<'a> {
    source: &'a ufbx::Mesh,
    to_node: DAffine3,
    mesh: Mesh,
    /// The control point of each vertex. FBX gives weights and blend shapes by control point.
    points: Vec<u32>,
}

impl PartBuilder<'_> {
    fn add_faces(&mut self, faces: &[u32]) {
        let mut known = HashMap::new();
        let mut corners = vec![0; 3 * self.source.max_face_triangles];
        for face in faces
            .iter()
            .map(|&face| self.source.faces[face as usize])
            .filter(|face| face.num_indices > 2)
        {
            let triangles = ufbx::triangulate_face(&mut corners, self.source, face) as usize;
            for triangle in corners[..3 * triangles].as_chunks::<3>().0 {
                let triangle = triangle.map(|corner| self.vertex(corner as usize, &mut known));
                self.mesh.triangles.push(triangle);
            }
        }
    }

    /// Corners that agree in everything share a vertex.
    fn vertex(&mut self, corner: usize, known: &mut HashMap<(u32, [u32; 9]), u32>) -> u32 {
        let source = self.source;
        let normal = source
            .vertex_normal
            .exists
            .then(|| vector(source.vertex_normal[corner]));
        let normal = normal.map(|it| (self.to_node.matrix3.inverse().transpose() * it).as_vec3());
        let uv = source.vertex_uv.exists.then(|| source.vertex_uv[corner]);
        let uv = uv.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
        let color = source.vertex_color.exists.then(|| source.vertex_color[corner]);
        let color = color.map(|it| [it.x, it.y, it.z, it.w].map(|channel| channel.clamp(0.0, 1.0) as f32));

        let Vec3 { x, y, z } = normal.unwrap_or_default();
        let Vec2 { x: u, y: v } = uv.unwrap_or_default();
        let [r, g, b, a] = color.unwrap_or_default();
        let point = source.vertex_indices[corner];
        *known
            .entry((point, [x, y, z, u, v, r, g, b, a].map(f32::to_bits)))
            .or_insert_with(|| {
                self.mesh.positions.push(
                    self.to_node
                        .transform_point3(vector(source.vertex_position[corner]))
                        .as_vec3(),
                );
                self.mesh.normals.extend(normal);
                self.mesh.uvs.extend(uv);
                self.mesh.colors.extend(color);
                self.points.push(point);
                self.points.len() as u32 - 1
            })
    }

    fn add_weights(&mut self, deformer: &ufbx::SkinDeformer) {
        let mut influences = Vec::new();
        for &point in &self.points {
            influences.clear();
            if let Some(vertex) = deformer.vertices.get(point as usize) {
                let weights = &deformer.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize];
                influences.extend(weights.iter().map(|it| (it.cluster_index as u16, it.weight as f32)));
            }
            let (joints, weights) = strongest_four(&mut influences);
            self.mesh.joints.push(joints);
            self.mesh.weights.push(weights);
        }
    }

    fn add_morphs(&mut self) {
        for channel in self
            .source
            .blend_deformers
            .into_iter()
            .flat_map(|deformer| &deformer.channels)
        {
            let Some(shape) = channel.target_shape.as_deref() else {
                continue;
            };
            let moved: HashMap<_, _> = shape.offset_vertices.iter().zip(&shape.position_offsets).collect();
            let offset = |(vertex, point): (u32, &u32)| {
                Some((
                    vertex,
                    self.to_node.transform_vector3(vector(**moved.get(point)?)).as_vec3(),
                ))
            };
            // Maya puts the deformer's name in front.
            let name = channel
                .element
                .name
                .strip_suffix(&*shape.element.name)
                .map_or(&channel.element.name, |_| &shape.element.name);
            let name = if name.is_empty() { &channel.element.name } else { name };
            let offsets = (0..).zip(&self.points).filter_map(offset).collect();
            self.mesh.morphs.push(Morph {
                name: name.to_string(),
                offsets,
            });
        }
    }
}
