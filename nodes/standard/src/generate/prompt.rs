//! The Prompt node.

use kinegraph_engine::{Context, NodeType, Param, Params, Result, ValueType};
use serde::{Deserialize, Serialize};

use super::recipe::RECIPES;

/// Far more than the text encoder reads, so that a pasted document is refused before it is tokenised.
const MOST_CHARACTERS: usize = 1000;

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

pub(super) fn node_type() -> NodeType {
    NodeType::new("Prompt", "Describes one beat: an action, and how long it lasts.", run)
        .param(Param::text(
            "text",
            "What to do, in English, such as `crouch behind cover`.",
        ))
        .param(
            Param::number("seconds", "The length of the beat.")
                .unit("seconds")
                .range(0.5, 30.0)
                .default(3.0),
        )
        .param(
            Param::text(
                "name",
                "Names the beat in markers and files. Without it, the text does.",
            )
            .optional(),
        )
        .param(
            Param::choice(
                "recipe",
                &RECIPES.each_ref().map(|it| it.name),
                "Suits sampling and Contact to a kind of motion.",
            )
            .optional(),
        )
        .param(
            Param::input_file(
                "embedding",
                "The text as Kimodo's encoder gave it, so that the encoder is not needed.",
            )
            .extensions(&["npy"])
            .optional(),
        )
        .validate("text", check_text)
        .output("prompt", &PROMPT, "For Diffuse.")
}

fn check_text(params: &Params) -> Result<()> {
    let text = params.text("text")?;
    if !text.chars().any(char::is_alphanumeric) {
        return Err("the prompt has no words. Describe an action, such as \"walk forward\"".into());
    }
    if text.chars().count() > MOST_CHARACTERS {
        return Err(format!("the prompt is longer than {MOST_CHARACTERS} characters. Describe one action").into());
    }
    Ok(())
}

fn run(context: &Context) -> Result<()> {
    let text = context.text("text")?.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = context
        .text("name")
        .ok()
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .unwrap_or(&text)
        .to_owned();
    let recipe = context.text("recipe").ok().map(str::to_owned);
    let embedding = context
        .path("embedding")
        .ok()
        .map(|path| context.read(path))
        .transpose()?;
    context.output(
        "prompt",
        Prompt {
            text,
            seconds: context.number("seconds")?,
            name,
            recipe,
            embedding,
        },
    )
}
