//! How a stretch of motion wants to be cleaned up and bent.

use serde::{Deserialize, Serialize};

/// What a recipe tells Contact and the guide solver. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    /// How readily a foot counts as planted, from 0.25 to 4. Above 1 a low, slow foot is held though it has no label.
    /// Below 1 a labelled foot that moves fast is let go, so that it can pivot or skid.
    pub grip: f32,
    /// Whether a hand that rests on the ground is held still there, as in a cartwheel.
    pub hands_plant: bool,
    /// How much the spine resists a guide, from 0.25 to 4. A stiff body shifts its hips where a supple one leans.
    pub stiffness: f32,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            grip: 1.0,
            hands_plant: false,
            stiffness: 1.0,
        }
    }
}

/// A clip's [`Style`] through time. `style.into()` gives the whole clip one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Styles {
    /// Each style with the time from which it holds, in rising seconds.
    changes: Vec<(f64, Style)>,
}

impl From<Style> for Styles {
    fn from(style: Style) -> Self {
        let mut styles = Self::default();
        styles.set_from(0.0, style);
        styles
    }
}

impl Styles {
    /// The style at a time.
    pub fn at(&self, seconds: f64) -> Style {
        let begun = self.changes.partition_point(|change| change.0 <= seconds + 1e-6);
        self.changes[..begun].last().map(|change| change.1).unwrap_or_default()
    }

    /// The styles from a time on, with that time as zero.
    pub fn since(&self, seconds: f64) -> Self {
        let mut styles = Self::from(self.at(seconds));
        let later = self.changes.iter().filter(|change| change.0 > seconds + 1e-6);
        later.for_each(|&(from, style)| styles.set_from(from - seconds, style));
        styles
    }

    /// The styles at the times that a rising function gives for theirs.
    pub fn retimed(&self, new_time: impl Fn(f64) -> f64) -> Self {
        let changes = self
            .changes
            .iter()
            .map(|&(from, style)| (new_time(from), style))
            .collect();
        Self { changes }
    }

    /// Plays `other` from a time on.
    pub fn append(&mut self, seconds: f64, other: &Self) {
        self.set_from(seconds, other.at(0.0));
        other
            .changes
            .iter()
            .for_each(|&(from, style)| self.set_from(seconds + from, style));
    }

    /// Gives everything from this time on one style.
    pub fn set_from(&mut self, seconds: f64, style: Style) {
        self.changes
            .truncate(self.changes.partition_point(|change| change.0 < seconds));
        if self.at(seconds) != style {
            self.changes.push((seconds, style));
        }
    }
}
