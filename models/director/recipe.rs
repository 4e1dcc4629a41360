//! Settings that suit a kind of motion. `docs/generating.md` gives each one's measured effect.

use kinegraph_motion::Style;

/// Settings for one kind of motion.
pub struct Recipe {
    /// What a Prompt calls it.
    pub name: &'static str,
    /// How Contact and the guide solver treat the beat.
    pub style: Style,
    /// For the built-in model, where Diffuse gives none.
    pub steps: usize,
    /// Likewise.
    pub guidance: f32,
}

const fn recipe(name: &'static str, [grip, stiffness]: [f32; 2], steps: usize, guidance: f32) -> Recipe {
    Recipe {
        name,
        style: Style {
            grip,
            hands_plant: false,
            stiffness,
        },
        steps,
        guidance,
    }
}

/// All of them.
pub static RECIPES: [Recipe; 4] = [
    recipe("locomotion", [1.5, 1.5], 12, 1.6),
    recipe("combat", [1.2, 0.6], 12, 2.8),
    Recipe {
        name: "acrobatics",
        style: Style {
            grip: 0.8,
            hands_plant: true,
            stiffness: 0.4,
        },
        steps: 16,
        guidance: 2.5,
    },
    recipe("idle", [3.0, 2.5], 8, 1.4),
];

impl Recipe {
    /// One of [`RECIPES`].
    pub fn named(name: &str) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.name == name)
    }
}
