//! Where a locked beat belongs in its shot. The lock keeps that shot, and Stitch reads it back.

use std::sync::Arc;

use kinegraph_engine::{Cache, Graph, Provenance, Request, Result, evaluate, read_input};
use kinegraph_motion::heading::ground_frame;
use kinegraph_motion::{Anchor, Approved, Character, Clip, Piece};

use crate::motion::stitch;
use crate::stored::{self, ApprovedShot};

/// A kept shot has locked beats of its own, each with its shot. Past this depth they no longer move a joint visibly.
const MAX_DEPTH: usize = 3;

/// Each Stitch's clip that `beat` is in. One that cannot be evaluated is left out.
pub(super) fn shots_around(graph: &Graph, cache: &Cache, beat: &str, request: &Request) -> Result<Vec<ApprovedShot>> {
    let mut shots = Vec::new();
    for name in graph.names() {
        let Some(params) = graph.params(name).filter(|it| it.node_type().name == stitch::NAME) else {
            continue;
        };
        let links: Vec<String> = graph.links(name, "clips").into_iter().map(Into::into).collect();
        let Some(index) = links.iter().position(|link| graph.first_maker(link) == beat) else {
            continue;
        };
        // Locking one beat changes the Stitch's key, so only its inputs are sure to be cached.
        let request = Request {
            targets: &links,
            keep_values: true,
            unseen: true,
            ..request.clone()
        };
        let evaluation = evaluate(graph, cache, &request)?;
        let Some(clips) = Option::<Vec<_>>::from_iter(links.iter().map(|link| evaluation.value::<Clip>(link))) else {
            continue;
        };
        let read = |path: &str| Ok(read_input(&params.locate(path), None)?);
        if let Ok(joined) = stitch::join(name, params, &clips, read) {
            let bare = Arc::new(joined.clip.character.bare());
            shots.push(ApprovedShot {
                stitch: name.into(),
                source: poses_hash(&clips[index]),
                frames: joined.frames[index].clone(),
                shot: on_character(&joined.clip, &bare, MAX_DEPTH),
            });
        }
    }
    Ok(shots)
}

/// A Stitch's clips, each locked one with its anchor.
pub(crate) fn pieces<'a>(
    stitch: &str,
    clips: &'a [Arc<Clip>],
    sources: &[Provenance],
    read: impl Fn(&str) -> Result<Vec<u8>>,
) -> Result<Vec<Piece<'a>>> {
    let mut pieces = Vec::new();
    for (index, (clip, source)) in clips.iter().zip(sources).enumerate() {
        // A beat that is played twice can be in only one place.
        let anchor = match source.lock.as_ref().filter(|_| !sources[..index].contains(source)) {
            Some(path) => anchor(stitch, &read(path)?, clip, &clips[0]).map_err(|why| format!("{path}: {why}"))?,
            None => None,
        };
        pieces.push(Piece {
            clip,
            is_generated: source.is_lockable,
            anchor,
        });
    }
    Ok(pieces)
}

/// Whether the beat in a lock file was generated where another ended.
pub(crate) fn has_a_place(lock: &[u8]) -> bool {
    stored::origin(lock).is_some_and(|origin| origin.contains_key("after"))
}

fn anchor(stitch: &str, lock: &[u8], clip: &Clip, first: &Clip) -> Result<Option<Anchor>> {
    let mut shots = stored::approved_shots(lock)?;
    shots.retain(|it| it.shot.character.skeleton == first.character.skeleton);
    // A renamed Stitch is still the same shot.
    let Some(approved) = shots.iter().find(|it| it.stitch == stitch).or(shots.first()) else {
        return Ok(has_a_place(lock).then_some(Anchor::AsGenerated));
    };
    let ApprovedShot { frames, shot, .. } = approved;
    Ok(Some(if approved.source == poses_hash(clip) && shot.fps == first.fps {
        Anchor::Frames(on_character(shot, &first.character, MAX_DEPTH), frames.clone())
    } else {
        Anchor::Start(ground_frame(&shot.character, &shot.pose_world(frames.start)))
    }))
}

/// The clip and the shots that it carries, down to `depth`, on another copy of their skeleton.
fn on_character(clip: &Clip, character: &Arc<Character>, depth: usize) -> Arc<Clip> {
    let fits = |it: &&Approved| depth > 0 && it.shot.character.skeleton == character.skeleton;
    let moved = |it: &Approved| Approved {
        shot: on_character(&it.shot, character, depth - 1),
        ..it.clone()
    };
    Arc::new(Clip {
        character: character.clone(),
        approved: clip.approved.iter().filter(fits).map(moved).collect(),
        ..clip.clone()
    })
}

fn poses_hash(clip: &Clip) -> String {
    let mut hasher = blake3::Hasher::new();
    for local in &clip.locals {
        for number in local
            .translation
            .to_array()
            .into_iter()
            .chain(local.rotation.to_array())
        {
            hasher.update(&number.to_le_bytes());
        }
    }
    hasher.finalize().to_hex()[..16].into()
}
