//! A rig and its motion in the file's own units and axes: what every reader gives.

use std::collections::HashSet;

use glam::Quat;
use kinegraph_motion::{Appearance, Contacts, Humanoid, Skeleton, Transform};

use crate::error::{Result, ensure, error};
use crate::labels::Labels;
use crate::{Finding, limits};

#[derive(Default)]
pub(crate) struct Raw {
    pub skeleton: Skeleton,
    /// Which of the file's poses the skeleton's rest pose is.
    pub rest_pose: Finding,
    /// Other local poses that the file has, for when that one does not stand.
    pub spare_poses: Vec<(&'static str, Vec<Transform>)>,
    pub appearance: Appearance,
    /// The file's own bone map.
    pub humanoid: Option<Humanoid>,
    /// `None` where the format declares neither units nor axes.
    pub space: Option<Space>,
    /// Whether Kinegraph wrote the file, so that `space` holds however the body looks in it.
    pub is_own_export: bool,
    /// Whether it may come straight from motion capture, with a calibration frame or splayed legs.
    pub is_capture: bool,
    pub motion: Option<Motion>,
}

#[derive(Clone, Copy)]
pub(crate) struct Space {
    pub meters_per_unit: f64,
    /// Turns the file's axes into ours.
    pub to_y_up: Quat,
}

impl Space {
    pub(crate) const OURS: Self = Self {
        meters_per_unit: 1.0,
        to_y_up: Quat::IDENTITY,
    };
}

/// At least one frame.
pub(crate) struct Motion {
    pub fps: f64,
    pub locals: Vec<Transform>,
    pub contacts: Option<Vec<Contacts>>,
    pub labels: Option<Labels>,
}

impl Raw {
    pub(crate) fn frame_count(&self) -> usize {
        self.motion
            .as_ref()
            .map_or(0, |motion| motion.locals.len() / self.skeleton.joints.len())
    }

    pub(crate) fn pose(&self, frame: usize) -> Option<&[Transform]> {
        self.motion
            .as_ref()?
            .locals
            .chunks_exact(self.skeleton.joints.len())
            .nth(frame)
    }

    /// Up to `most` local poses, spread over the motion.
    pub(crate) fn sampled_poses(&self, most: usize) -> impl Iterator<Item = &[Transform]> {
        let frames = self.frame_count();
        (0..frames)
            .step_by(frames.div_ceil(most).max(1))
            .filter_map(|frame| self.pose(frame))
    }

    /// Refuses numbers that would poison everything computed from them.
    pub(crate) fn check_numbers(&self) -> Result<()> {
        let joints = &self.skeleton.joints;
        let is_sane = |transform: &Transform| {
            transform.rotation.is_finite() && transform.translation.length() < limits::COORDINATE
        };
        if let Some(joint) = joints.iter().find(|joint| !is_sane(&joint.rest)) {
            return Err(error!("the rest pose of joint `{}` is not a usable number", joint.name));
        }
        if let Some(index) = self
            .motion
            .iter()
            .flat_map(|motion| &motion.locals)
            .position(|local| !is_sane(local))
        {
            let frame = index / joints.len();
            let joint = &joints[index % joints.len()];
            return Err(error!("joint `{}` at frame {frame} is not a usable number", joint.name));
        }
        for mesh in &self.appearance.meshes {
            let is_sane = mesh
                .positions
                .iter()
                .all(|position| position.length() < limits::COORDINATE);
            ensure!(is_sane, "mesh `{}` has a vertex that is not a usable number", mesh.name);
        }
        Ok(())
    }
}

/// Hands out names that differ from one another, since bone maps and most formats go by name.
#[derive(Default)]
pub(crate) struct UniqueNames(HashSet<String>);

impl UniqueNames {
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let wanted = if wanted.is_empty() { "unnamed" } else { wanted };
        let mut name = wanted.to_owned();
        let mut copy = 1;
        while !self.0.insert(name.clone()) {
            // Jumping ahead keeps thousands of equal names from taking quadratic time.
            copy = if copy == 20 { self.0.len().max(21) } else { copy + 1 };
            name = format!("{wanted}_{copy}");
        }
        name
    }
}
