//! Motion from text.

mod beats;
mod body;
mod bridges;
mod creatures;
mod director;
mod library;
mod moves;
mod nodes;
mod scenes;
mod steering;
mod text_encoder;
mod wording;

use std::sync::LazyLock;

use glam::Vec3;
use kinegraph_models::director::{Generated, Request};
use kinegraph_models::{Backend, Error, Model, TextEncoding, Weights, encode_text};
use kinegraph_motion::Clip;

use crate::support::skip_without_tool;

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::load(&Weights::builtin(), Backend::best()).unwrap());

/// `None`, after saying so, on a machine that is offline and never had the text encoder.
pub fn encoded(text: &str) -> Option<TextEncoding> {
    match encode_text(text, Backend::best(), &()) {
        Err(Error::TextEncoder(_)) => {
            skip_without_tool("the text encoder");
            None
        }
        other => Some(other.unwrap()),
    }
}

/// Before the solver has made any guides exact.
fn attempt(request: &Request) -> Option<Result<Generated, Error>> {
    encoded("walk")?;
    let encode = |words: &str| encode_text(words, Backend::best(), &());
    Some(kinegraph_models::director::perform(
        &MODEL.with_encoder(&encode),
        request,
        &(),
    ))
}

fn perform(request: &Request) -> Option<Generated> {
    attempt(request).map(Result::unwrap)
}

fn beat(text: &str, frames: usize, seed: u64, after: Option<&Clip>) -> Option<Clip> {
    let mut request = Request::new(text, frames, seed);
    request.after = after;
    Some(perform(&request)?.clip)
}

fn track(clip: &Clip, joint: &str) -> Vec<Vec3> {
    let joint = clip.character.skeleton.find(joint).unwrap();
    (0..clip.frame_count())
        .map(|frame| clip.pose_world(frame)[joint].translation)
        .collect()
}

/// Midway between the hip joints.
fn hips(clip: &Clip) -> Vec<Vec3> {
    let [left, right] = &clip.character.require_humanoid().unwrap().legs;
    let middle = |frame| {
        let pose = clip.pose_world(frame);
        pose[left.upper].translation.midpoint(pose[right.upper].translation)
    };
    (0..clip.frame_count()).map(middle).collect()
}

fn highest(track: &[Vec3]) -> f32 {
    track.iter().map(|point| point.y).fold(f32::MIN, f32::max)
}

fn jolts(track: &[Vec3]) -> Vec<f32> {
    track
        .windows(3)
        .map(|near| (near[0] - 2.0 * near[1] + near[2]).length())
        .collect()
}
