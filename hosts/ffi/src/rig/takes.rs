//! Baking, and takes in memory and in folders.

use kinegraph_engine::{MayRun, Request, Status as NodeStatus, evaluate};
use kinegraph_motion::edit::ease_pose;
use kinegraph_motion::{Character, Clip};
use kinegraph_rig::folder::{self, Entry};
use kinegraph_rig::{BakeOptions, Baked, Curve, Limbs, Rig, Take, bake, unique_beats};
use kinegraph_standard::rig::{Takes, plan_bake};
use serde_json::{Value, json};

use super::{failure, optional};
use crate::edge::{Buffer, Failure, Handle, Object, Out, OutText, Status, Text, guard};
use crate::graph::{Graph, Snapshot};

impl Object for Baked {
    const KIND: &str = "a take";
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_bake(
    clip: Handle<Clip>,
    rig: Handle<Rig>,
    tolerance: f64,
    name: Text,
    start: i64,
    out: Out<Handle<Baked>>,
) -> Status {
    baked(clip, rig, (tolerance, false), name, start, out)
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_bake_smooth(
    clip: Handle<Clip>,
    rig: Handle<Rig>,
    tolerance: f64,
    name: Text,
    start: i64,
    out: Out<Handle<Baked>>,
) -> Status {
    baked(clip, rig, (tolerance, true), name, start, out)
}

fn baked(
    clip: Handle<Clip>,
    rig: Handle<Rig>,
    (tolerance, is_smooth): (f64, bool),
    name: Text,
    start: i64,
    out: Out<Handle<Baked>>,
) -> Status {
    guard(|| {
        let rig = optional(&rig)?;
        let name = name.optional("name")?;
        let tolerance = tolerance as f32;
        let options = BakeOptions {
            rig: rig.as_deref(),
            tolerance,
            is_smooth,
            name,
            start,
            ..BakeOptions::default()
        };
        out.give(bake(&*clip.get()?, &options)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_read(path: Text, out: Out<Handle<Baked>>) -> Status {
    guard(|| {
        out.give(Baked {
            take: folder::read(&path.path("path")?, Take::read)?,
            warnings: Vec::new(),
        })
    })
}

/// Each curve that has keys: its control, its channel, and how many numbers a key has.
fn curves(take: &Take) -> impl Iterator<Item = (&str, &str, usize, &Curve)> {
    let all = take.rig.controls.iter().zip(&take.tracks).flat_map(|(control, track)| {
        let name = control.name.as_str();
        let width = control.rotation_mode.width();
        [
            (name, "location", 3, &track.location),
            (name, "rotation", width, &track.rotation),
            (name, "ik", 1, &track.ik),
        ]
    });
    all.filter(|(.., curve)| !curve.keys.is_empty())
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_describe(take: Handle<Baked>, out: OutText) -> Status {
    guard(|| {
        let Baked { take, warnings } = &*take.get()?;
        let curves = curves(take).map(|(control, channel, width, curve)| {
            json!({ "control": control, "channel": channel, "width": width, "keys": curve.keys.len(), "slopes": curve.slopes.len() })
        });
        out.json(&json!({
            "id": take.id,
            "name": take.name,
            "source": take.source,
            "active": take.active,
            "fps": take.fps,
            "start": take.start,
            "frames": take.frames,
            "warnings": warnings,
            "curves": Value::from_iter(curves),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_keys(take: Handle<Baked>, buffer: Buffer<f32>, count: usize) -> Status {
    guard(|| {
        let baked = take.get()?;
        let mut floats = Vec::new();
        for (_, _, width, curve) in curves(&baked.take) {
            floats.extend(curve.keys.iter().map(|key| key.0));
            floats.extend(
                curve
                    .keys
                    .iter()
                    .flat_map(|key| key.1.to_array().into_iter().take(width)),
            );
        }
        buffer.fill(count, &floats)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_slopes(take: Handle<Baked>, buffer: Buffer<f32>, count: usize) -> Status {
    guard(|| {
        let mut floats = Vec::new();
        for (_, _, width, curve) in curves(&take.get()?.take) {
            floats.extend(curve.slopes.iter().flat_map(|it| it.to_array().into_iter().take(width)));
        }
        buffer.fill(count, &floats)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_ease_pose(
    clip: Handle<Clip>,
    frame: usize,
    pose: Handle<Clip>,
    frames: f64,
    out: Out<Handle<Clip>>,
) -> Status {
    guard(|| {
        let (clip, pose) = (clip.get()?, pose.get()?);
        if frame >= clip.frame_count() || pose.joint_count() != clip.joint_count() || !(1.0..1e6).contains(&frames) {
            return Err(Failure::argument(
                "give a frame of the clip, a pose on its character, and at least one frame to ease over",
            ));
        }
        out.give(
            ease_pose(&clip, frame, pose.pose(0), frames as f32).map_err(|why| Failure::argument(why.to_string()))?,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_rig(take: Handle<Baked>, out: Out<Handle<Rig>>) -> Status {
    guard(|| out.give(take.get()?.take.rig.clone()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_play(
    take: Handle<Baked>,
    character: Handle<Character>,
    limbs: i32,
    out: Out<Handle<Clip>>,
) -> Status {
    guard(|| {
        let chosen = usize::try_from(limbs)
            .ok()
            .and_then(|it| [Limbs::AsKeyed, Limbs::Fk, Limbs::Ik].get(it));
        let limbs = *chosen.ok_or_else(|| Failure::argument(format!("{limbs} is not a KgLimbs")))?;
        out.give(take.get()?.take.play(&character.get()?, limbs)?.clip)
    })
}

fn saved((entry, is_new): &(Entry, bool)) -> Value {
    let Entry {
        path,
        id,
        name,
        source,
        active,
    } = entry;
    let path = path.to_string_lossy();
    json!({ "path": path, "id": id, "name": name, "source": source, "active": active, "is_new": is_new })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_save(take: Handle<Baked>, folder: Text, out: OutText) -> Status {
    guard(|| {
        out.check()?;
        out.json(&saved(
            &folder::store(&folder.path("folder")?, &take.get()?.take).map_err(failure)?,
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_take_relabel(path: Text, name: Text, active: i32) -> Status {
    let active = (active >= 0).then_some(active > 0);
    guard(|| Ok(folder::relabel(&path.path("path")?, name.optional("name")?, active)?))
}

#[unsafe(no_mangle)]
extern "C" fn kg_takes_list(folder: Text, out: OutText) -> Status {
    guard(|| {
        let entries = folder::list(&folder.path("folder")?)?;
        out.json(&Value::from_iter(
            entries.into_iter().map(|entry| saved(&(entry, false))),
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_clip_unique_beats(clip: Handle<Clip>, out: OutText) -> Status {
    guard(|| {
        let clip = clip.get()?;
        let index = |start: usize| {
            clip.beats
                .iter()
                .position(|beat| beat.start == start && beat.end > start)
        };
        out.json(&Value::from_iter(
            unique_beats(&clip, None)
                .into_iter()
                .filter_map(|(start, _)| index(start)),
        ))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_bake(graph: Handle<Graph>, node: Text, out: OutText) -> Status {
    guard(|| {
        out.check()?;
        let Snapshot { file, registry, cache } = graph.get()?.snapshot();
        let plan = plan_bake(&file, &registry, &[], &cache, node.optional("node")?).map_err(failure)?;
        let targets = &plan.targets;
        let may_run = MayRun::Effects;
        let request = Request {
            targets,
            may_run,
            keep_values: true,
            ..Request::default()
        };
        let evaluation = evaluate(&plan.graph, &cache, &request)?;
        let with = |status| evaluation.reports().find(|report| report.status == status);
        if let Some(report) = with(NodeStatus::Failed).or(with(NodeStatus::Skipped)) {
            let status = if report.status == NodeStatus::Failed {
                Status::Failed
            } else {
                Status::Refused
            };
            return Err(Failure::new(status, format!("{}: {}", report.node, report.why)));
        }
        let takes: Vec<_> = targets
            .iter()
            .filter_map(|target| evaluation.value::<Takes>(target))
            .collect();
        out.json(&Value::from_iter(
            takes.iter().flat_map(|takes| takes.iter().map(saved)),
        ))
    })
}
