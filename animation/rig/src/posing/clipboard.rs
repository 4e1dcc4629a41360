//! Copy and Paste.

use serde::{Deserialize, Serialize};

use super::{Action, Poser};
use crate::fields::{FORMAT, format_fault};
use crate::signature::{Seven, Signature, from_seven, sound_pose, to_seven};
use crate::{Error, Result};

const KIND: &str = "kinegraph pose";

#[derive(Serialize, Deserialize)]
struct Copied {
    kind: String,
    format: i64,
    character: String,
    joints: Signature,
    pose: Vec<Seven>,
}

impl Poser {
    /// The whole visible pose, as text for a clipboard.
    pub fn copy(&self) -> Result<String> {
        self.check(Action::Copy)?;
        let joints = Signature::of(&self.character.skeleton);
        let pose = self.pose.iter().copied().map(to_seven).collect();
        let copied = Copied {
            kind: KIND.into(),
            format: FORMAT,
            character: self.name.clone(),
            joints,
            pose,
        };
        serde_json::to_string(&copied).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Shows a copied pose, makes it the checkpoint, and deactivates every constraint.
    pub fn paste(&mut self, text: &str) -> Result<()> {
        self.check(Action::Paste)?;
        let copied = serde_json::from_str(text)
            .ok()
            .filter(|copied: &Copied| copied.kind == KIND);
        let copied = copied.ok_or_else(|| Error::Refused("the clipboard holds no pose; copy one first".into()))?;
        if let Some(fault) = format_fault(Some(copied.format), "pose", FORMAT) {
            return Err(Error::Refused(fault));
        }
        let other_name = (copied.character != self.name).then(|| format!("it is `{}`'s", copied.character));
        if let Some(difference) = copied.joints.difference(&self.character.skeleton).or(other_name) {
            return Err(Error::Refused(format!(
                "the pose was copied from a different character: {difference}"
            )));
        }
        let pose: Vec<_> = copied.pose.into_iter().map(from_seven).collect();
        self.checkpoint = sound_pose(&self.character.skeleton, &pose).map_err(Error::Invalid)?;
        self.settle(self.checkpoint.clone());
        Ok(())
    }
}
