//! A host's own rig.

use std::collections::HashSet;

use kinegraph_formats::{Contents, adopt};
use kinegraph_motion::heading::ground_frame;
use kinegraph_motion::humanoid::{detect, write_map};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Appearance, Character, Joint, Skeleton, Transform};
use serde_json::{Value, json};

use super::meshes::Skin;
use crate::edge::transforms::{self, Space};
use crate::edge::{Buffer, Failure, Handle, Items, Out, OutText, Result, Status, Text, guard};

/// How a supplied rig became a character.
#[derive(Default)]
struct Adoption {
    home: Transform,
    notes: Vec<String>,
}

/// With no rest pose yet.
fn hierarchy(names: &[Text], parents: &[i32]) -> Result<Skeleton> {
    let mut seen = HashSet::new();
    let mut joints = Vec::new();
    for (index, (name, &parent)) in names.iter().zip(parents).enumerate() {
        let name = name.get("name")?;
        let parent = usize::try_from(parent).ok();
        if name.is_empty() || !seen.insert(name) {
            return Err(Failure::argument(format!(
                "joint {index} needs a name of its own, not {name:?}"
            )));
        }
        if parent.is_some_and(|parent| parent >= index) {
            return Err(Failure::argument(format!("joint `{name}` must come after its parent")));
        }
        joints.push(Joint {
            name: name.into(),
            parent,
            rest: Transform::IDENTITY,
        });
    }
    if joints.is_empty() {
        Err(Failure::argument("a character needs at least one joint"))
    } else {
        Ok(Skeleton { joints })
    }
}

/// From shot space to where the rig stood.
fn home(character: &Character, supplied_world: &[Transform], was_posed_anew: bool) -> Transform {
    let Some(humanoid) = &character.humanoid else {
        return Transform::IDENTITY;
    };
    let anchor = |world: &[Transform]| {
        if was_posed_anew {
            ground_frame(character, world)
        } else {
            world[humanoid.hips]
        }
    };
    let home = anchor(supplied_world) * anchor(&character.skeleton.rest_world()).inverse();
    let is_rounding = home.translation.length() < 1e-5 && home.rotation.xyz().length() < 1e-5;
    if is_rounding { Transform::IDENTITY } else { home }
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_new(
    names: Items<Text>,
    parents: Items<i32>,
    rest: Items<f32>,
    joint_count: usize,
    space: Space,
    skin: Items<Skin>,
    bone_map: Text,
    out: Out<Handle<Character>>,
) -> Status {
    guard(|| {
        let mut skeleton = hierarchy(names.get("names", joint_count)?, parents.get("parents", joint_count)?)?;
        let rest = space.localise(&skeleton, transforms::read(&rest, "rest", joint_count)?)?;
        skeleton
            .joints
            .iter_mut()
            .zip(rest)
            .for_each(|(joint, rest)| joint.rest = rest);
        let supplied_world = skeleton.rest_world();
        let mesh = skin
            .sized("skin")?
            .map(|skin| skin.mesh(joint_count))
            .transpose()?
            .flatten();
        let appearance = Appearance {
            meshes: Vec::from_iter(mesh),
            ..Appearance::default()
        };
        let adopted = adopt(skeleton, appearance, bone_map.optional("bone_map")?);
        let Contents {
            character, mut report, ..
        } = adopted.map_err(|error| Failure::argument(error.to_string()))?;
        let was_posed_anew = report.rest_pose.value != "rest pose";
        let home = home(&character, &supplied_world, was_posed_anew);
        report.notes.extend(
            was_posed_anew.then(|| format!("{}, so a {} stands in", report.rest_pose.basis, report.rest_pose.value)),
        );
        report
            .notes
            .extend((home != Transform::IDENTITY).then(|| "it was moved to stand at the origin, facing +Z".into()));
        out.give_with(
            character,
            Adoption {
                home,
                notes: report.notes,
            },
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_mannequin(out: Out<Handle<Character>>) -> Status {
    guard(|| out.give(mannequin()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_describe(character: Handle<Character>, out: OutText) -> Status {
    guard(|| {
        let adoption = character.remark::<Adoption>().unwrap_or_default();
        let character = character.get()?;
        let skeleton = &character.skeleton;
        let humanoid = character.humanoid.as_ref();
        let roles = humanoid.into_iter().flat_map(|humanoid| humanoid.roles());
        let problem = character
            .require_humanoid()
            .err()
            .map(|general| detect(skeleton).err().unwrap_or(general).reason);
        out.json(&json!({
            "names": Value::from_iter(skeleton.joints.iter().map(|joint| &*joint.name)),
            "parents": Value::from_iter(skeleton.joints.iter().map(|joint| joint.parent.map_or(-1, |it| it as i64))),
            "problem": problem,
            "roles": Value::from_iter(roles.map(|(role, joint)| (role, &*skeleton.joints[joint].name))),
            "map": write_map(skeleton, humanoid),
            "home": transforms::flatten(&[adoption.home]),
            "notes": adoption.notes,
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_joint_count(character: Handle<Character>, out: Out<usize>) -> Status {
    guard(|| out.set(character.get()?.skeleton.joints.len()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_character_rest(
    character: Handle<Character>,
    space: Space,
    floats: Buffer<f32>,
    count: usize,
) -> Status {
    guard(|| {
        let skeleton = &character.get()?.skeleton;
        floats.fill(count, &space.express(skeleton, &skeleton.rest_local())?)
    })
}
