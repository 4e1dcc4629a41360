//! Editing a graph until it holds a shot.

use std::collections::HashMap;

use kinegraph_engine::{GraphFile, Registry, Result};
use serde_json::{Value, json};

use crate::beats::{feeders, tweak_stages, write_beat};
use crate::editor::{Editor, Stage, fields};
use crate::outline::{Chain, Outline, Role, Roles, named};
use crate::read::{self, character_of, customs};
use crate::wiring::{Row, join_beats, stitched};
use crate::{Shot, Source, Supply, document};

/// The `props` of a node, which may not exist yet. A prop that a person left out of it stays out.
fn linked_props(editor: &Editor, node: Option<&str>, props: &[String]) -> Value {
    let nodes = editor.old;
    let old = node.and_then(|name| nodes.get(name));
    let linked = old.map_or(&[][..], |node| node.links("props"));
    let is_dropped = |link: &String| !props.contains(link) && nodes.get(link).is_some_and(|it| it.node_type == "Prop");
    let is_added =
        |name: &&String| !linked.contains(*name) && old.is_none_or(|it| editor.is_new(name) && !it.is_locked());
    let kept = linked.iter().filter(|link| !is_dropped(link));
    let all: Vec<&String> = kept.chain(props.iter().filter(is_added)).collect();
    json!({ "props": Some(all).filter(|all| !all.is_empty()) })
}

impl Shot {
    /// Edits the graph, in memory, and fills in names and seeds here. Nodes, keys and comments that a shot does not
    /// describe are kept. If it fails, neither has changed.
    pub fn write(&mut self, file: &mut GraphFile, registry: &Registry) -> Result<Vec<Supply>> {
        let nodes = document::nodes(file, registry)?;
        let mut edited = file.clone();
        let mut shot = self.clone();
        let reserved = self.props.keys().chain(self.beats.iter().map(|beat| &beat.id));
        let mut editor = Editor::new(&mut edited, registry, &nodes, reserved.cloned());
        shot.edit(&mut editor)?;
        let supplies = editor.supplies;
        (*self, *file) = (shot, edited);
        Ok(supplies)
    }

    fn edit(&mut self, editor: &mut Editor) -> Result<()> {
        let nodes = editor.old;
        let outline = Outline::find(nodes);
        let roles = outline
            .main
            .as_ref()
            .map(|it| it.roles_in_shot(nodes))
            .unwrap_or_default();
        let mut props = Vec::new();
        for (name, prop) in &self.props {
            props.push(editor.source(name, "Prop", prop)?);
        }
        let old: Vec<_> = outline
            .beats
            .iter()
            .map(|it| (read::beat(nodes, it), it.clone()))
            .collect();
        let (new, changed) = self.write_beats(editor, &outline)?;
        join_beats(editor, [&old[..], &new], &changed, self.blend_seconds)?;
        // A new beat takes the library of the others.
        let used = old
            .iter()
            .rev()
            .find_map(|(beat, _)| nodes.get(&beat.id)?.source("library"));
        let library = used.or(nodes
            .get("library")
            .filter(|it| it.node_type == "Library")
            .map(|_| "library"));
        for beat in self.beats.iter().filter(|beat| beat.clip.is_none()) {
            let mut linked = linked_props(editor, Some(&beat.id), &props);
            if let Some(library) = library.filter(|_| !nodes.contains_key(&beat.id)) {
                linked["library"] = library.into();
            }
            editor.ensure(&beat.id, "Diffuse", &fields(linked))?;
        }

        let character = character_of(nodes, &roles);
        self.write_character(editor, character)?;
        let stitch = outline
            .main
            .as_ref()
            .map_or_else(|| editor.free("shot"), |it| it.head.clone());
        let clips = stitched(
            editor,
            [&old[..], &new],
            character.is_some(),
            self.character_node.as_deref(),
        )?;
        let given = json!({ "clips": clips, "blend_seconds": self.blend_seconds });
        editor.ensure(&stitch, "Stitch", &fields(given))?;
        let stages = self.stages(editor, &roles, &props);
        let main = editor.chain(&stitch, &roles, stages)?;
        // What took the finished shot still does. `chain` has seen to a tail that is going.
        let is_stage = |name: &str| main.stages.iter().any(|stage| stage == name);
        if let Some(tail) = outline
            .main
            .as_ref()
            .map(Chain::tail)
            .filter(|&tail| tail == stitch || is_stage(tail))
        {
            editor.redirect(tail, main.tail(), |name| is_stage(name) || roles.contains_key(name))?;
        }
        self.result = main.tail().into();
        self.write_check(editor, outline.check)?;
        editor.sweep()?;
        let is_dropped = |name: &&String| nodes[*name].node_type == "Prop" && !props.contains(*name);
        nodes.keys().filter(is_dropped).try_for_each(|name| editor.remove(name))
    }

    /// Also gives the beats whose own settings were edited.
    fn write_beats(&mut self, editor: &mut Editor, outline: &Outline) -> Result<(Box<Row>, Vec<String>)> {
        let nodes = editor.old;
        let mut chains: HashMap<String, Chain> = HashMap::new();
        let mut changed = Vec::new();
        let mut last_seed = self.beats.iter().filter_map(|beat| beat.seed).max().unwrap_or(-1);
        for beat in &mut self.beats {
            match &beat.clip {
                Some(Source::Node(node)) => beat.id.clone_from(node),
                _ if beat.id.is_empty() => beat.id = editor.numbered("beat"),
                _ => {}
            }
            beat.locked = nodes.get(&beat.id).is_some_and(document::Node::is_locked);
            if beat.seed.is_none() && beat.clip.is_none() {
                last_seed = last_seed.saturating_add(1);
                beat.seed = Some(last_seed);
            }
            if !chains.contains_key(&beat.id) {
                let edits = editor.edits;
                let old = outline.beats.iter().rfind(|chain| chain.head == beat.id);
                let chain = write_beat(editor, beat, old)?;
                chains.insert(beat.id.clone(), chain);
                changed.extend((editor.edits > edits).then(|| beat.id.clone()));
            }
        }
        for chain in &outline.beats {
            feeders(nodes, &chain.head).iter().for_each(|name| editor.discard(name));
            if !chains.contains_key(&chain.head) {
                chain
                    .stages
                    .iter()
                    .chain([&chain.head])
                    .for_each(|name| editor.discard(name));
            }
        }
        let row = self.beats.iter().map(|beat| (beat.clone(), chains[&beat.id].clone()));
        Ok((row.collect(), changed))
    }

    fn write_character(&mut self, editor: &mut Editor, old: Option<&str>) -> Result<()> {
        old.iter().for_each(|name| editor.discard(name));
        self.character_node = None;
        if let Some(character) = &self.character {
            let is_spare = editor
                .old
                .get("character")
                .is_some_and(|it| it.node_type == "Character");
            let name = old.or(is_spare.then_some("character"));
            let name = name.map_or_else(|| editor.free("character"), Into::into);
            self.character_node = Some(editor.source(&name, "Character", character)?);
        }
        Ok(())
    }

    fn write_check(&mut self, editor: &mut Editor, old: Option<String>) -> Result<()> {
        self.check_node = None;
        if self.check {
            let name = old.unwrap_or_else(|| editor.free("check"));
            editor.ensure(&name, "Check", &fields(json!({ "clip": self.result })))?;
            self.check_node = Some(name);
        } else if let Some(name) = old {
            editor.discard(&name);
        }
        Ok(())
    }

    fn stages(&mut self, editor: &mut Editor, old: &Roles, props: &[String]) -> Vec<Stage> {
        let nodes = editor.old;
        let solid = linked_props(editor, named(old, Role::Contact), props);
        let has_no_mode = named(old, Role::RootMotion).is_some_and(|name| !nodes[name].params.contains_key("mode"));
        let mode = |mode: &String| json!({ "mode": Some(mode).filter(|&mode| !(mode == "world" && has_no_mode)) });
        let character = self.character_node.as_ref().map(|name| json!({ "character": name }));
        let switches = [
            (Role::Mirror, "Mirror", "mirrored", self.mirror.then_some(Value::Null)),
            (
                Role::Resample,
                "Trim",
                "resampled",
                self.fps.map(|fps| json!({ "fps": fps })),
            ),
            (Role::Retarget, "Retarget", "retargeted", character),
            (Role::Contact, "Contact", "planted", self.foot_lock.then_some(solid)),
            (
                Role::RootMotion,
                "RootMotion",
                "root_motion",
                self.root_motion.as_ref().map(mode),
            ),
        ];
        let mut stages = Vec::new();
        for (role, node_type, base, given) in switches {
            if let Some(given) = given {
                let name = named(old, role).map_or_else(|| editor.free(base), Into::into);
                stages.push(Stage::new(name, role, node_type, given));
            }
        }
        let present = customs(nodes, old);
        let mut unchanged = present.clone();
        for custom in self.custom.as_mut().unwrap_or(&mut unchanged) {
            if custom.id.is_empty() {
                custom.id = editor.free(&custom.r#type.rsplit('.').next().unwrap_or_default().to_lowercase());
            }
            let had = present
                .iter()
                .filter(|it| it.id == custom.id)
                .flat_map(|it| it.fields.keys());
            let dropped = had.map(|key| (key.clone(), Value::Null));
            let given = Value::Object(dropped.chain(custom.fields.clone()).collect());
            stages.push(Stage::new(custom.id.clone(), Role::Custom, &custom.r#type, given));
        }
        stages.extend(tweak_stages(editor, &mut self.tweaks, "tweak"));
        stages
    }
}
