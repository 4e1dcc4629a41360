//! Rig files. A take holds the same tables, with keys added.

use glam::{Quat, Vec3, Vec4};

use super::{Control, Parent, Rig, Role, RotationMode};
use crate::Result;
use crate::fields::{self, FORMAT, Fields, key, quoted, row};

const ROLES: [Role; 4] = [Role::Root, Role::Fk, Role::Ik, Role::Pole];
const KEYS: [&str; 12] = [
    "role",
    "joint",
    "parent",
    "parent_joint",
    "orient",
    "orient_weight",
    "aim",
    "rest_position",
    "rest_rotation",
    "rotation_mode",
    "moves",
    "pole_angle",
];
const MAX_CONTROLS: usize = 10_000;

impl Rig {
    /// Reads a rig file. Its names are checked against a character only when it is used.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = fields::decode_toml(bytes)?;
        let document = fields::parse(&text)?;
        let top = Fields::top(&document);
        top.check_format("rig file", FORMAT)?;
        top.allow(&["format", "controls"])?;
        Ok(Self {
            controls: read_controls(&top, &[])?
                .into_iter()
                .map(|(control, _)| control)
                .collect(),
        })
    }

    /// The text of its rig file.
    pub fn write(&self) -> String {
        self.controls
            .iter()
            .fold(format!("format = {FORMAT}\n"), |text, control| {
                text + &write_control(control)
            })
    }
}

/// Each control with its table, which may also hold `other_keys`.
pub(crate) fn read_controls<'a>(top: &Fields<'a>, other_keys: &[&str]) -> Result<Vec<(Control, Fields<'a>)>> {
    let missing = || {
        top.error(
            "controls",
            "there are no controls; each is a table like `[controls.hips]`",
        )
    };
    let controls = top.table("controls")?.ok_or_else(missing)?;
    if controls.keys().count() > MAX_CONTROLS {
        return Err(top.error(
            "controls",
            format!("there are more than the limit of {MAX_CONTROLS} controls"),
        ));
    }
    let read = |name: &str| {
        let table = controls.table(name)?.ok_or_else(missing)?;
        table.allow(&[&KEYS, other_keys].concat())?;
        Ok((read_control(name, &table)?, table))
    };
    controls.keys().map(read).collect()
}

fn read_control(name: &str, table: &Fields) -> Result<Control> {
    let role = table.get("role", "\"root\", \"fk\", \"ik\" or \"pole\"", |value| {
        let text = value.as_str()?.trim();
        ROLES.into_iter().find(|role| role.name().eq_ignore_ascii_case(text))
    })?;
    let plain = Control::new(name, role.unwrap_or(Role::Fk), table.text("joint")?.as_deref());
    let parent = match (table.text("parent")?, table.text("parent_joint")?) {
        (Some(_), Some(_)) => return Err(table.error("parent_joint", "give `parent` or `parent_joint`, not both")),
        (control, joint) => control
            .map(Parent::Control)
            .or(joint.map(Parent::Joint))
            .unwrap_or_default(),
    };
    let fraction = |value| fields::number(value).filter(|weight| (0.0..=1.0).contains(weight));
    let orient = table.text("orient")?;
    let weight = table.get("orient_weight", "a number from 0 to 1", fraction)?;
    let quaternion = |value| {
        fields::array(value)
            .map(Vec4::from)
            .filter(|it| it.length() > 1e-3)
            .map(Quat::from_vec4)
    };
    let mode = |value: &toml_edit::Value| RotationMode::named(value.as_str()?);
    let mode = table.get("rotation_mode", "\"quaternion\" or an order such as \"XYZ\"", mode)?;
    Ok(Control {
        parent,
        orient_weight: weight.map_or(f32::from(orient.is_some()), |weight| weight as f32),
        orient,
        aim: table.text("aim")?,
        rest_position: table
            .get("rest_position", "[x, y, z] in metres", fields::array)?
            .map(Vec3::from),
        rest_rotation: table
            .get("rest_rotation", "a quaternion [x, y, z, w]", quaternion)?
            .unwrap_or_default(),
        rotation_mode: mode.unwrap_or(plain.rotation_mode),
        moves: table.flag("moves")?.unwrap_or(plain.moves),
        pole_angle: table
            .get("pole_angle", "a number of degrees", fields::number)?
            .unwrap_or(0.0) as f32,
        ..plain
    })
}

/// A control's table, without what is at its default.
pub(crate) fn write_control(control: &Control) -> String {
    let (parent, parent_joint) = match &control.parent {
        Parent::World => (None, None),
        Parent::Control(name) => (Some(quoted(name)), None),
        Parent::Joint(name) => (None, Some(quoted(name))),
    };
    let values = [
        Some(quoted(control.role.name())),
        control.joint.as_deref().map(quoted),
        parent,
        parent_joint,
        control.orient.as_deref().map(quoted),
        (control.orient_weight != f32::from(control.orient.is_some())).then(|| control.orient_weight.to_string()),
        control.aim.as_deref().map(quoted),
        control.rest_position.map(|position| row(position.to_array())),
        (control.rest_rotation != Quat::IDENTITY).then(|| row(control.rest_rotation.to_array())),
        control.turns().then(|| quoted(&control.rotation_mode.name())),
        (control.moves == (control.role == Role::Fk)).then(|| control.moves.to_string()),
        (control.pole_angle != 0.0).then(|| control.pole_angle.to_string()),
    ];
    let lines = KEYS
        .iter()
        .zip(values)
        .filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    format!("\n[controls.{}]\n{}", key(&control.name), lines.collect::<String>())
}
