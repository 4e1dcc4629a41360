//! Control rigs: what an animator keys, and how that moves a character's joints.

mod bind;
mod file;
mod generate;
mod limb;
mod order;
mod rotation_mode;
mod solve;

pub(crate) use bind::{Bound, Limb};
pub(crate) use file::{read_controls, write_control};
use glam::{Quat, Vec3};
pub(crate) use order::Section;
pub use rotation_mode::RotationMode;
pub(crate) use solve::Solved;

/// What a control does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It only carries other controls, and a bake leaves it at rest.
    Root,
    /// Its joint moves rigidly with it. Where several name one joint, all are keyed and the last drives it.
    Fk,
    /// The goal of a limb. Its joint is a hand or a foot.
    Ik,
    /// Where a limb points. Its joint is a forearm or a shin.
    Pole,
}

impl Role {
    /// Its word in a rig file.
    pub fn name(self) -> &'static str {
        ["root", "fk", "ik", "pole"][self as usize]
    }
}

/// What a control hangs from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Parent {
    /// Nothing.
    #[default]
    World,
    /// The control of this name.
    Control(String),
    /// The joint or body part of this name.
    Joint(String),
}

/// One thing to key. Its channels are relative to its rest pose, in its own axes, as carried by its parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    /// Unique in its rig.
    pub name: String,
    /// What it does.
    pub role: Role,
    /// A joint's name, or a body part's such as `left_forearm`. Only a root has none.
    pub joint: Option<String>,
    /// What it hangs from.
    pub parent: Parent,
    /// A control whose rotation it inherits in place of its parent's. `None` is the world.
    pub orient: Option<String>,
    /// How far it does so, from 0 to 1.
    pub orient_weight: f32,
    /// A joint that its parent's space is first swung to keep pointing at. Such a control is keyed, but drives nothing.
    pub aim: Option<String>,
    /// In shot space. By default it is at its joint, and a pole in front of its knee or behind its elbow.
    pub rest_position: Option<Vec3>,
    /// Its own axes in shot space.
    pub rest_rotation: Quat,
    /// How its rotation is keyed.
    pub rotation_mode: RotationMode,
    /// Whether its location is keyed.
    pub moves: bool,
    /// Degrees about the limb, from its root to its end, by which a pole stands off from where the limb points.
    pub pole_angle: f32,
}

impl Control {
    /// A control with the character's own axes, quaternion keys and no parent.
    pub fn new(name: &str, role: Role, joint: Option<&str>) -> Self {
        Self {
            name: name.into(),
            role,
            joint: joint.map(Into::into),
            parent: Parent::World,
            orient: None,
            orient_weight: 0.0,
            aim: None,
            rest_position: None,
            rest_rotation: Quat::IDENTITY,
            rotation_mode: RotationMode::QUATERNION,
            moves: role != Role::Fk,
            pole_angle: 0.0,
        }
    }

    /// Whether its rotation is keyed.
    pub fn turns(&self) -> bool {
        self.role != Role::Pole
    }
}

/// A control rig.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// In any order.
    pub controls: Vec<Control>,
}
