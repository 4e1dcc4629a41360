//! A shot from its nodes.

use kinegraph_engine::{GraphFile, Registry, Result};
use serde_json::{Map, json};

use crate::document::{self, Node, Nodes};
use crate::outline::{Chain, Outline, Role, Roles, named};
use crate::parts::SECONDS;
use crate::{Beat, Custom, Guide, Shot, Source, Tweak};

impl Shot {
    /// The shot around the Stitch named `shot`, or else the first. A graph with no Stitch has no beats.
    pub fn read(file: &GraphFile, registry: &Registry) -> Result<Self> {
        let nodes = &document::nodes(file, registry)?;
        let outline = Outline::find(nodes);
        let props = nodes.iter().filter(|(_, node)| node.node_type == "Prop");
        let shot = Self {
            beats: outline.beats.iter().map(|chain| beat(nodes, chain)).collect(),
            custom: Some(Vec::new()),
            props: props
                .map(|(name, _)| (name.clone(), Source::Node(name.clone())))
                .collect(),
            ..Self::default()
        };
        let Some(main) = &outline.main else { return Ok(shot) };
        let roles = main.roles_in_shot(nodes);
        let node_for = |role: Role| named(&roles, role).map(|name| &nodes[name]);
        let character = character_of(nodes, &roles).map(String::from);
        Ok(Self {
            blend_seconds: nodes[&main.head].get("blend_seconds"),
            mirror: node_for(Role::Mirror).is_some(),
            fps: node_for(Role::Resample).and_then(|node| node.get("fps")),
            character: character.clone().map(Source::Node),
            tweaks: tweaks(nodes, &roles),
            custom: Some(customs(nodes, &roles)),
            foot_lock: node_for(Role::Contact).is_some(),
            root_motion: node_for(Role::RootMotion).map(|node| node.get("mode").unwrap_or("world".into())),
            check: outline.check.is_some(),
            result: main.tail().into(),
            check_node: outline.check,
            character_node: character,
            ..shot
        })
    }
}

pub(crate) fn character_of<'a>(nodes: &'a Nodes, roles: &Roles) -> Option<&'a str> {
    let character = nodes[named(roles, Role::Retarget)?].source("character");
    character.filter(|name| nodes.contains_key(*name))
}

pub(crate) fn beat(nodes: &Nodes, chain: &Chain) -> Beat {
    let head = &nodes[&chain.head];
    let roles = chain.roles_in_beat(nodes);
    let trim = named(&roles, Role::Cut).map(|name| &nodes[name]);
    let edits = Beat {
        id: chain.head.clone(),
        locked: head.is_locked(),
        trim_start: trim.and_then(|node| node.get("start")).unwrap_or(0.0),
        trim_end: trim.and_then(|node| node.get("end")),
        mirror: named(&roles, Role::Mirror).is_some(),
        tweaks: tweaks(nodes, &roles),
        ..Beat::default()
    };
    let prompt = head.source("prompt").and_then(|name| nodes.get(name));
    let Some(prompt) = prompt.filter(|it| head.node_type == "Diffuse" && it.node_type == "Prompt") else {
        let clip = Some(Source::Node(chain.head.clone()));
        return Beat { clip, ..edits };
    };
    let read_guide = |link: &String| Some(guide(link, nodes.get(link)?).unwrap_or(Guide::Node(link.clone())));
    Beat {
        text: prompt.get("text").unwrap_or_default(),
        seconds: prompt.get("seconds").unwrap_or(SECONDS),
        name: prompt.get("name"),
        recipe: prompt.get("recipe"),
        seed: Some(head.get("seed").unwrap_or(0)),
        guidance: head.get("guidance"),
        model: head.get("model"),
        heading: head.get("heading"),
        guides: head.links("guides").iter().filter_map(read_guide).collect(),
        ..edits
    }
}

fn guide(name: &str, node: &Node) -> Option<Guide> {
    let id = name.into();
    Some(match &*node.node_type {
        "Path" => Guide::Path {
            points: node.get("points")?,
            tangents: node.get("tangents"),
            id,
        },
        "Reach" => Guide::Reach {
            part: node.get("part")?,
            position: node.get("position")?,
            start: node.get("start")?,
            end: node.get("end")?,
            prop: node.source("prop").map(Into::into),
            id,
        },
        "Pose" => Guide::Pose {
            clip: Source::Node(node.source("clip")?.into()),
            at: node.get("at")?,
            clip_seconds: node.get("from").unwrap_or(0.0),
            id,
        },
        _ => return None,
    })
}

fn with_role<'a>(nodes: &'a Nodes, roles: &'a Roles, role: Role) -> impl Iterator<Item = (String, &'a Node)> {
    let names = roles.iter().filter(move |(_, its)| **its == role);
    names.map(|(name, _)| (name.clone(), &nodes[name]))
}

fn tweaks(nodes: &Nodes, roles: &Roles) -> Vec<Tweak> {
    let tweak = |(id, node): (String, &Node)| Tweak {
        joint: node.get("joint").unwrap_or_default(),
        degrees: node.get("degrees").unwrap_or(vec![0.0; 3]),
        start: node.get("start"),
        end: node.get("end"),
        id,
    };
    with_role(nodes, roles, Role::Tweak).map(tweak).collect()
}

pub(crate) fn customs(nodes: &Nodes, roles: &Roles) -> Vec<Custom> {
    let custom = |(id, node): (String, &Node)| {
        let written = |(port, links): (&String, &Vec<String>)| match &links[..] {
            [link] => (port.clone(), json!(link)),
            _ => (port.clone(), json!(links)),
        };
        let mut fields: Map<_, _> = node
            .links
            .iter()
            .filter(|(port, _)| *port != "clip")
            .map(written)
            .collect();
        fields.extend(node.params.clone());
        let r#type = node.node_type.clone();
        Custom { r#type, fields, id }
    };
    with_role(nodes, roles, Role::Custom).map(custom).collect()
}
