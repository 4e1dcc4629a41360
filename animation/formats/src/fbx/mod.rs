//! FBX. ufbx reads every version and evaluates pivots, rotation orders and pre-rotations; writing is ours.

mod animation;
mod materials;
mod meshes;
mod records;
mod write;

use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3};
use kinegraph_motion::Appearance;
use kinegraph_motion::rotation::basis;
use ufbx::CoordinateAxis;
pub(crate) use write::write;

use crate::budget::Budget;
use crate::error::{Error, Result, ensure, error};
use crate::raw::{Raw, Space};
use crate::read::Request;
use crate::scene::{Kind, Node, Rig, Scene, Skin, depth_first};
use crate::siblings::Folder;
use crate::{Finding, Report, limits};

pub(crate) fn read(mut request: Request, report: &mut Report) -> Result<Raw> {
    let file = load(request.bytes, request.budget)?;
    let version = file.metadata.version;
    let encoding = if file.metadata.ascii { "ASCII" } else { "binary" };
    report.format = format!("FBX {}.{} {encoding}", version / 1000, version % 1000 / 100);
    let mut scene = read_tree(&file)?;
    meshes::read_parts(&file, &mut scene, request.budget, report)?;
    if scene.skins.is_empty() {
        scene.skins.extend(
            file.poses
                .into_iter()
                .filter(|pose| pose.is_bind_pose)
                .map(skin_of_pose),
        );
    }
    scene.spend_on_skins(request.budget)?;
    let default_worlds = scene.rest_worlds();
    let unrotated_worlds = scene.worlds(|node| unrotated(&file.nodes[node]));
    let rest_pose = match (scene.move_to_bind_pose(), scene.skins.is_empty()) {
        (true, _) => Finding::new("bind pose", "the file's default pose differs from it"),
        (false, false) => Finding::new("bind pose", "the file's default pose is the same"),
        (false, true) => Finding::new("default pose", "the file has no bind pose"),
    };
    let rig = scene.rig(report)?;
    let joint_scales = joint_scales(&scene, &rig);
    let meshes = scene.take_meshes(&rig, report);
    let (materials, textures) = match meshes.is_empty() {
        true => Default::default(),
        false => materials::read(&file, &mut request.folder, report),
    };
    // A bare skeleton's rest pose may have to come from its motion.
    let take =
        animation::choose(&file, request.options.take, report)?.filter(|_| request.wants_motion || meshes.is_empty());
    let motion = take
        .map(|take| animation::read(&file, take, &scene, &rig, request.budget, report))
        .transpose()?;
    Ok(Raw {
        rest_pose,
        spare_poses: vec![
            ("default pose", rig.pose(&default_worlds)),
            ("pre-rotations", rig.pose(&unrotated_worlds)),
        ],
        skeleton: rig.skeleton,
        humanoid: None,
        space: Some(space(&file.settings, report)?),
        is_own_export: file.metadata.creator.starts_with(crate::write::MAKER),
        is_capture: meshes.is_empty() && motion.as_ref().is_some_and(|motion| motion.labels.is_none()),
        appearance: Appearance {
            meshes,
            materials,
            textures,
            original: None,
            joint_scales,
        },
        motion,
    })
}

fn joint_scales(scene: &Scene, rig: &Rig) -> Vec<(String, f64)> {
    let worlds = scene.rest_worlds();
    let scales = rig
        .node_of_joint
        .iter()
        .map(|&node| worlds[node].matrix3.determinant().abs().cbrt());
    let named = rig.skeleton.joints.iter().map(|joint| joint.name.clone()).zip(scales);
    named
        .filter(|(_, scale)| (1e-6..1e6).contains(scale) && (scale - 1.0).abs() > 1e-3)
        .collect()
}

pub(crate) fn read_prop(mut request: Request, report: &mut Report) -> Result<(Appearance, Space)> {
    let file = load(request.bytes, request.budget)?;
    Ok((
        static_appearance(&file, &mut request.folder, report)?,
        space(&file.settings, report)?,
    ))
}

/// The meshes of anything that ufbx has read, as they stand in it.
pub(crate) fn static_appearance(file: &ufbx::Scene, folder: &mut Folder, report: &mut Report) -> Result<Appearance> {
    let mut scene = read_tree(file)?;
    meshes::read_parts(file, &mut scene, folder.budget, report)?;
    scene.spend_on_skins(folder.budget)?;
    let (materials, textures) = materials::read(file, folder, report);
    Ok(Appearance {
        meshes: scene.into_static_meshes(),
        materials,
        textures,
        original: None,
        joint_scales: Vec::new(),
    })
}

pub(crate) fn load_options<'a>(file_format: ufbx::FileFormat, budget: &Budget) -> ufbx::LoadOpts<'a> {
    let bounded = || ufbx::AllocatorOpts {
        memory_limit: budget.most(),
        ..Default::default()
    };
    ufbx::LoadOpts {
        temp_allocator: bounded(),
        result_allocator: bounded(),
        file_format,
        // Helpers express Maya's and Max's ways of inheriting scale as plain parenting. They never become joints.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        node_depth_limit: limits::JOINTS as u32,
        use_blender_pbr_material: true,
        ..Default::default()
    }
}

fn load(bytes: &[u8], budget: &Budget) -> Result<ufbx::SceneRoot> {
    records::check_whole(bytes)?;
    let options = load_options(ufbx::FileFormat::Fbx, budget);
    ufbx::load_memory(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), options).map_err(|cause| {
        explain(&cause, budget, |reason| {
            error!("it is not valid FBX ({reason}); it may be damaged or cut short")
        })
    })
}

/// ufbx's error in our words. `invalid` words one that is not about a limit.
pub(crate) fn explain(cause: &ufbx::Error, budget: &Budget, invalid: impl Fn(&str) -> Error) -> Error {
    match cause.type_ {
        ufbx::ErrorType::MemoryLimit => Error(budget.refusal()),
        ufbx::ErrorType::OutOfMemory => error!("there is not enough memory to read it"),
        ufbx::ErrorType::NodeDepthLimit => error!("its nodes nest deeper than the limit of {}", limits::JOINTS),
        _ => invalid(format!("{} {}", cause.description, cause.info()).trim()),
    }
}

fn space(settings: &ufbx::SceneSettings, report: &mut Report) -> Result<Space> {
    let vector = |axis: CoordinateAxis| match axis {
        CoordinateAxis::PositiveX => Vec3::X,
        CoordinateAxis::NegativeX => Vec3::NEG_X,
        CoordinateAxis::PositiveY => Vec3::Y,
        CoordinateAxis::NegativeY => Vec3::NEG_Y,
        CoordinateAxis::PositiveZ => Vec3::Z,
        CoordinateAxis::NegativeZ => Vec3::NEG_Z,
        CoordinateAxis::Unknown => Vec3::ZERO,
    };
    let [right, up, front] = [settings.axes.right, settings.axes.up, settings.axes.front].map(vector);
    if up.cross(front).dot(right) < 0.0 {
        report.warn("it declares left-handed axes, but was read as right-handed; check that it is not mirrored");
    }
    ensure!(
        (1e-9..1e9).contains(&settings.unit_meters),
        "it declares a unit of {} m",
        settings.unit_meters
    );
    Ok(Space {
        meters_per_unit: settings.unit_meters,
        to_y_up: basis(up.cross(front), up.normalize_or(Vec3::Y)).conjugate(),
    })
}

/// A node's index in the scene.
fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// ufbx moves a node's bone or mesh onto its scale helper, if it makes one.
fn is_bone(node: &ufbx::Node) -> bool {
    !node.is_scale_helper && node.scale_helper.as_deref().unwrap_or(node).bone.is_some()
}

/// The node of the file that this one is, or helps.
fn owner(node: &ufbx::Node) -> &ufbx::Node {
    node.parent.as_deref().filter(|_| node.is_scale_helper).unwrap_or(node)
}

fn read_tree(file: &ufbx::Scene) -> Result<Scene> {
    limits::check_nodes(file.nodes.len())?;
    let read_node = |node: &ufbx::Node| {
        let is_gadget =
            node.camera.is_some() || node.light.is_some() || node.attrib_type == ufbx::ElementType::CameraSwitcher;
        let kind = match is_bone(node) {
            _ if node.is_root || node.is_scale_helper || is_gadget => Kind::NeverJoint,
            true => Kind::Bone,
            false => Kind::Plain,
        };
        let parent = node.parent.as_deref().map(index_of);
        let is_keys = |link: &ufbx::Connection| link.src.type_ == ufbx::ElementType::AnimValue;
        let is_animated = node.element.connections_dst.iter().any(is_keys);
        Node {
            is_animated,
            name: node.element.name.to_string(),
            parent,
            local: transform(&node.local_transform),
            kind,
        }
    };
    let children: Vec<_> = file
        .nodes
        .into_iter()
        .map(|it| it.children.into_iter().map(index_of).collect())
        .collect();
    let order = depth_first(&[index_of(&file.root_node)], &children)?;
    Ok(Scene {
        nodes: file.nodes.into_iter().map(read_node).collect(),
        order,
        ..Scene::default()
    })
}

fn skin_of_pose(pose: &ufbx::Pose) -> Skin {
    let binding = |bone: &ufbx::BonePose| (index_of(&bone.bone_node), matrix(&bone.bone_to_world).inverse());
    let (nodes, inverse_binds) = pose.bone_poses.iter().map(binding).unzip();
    Skin {
        nodes,
        inverse_binds,
        bind_space: Some(DAffine3::IDENTITY),
    }
}

/// A bone with its rotation channels at zero, which is how Mixamo and most Maya rigs rest.
fn unrotated(node: &ufbx::Node) -> DAffine3 {
    let local = &node.local_transform;
    if !is_bone(node) {
        return transform(local);
    }
    let rotation = |name: &str| {
        let degrees = ufbx::find_prop(&node.element.props, name)
            .map(|it| it.value_vec4)
            .unwrap_or_default();
        DQuat::from_euler(
            EulerRot::ZYX,
            degrees.z.to_radians(),
            degrees.y.to_radians(),
            degrees.x.to_radians(),
        )
    };
    let rotation = rotation("PreRotation") * rotation("PostRotation").conjugate();
    DAffine3::from_scale_rotation_translation(vector(local.scale), rotation, vector(local.translation))
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn transform(transform: &ufbx::Transform) -> DAffine3 {
    matrix(&ufbx::transform_to_matrix(transform))
}
