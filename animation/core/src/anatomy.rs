//! How a body's joints hang together and bend, apart from its character.

use glam::Vec3;

use crate::body::{Body, Carriers};
use crate::{Character, NotHumanoid, Side};

/// A body's anatomical hierarchy, and a humanoid's hinges. It may differ from its file's: some rigs hang feet from the root.
#[derive(Clone, Debug)]
pub struct Anatomy {
    /// The joint that each joint moves with. The hips have none.
    pub carriers: Vec<Option<usize>>,
    /// Every joint, after its carrier.
    pub order: Vec<usize>,
    /// At rest, the world axis about which a positive turn flexes each elbow.
    pub elbow_hinges: [Vec3; 2],
    /// The same for each knee.
    pub knee_hinges: [Vec3; 2],
    /// How much larger this body is than an adult's.
    pub size: f32,
}

impl Anatomy {
    /// Measures a character.
    pub fn new(character: &Character) -> Result<Self, NotHumanoid> {
        if character.creature.is_none() {
            return Body::new(character).map(|body| Self::of(&body));
        }
        let Carriers { of, order, .. } = Carriers::new(character);
        Ok(Self {
            carriers: of,
            order,
            elbow_hinges: [Vec3::X; 2],
            knee_hinges: [Vec3::X; 2],
            size: character.body_plan()?.size(),
        })
    }

    /// Of a body that has been measured.
    pub fn of(body: &Body) -> Self {
        Self {
            elbow_hinges: Side::BOTH.map(|side| body.elbow_hinge(side)),
            knee_hinges: Side::BOTH.map(|side| body.knee_hinge(side)),
            size: body.size(),
            carriers: body.carriers.of.clone(),
            order: body.carriers.order.clone(),
        }
    }
}
