//! What the window can do to a graph. Beats are named by their nodes, so an edit still holds after one from outside.

use std::path::{Path, PathBuf};

use kinegraph_engine::{Cache, GraphFile, Registry, Request, Result, real_path, seen_from};
use kinegraph_formats::ReadOptions;
use kinegraph_shot::document::nodes;
use kinegraph_shot::{Beat, Guide, Shot, Source};
use kinegraph_standard::locks;
use toml_edit::Value;

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// A prompt at the end of the shot.
    Add(String),
    Use(PathBuf, Role),
    Beat(String, Change),
    /// A node, a key and its value.
    Set(String, &'static str, Value),
    /// Makes the graph write this file.
    Export(String),
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Text(String),
    Seconds(f64),
    Trim(f64, Option<f64>),
    Seed(i64),
    /// The points of a new Path, or none to remove its Path.
    Path(Vec<Vec<f64>>),
    MoveTo(usize),
    Remove,
    Reroll,
    Lock,
    Unlock,
}

/// What a dropped file is to the shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Character,
    Clip,
    Prop,
}

/// What a file could be. One that has no rig is tried as a prop, whose node says what is wrong with it.
pub(crate) fn roles(path: &Path) -> Vec<Role> {
    let Ok(contents) = kinegraph_standard::contents(path, &ReadOptions::default()) else {
        return vec![Role::Prop];
    };
    let moves = contents.report.takes.iter().any(|take| take.seconds > 0.0);
    let is_body = contents.character.hips().is_some() || moves;
    match (is_body, moves, contents.character.appearance.meshes.is_empty()) {
        (false, ..) => vec![Role::Prop],
        (_, true, true) => vec![Role::Clip],
        (_, true, false) => vec![Role::Character, Role::Clip],
        (_, false, _) => vec![Role::Character],
    }
}

impl Edit {
    /// `result` is the node that is shown.
    pub fn apply(&self, file: &mut GraphFile, registry: &Registry, cache: &Cache, result: &str) -> Result<()> {
        let mut shot = Shot::read(file, registry)?;
        if shot.beats.is_empty() {
            // A graph that is no shot yet becomes one that opens with what it shows.
            let opening = Beat {
                clip: Some(Source::Node(result.into())),
                ..Beat::default()
            };
            shot.beats.extend((!result.is_empty()).then_some(opening));
            shot.character = result.is_empty().then_some(Source::Builtin);
        }
        match self {
            Self::Set(node, key, value) => return file.set(node, key, value.clone()),
            Self::Export(path) => return export(file, registry, &shot, result, path),
            Self::Beat(id, Change::Reroll) => return locks::reroll(file, registry, id).map(drop),
            Self::Beat(id, Change::Lock) => {
                return locks::lock(file, registry, cache, id, &[], &Request::default()).map(drop);
            }
            Self::Beat(id, Change::Unlock) => {
                kinegraph_shot::release_bridges(file, registry, id)?;
                return locks::unlock(file, registry, id).map(drop);
            }
            Self::Beat(id, change) => change.apply(&mut shot.beats, id)?,
            Self::Add(text) => {
                let spare = nodes(file, registry)?
                    .get("character")
                    .is_some_and(|it| it.node_type == "Character");
                if spare && shot.character == Some(Source::Builtin) {
                    shot.character = Some(Source::Node("character".into()));
                }
                shot.beats.push(Beat {
                    text: text.clone(),
                    model: shot.beats.iter().rev().find_map(|beat| beat.model.clone()),
                    ..Beat::default()
                });
            }
            Self::Use(path, role) => {
                let folder = real_path(file.path().parent().unwrap_or(Path::new("")));
                let path = seen_from(&folder, path)?;
                let free = |base: &str| -> Result<String> {
                    let taken = nodes(file, registry)?;
                    let mut names = (1..).map(|number: u32| format!("{base}{number}"));
                    Ok(names.find(|name| !taken.contains_key(name)).unwrap_or_default())
                };
                match role {
                    Role::Clip => shot.beats.push(Beat {
                        clip: Some(Source::Path(path)),
                        ..Beat::default()
                    }),
                    // A shot needs a beat, so until then these wait in the graph.
                    Role::Prop if shot.beats.is_empty() => {
                        return file.add_node(&free("prop")?, "Prop", [("path", path.into())]);
                    }
                    Role::Character if shot.beats.is_empty() => {
                        file.remove_node("character").ok();
                        return file.add_node("character", "Character", [("path", path.into())]);
                    }
                    Role::Prop => drop(shot.props.insert(free("prop")?, Source::Path(path))),
                    Role::Character => shot.character = Some(Source::Path(path)),
                }
            }
        }
        shot.write(file, registry).map(drop)
    }
}

impl Change {
    fn apply(&self, beats: &mut Vec<Beat>, id: &str) -> Result<()> {
        let at = beats.iter().position(|beat| beat.id == id);
        let at = at.ok_or_else(|| format!("the shot no longer has a beat `{id}`"))?;
        let count = beats.len();
        let beat = &mut beats[at];
        if beat.locked && !matches!(self, Self::Trim(..) | Self::MoveTo(_)) {
            return Err("that beat is locked. Unlock it first".into());
        }
        match self {
            Self::Text(text) => beat.text.clone_from(text),
            Self::Seconds(seconds) => beat.seconds = *seconds,
            Self::Trim(start, end) => (beat.trim_start, beat.trim_end) = (*start, *end),
            Self::Seed(seed) => beat.seed = Some(*seed),
            Self::Path(points) => {
                beat.guides.retain(|guide| !matches!(guide, Guide::Path { .. }));
                beat.guides.extend((!points.is_empty()).then(|| Guide::Path {
                    points: points.clone(),
                    tangents: None,
                    id: String::new(),
                }));
            }
            Self::MoveTo(to) => {
                let beat = beats.remove(at);
                beats.insert((*to).min(count - 1), beat);
            }
            Self::Remove if count == 1 => return Err("a shot needs one beat. Change its prompt instead".into()),
            Self::Remove => drop(beats.remove(at)),
            Self::Reroll | Self::Lock | Self::Unlock => {}
        }
        Ok(())
    }
}

/// The name of the node that writes `path`, as the graph spells it.
pub(crate) fn writer_of(file: &GraphFile, registry: &Registry, path: &str) -> Result<Option<String>> {
    let writes = |node: &kinegraph_shot::document::Node| {
        ["Export", "Preview"].contains(&&*node.node_type) && node.get::<String>("path").as_deref() == Some(path)
    };
    Ok(nodes(file, registry)?
        .into_iter()
        .find(|it| writes(&it.1))
        .map(|it| it.0))
}

fn export(file: &mut GraphFile, registry: &Registry, shot: &Shot, result: &str, path: &str) -> Result<()> {
    if writer_of(file, registry, path)?.is_some() {
        return Ok(());
    }
    let taken = nodes(file, registry)?;
    let numbered = (2..).map(|number: u32| format!("export{number}"));
    let mut names = std::iter::once("export".to_owned()).chain(numbered);
    let name = names.find(|name| !taken.contains_key(name)).unwrap_or_default();
    let is_picture = kinegraph_preview::Format::of(Path::new(path)).is_some();
    let node_type = if is_picture { "Preview" } else { "Export" };
    file.add_node(&name, node_type, [("clip", result.into()), ("path", path.into())])?;
    if !shot.props.is_empty() {
        file.set(&name, "props", Value::from_iter(shot.props.keys()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(file: &mut GraphFile, edit: Edit) -> Result<Shot> {
        let registry = kinegraph_standard::registry();
        let result = Shot::read(file, &registry)?.result;
        edit.apply(file, &registry, &Cache::in_memory(), &result)?;
        Shot::read(file, &registry)
    }

    #[test]
    fn beats_are_added_moved_resized_trimmed_and_removed() {
        let file = &mut GraphFile::new("shot.toml");
        edited(file, Edit::Use("hero.glb".into(), Role::Character)).unwrap();
        edited(file, Edit::Add("walk".into())).unwrap();
        edited(file, Edit::Add("jump".into())).unwrap();
        let mut change = |id: &str, change| edited(file, Edit::Beat(id.into(), change));
        change("beat2", Change::MoveTo(0)).unwrap();
        change("beat2", Change::Seconds(2.0)).unwrap();
        let shot = change("beat1", Change::Trim(0.5, Some(2.5))).unwrap();
        let beats = Vec::from_iter(shot.beats.iter().map(|it| (&*it.text, it.seconds, it.trim_start)));
        assert_eq!(beats, [("jump", 2.0, 0.0), ("walk", 3.0, 0.5)]);
        assert_eq!(change("beat1", Change::Remove).unwrap().beats.len(), 1);
        assert!(change("beat1", Change::Seed(3)).is_err());
        assert!(file.text().contains("hero.glb") && file.text().contains("Retarget"));
    }

    #[test]
    fn a_dropped_file_is_told_by_what_it_holds() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, content: &[u8]| {
            std::fs::write(folder.path().join(name), content).unwrap();
            roles(&folder.path().join(name))
        };
        assert_eq!(write("box.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), [Role::Prop]);
        let mannequin = kinegraph_motion::mannequin::mannequin();
        let mut locals = mannequin.skeleton.rest_local().repeat(20);
        let joints = mannequin.skeleton.joints.len();
        locals[10 * joints].translation.z += 0.1;
        let clip = kinegraph_motion::Clip::new(mannequin, 30.0, locals);
        for (name, wanted) in [("a.bvh", &[Role::Clip][..]), ("a.glb", &[Role::Character, Role::Clip])] {
            let format = kinegraph_formats::Format::for_writing(name).unwrap();
            let written = kinegraph_formats::write_clip(&clip, format, &Default::default()).unwrap();
            assert_eq!(write(name, &written.bytes), wanted);
        }
    }
}
