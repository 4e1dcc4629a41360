//! What a character looks like: skinned meshes, materials and textures.

use glam::{DAffine3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// A character's meshes and their materials. Empty for a bare skeleton.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    /// One mesh for each material of each part.
    pub meshes: Vec<Mesh>,
    /// Indexed by [`Mesh::material`].
    pub materials: Vec<Material>,
    /// Indexed by the textures of each [`Material`].
    pub textures: Vec<Texture>,
    /// The glTF file that the character came from. A GLB export is this file with a new animation.
    pub original: Option<Original>,
    /// Each joint that an FBX file scaled, by name, with its scale in the world. An FBX export keeps the hips' own.
    #[serde(default)]
    pub joint_scales: Vec<(String, f64)>,
}

/// A glTF file less its animations, kept whole because the other fields of [`Appearance`] hold only what we draw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Original {
    /// The document, with its nodes in the rest pose. Image `i` is [`Appearance::textures`]`[i]`.
    pub json: String,
    /// Its only buffer.
    #[serde(with = "serde_bytes")]
    pub buffer: Vec<u8>,
    /// The node of each joint. Joints are named, not numbered, so that one can be added to the skeleton.
    pub joint_nodes: Vec<(String, usize)>,
    /// Takes the file's rest pose to the skeleton's.
    pub placement: DAffine3,
}

/// Triangles with one material, in world space, as they sit on the skeleton's rest pose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The name that its file gave it.
    pub name: String,
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Unit length, one a vertex.
    pub normals: Vec<Vec3>,
    /// One a vertex with the origin at the top left, or empty.
    pub uvs: Vec<Vec2>,
    /// The skeleton joints that move each vertex.
    pub joints: Vec<[u16; 4]>,
    /// The share of each of `joints`, summing to one.
    pub weights: Vec<[f32; 4]>,
    /// Counter-clockwise vertex indices.
    pub triangles: Vec<[u32; 3]>,
    /// An index into [`Appearance::materials`].
    pub material: Option<usize>,
    /// Linear RGBA, one a vertex, or empty.
    pub colors: Vec<[f32; 4]>,
    /// Its blend shapes, all at weight zero.
    pub morphs: Vec<Morph>,
}

/// A blend shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Morph {
    /// The name that its file gave it.
    pub name: String,
    /// Each vertex that moves, in rising order, and how far, in world space.
    pub offsets: Vec<(u32, Vec3)>,
}

/// A metallic-roughness surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The name that its file gave it.
    pub name: String,
    /// Linear RGBA, multiplied by the texture.
    pub base_color: [f32; 4],
    /// An index into [`Appearance::textures`].
    pub base_color_texture: Option<usize>,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// A tangent-space normal map.
    pub normal_texture: Option<usize>,
    /// Linear RGB, multiplied by the texture.
    pub emissive: [f32; 3],
    /// An index into [`Appearance::textures`].
    pub emissive_texture: Option<usize>,
    /// Whether the base colour's alpha lets light through.
    pub transparent: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            base_color_texture: None,
            metallic: 0.0,
            roughness: 0.6,
            normal_texture: None,
            emissive: [0.0; 3],
            emissive_texture: None,
            transparent: false,
        }
    }
}

/// An image, still encoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// The name that its file gave it.
    pub name: String,
    /// Such as `image/png`.
    pub mime_type: String,
    /// The image file.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}
