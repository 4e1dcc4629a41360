//! What goes into one exported file.

use kinegraph_motion::{Appearance, Character, Clip};

use crate::WriteOptions;
use crate::write::translating;

/// One named animation.
pub struct Animation<'a> {
    /// What an engine lists it as.
    pub name: String,
    /// Its frames, at their own rate.
    pub clip: &'a Clip,
}

impl<'a> From<&'a Clip> for Animation<'a> {
    /// The name owes nothing to the file's, so equal clips give equal bytes.
    fn from(clip: &'a Clip) -> Self {
        let name = match clip.beats.as_slice() {
            [only] if !only.name.is_empty() => only.name.clone(),
            _ => "sequence".into(),
        };
        Self { name, clip }
    }
}

/// A rigid mesh that is written with the character.
pub struct Attachment {
    /// What an engine lists it as.
    pub name: String,
    /// What carries it. With none it stands in the scene.
    pub joint: Option<usize>,
    /// Where it is while the character is at rest.
    pub appearance: Appearance,
}

impl Attachment {
    /// Its appearance in a file that has so many materials and textures already.
    pub(crate) fn numbered_from(&self, materials: usize, textures: usize) -> Appearance {
        let mut appearance = self.appearance.clone();
        for mesh in &mut appearance.meshes {
            mesh.name.clone_from(&self.name);
            mesh.material = mesh.material.map(|index| index + materials);
            mesh.joints.clear();
            mesh.weights.clear();
            mesh.morphs.clear();
        }
        for material in &mut appearance.materials {
            let maps = [
                &mut material.base_color_texture,
                &mut material.normal_texture,
                &mut material.emissive_texture,
            ];
            maps.into_iter().flatten().for_each(|index| *index += textures);
        }
        appearance
    }
}

/// Animations of one character.
pub struct Delivery<'a> {
    /// At least one, all on the same skeleton.
    pub animations: Vec<Animation<'a>>,
    /// Written with the character's meshes.
    pub props: Vec<Attachment>,
    /// How.
    pub options: WriteOptions,
}

impl Delivery<'_> {
    pub(crate) fn first(&self) -> &Clip {
        self.animations[0].clip
    }

    pub(crate) fn character(&self) -> &Character {
        &self.first().character
    }

    /// A joint that one animation moves is keyed in all, or an engine would leave it where the last one put it.
    pub(crate) fn translating(&self) -> Vec<bool> {
        let either = |all: Vec<bool>, own: Vec<bool>| all.into_iter().zip(own).map(|(a, b)| a || b).collect();
        self.animations
            .iter()
            .map(|it| translating(it.clip))
            .reduce(either)
            .unwrap_or_default()
    }
}
