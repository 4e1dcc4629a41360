//! Skinned meshes and their blend shapes.

use glam::{DAffine3, Vec3};
use kinegraph_motion::{Material, Mesh};

use super::materials::add_material;
use super::skeleton::{Model, add_model, matrix_values};
use super::tree::{Record, record};
use super::{CENTIMETERS, Graph, SCENE, properties};
use crate::write::whole_meshes;

pub(super) fn add_meshes(graph: &mut Graph, meshes: &[Mesh], bones: &[Model], materials: &[i64]) -> Vec<Model> {
    let add = |parts: Vec<&Mesh>| {
        let name = &parts[0].name;
        let id = add_model(graph, name, "Mesh", DAffine3::IDENTITY, SCENE, []);
        let mut slots: Vec<_> = parts.iter().map(|part| part.material).collect();
        slots.sort_unstable();
        slots.dedup();
        for slot in &slots {
            let plain = || {
                add_material(
                    graph,
                    &Material {
                        name: "default".into(),
                        ..Material::default()
                    },
                )
            };
            let material = slot.map_or_else(plain, |index| materials[index]);
            graph.link(material, id);
        }
        let joined = Joined { parts };
        let geometry = graph.add(["Geometry", "Geometry", "Mesh"], name, joined.geometry(&slots));
        graph.link(geometry, id);
        if !joined.parts[0].joints.is_empty() {
            joined.add_skin(graph, geometry, bones);
        }
        joined.add_blend_shapes(graph, geometry);
        Model {
            id,
            world_centimeters: DAffine3::IDENTITY,
            units_per_metre: CENTIMETERS,
        }
    };
    whole_meshes(meshes).into_iter().map(add).collect()
}

/// The parts of one mesh, with their vertices numbered straight through.
struct Joined<'a> {
    parts: Vec<&'a Mesh>,
}

fn coordinates(vectors: impl Iterator<Item = Vec3>, scale: f64) -> Vec<f64> {
    vectors
        .flat_map(|vector| (vector.as_dvec3() * scale).to_array())
        .collect()
}

fn layer_element(kind: &'static str, name: &str, mapping: &str, reference: &str) -> Record {
    let how = [
        record!("MappingInformationType", mapping),
        record!("ReferenceInformationType", reference),
    ];
    record!(kind, 0)
        .with([record!("Version", 101), record!("Name", name)])
        .with(how)
}

impl Joined<'_> {
    /// Each part with the number of its first vertex.
    fn numbered(&self) -> impl Iterator<Item = (i32, &Mesh)> {
        self.parts.iter().scan(0, |next, &part| {
            Some((std::mem::replace(next, *next + part.positions.len() as i32), part))
        })
    }

    fn each_vertex<T, const N: usize>(&self, value: impl Fn(&Mesh, usize) -> [T; N]) -> Vec<T> {
        let vertices = self
            .parts
            .iter()
            .flat_map(|&part| (0..part.positions.len()).map(move |vertex| (part, vertex)));
        vertices.flat_map(|(part, vertex)| value(part, vertex)).collect()
    }

    fn geometry(&self, slots: &[Option<usize>]) -> Vec<Record> {
        let corners = self
            .numbered()
            .flat_map(|(first, it)| it.triangles.as_flattened().iter().map(move |&at| first + at as i32));
        let corners: Vec<_> = corners.collect();
        // The last corner of a polygon is marked by flipping its bits.
        let polygons: Vec<_> = corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, b, !c]).collect();
        let elements = self.layer_elements(&corners, slots);
        let entry =
            |element: &Record| record!("LayerElement").with([record!("Type", element.name), record!("TypedIndex", 0)]);
        let layer = record!("Layer", 0)
            .with([record!("Version", 100)])
            .with(elements.iter().map(entry));
        let positions = coordinates(
            self.parts.iter().flat_map(|part| part.positions.iter().copied()),
            CENTIMETERS,
        );
        let head = [
            record!("GeometryVersion", 124),
            record!("Vertices", positions),
            record!("PolygonVertexIndex", polygons),
        ];
        head.into_iter().chain(elements).chain([layer]).collect()
    }

    fn layer_elements(&self, corners: &[i32], slots: &[Option<usize>]) -> Vec<Record> {
        let by_corner = |kind, name, [values_name, index_name]: [&'static str; 2], values: Vec<f64>| {
            let data = [record!(values_name, values), record!(index_name, corners.to_vec())];
            layer_element(kind, name, "ByPolygonVertex", "IndexToDirect").with(data)
        };
        let normals = self.each_vertex(|part, vertex| part.normals[vertex].as_dvec3().to_array());
        let mut elements = vec![by_corner(
            "LayerElementNormal",
            "",
            ["Normals", "NormalsIndex"],
            normals,
        )];
        if self.parts.iter().any(|part| !part.uvs.is_empty()) {
            let uvs = self.each_vertex(|part, at| {
                part.uvs
                    .get(at)
                    .map_or([0.0; 2], |uv| [uv.x, 1.0 - uv.y].map(f64::from))
            });
            elements.push(by_corner("LayerElementUV", "UVMap", ["UV", "UVIndex"], uvs));
        }
        if self.parts.iter().any(|part| !part.colors.is_empty()) {
            let colors =
                self.each_vertex(|part, at| part.colors.get(at).map_or([1.0; 4], |color| color.map(f64::from)));
            elements.push(by_corner(
                "LayerElementColor",
                "Color",
                ["Colors", "ColorIndex"],
                colors,
            ));
        }
        let slot =
            |part: &&Mesh| vec![slots.partition_point(|slot| *slot < part.material) as i32; part.triangles.len()];
        let materials = record!("Materials", self.parts.iter().flat_map(slot).collect::<Vec<_>>());
        elements.push(layer_element("LayerElementMaterial", "", "ByPolygon", "IndexToDirect").with([materials]));
        elements
    }

    /// Bones that move nothing get a cluster too, since importers take the bind pose from clusters.
    fn add_skin(&self, graph: &mut Graph, geometry: i64, bones: &[Model]) {
        let mut clusters = vec![(Vec::new(), Vec::new()); bones.len()];
        for (first, part) in self.numbered() {
            for (vertex, (joints, weights)) in (first..).zip(part.joints.iter().zip(&part.weights)) {
                for (&joint, &weight) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                    clusters[usize::from(joint)].0.push(vertex);
                    clusters[usize::from(joint)].1.push(f64::from(weight));
                }
            }
        }
        let details = [record!("Version", 101), record!("Link_DeformAcuracy", 50.0)];
        let skin = graph.add(["Deformer", "Deformer", "Skin"], &self.parts[0].name, details);
        graph.link(skin, geometry);
        for (bone, (vertices, weights)) in bones.iter().zip(clusters) {
            let mut details = vec![record!("Version", 100), record!("UserData", "", "")];
            if !vertices.is_empty() {
                details.extend([record!("Indexes", vertices), record!("Weights", weights)]);
            }
            details.push(record!("Transform", matrix_values(bone.world_centimeters.inverse())));
            details.push(record!("TransformLink", matrix_values(bone.world_centimeters)));
            let cluster = graph.add(["Deformer", "SubDeformer", "Cluster"], "", details);
            graph.link(cluster, skin);
            graph.link(bone.id, cluster);
        }
    }

    fn add_blend_shapes(&self, graph: &mut Graph, geometry: i64) {
        let Mesh { name, morphs, .. } = self.parts[0];
        if morphs.is_empty() {
            return;
        }
        let deformer = graph.add(["Deformer", "Deformer", "BlendShape"], name, [record!("Version", 100)]);
        graph.link(deformer, geometry);
        for (index, morph) in morphs.iter().enumerate() {
            let moved = self.numbered().flat_map(|(first, part)| {
                part.morphs[index]
                    .offsets
                    .iter()
                    .map(move |&(vertex, offset)| (first + vertex as i32, offset))
            });
            let (vertices, offsets): (Vec<_>, Vec<_>) = moved.unzip();
            let normals = record!("Normals", vec![0.0_f64; 3 * offsets.len()]);
            let offsets = record!("Vertices", coordinates(offsets.into_iter(), CENTIMETERS));
            let details = [record!("Version", 100), record!("Indexes", vertices), offsets, normals];
            let shape = graph.add(["Geometry", "Geometry", "Shape"], &morph.name, details);
            let weight = properties([record!("P", "DeformPercent", "Number", "", "A", 0.0)]);
            let details = [
                record!("Version", 100),
                weight,
                record!("DeformPercent", 0.0),
                record!("FullWeights", vec![100.0_f64]),
            ];
            let channel = graph.add(["Deformer", "SubDeformer", "BlendShapeChannel"], &morph.name, details);
            graph.link(channel, deformer);
            graph.link(shape, channel);
        }
    }
}
