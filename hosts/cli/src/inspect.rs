//! `kinegraph inspect`: what an animation or character file holds, and how it would be read.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use kinegraph_engine::{Result, read_input};
use kinegraph_formats::{Axis, Contents, Finding, ReadOptions, parse_units};
use kinegraph_motion::humanoid::write_map;
use kinegraph_motion::{Character, Clip};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Arguments {
    /// An animation or character file
    #[arg(value_parser = crate::paths::parser())]
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the bone map to a new file, to edit and give to a node as `map`
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    write_map: Option<PathBuf>,
    /// Read the file with this bone map
    #[arg(long, value_name = "FILE", value_parser = crate::paths::parser())]
    map: Option<PathBuf>,
    /// Describe this take, given by name or by number from 1
    #[arg(long)]
    take: Option<String>,
    /// Describe this body of several, given by its topmost joint or by number from 1
    #[arg(long)]
    body: Option<String>,
    /// One unit of the file: m, dm, cm, mm, in, ft, cmu or a number of metres
    #[arg(long, value_parser = parse_units)]
    units: Option<f64>,
    /// The file's up axis: x, y, z, -x, -y or -z
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<Axis>,
}

/// Returns the text for standard output.
pub fn inspect(arguments: &Arguments) -> Result<String> {
    let contents = load(arguments)?;
    if let Some(path) = &arguments.write_map {
        save_map(path, &contents.character)?;
    }
    if arguments.json {
        return Ok(format!("{:#}", to_json(&contents)));
    }
    let mut lines = overview(&contents);
    lines.extend(bone_map(&contents));
    lines.extend(
        arguments
            .write_map
            .iter()
            .map(|path| format!("\nWrote the bone map to {}", path.display())),
    );
    // Names come from the file, and must not be able to steer the terminal.
    Ok(lines.join("\n").replace(|c: char| c.is_control() && c != '\n', "?"))
}

fn load(arguments: &Arguments) -> Result<Contents> {
    let read = |path: &Path| read_input(path, None).map_err(|cause| format!("cannot read {}: {cause}", path.display()));
    let map = arguments
        .map
        .as_deref()
        .map(|map| read(map).map(|bytes| (map.to_string_lossy(), bytes)))
        .transpose()?;

    let options = ReadOptions {
        take: arguments.take.as_deref(),
        body: arguments.body.as_deref(),
        meters_per_unit: arguments.units,
        up: arguments.up,
        map: map.as_ref().map(|(name, bytes)| (&**name, &**bytes)),
        ..ReadOptions::default()
    };
    kinegraph_standard::contents(&arguments.file, &options)
}

/// Never replaces a file, which may hold someone's corrections.
fn save_map(path: &Path, character: &Character) -> Result<()> {
    let text = match &character.creature {
        Some(creature) => kinegraph_motion::creature::write_map(&character.skeleton, creature),
        None => write_map(&character.skeleton, character.humanoid.as_ref()),
    };
    let fail = |cause: std::io::Error| format!("cannot write {}: {cause}; name a new file", path.display());
    let mut file = fs::File::create_new(path).map_err(fail)?;
    Ok(file
        .write_all(text.as_bytes())
        .inspect_err(|_| drop(fs::remove_file(path)))
        .map_err(fail)?)
}

/// How far the upper arms hang below the horizontal at rest, and what such a pose is called.
fn arm_pose(character: &Character) -> Option<(&'static str, f32)> {
    let arm = &character.humanoid.as_ref()?.arms[0];
    let world = character.skeleton.rest_world();
    let upper_arm = world[arm.lower].translation - world[arm.upper].translation;
    let degrees = (-upper_arm.y).atan2(upper_arm.with_y(0.0).length()).to_degrees();
    let name = match degrees {
        ..20.0 => "T-pose",
        ..70.0 => "A-pose",
        _ => "arms down",
    };
    Some((name, degrees.round() + 0.0))
}

fn to_json(
    Contents {
        character,
        clip,
        report,
    }: &Contents,
) -> Value {
    let skeleton = &character.skeleton;
    let appearance = &character.appearance;
    let name = |joint: usize| skeleton.joints[joint].name.as_str();
    let joints = skeleton.joints.iter().zip(skeleton.rest_world()).map(|(joint, world)| {
        json!({"name": joint.name, "parent": joint.parent.map(name), "rest_position": world.translation})
    });
    let humanoid = character.humanoid.as_ref();
    let roles = character.roles();
    let unmapped = unmapped(character);
    let describe = |clip: &Clip| {
        let contacts = clip.contacts.is_some();
        json!({"frames": clip.frame_count(), "fps": clip.fps, "beats": clip.beats, "contacts": contacts})
    };
    let mut json = json!(report);
    json["clip"] = clip.as_ref().map(describe).into();
    json["humanoid"] = humanoid.is_some().into();
    json["creature"] = character
        .creature
        .as_ref()
        .map(kinegraph_motion::Creature::limb_counts)
        .into();
    json["arms"] = arm_pose(character)
        .map(|(pose, degrees)| json!({"pose": pose, "degrees_down": degrees}))
        .into();
    json["map"] = roles.into_iter().map(|(part, joint)| (part, name(joint))).collect();
    json["unmapped"] = unmapped.into_iter().map(name).collect();
    json["joints"] = joints.collect();
    json["meshes"] = appearance
        .meshes
        .iter()
        .map(|it| json!({"name": it.name, "vertices": it.positions.len()}))
        .collect();
    json["materials"] = appearance
        .materials
        .iter()
        .map(|material| material.name.as_str())
        .collect();
    json["textures"] = appearance
        .textures
        .iter()
        .map(|texture| texture.name.as_str())
        .collect();
    json
}

fn unmapped(character: &Character) -> Vec<usize> {
    let roles = character.roles();
    let is_mapped = |joint: &usize| roles.iter().any(|role| role.1 == *joint);
    (0..character.skeleton.joints.len())
        .filter(|joint| !is_mapped(joint))
        .collect()
}

fn row(label: &str, text: impl std::fmt::Display) -> String {
    format!("{label:<11} {text}")
}

fn overview(
    Contents {
        character,
        clip,
        report,
    }: &Contents,
) -> Vec<String> {
    let mut lines = vec![row("Format", &report.format)];
    let findings = [
        ("Units", &report.units),
        ("Up", &report.up),
        ("Facing", &report.facing),
        ("Rest pose", &report.rest_pose),
    ];
    for (label, Finding { value, basis }) in findings.into_iter().filter(|(_, finding)| !finding.value.is_empty()) {
        lines.push(row(label, format!("{value} ({basis})")));
    }
    lines.extend(arm_pose(character).map(|(pose, degrees)| row("Arms", format!("{pose} ({degrees}° down)"))));
    lines.push(row("Joints", character.skeleton.joints.len()));
    let looks = &character.appearance;
    let vertices: usize = looks.meshes.iter().map(|mesh| mesh.positions.len()).sum();
    let meshes = looks.meshes.len();
    let materials = looks.materials.len();
    let textures = looks.textures.len();
    lines.push(row(
        "Meshes",
        format!("{meshes} (vertices {vertices}, materials {materials}, textures {textures})"),
    ));
    lines.extend((!report.bodies.is_empty()).then(|| row("Bodies", report.bodies.join(", "))));
    lines.push(row("Takes", report.takes.len()));
    lines.extend(
        (1..)
            .zip(&report.takes)
            .map(|(n, take)| format!("  {n:>3}  {} ({:.2} s)", take.name, take.seconds)),
    );
    if let (Some(clip), Some(take)) = (clip, &report.take) {
        let fps = (clip.fps * 1000.0).round() / 1000.0;
        let calibration = if report.calibration_frame {
            ", after a calibration frame that is left out"
        } else {
            ""
        };
        lines.push(row(
            "Clip",
            format!("{take}: {} frames at {fps} fps{calibration}", clip.frame_count()),
        ));
        lines.extend(
            clip.beats
                .iter()
                .map(|it| row("Beat", format!("{}: frames {} to {}", it.name, it.start, it.end - 1))),
        );
    }
    lines.extend(report.notes.iter().map(|note| row("Note", note)));
    lines.extend(report.warnings.iter().map(|warning| row("Warning", warning)));
    lines
}

fn bone_map(Contents { character, report, .. }: &Contents) -> Vec<String> {
    let joints = &character.skeleton.joints;
    let list = |some: Vec<usize>| {
        some.iter()
            .map(|&joint| joints[joint].name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    if let Some(creature) = &character.creature {
        let singles = [
            ("root", Vec::from_iter(creature.root)),
            ("hips", vec![creature.hips]),
            ("head", vec![creature.head]),
        ];
        let chains = creature
            .chains()
            .into_iter()
            .map(|(part, chain)| (part, chain.to_vec()));
        let parts = singles
            .into_iter()
            .map(|(part, joints)| (part.to_owned(), joints))
            .chain(chains);
        let mut lines = vec![format!("\nA creature with {}", creature.limb_counts())];
        lines.extend(
            parts
                .filter(|it| !it.1.is_empty())
                .map(|(part, joints)| format!("  {part:<14} {}", list(joints))),
        );
        lines.push(row("Unmapped", list(unmapped(character))));
        return lines;
    }
    let Some(humanoid) = &character.humanoid else {
        let reason = report.not_humanoid.as_deref().unwrap_or_default();
        return vec![
            format!("\nThe rig is not a humanoid: {reason}"),
            row("Unmapped", list((0..joints.len()).collect())),
        ];
    };
    let mut lines = vec!["\nBone map".to_owned()];
    lines.extend(
        humanoid
            .roles()
            .into_iter()
            .map(|(part, joint)| format!("  {part:<24} {}", joints[joint].name)),
    );
    let unmapped = list(humanoid.unmapped(&character.skeleton));
    lines.push(row("Unmapped", if unmapped.is_empty() { "none" } else { &unmapped }));
    lines
}
