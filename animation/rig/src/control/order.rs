//! What depends on what in a rig. A control may hang from a joint that another control drives.

use super::Bound;

/// A control or a joint, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Control(usize),
    Joint(usize),
}

/// Some joints, and only as much of the rig as places them.
pub(crate) struct Section {
    pub joints: Vec<usize>,
    pub(super) steps: Vec<Step>,
    pub(super) limbs: Vec<usize>,
}

impl Bound {
    /// The section for the joints that are marked.
    pub fn section(&self, is_wanted: &[bool]) -> Section {
        let mut is_needed = [&vec![false; self.controls.len()], is_wanted].concat();
        let mut has_limb = vec![false; self.limbs.len()];
        // One limb may hang from another.
        for _ in &self.limbs {
            for (limb, has_limb) in self.limbs.iter().zip(&mut has_limb) {
                *has_limb = limb
                    .carried
                    .iter()
                    .any(|&(joint, _)| is_needed[self.slot(Step::Joint(joint))]);
                let joints = limb
                    .joints
                    .into_iter()
                    .chain(self.anatomy.carriers[limb.joints[2]])
                    .map(Step::Joint);
                let controls = limb
                    .pole
                    .map(|(pole, _)| pole)
                    .into_iter()
                    .chain([limb.goal])
                    .map(Step::Control);
                joints
                    .chain(controls)
                    .for_each(|step| is_needed[self.slot(step)] |= *has_limb);
            }
        }
        for &step in self.steps.iter().rev() {
            if is_needed[self.slot(step)] {
                self.needs(step)
                    .into_iter()
                    .flatten()
                    .for_each(|need| is_needed[self.slot(need)] = true);
            }
        }
        let marked = |marks: &[bool]| (0..marks.len()).filter(|&index| marks[index]).collect();
        let steps = self
            .steps
            .iter()
            .copied()
            .filter(|&step| is_needed[self.slot(step)])
            .collect();
        Section {
            joints: marked(is_wanted),
            steps,
            limbs: marked(&has_limb),
        }
    }

    /// For each joint, whether this control can move it, in FK or in IK.
    pub fn influence(&self, control: usize) -> Vec<bool> {
        let mut is_moved = vec![false; self.steps.len()];
        is_moved[control] = true;
        for &step in &self.steps {
            is_moved[self.slot(step)] |= self
                .needs(step)
                .into_iter()
                .flatten()
                .any(|need| is_moved[self.slot(need)]);
        }
        let mut joints = is_moved.split_off(self.controls.len());
        for limb in &self.limbs {
            let by_controls = is_moved[limb.goal] || limb.pole.is_some_and(|(pole, _)| is_moved[pole]);
            if by_controls || limb.joints.iter().any(|&joint| joints[joint]) {
                limb.carried.iter().for_each(|&(joint, _)| joints[joint] = true);
            }
        }
        joints
    }

    /// What must be placed before a step.
    fn needs(&self, step: Step) -> [Option<Step>; 3] {
        match step {
            Step::Control(index) => {
                let control = &self.controls[index];
                [
                    control.parent,
                    control.orient.map(Step::Control),
                    control.aim.map(Step::Joint),
                ]
            }
            Step::Joint(joint) => [
                self.drivers[joint]
                    .map(Step::Control)
                    .or(self.anatomy.carriers[joint].map(Step::Joint)),
                None,
                None,
            ],
        }
    }

    /// A step's place in a list of all controls followed by all joints.
    fn slot(&self, step: Step) -> usize {
        match step {
            Step::Control(index) => index,
            Step::Joint(joint) => self.controls.len() + joint,
        }
    }

    /// Fills in the steps, or finds a cycle.
    pub(super) fn order(&mut self) -> Result<(), String> {
        let all = (0..self.controls.len())
            .map(Step::Control)
            .chain((0..self.rest.len()).map(Step::Joint));
        let mut is_placed = vec![false; all.clone().count()];
        let mut is_open = vec![false; all.clone().count()];
        for first in all {
            let mut path = vec![first];
            while let Some(&step) = path.last().filter(|&&step| !is_placed[self.slot(step)]) {
                is_open[self.slot(step)] = true;
                match self
                    .needs(step)
                    .into_iter()
                    .flatten()
                    .find(|&need| !is_placed[self.slot(need)])
                {
                    Some(need) if is_open[self.slot(need)] => {
                        let control = path
                            .iter()
                            .rev()
                            .map(|&it| self.slot(it))
                            .find(|&it| it < self.controls.len());
                        let name = control.map_or("", |control| &self.rig.controls[control].name);
                        return Err(format!("control `{name}` hangs from something that it moves itself"));
                    }
                    Some(need) => path.push(need),
                    None => {
                        let slot = self.slot(step);
                        is_placed[slot] = true;
                        self.steps.extend(path.pop());
                    }
                }
            }
        }
        Ok(())
    }
}
