//! Every humanoid clip among the shared samples on every humanoid character there, with no bone map.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use kinegraph_formats::{Contents, ReadOptions, read};
use kinegraph_motion::contact::{label, measure, plant};
use kinegraph_motion::edit::{Checklist, check};
use kinegraph_motion::guide::{Options, plant_guided};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip, resample, retarget, retarget_with_self_contacts};

use super::judge::{knee_accelerations, limb_error, lowest, map, peak, slide};
use super::solidity::self_penetration;
use crate::support::shared;

pub fn open(path: &Path, take: Option<&str>) -> Contents {
    let options = ReadOptions {
        take,
        ..ReadOptions::default()
    };
    let siblings = &mut |name: &str| fs::read(path.with_file_name(name));
    read(&path.to_string_lossy(), &fs::read(path).unwrap(), &options, siblings).unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

type Named<T> = Vec<(String, T)>;

/// Every take of every humanoid file, and every humanoid that has a mesh.
fn library(samples: &Path) -> (Named<Clip>, Named<Arc<Character>>) {
    let mut clips = Vec::new();
    let mut characters = Vec::new();
    for path in ["bvh", "fbx", "gltf", "vrm"]
        .iter()
        .flat_map(|folder| files(&samples.join(folder)))
    {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        if path.extension().is_some_and(|extension| extension == "bin") || NOT_HUMANOID.contains(&&name[..]) {
            continue;
        }
        let Contents { character, report, .. } = open(&path, None);
        assert!(character.humanoid.is_some(), "{name}: {:?}", report.not_humanoid);
        for (number, take) in (1..).zip(&report.takes) {
            let clip = open(&path, Some(&number.to_string())).clip.unwrap();
            clips.push((
                format!("{name} {}", take.name),
                Clip {
                    character: character.clone(),
                    ..clip
                },
            ));
        }
        if !character.appearance.meshes.is_empty() {
            characters.push((name, character));
        }
    }
    (clips, characters)
}

const NOT_HUMANOID: [&str; 2] = ["maya_sausage_skinned_ascii75", "pybvh_rotation_first_root"];

/// Captures of people, as opposed to poses and hand-keyed takes.
fn is_captured(name: &str) -> bool {
    ["accad_", "cmu_", "pab_walk", "pybvh_"]
        .iter()
        .any(|source| name.starts_with(source))
}

/// The peak acceleration of a knee over the input's, of position or of angle, whichever is worse.
fn knee_ratio(input: &Clip, output: &Clip) -> f32 {
    let before = knee_accelerations(input);
    let after = knee_accelerations(output);
    peak([0, 1].map(|kind| after[kind] / before[kind].max(1.0)))
}

/// The clip with 10% more travel, and no labels.
fn stretched(clip: &Clip) -> Clip {
    let skeleton = &clip.character.skeleton;
    let hips = map(clip).hips;
    let mut longer = Clip {
        contacts: None,
        ..clip.clone()
    };
    let start = skeleton.joint_world(clip.pose(0), hips).translation;
    let root = skeleton.ancestors(hips).last().unwrap_or(hips);
    for pose in longer.poses_mut() {
        let travel = (skeleton.joint_world(pose, hips).translation - start).with_y(0.0);
        pose[root].translation += 0.1 * travel;
    }
    longer
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn captured_knees_do_not_pop() {
    let samples = shared("samples");
    let (clips, mut characters) = library(&samples);
    characters.retain(|(name, _)| name == "ue_named_male");
    characters.push(("mannequin".into(), mannequin()));
    assert_eq!(characters.len(), 2);
    let mut figures: [Named<f32>; 3] = Default::default();
    for (clip_name, clip) in clips.iter().filter(|(name, _)| is_captured(name)) {
        let others = characters
            .iter()
            .map(|(name, character)| (&name[..], retarget(clip, character).unwrap()));
        for (name, moved) in others.chain([("its own rig", clip.clone())]) {
            for (how, input) in [(", stretched", stretched(&moved)), ("", moved)] {
                let planted = plant(&input).unwrap();
                let labels = label(if planted.warnings.is_empty() {
                    &input
                } else {
                    &planted.clip
                })
                .unwrap();
                let output = planted.clip;
                let measures = measure(&output).unwrap();
                let values = [
                    knee_ratio(&input, &output),
                    match measures.treadmill_speed > 0.0 {
                        true => 100.0 * measures.mean_slide,
                        false => slide(&output, &labels, Vec3::ZERO),
                    },
                    sunk(&output),
                ];
                let case = format!("{clip_name} on {name}{how}");
                figures
                    .iter_mut()
                    .zip(values)
                    .for_each(|(figure, value)| figure.push((case.clone(), value)));
            }
        }
    }
    let [knees, skate, sunk] = figures
        .each_ref()
        .map(|figure| peak(figure.iter().map(|(_, value)| *value)));
    let names = ["knee ratio", "slide in cm/s", "penetration in cm"];
    names
        .into_iter()
        .zip(figures)
        .for_each(|(name, figure)| summarise(name, figure));
    assert!(knees <= 1.5 && skate <= 0.5, "knee ratio {knees}, slide {skate} cm/s");
    assert!(sunk <= 1.5, "{sunk} cm below the floor");
}

/// The centimetres by which the skin of the legs, or a bare skeleton's leg joints, get below the floor.
fn sunk(clip: &Clip) -> f32 {
    let is_leg = |joint: usize| {
        map(clip)
            .legs
            .iter()
            .any(|leg| leg.joints().contains(&joint) || leg.toes == Some(joint))
    };
    100.0 * peak(lowest(&resample(clip, 15.0), is_leg).into_iter().map(|height| -height))
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn captures_pass_check_and_keep_their_arms_out_of_every_character() {
    let (mut clips, mut characters) = library(&shared("samples"));
    clips.retain(|(name, _)| is_captured(name));
    characters.push(("mannequin".into(), mannequin()));
    let options = Options {
        clearance: true,
        ..Options::default()
    };
    let mut figures: [Named<f32>; 3] = Default::default();
    let mut failures = Vec::new();
    for ((clip_name, clip), (name, character)) in clips
        .iter()
        .flat_map(|clip| characters.iter().map(move |one| (clip, one)))
    {
        let pair = format!("{clip_name} on {name}");
        let moved = retarget_with_self_contacts(clip, character).unwrap();
        let planted = plant_guided(&moved, &options).unwrap().0.clip;
        let frames = (0..moved.frame_count()).step_by(moved.frame_count().div_ceil(3));
        let [before, after] = [&moved, &planted].map(|clip| 100.0 * self_penetration(clip, frames.clone()));
        let values = [before, after, 100.0 * measure(&planted).unwrap().hover.value];
        figures
            .iter_mut()
            .zip(values)
            .for_each(|(figure, value)| figure.push((pair.clone(), value)));
        let findings = check(&planted, &Checklist::scaled_to(character)).unwrap();
        let failed: Vec<_> = findings.iter().filter(|it| !it.passed).map(|it| it.item).collect();
        failures.extend((!failed.is_empty()).then(|| format!("{pair}: {failed:?}")));
    }
    let pairs = figures[0].len();
    let over = |figure: &Named<f32>, limit: f32| figure.iter().filter(|it| it.1 > limit).count();
    let [before, after, hovering] = [(0, 1.0), (1, 1.0), (2, 2.0)].map(|(at, limit)| over(&figures[at], limit));
    println!(
        "{before} pairs over 1 cm inside, then {after}; {} fail Check: {failures:#?}",
        failures.len()
    );
    let names = ["arms inside in cm", "the same after Contact", "hovering in cm"];
    names
        .into_iter()
        .zip(figures)
        .for_each(|(name, figure)| summarise(name, figure));
    assert!(before > pairs / 10 && after <= pairs / 10 && hovering == 0 && failures.len() <= pairs / 8);
}

/// Prints the spread of one measure, with the pairs that are worst.
fn summarise(what: &str, mut values: Named<f32>) {
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    let at = |share: f32| values[(share * values.len() as f32) as usize].1;
    println!(
        "{what}: {} pairs, median {:.2}, 95% under {:.2}, worst {:.2?}",
        values.len(),
        at(0.5),
        at(0.05),
        &values[..5]
    );
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn every_clip_lands_on_every_character() {
    let samples = shared("samples");
    let (clips, mut characters) = library(&samples);
    characters.push(("mannequin".into(), mannequin()));
    let mut figures: [Named<f32>; 5] = Default::default();
    let mut failures = Vec::new();
    let mut warned = 0;
    for ((clip_name, clip), (name, character)) in clips
        .iter()
        .flat_map(|clip| characters.iter().map(move |one| (clip, one)))
    {
        let pair = format!("{clip_name} on {name}");
        let moved = retarget(clip, character).unwrap();
        let planted = plant(&moved).unwrap();
        let measures = measure(&planted.clip).unwrap();
        // Feet that a warning gives up on lose their labels. All others answer to the labels from before clean-up.
        let labels = label(if planted.warnings.is_empty() {
            &moved
        } else {
            &planted.clip
        })
        .unwrap();
        let skate = if measures.treadmill_speed > 0.0 {
            100.0 * measures.mean_slide
        } else {
            slide(&planted.clip, &labels, Vec3::ZERO)
        };
        let values = [
            limb_error(clip, &moved),
            skate,
            100.0 * measures.penetration.value,
            knee_ratio(&moved, &planted.clip),
            limb_error(clip, &planted.clip),
        ];
        if values[0] > 3.0 || values[1] > 0.5 || values[2] > 1.5 {
            failures.push(format!("{pair}: {values:.2?}"));
        }
        warned += usize::from(!planted.warnings.is_empty());
        figures
            .iter_mut()
            .zip(values)
            .for_each(|(figure, value)| figure.push((pair.clone(), value)));
    }
    println!(
        "{} clips, {} characters, {warned} pairs with a warning",
        clips.len(),
        characters.len()
    );
    let popping = figures[3].iter().filter(|(_, ratio)| *ratio > 1.5).count();
    println!("{popping} pairs with a knee ratio over 1.5");
    failures.extend((popping > figures[3].len() / 100).then(|| format!("{popping} pairs have knees that pop")));
    let names = [
        "limb error in degrees",
        "slide in cm/s",
        "penetration in cm",
        "knee ratio",
        "limb error after Contact",
    ];
    names
        .into_iter()
        .zip(figures)
        .for_each(|(name, figure)| summarise(name, figure));
    assert!(failures.is_empty(), "{failures:#?}");
}
