//! What the kernels take for granted in a value that no reader of ours made.

use kinegraph_engine::Result;
use kinegraph_motion::guide::{Kind, Path};
use kinegraph_motion::{Appearance, Character, Clip, Mesh, SelfContact, Transform};

const MAX_JOINTS: usize = 10_000;
/// Squares and sums of larger coordinates would overflow.
const MAX_METRES: f32 = 1e9;
const RATES: std::ops::RangeInclusive<f64> = 0.001..=10_000.0;

fn is_usable(transform: &Transform) -> bool {
    transform.translation.length() < MAX_METRES && (transform.rotation.length() - 1.0).abs() < 0.1
}

/// Its character has been checked already.
pub(super) fn check_clip(clip: &Clip) -> Result<()> {
    if !RATES.contains(&clip.fps) {
        return Err(format!(
            "its frame rate is {:e}, and must be from {} to {}",
            clip.fps,
            RATES.start(),
            RATES.end()
        )
        .into());
    }
    if let Some(index) = clip.locals.iter().position(|local| !is_usable(local)) {
        let frame = index / clip.joint_count();
        let joint = &clip.character.skeleton.joints[index % clip.joint_count()];
        return Err(format!("joint `{}` at frame {frame} is not a usable number", joint.name).into());
    }
    if clip.contacts.as_ref().is_some_and(|it| it.len() != clip.frame_count()) {
        return Err("its contact labels do not match its frames".into());
    }
    let is_timed = |contact: &SelfContact| (contact.end - contact.start).is_finite() && contact.spot.is_finite();
    if !(clip.marks.self_contacts.iter().all(is_timed) && clip.marks.events.iter().all(|it| it.at.is_finite())) {
        return Err("its events or self-contacts are damaged".into());
    }
    match clip.guides.iter().find(|guide| !is_sound(&guide.kind)) {
        Some(guide) => Err(format!("its guide `{}` is damaged", guide.name).into()),
        None => Ok(()),
    }
}

fn is_sound(guide: &Kind) -> bool {
    let is_near = |point: &glam::Vec3| point.length() < MAX_METRES;
    match guide {
        Kind::Path(Path {
            points,
            tangents,
            times,
            headings,
            start,
            end,
            ..
        }) => {
            let lengths = [tangents.len(), times.len(), headings.len()];
            !points.is_empty()
                && lengths.iter().all(|&length| length == 0 || length == points.len())
                && points.iter().chain(tangents).all(is_near)
                && times.is_sorted()
                && times.iter().chain([start]).chain(end).all(|time| time.is_finite())
                && headings.iter().all(|heading| heading.is_finite())
        }
        Kind::Pose(pose) => {
            let (character, locals) = pose.source();
            check_character(character).is_ok()
                && locals.len() == character.skeleton.joints.len()
                && locals.iter().chain(&pose.place).all(is_usable)
                && pose.at.is_finite()
        }
        Kind::Reach(reach) => {
            [&reach.position]
                .into_iter()
                .chain(&reach.normal)
                .chain(&reach.facing)
                .all(is_near)
                && (reach.end - reach.start).is_finite()
        }
    }
}

/// Fails unless parents come first, every number is finite, and every index points at something.
pub fn check_character(character: &Character) -> Result<()> {
    let Character {
        skeleton,
        humanoid,
        creature,
        appearance,
    } = character;
    let joints = skeleton.joints.len();
    if joints == 0 {
        return Err("the character has no joints".into());
    }
    if joints > MAX_JOINTS {
        return Err(format!("the character has more than the limit of {MAX_JOINTS} joints").into());
    }
    for (index, joint) in skeleton.joints.iter().enumerate() {
        if joint.parent.is_some_and(|parent| parent >= index) {
            return Err(format!("joint `{}` does not come after its parent", joint.name).into());
        }
        if !(joint.rest.translation.is_finite() && joint.rest.rotation.is_finite()) {
            return Err(format!("the rest pose of joint `{}` is not finite", joint.name).into());
        }
    }
    if let Some(humanoid) = humanoid {
        let leaders = humanoid
            .ik
            .iter()
            .chain(&humanoid.attached)
            .map(|follower| follower.leader);
        if humanoid
            .roles()
            .into_iter()
            .map(|(_, joint)| joint)
            .chain(leaders)
            .any(|joint| joint >= joints)
        {
            return Err("the bone map names a joint that the character does not have".into());
        }
    }
    if let Some((_, fault)) = creature.as_ref().and_then(|it| it.conflict(skeleton)) {
        return Err(fault.into());
    }
    check_appearance(appearance, joints)
}

pub(super) fn check_appearance(appearance: &Appearance, joints: usize) -> Result<()> {
    let textures = appearance
        .materials
        .iter()
        .flat_map(|it| [it.base_color_texture, it.normal_texture, it.emissive_texture]);
    if textures.flatten().any(|texture| texture >= appearance.textures.len()) {
        return Err("a material names a texture that is not there".into());
    }
    match appearance
        .meshes
        .iter()
        .find_map(|mesh| Some((mesh, mesh_fault(mesh, joints, appearance)?)))
    {
        Some((mesh, fault)) => Err(format!("mesh `{}` has {fault}", mesh.name).into()),
        None => Ok(()),
    }
}

fn mesh_fault(mesh: &Mesh, joints: usize, appearance: &Appearance) -> Option<&'static str> {
    let vertices = mesh.positions.len();
    let lengths = [
        mesh.normals.len(),
        mesh.uvs.len(),
        mesh.joints.len(),
        mesh.weights.len(),
        mesh.colors.len(),
    ];
    let moved = mesh
        .morphs
        .iter()
        .flat_map(|morph| &morph.offsets)
        .map(|(vertex, _)| vertex);
    if lengths.iter().any(|&length| length != 0 && length != vertices) || mesh.joints.len() != mesh.weights.len() {
        Some("attributes of different lengths")
    } else if !mesh.positions.iter().all(|position| position.length() < MAX_METRES) {
        Some("a vertex that is not finite")
    } else if mesh
        .triangles
        .iter()
        .flatten()
        .chain(moved)
        .any(|&vertex| vertex as usize >= vertices)
    {
        Some("an index beyond its vertices")
    } else if mesh.joints.iter().flatten().any(|&joint| usize::from(joint) >= joints) {
        Some("a vertex bound to a joint that is not there")
    } else if mesh
        .material
        .is_some_and(|material| material >= appearance.materials.len())
    {
        Some("a material that is not there")
    } else {
        None
    }
}
