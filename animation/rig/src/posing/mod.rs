//! Posing a character by dragging its handles.

mod apply;
mod clipboard;
mod drag;
mod habits;
mod handle;
mod joints;
mod prior;
mod record;
mod rules;

use std::sync::Arc;

pub use apply::ControlPose;
use drag::{Drag, Pin};
use glam::{Quat, Vec3};
pub use handle::Handle;
use kinegraph_motion::heading::heading;
use kinegraph_motion::whole_body::{Model, Stance};
use kinegraph_motion::{Character, Humanoid, Transform};
pub use rules::{Action, State};

use crate::control::Bound;
use crate::fields::LARGEST_NUMBER;
use crate::recording::Recorder;
use crate::signature::sound_pose;
use crate::{Error, Result, Rig};

/// One character being posed: its visible pose, its checkpoint, its pins and any recording.
pub struct Poser {
    character: Arc<Character>,
    humanoid: Humanoid,
    name: String,
    bound: Bound,
    model: Model,
    pose: Vec<Transform>,
    /// The visible pose before the last action, or before the drag in progress.
    before: Vec<Transform>,
    checkpoint: Vec<Transform>,
    pins: Vec<(Handle, Pin)>,
    /// The drag in progress, and its last goal.
    drag: Option<(Drag, Option<Pin>)>,
    state: State,
    recorder: Option<Recorder>,
}

impl Poser {
    /// Starts with the rest pose visible and as the checkpoint. `name` tells apart characters that share a skeleton.
    pub fn new(character: Arc<Character>, rig: Option<&Rig>, name: &str) -> Result<Self> {
        let humanoid = character.require_humanoid()?.clone();
        let bound = rig
            .cloned()
            .map_or_else(|| Rig::generate(&character), Ok)?
            .bind(&character)?;
        let model = joints::model(&humanoid, &bound.anatomy, &bound.rest);
        let [pose, before, checkpoint] = [(); 3].map(|()| character.skeleton.rest_local());
        Ok(Self {
            character,
            humanoid,
            name: name.into(),
            bound,
            model,
            pose,
            before,
            checkpoint,
            pins: Vec::new(),
            drag: None,
            state: State::Posing,
            recorder: None,
        })
    }

    /// What is being posed.
    pub fn character(&self) -> &Arc<Character> {
        &self.character
    }

    /// The visible pose, each joint relative to its parent.
    pub fn pose(&self) -> &[Transform] {
        &self.pose
    }

    /// A handle's joint, and where it is in world space.
    pub fn handle(&self, handle: Handle) -> (usize, Transform) {
        let joint = handle.joint(&self.humanoid);
        (joint, self.character.skeleton.joint_world(&self.pose, joint))
    }

    /// Whether a handle is an active constraint.
    pub fn is_pinned(&self, handle: Handle) -> bool {
        self.pins.iter().any(|pin| pin.0 == handle) || self.drag.as_ref().is_some_and(|drag| drag.0.handle == handle)
    }

    /// Each joint that the last action changed, and whether its location changed too. A drag counts from its start.
    pub fn moved(&self) -> Vec<(usize, bool)> {
        let changes = self
            .before
            .iter()
            .zip(&self.pose)
            .map(|(&old, &new)| apply::changes(old, new))
            .enumerate();
        changes
            .filter(|(_, change)| *change != (None, None))
            .map(|(joint, change)| (joint, change.0.is_some()))
            .collect()
    }

    /// The rig's controls in the visible pose, and which of them the last action changed.
    pub fn controls(&self) -> Vec<ControlPose> {
        apply::controls(
            &self.bound,
            [&self.before, &self.pose].map(|pose| self.character.skeleton.to_world(pose)),
        )
    }

    /// Tells the poser what is visible, after the user scrubbed or posed by hand. Pins move with their joints.
    pub fn show(&mut self, pose_local: &[Transform]) -> Result<()> {
        self.check(Action::Show)?;
        self.pose = sound_pose(&self.character.skeleton, pose_local).map_err(Error::Invalid)?;
        self.before.clone_from(&self.pose);
        // A host shows the pose again before each drag, and its rounding must not walk the pins away.
        let follow = |&(handle, pin): &(Handle, Pin)| {
            let there = pin.at(self.handle(handle).1);
            let is_near = there.position.distance(pin.position) < 2e-4;
            (
                handle,
                if is_near {
                    Pin {
                        position: pin.position,
                        ..there
                    }
                } else {
                    there
                },
            )
        };
        self.pins = self.pins.iter().map(follow).collect();
        Ok(())
    }

    /// Starts a drag from the visible pose.
    pub fn begin_drag(&mut self, handle: Handle) -> Result<()> {
        self.check(Action::Drag)?;
        let pose_world = self.character.skeleton.to_world(&self.pose);
        let stance = Stance::new(&self.model, &pose_world, heading(&self.character, &pose_world));
        let joint = handle.joint(&self.humanoid);
        let others: Vec<_> = self
            .pins
            .iter()
            .copied()
            .filter(|pin| pin.0.joint(&self.humanoid) != joint)
            .collect();
        self.drag = Some((Drag::new(&self.model, &self.humanoid, stance, handle, &others), None));
        self.before.clone_from(&self.pose);
        Ok(())
    }

    /// Moves the dragged handle, and turns its joint if `rotation` is given. Returns the metres by which it falls short.
    pub fn drag_to(&mut self, position: Vec3, rotation: Option<Quat>) -> Result<f32> {
        let (drag, last) = self.drag.as_mut().ok_or_else(no_drag)?;
        let is_sound = position.length() <= LARGEST_NUMBER as f32 && rotation.is_none_or(|it| it.length().is_normal());
        if !is_sound {
            return Err(Error::Invalid(
                "a handle needs a finite position, and a rotation that is not zero".into(),
            ));
        }
        let goal = Pin { position, rotation };
        if last.replace(goal) != Some(goal) {
            drag.pull(&self.model, goal);
            let skeleton = &self.character.skeleton;
            self.pose = apply::posed(skeleton, &self.humanoid, &self.bound, (&self.model, drag), &self.before);
        }
        let handle = drag.handle;
        Ok(self.handle(handle).1.translation.distance(position))
    }

    /// Completes the pose. The handle stays pinned where it arrived, and a recording gains a frame if it was dragged.
    pub fn end_drag(&mut self) -> Result<()> {
        let (Drag { handle, .. }, goal) = self.drag.take().ok_or_else(no_drag)?;
        let old = self.pins.iter().find(|pin| pin.0 == handle).map(|pin| pin.1);
        let pin = goal
            .or(old)
            .unwrap_or(Pin {
                position: Vec3::ZERO,
                rotation: None,
            })
            .at(self.handle(handle).1);
        self.pins
            .retain(|pin| pin.0.joint(&self.humanoid) != handle.joint(&self.humanoid));
        self.pins.push((handle, pin));
        if goal.is_some() && self.state == State::Recording {
            self.record_pose()
        } else {
            Ok(())
        }
    }

    /// Abandons any drag in progress, and shows the pose from before it.
    pub fn cancel_drag(&mut self) {
        if self.drag.take().is_some() {
            self.pose.clone_from(&self.before);
        }
    }

    /// Deactivates one constraint.
    pub fn release(&mut self, handle: Handle) -> Result<()> {
        self.check(Action::Drag)?;
        self.pins.retain(|pin| pin.0 != handle);
        Ok(())
    }

    /// Saves the visible pose as the checkpoint, and deactivates every constraint.
    pub fn set_base(&mut self) -> Result<()> {
        self.check(Action::SetBase)?;
        self.checkpoint.clone_from(&self.pose);
        self.settle(self.pose.clone());
        Ok(())
    }

    /// Returns to the checkpoint, and deactivates every constraint.
    pub fn restore(&mut self) -> Result<()> {
        self.check(Action::Restore)?;
        self.settle(self.checkpoint.clone());
        Ok(())
    }

    /// Deactivates every constraint. The visible pose and the checkpoint stay.
    pub fn clear(&mut self) -> Result<()> {
        self.check(Action::Clear)?;
        self.settle(self.pose.clone());
        Ok(())
    }

    /// Shows a pose with no constraints.
    fn settle(&mut self, pose_local: Vec<Transform>) {
        self.before = std::mem::replace(&mut self.pose, pose_local);
        self.pins.clear();
    }
}

fn no_drag() -> Error {
    Error::Refused("no handle is being dragged".into())
}
