//! Prop: a static mesh at a placement.

use glam::{EulerRot, Quat, Vec3};
use kinegraph_engine::{Context, InputFile, NodeType, Result, parameters};
use kinegraph_formats::{ReadOptions, read_prop};
use kinegraph_motion::Transform;
use kinegraph_motion::guide::{Part, Prop};

use super::source;
use crate::guides::{MAX_METRES, parts, vector};
use crate::stored;
use crate::values::PROP;

/// A prop whose longest side is outside these metres was probably saved in other units.
const USUAL_SIZE: std::ops::Range<f32> = 0.01..40.0;

parameters! {
    struct Settings {
        /// A glTF, GLB, OBJ or FBX file.
        path: InputFile,
        /// What a prompt calls it. Default: the file's name.
        name: Option<String>,
        /// Where its origin is: in the shot, or from the part that it is attached to.
        #[param(unit("metres"), range(-MAX_METRES, MAX_METRES), default([0.0; 3]))]
        position: [f64; 3],
        /// About X, then Y, then Z.
        #[param(unit("degrees"), default([0.0; 3]))]
        rotation: [f64; 3],
        /// Along its own axes.
        #[param(or_number(), range(1e-6, 1e6), default([1.0; 3]))]
        scale: [f64; 3],
        /// The part that carries it. `position` and `rotation` then count from the palm, or from between the hip
        /// joints, in the axes of a T-pose with the palms down.
        attach: Option<Part> as parts(),
    }
}

pub(super) fn declare() -> NodeType {
    let node = NodeType::typed("Prop", "Loads a static mesh to stand on, sit on, touch or carry.", run)
        .output("prop", &PROP, "For Diffuse, Reach, Contact, Preview and Export.")
        .saved_as("path", stored::EXTENSION, stored::write_prop);
    source::with_space(node)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let path = &*settings.path;
    let prop = match stored::load(context, path, stored::read_prop)? {
        Some(prop) => prop,
        None => Prop {
            appearance: source::read(context, path, ReadOptions::default(), read_prop)?.0,
            attach: None,
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        },
    };
    let [x, y, z] = settings.rotation.map(|degrees| (degrees % 360.0).to_radians() as f32);
    let place = Transform::new(vector(settings.position), Quat::from_euler(EulerRot::ZYX, z, y, x));
    let prop = Prop {
        attach: settings.attach.or(prop.attach),
        name: settings.name.unwrap_or_else(|| prop.name.clone()),
        ..prop.placed(vector(settings.scale), place)
    };

    let points = prop.appearance.meshes.iter().flat_map(|mesh| &mesh.positions);
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| {
        (low.min(point), high.max(point))
    });
    context.note(format!("it spans {low:.2} to {high:.2} m"));
    let side = (high - low).max_element();
    if !USUAL_SIZE.contains(&side) {
        context.warn(format!(
            "{} is {side:.3} m across; if that is wrong, set `units` or `scale`",
            path.display()
        ));
    }
    context.output("prop", prop)
}
