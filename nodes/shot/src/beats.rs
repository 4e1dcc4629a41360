//! Writing one beat's nodes.

use kinegraph_engine::Result;
use serde_json::{Value, json};

use crate::document::Nodes;
use crate::editor::{Editor, Stage, fields};
use crate::outline::{Chain, LEAD_IN, Role, named};
use crate::{Beat, Guide, Tweak};

impl Stage {
    pub fn new(name: String, role: Role, node_type: &str, object: Value) -> Self {
        Self {
            name,
            role,
            node_type: node_type.into(),
            fields: fields(object),
        }
    }
}

pub(crate) fn write_beat(editor: &mut Editor, beat: &mut Beat, old: Option<&Chain>) -> Result<Chain> {
    match &beat.clip {
        None => write_prompt(editor, beat)?,
        Some(clip) => beat.id = editor.source(&beat.id, "Import", clip)?,
    }
    let nodes = editor.old;
    let roles = old.map(|chain| chain.roles_in_beat(nodes)).unwrap_or_default();
    let customs = roles.iter().filter(|(_, role)| **role == Role::Custom);
    let kept = |(name, _): (&String, _)| Stage::new(name.clone(), Role::Custom, &nodes[name].node_type, Value::Null);
    let mut wanted: Vec<Stage> = customs.map(kept).collect();
    let mut name_for = |role: Role, suffix: &str| {
        named(&roles, role).map_or_else(|| editor.free(&format!("{}_{suffix}", beat.id)), Into::into)
    };
    // A Trim that a person made only to resample has nothing to reset.
    let resamples = named(&roles, Role::Cut).is_some_and(|name| nodes[name].params.contains_key("fps"));
    if beat.trim_start != 0.0 || beat.trim_end.is_some() || resamples {
        let times = json!({ "start": beat.trim_start, "end": beat.trim_end });
        wanted.push(Stage::new(name_for(Role::Cut, "trim"), Role::Cut, "Trim", times));
    }
    if beat.mirror {
        wanted.push(Stage::new(
            name_for(Role::Mirror, "mirror"),
            Role::Mirror,
            "Mirror",
            Value::Null,
        ));
    }
    wanted.extend(tweak_stages(editor, &mut beat.tweaks, &format!("{}_tweak", beat.id)));
    editor.chain(&beat.id, &roles, wanted)
}

pub(crate) fn tweak_stages(editor: &mut Editor, tweaks: &mut [Tweak], base: &str) -> Vec<Stage> {
    let stage = |tweak: &mut Tweak| {
        if tweak.id.is_empty() {
            tweak.id = editor.numbered(base);
        }
        let given = json!({ "joint": tweak.joint, "degrees": tweak.degrees, "start": tweak.start, "end": tweak.end });
        Stage::new(tweak.id.clone(), Role::Tweak, "Tweak", given)
    };
    tweaks.iter_mut().map(stage).collect()
}

/// The nodes that were there for this beat: its prompt, its guides, and the clips of its pinned poses.
pub(crate) fn feeders(nodes: &Nodes, head: &str) -> Vec<String> {
    let guides = || {
        nodes[head]
            .links("guides")
            .iter()
            .filter(|link| nodes.contains_key(*link))
    };
    let is_pinned =
        |name: &&str| name.ends_with("_clip") && nodes.get(*name).is_some_and(|it| it.node_type == "Import");
    let clips = guides()
        .filter_map(|guide| nodes[guide].source("clip"))
        .filter(is_pinned);
    let named = clips.chain(nodes[head].source("prompt")).map(String::from);
    named
        .chain(guides().cloned())
        .chain([format!("{head}{LEAD_IN}")])
        .collect()
}

fn write_prompt(editor: &mut Editor, beat: &mut Beat) -> Result<()> {
    let nodes = editor.old;
    let old = nodes.get(&beat.id);
    let prompt = match old.and_then(|node| node.source("prompt")) {
        Some(prompt) => prompt.into(),
        None => editor.free(&beat.prompt_id.take().unwrap_or(format!("{}_prompt", beat.id))),
    };
    let said = json!({ "text": beat.text, "seconds": beat.seconds, "name": beat.name, "recipe": beat.recipe });
    editor.ensure(&prompt, "Prompt", &fields(said))?;
    let mut guides = Vec::new();
    for guide in &mut beat.guides {
        guides.push(write_guide(editor, guide, &beat.id)?);
    }
    // Links that name an output, or no node, were not read as guides.
    let linked = old.map_or(&[][..], |node| node.links("guides"));
    guides.extend(linked.iter().filter(|link| !nodes.contains_key(*link)).cloned());
    let settings = json!({
        "prompt": prompt,
        "seed": beat.seed,
        "guidance": beat.guidance,
        "model": beat.model,
        "heading": beat.heading,
        "guides": Some(guides).filter(|guides| !guides.is_empty()),
    });
    editor.ensure(&beat.id, "Diffuse", &fields(settings))
}

/// Gives the node's name.
fn write_guide(editor: &mut Editor, guide: &mut Guide, beat: &str) -> Result<String> {
    let (node_type, id) = match guide {
        Guide::Node(name) => return Ok(name.clone()),
        Guide::Path { id, .. } => ("Path", id),
        Guide::Reach { id, .. } => ("Reach", id),
        Guide::Pose { id, .. } => ("Pose", id),
    };
    if id.is_empty() {
        *id = editor.numbered(&format!("{beat}_{}", node_type.to_lowercase()));
    }
    let id = id.clone();
    let given = match &*guide {
        Guide::Path { points, tangents, .. } => json!({ "points": points, "tangents": tangents }),
        Guide::Reach {
            part,
            position,
            start,
            end,
            prop,
            ..
        } => json!({ "part": part, "position": position, "start": start, "end": end, "prop": prop }),
        Guide::Pose {
            clip, at, clip_seconds, ..
        } => {
            let clip = editor.source(&format!("{id}_clip"), "Import", clip)?;
            json!({ "clip": clip, "from": clip_seconds, "at": at })
        }
        Guide::Node(_) => Value::Null,
    };
    editor.ensure(&id, node_type, &fields(given))?;
    Ok(id)
}
