//! Choosing one body from a file that has several, and leaving the others out.

use glam::Vec4;
use kinegraph_motion::humanoid::{Performer, performers, skin_centres};
use kinegraph_motion::rotation::log;
use kinegraph_motion::{Humanoid, Mesh, Transform};

use crate::Report;
use crate::error::{Result, ensure, error};
use crate::raw::Raw;

/// The map of the chosen body, if the file has several skeletons. By default it is the one that moves most.
pub(super) fn choose(raw: &mut Raw, wanted: Option<&str>, report: &mut Report) -> Result<Option<Humanoid>> {
    let mut found = performers(&raw.skeleton);
    let centres = skin_centres(raw.skeleton.joints.len(), &raw.appearance.meshes);
    let skinned = |it: &Performer| {
        it.humanoid
            .roles()
            .iter()
            .filter(|role| centres[role.1].is_some())
            .count()
    };
    let merits: Vec<(f32, usize)> = found.iter().map(|it| (movement(raw, it), skinned(it))).collect();
    // A skeleton in the very place of a better one only carries that body's clothes.
    let is_copy = |at: usize| {
        let is_better = |other: usize| (merits[other], at) > (merits[at], other);
        merits[at].1 > 0 && (0..found.len()).any(|it| is_better(it) && coincide(raw, &found[it], &found[at]))
    };
    let bodies: Vec<usize> = (0..found.len()).filter(|&at| !is_copy(at)).collect();
    let name = |&at: &usize| raw.skeleton.joints[found[at].top].name.clone();
    let names: Vec<String> = bodies.iter().map(name).collect();
    let chosen = match wanted {
        Some(wanted) if names.len() > 1 => {
            let numbered = wanted.parse::<usize>().ok().filter(|it| (1..=names.len()).contains(it));
            let named = names
                .iter()
                .position(|name| name == wanted)
                .or(numbered.map(|it| it - 1));
            Some(named.ok_or_else(|| error!("it has no body `{wanted}`; its bodies are `{}`", names.join("`, `")))?)
        }
        _ => {
            ensure!(
                wanted.is_none_or(|it| it == "1"),
                "it has only one body, so leave `body` out"
            );
            let livelier = |best: usize, next: usize| {
                if merits[bodies[next]].0 > merits[bodies[best]].0 {
                    next
                } else {
                    best
                }
            };
            (0..bodies.len()).reduce(livelier)
        }
    };
    let Some(chosen) = chosen else { return Ok(None) };
    let is_other = |it: &&Performer| it.top != found[bodies[chosen]].top;
    let is_clothing = |it: &Performer| {
        bodies.iter().all(|&body| found[body].top != it.top) && coincide(raw, it, &found[bodies[chosen]])
    };
    let others: Vec<usize> = found
        .iter()
        .filter(is_other)
        .filter(|it| !is_clothing(it))
        .map(|it| it.top)
        .collect();
    let humanoid = found.swap_remove(bodies[chosen]).humanoid;
    if names.len() == 1 {
        return Ok(Some(humanoid));
    }
    if wanted.is_none() {
        let list = names.join("`, `");
        report.warn(format!(
            "read `{}`, one of {} bodies (`{list}`); set `body` to choose",
            names[chosen],
            names.len()
        ));
    }
    report.bodies = names;
    let new_indices = remove_branches(raw, &others);
    Ok(Some(humanoid.reindexed(|joint| new_indices[joint].unwrap_or_default())))
}

fn coincide(raw: &Raw, one: &Performer, other: &Performer) -> bool {
    let world = raw.skeleton.rest_world();
    let tolerance = 0.05 * one.humanoid.leg_length(&world);
    let ends = |it: &Performer| {
        it.humanoid
            .segments()
            .into_iter()
            .map(|(_, end)| world[end].translation)
    };
    ends(one).zip(ends(other)).all(|(a, b)| a.distance(b) < tolerance)
}

/// The radians that its joints turn, and the leg lengths that they shift, over the take.
fn movement(raw: &Raw, performer: &Performer) -> f32 {
    let leg_length = performer.humanoid.leg_length(&raw.skeleton.rest_world());
    let joints = performer.humanoid.roles();
    let poses: Vec<&[Transform]> = raw.sampled_poses(200).collect();
    let step = |from: Transform, to: Transform| {
        log(to.rotation * from.rotation.conjugate()).length() + from.translation.distance(to.translation) / leg_length
    };
    let steps = poses
        .windows(2)
        .flat_map(|at| joints.iter().map(|role| step(at[0][role.1], at[1][role.1])));
    // Rounding noise is no movement.
    steps.filter(|&step| step > 1e-4).sum::<f32>() + 0.0
}

/// Removes these joints with all that hangs from them, and their skin. Gives each old joint's new index.
fn remove_branches(raw: &mut Raw, tops: &[usize]) -> Vec<Option<usize>> {
    let mut new_indices: Vec<Option<usize>> = Vec::new();
    let mut kept = 0;
    for (index, joint) in raw.skeleton.joints.iter().enumerate() {
        let stays = !tops.contains(&index) && joint.parent.is_none_or(|parent| new_indices[parent].is_some());
        new_indices.push(stays.then_some(kept));
        kept += usize::from(stays);
    }
    let mut stays = new_indices.iter().map(Option::is_some).cycle();
    raw.skeleton.joints.retain(|_| stays.next() == Some(true));
    let motion = raw.motion.iter_mut().map(|motion| &mut motion.locals);
    for poses in motion.chain(raw.spare_poses.iter_mut().map(|(_, pose)| pose)) {
        poses.retain(|_| stays.next() == Some(true));
    }
    for joint in &mut raw.skeleton.joints {
        joint.parent = joint.parent.and_then(|parent| new_indices[parent]);
    }
    raw.appearance.meshes.retain_mut(|mesh| keep_skin(mesh, &new_indices));
    // The file still holds the others.
    raw.appearance.original = None;
    new_indices
}

/// Whether any of the mesh is left.
fn keep_skin(mesh: &mut Mesh, new_indices: &[Option<usize>]) -> bool {
    let owner = |(joints, weights): (&[u16; 4], &[f32; 4])| usize::from(joints[Vec4::from(*weights).max_position()]);
    let owners = mesh.joints.iter().zip(&mesh.weights).map(owner);
    let stays: Vec<bool> = owners.map(|joint| new_indices[joint].is_some()).collect();
    mesh.triangles
        .retain(|corners| corners.iter().all(|&corner| stays.get(corner as usize) == Some(&true)));
    // A vertex of another body in a shared mesh is in no triangle now, and is put where it measures nothing.
    let Some(spare) = stays.iter().position(|&stays| stays) else {
        return false;
    };
    for vertex in (0..stays.len()).filter(|&vertex| !stays[vertex]) {
        mesh.positions[vertex] = mesh.positions[spare];
        mesh.joints[vertex] = mesh.joints[spare];
        mesh.weights[vertex] = mesh.weights[spare];
    }
    for joint in mesh.joints.as_flattened_mut() {
        *joint = new_indices[usize::from(*joint)].unwrap_or_default() as u16;
    }
    true
}
