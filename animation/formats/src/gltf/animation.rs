//! Reading an animation: step, linear and cubic keys at any times, sampled onto frames.

use std::cell::Cell;

use glam::{DAffine3, DVec4};
use serde_json::Value;

use super::document::Document;
use super::json::{index, items, lookup, text};
use super::nodes::{Trs, unit_quaternion};
use crate::error::{Result, ensure, error};
use crate::labels::{self, Labels};
use crate::raw::{Motion, UniqueNames};
use crate::scene::{Rig, Scene};
use crate::{Report, Take, rate};

pub(super) fn takes(json: &Value) -> Vec<Take> {
    let mut names = UniqueNames::default();
    let take = |(number, animation): (usize, &Value)| {
        let inputs = items(&animation["samplers"])
            .iter()
            .filter_map(|it| json["accessors"].get(index(&it["input"])?));
        let bound = |key: &'static str| inputs.clone().filter_map(move |input| input[key][0].as_f64());
        let seconds = bound("max").fold(f64::MIN, f64::max) - bound("min").fold(f64::MAX, f64::min);
        let name = Some(text(&animation["name"])).filter(|name| !name.is_empty());
        Take {
            name: names.claim(name.unwrap_or(&format!("take {}", number + 1))),
            seconds: seconds.max(0.0),
        }
    };
    items(&json["animations"]).iter().enumerate().map(take).collect()
}

/// Nodes that the take does not key stay at `saved_locals`, as a player would leave them.
pub(super) fn read(
    document: &Document,
    take: usize,
    scene: &Scene,
    rig: &Rig,
    saved_locals: &[DAffine3],
    report: &mut Report,
) -> Result<Motion> {
    let animation = &document.json["animations"][take];
    let place = format!("take `{}`", report.takes[take].name);
    let mut attempt = || {
        let tracks = read_tracks(document, animation, report)?;
        let all = || tracks.iter().flatten().flatten();
        let densest = all()
            .max_by_key(|track| track.times.len())
            .ok_or_else(|| error!("it moves no joint"))?;
        let labels = Labels::parse(&animation["extras"][labels::KEY], report);
        let fps = labels
            .as_ref()
            .map_or_else(|| rate::from_keys(&densest.times), |labels| labels.fps);
        let times = || all().flat_map(|track| &track.times).copied();
        let times = rate::frame_times(times().fold(f64::MAX, f64::min), times().fold(f64::MIN, f64::max), fps)?;

        let defaults: Vec<_> = items(&document.json["nodes"]).iter().map(Trs::of).collect();
        let local = |node: usize, time: f64| {
            let [translation, rotation, scale] = &tracks[node];
            let default = defaults[node];
            if tracks[node].iter().all(Option::is_none) {
                return saved_locals[node];
            }
            Trs {
                translation: translation
                    .as_ref()
                    .map_or(default.translation, |track| track.at(time).truncate()),
                rotation: rotation
                    .as_ref()
                    .map_or(default.rotation, |track| unit_quaternion(track.at(time))),
                scale: scale.as_ref().map_or(default.scale, |track| track.at(time).truncate()),
            }
            .affine()
        };
        Ok(Motion {
            fps,
            locals: scene.sample(rig, &times, local, &document.budget, report)?,
            contacts: None,
            labels,
        })
    };
    attempt().map_err(|cause: crate::Error| cause.within(place))
}

/// The translation, rotation and scale of each node.
fn read_tracks(document: &Document, animation: &Value, report: &mut Report) -> Result<Vec<[Option<Track>; 3]>> {
    let mut tracks: Vec<[Option<Track>; 3]> = items(&document.json["nodes"])
        .iter()
        .map(|_| [None, None, None])
        .collect();
    for channel in items(&animation["channels"]) {
        let path = text(&channel["target"]["path"]);
        let Some(slot) = ["translation", "rotation", "scale"]
            .iter()
            .position(|known| *known == path)
        else {
            report.warn("the take also animates blend shapes or materials, which was left out");
            continue;
        };
        let (node, target) = lookup(&document.json, "nodes", &channel["target"]["node"])?;
        let track = Track::read(
            document,
            lookup(animation, "samplers", &channel["sampler"])?.1,
            path == "rotation",
        );
        tracks[node][slot] = Some(track.map_err(|it| it.within(format!("{path} of `{}`", text(&target["name"]))))?);
    }
    Ok(tracks)
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    Spherical,
    /// Each key has three values: its incoming tangent, itself and its outgoing tangent.
    Cubic,
}

struct Track {
    times: Vec<f64>,
    values: Vec<[f32; 4]>,
    interpolation: Interpolation,
    /// How many keys the last sample had passed.
    passed: Cell<usize>,
}

impl Track {
    fn read(document: &Document, sampler: &Value, is_rotation: bool) -> Result<Self> {
        let interpolation = match text(&sampler["interpolation"]) {
            "STEP" => Interpolation::Step,
            "CUBICSPLINE" => Interpolation::Cubic,
            _ if is_rotation => Interpolation::Spherical,
            _ => Interpolation::Linear,
        };
        let times: Vec<f64> = document
            .floats(&sampler["input"])?
            .into_iter()
            .map(|[time]| time.into())
            .collect();
        let values = match is_rotation {
            true => document.floats(&sampler["output"])?,
            false => document
                .floats(&sampler["output"])?
                .into_iter()
                .map(|[x, y, z]| [x, y, z, 0.0])
                .collect(),
        };
        let needed = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        ensure!(
            needed > 0 && values.len() == needed,
            "it has {} key times but {} values",
            times.len(),
            values.len()
        );
        ensure!(
            times.iter().all(|time| time.is_finite()) && times.is_sorted(),
            "its key times do not rise"
        );
        if let Some(key) = values
            .iter()
            .position(|value| value.iter().any(|number| !number.is_finite()))
        {
            return Err(error!("value {key} is not a number"));
        }
        Ok(Self {
            times,
            values,
            interpolation,
            passed: Cell::new(0),
        })
    }

    /// Frames are sampled in order, so this walks on from the last one instead of searching the whole track.
    fn keys_until(&self, time: f64) -> usize {
        let passed = self.passed.get();
        let from = if self.times[..passed].last().is_some_and(|&key| key > time) {
            0
        } else {
            passed
        };
        self.passed
            .set(from + self.times[from..].iter().take_while(|&&key| key <= time).count());
        self.passed.get()
    }

    fn at(&self, time: f64) -> DVec4 {
        let stored = |index: usize| DVec4::from(self.values[index].map(f64::from));
        let value = |key: usize| {
            stored(if self.interpolation == Interpolation::Cubic {
                3 * key + 1
            } else {
                key
            })
        };
        // Key times are single precision, so a key that is meant to be on this frame may fall just after it.
        let next = self.keys_until(time + 1e-6 + 2e-7 * time.abs());
        if next == 0 || next == self.times.len() {
            return value(next.saturating_sub(1));
        }
        let key = next - 1;
        let span = self.times[next] - self.times[next - 1];
        let t = ((time - self.times[key]) / span).max(0.0);
        match self.interpolation {
            Interpolation::Step => value(key),
            Interpolation::Linear => value(key).lerp(value(next), t),
            Interpolation::Spherical => unit_quaternion(value(key))
                .slerp(unit_quaternion(value(next)), t)
                .into(),
            Interpolation::Cubic => {
                let tangents = stored(3 * key + 2) * (1.0 - t) - stored(3 * next) * t;
                value(key).lerp(value(next), t * t * (3.0 - 2.0 * t)) + tangents * (span * t * (1.0 - t))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_finds_its_keys_whatever_was_sampled_before() {
        let times = vec![0.0, 0.5, 0.5, 0.6, 0.7, 3.0];
        let track = Track {
            times,
            values: Vec::new(),
            interpolation: Interpolation::Step,
            passed: Cell::new(0),
        };
        let samples = [(-1.0, 0), (0.0, 1), (0.4, 1), (0.5, 3), (2.0, 5), (3.0, 6), (9.0, 6)];
        for (before, _) in samples {
            for (time, keys) in samples {
                track.keys_until(before);
                assert_eq!(track.keys_until(time), keys, "at {time} after {before}");
            }
        }
    }
}
