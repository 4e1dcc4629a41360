//! The Prompt node.

use kinegraph_engine::{Context, InputFile, NodeType, Result, ValueType, parameters};
use kinegraph_models::director::RECIPES;
use serde::{Deserialize, Serialize};

/// Far more than the text encoder reads, so that a pasted document is refused before it is tokenised.
const MAX_CHARACTERS: usize = 1000;

pub(super) static PROMPT: ValueType = ValueType::serde::<Prompt>("prompt");

/// What one beat should show.
#[derive(Serialize, Deserialize)]
pub(crate) struct Prompt {
    pub text: String,
    pub seconds: f64,
    pub name: String,
    pub recipe: Option<String>,
    /// The bytes of an `.npy` file.
    pub embedding: Option<Vec<u8>>,
}

parameters! {
    struct Settings {
        /// What to do, in English, such as `crouch behind cover`.
        text: String,
        /// The length of the beat.
        #[param(unit("seconds"), range(0.5, 30.0), default(3.0))]
        seconds: f64,
        /// Names the beat in markers and files. Without it, the text does.
        name: Option<String>,
        /// Suits sampling and Contact to a kind of motion.
        recipe: Option<&'static str> as RECIPES.each_ref().map(|it| (it.name, it.name)),
        /// The text as Kimodo's encoder gave it, so that the encoder is not needed.
        #[param(extensions(&["npy"]))]
        embedding: Option<InputFile>,
    }
}

pub(super) fn node_type() -> NodeType {
    NodeType::typed("Prompt", "Describes one beat: an action, and how long it lasts.", run)
        .check("text", check_text)
        .output("prompt", &PROMPT, "For Diffuse.")
}

fn check_text(Settings { text, .. }: &Settings) -> Result<()> {
    if !text.chars().any(char::is_alphanumeric) {
        return Err("the prompt has no words. Describe an action, such as \"walk forward\"".into());
    }
    if text.chars().count() > MAX_CHARACTERS {
        return Err(format!("the prompt is longer than {MAX_CHARACTERS} characters. Describe one action").into());
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let text = settings.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = settings.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
    let prompt = Prompt {
        name: name.unwrap_or(&text).to_owned(),
        text,
        seconds: settings.seconds,
        recipe: settings.recipe.map(str::to_owned),
        embedding: settings.embedding.map(|path| context.read(path)).transpose()?,
    };
    context.output("prompt", prompt)
}
