//! Declarations as JSON, from which editors build their panels.

use serde_json::{Map, Value, json};

use super::{Effect, Kind, NodeType, Param, Port, Registry, Setting};

/// Every type's declaration, as `{"nodes": {"<name>": ...}}`.
pub fn declarations_json(registry: &Registry) -> Value {
    json!({ "nodes": Map::from_iter(registry.types().map(|it| (it.name.clone(), as_json(it)))) })
}

fn as_json(node_type: &NodeType) -> Value {
    let input = |port: &Port| {
        let required = port.arity.is_required();
        let list = port.arity.is_list();
        (
            port.name.clone(),
            json!({ "type": port.value_type.name, "required": required, "list": list, "help": port.help }),
        )
    };
    let output = |port: &Port| {
        (
            port.name.clone(),
            json!({ "type": port.value_type.name, "help": port.help }),
        )
    };
    json!({
        "help": node_type.help,
        "effect": match node_type.effect {
            Effect::None => "none",
            Effect::Files => "files",
            Effect::External => "external",
        },
        "inputs": Map::from_iter(node_type.inputs.iter().map(input)),
        "parameters": Map::from_iter(node_type.params.iter().map(|param| (param.name.clone(), param_json(param)))),
        "outputs": Map::from_iter(node_type.outputs.iter().map(output)),
    })
}

/// An infinite bound becomes `null`, like everything else that does not apply.
fn param_json(param: &Param) -> Value {
    let default = param.default.as_ref().map(|default| match default {
        Setting::Flag(flag) => json!(flag),
        Setting::Integer(integer) => json!(integer),
        Setting::Number(number) => json!(number),
        Setting::Text(text) => json!(text),
        Setting::Vector(vector) => json!(vector),
        Setting::Points(points) => json!(points),
        Setting::Texts(texts) => json!(texts),
    });
    json!({
        "type": param.kind.name(),
        "required": param.required,
        "default": default,
        "unit": param.unit,
        "minimum": param.range.map(|(least, _)| least),
        "maximum": param.range.map(|(_, most)| most),
        "choices": if let Kind::Choice(choices) = &param.kind { Some(choices) } else { None },
        "extensions": Some(&param.extensions).filter(|extensions| !extensions.is_empty()),
        "help": param.help,
    })
}
