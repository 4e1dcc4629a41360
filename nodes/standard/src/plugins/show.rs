//! The C views of a node's inputs.

use std::sync::Arc;

use kinegraph_motion::{Character, Clip, Contacts, Mesh, Transform};
use kinegraph_sdk as sdk;
use kinegraph_sdk::abi::{self, Arena};

/// What one run has been shown. A view's `source` counts from one in these lists, which also keep its meshes alive.
#[derive(Default)]
pub(super) struct Shown {
    pub arena: Arena,
    pub clips: Vec<Arc<Clip>>,
    pub characters: Vec<Arc<Character>>,
    clip_views: Vec<*const abi::Clip>,
    character_views: Vec<*const abi::Character>,
}

impl Shown {
    pub fn clip(&mut self, clip: Arc<Clip>) -> *const abi::Clip {
        if let Some(index) = self.clips.iter().position(|shown| Arc::ptr_eq(shown, &clip)) {
            return self.clip_views[index];
        }
        let character = self.character(clip.character.clone());
        let arena = &mut self.arena;
        let beats = clip.beats.iter().map(|it| abi::Beat {
            name: arena.text(&it.name),
            start: it.start,
            end: it.end,
        });
        let beats = Vec::from_iter(beats);
        let contacts = clip.contacts.as_deref().unwrap_or_default();
        let view = abi::Clip {
            size: abi::size::<abi::Clip>(),
            source: self.clips.len() as u32 + 1,
            character,
            fps: clip.fps,
            frame_count: clip.frame_count(),
            transform_count: clip.locals.len(),
            transforms: arena.items(clip.locals.iter().map(transform)),
            contact_count: contacts.len(),
            contacts: arena.items(
                contacts
                    .iter()
                    .map(|&Contacts { heel, toe }| u8::from(sdk::Contacts { heel, toe })),
            ),
            beat_count: beats.len(),
            beats: arena.items(beats),
        };
        self.clips.push(clip);
        *self.clip_views.push_mut(arena.items([view]))
    }

    pub fn character(&mut self, character: Arc<Character>) -> *const abi::Character {
        if let Some(index) = self.characters.iter().position(|shown| Arc::ptr_eq(shown, &character)) {
            return self.character_views[index];
        }
        let arena = &mut self.arena;
        let roles = character
            .humanoid
            .as_ref()
            .map(|humanoid| humanoid.roles())
            .unwrap_or_default();
        let joints = Vec::from_iter(
            character
                .skeleton
                .joints
                .iter()
                .enumerate()
                .map(|(index, joint)| abi::Joint {
                    name: arena.text(&joint.name),
                    part: arena.text(roles.iter().find(|role| role.1 == index).map_or("", |role| &role.0)),
                    parent: joint.parent.map_or(-1, |parent| parent as i32),
                    rest: transform(&joint.rest),
                }),
        );
        let meshes = Vec::from_iter(character.appearance.meshes.iter().map(|it| mesh(it, arena)));
        let view = abi::Character {
            size: abi::size::<abi::Character>(),
            source: self.characters.len() as u32 + 1,
            joint_count: joints.len(),
            joints: arena.items(joints),
            mesh_count: meshes.len(),
            meshes: arena.items(meshes),
        };
        self.characters.push(character);
        *self.character_views.push_mut(arena.items([view]))
    }
}

fn transform(transform: &Transform) -> sdk::Transform {
    let point = transform.translation;
    let [x, y, z, w] = transform.rotation.to_array();
    sdk::Transform {
        translation: sdk::Vec3::new(point.x, point.y, point.z),
        rotation: sdk::Quat { x, y, z, w },
    }
}

fn mesh(mesh: &Mesh, arena: &mut Arena) -> abi::Mesh {
    /// The header promises every attribute, so one that a mesh lacks is shown as zeros.
    fn whole<T: Clone + Default + 'static>(items: &[T], count: usize, arena: &mut Arena) -> *const T {
        if items.len() == count {
            items.as_ptr()
        } else {
            arena.items(vec![T::default(); count])
        }
    }
    let vertex_count = mesh.positions.len();
    abi::Mesh {
        name: arena.text(&mesh.name),
        vertex_count,
        positions: mesh.positions.as_ptr().cast(),
        normals: whole(&mesh.normals, vertex_count, arena).cast(),
        joints: whole(&mesh.joints, vertex_count, arena),
        weights: whole(&mesh.weights, vertex_count, arena),
        triangle_count: mesh.triangles.len(),
        triangles: mesh.triangles.as_ptr(),
    }
}
