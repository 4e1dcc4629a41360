//! Prop: a static mesh at a placement.

use glam::{EulerRot, Quat, Vec3};
use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::Transform;
use kinegraph_motion::guide::{Part, Prop};

use super::source;
use crate::guides::{FARTHEST, vector};
use crate::stored;
use crate::values::PROP;

/// A prop whose longest side is outside these metres was probably saved in other units.
const USUAL_SIZE: std::ops::Range<f32> = 0.01..40.0;

pub(super) fn node() -> NodeType {
    let position = "Where its origin is: in the shot, or from the part that it is attached to.";
    let attach = "The part that carries it. `position` and `rotation` then count from the palm, or from between the \
                  hip joints, in the axes of a T-pose with the palms down.";
    let node = NodeType::new("Prop", "Loads a static mesh to stand on, sit on, touch or carry.", run)
        .param(Param::input_file("path", "A glTF, GLB, OBJ or FBX file."))
        .param(
            Param::vector("position", position)
                .unit("metres")
                .range(-FARTHEST, FARTHEST)
                .default([0.0; 3]),
        )
        .param(
            Param::vector("rotation", "About X, then Y, then Z.")
                .unit("degrees")
                .default([0.0; 3]),
        )
        .param(
            Param::vector("scale", "Along its own axes.")
                .or_number()
                .range(1e-6, 1e6)
                .default([1.0; 3]),
        )
        .param(Param::choice("attach", &Part::ALL.map(Part::name), attach).optional())
        .output("prop", &PROP, "For Reach, Contact and Preview.");
    source::with_space(node, "the file's own, or metres and y for OBJ").saved_as(
        "path",
        stored::EXTENSION,
        stored::write_prop,
    )
}

fn run(context: &Context) -> Result<()> {
    let prop = match stored::load(context, stored::read_prop)? {
        Some(prop) => prop,
        None => Prop {
            appearance: source::read(context, kinegraph_formats::read_prop)?.0,
            attach: None,
        },
    };
    let [x, y, z] = context
        .vector("rotation")?
        .map(|degrees| (degrees % 360.0).to_radians() as f32);
    let place = Transform::new(vector(context, "position")?, Quat::from_euler(EulerRot::ZYX, z, y, x));
    let attach = context.text("attach").ok().and_then(Part::named).or(prop.attach);
    let prop = Prop {
        attach,
        ..prop.placed(vector(context, "scale")?, place)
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
            context.text("path")?
        ));
    }
    context.output("prop", prop)
}
