//! `kinegraph schema`: the node declarations as a JSON Schema for graph files.
//!
//! It refuses nothing that `kinegraph check` accepts. packaging/tests/test_schema.py compares the two.

use kinegraph_engine::{Kind, NodeType, Param, Port, Registry, Result, declarations_json};
use serde_json::{Map, Value, json};

use crate::plugins::PluginPaths;
use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    plugins: PluginPaths,
}

pub fn schema(arguments: &Arguments) -> Result<Exit> {
    Ok(console::print(&format!(
        "{:#}\n",
        graph_schema(&arguments.plugins.registry()?)
    )))
}

/// Draft 7 is the one that TOML editors have in common.
fn graph_schema(registry: &Registry) -> Value {
    let declarations = declarations_json(registry);
    let definition = |it: &NodeType| {
        (
            it.name.clone(),
            type_schema(it, &declarations["nodes"][&it.name]["parameters"]),
        )
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Kinegraph graph",
        "type": "object",
        "required": ["format", "nodes"],
        "additionalProperties": false,
        "properties": {
            "format": { "description": "The version of the file's format.", "const": 1 },
            "nodes": {
                "description": "One table for each node. A name holds no dots.",
                "type": "object",
                "minProperties": 1,
                "propertyNames": { "minLength": 1, "not": { "pattern": r"[.\x00-\x1f\x7f-\x9f]" } },
                "additionalProperties": node_schema(registry),
            },
            "groups": {
                "description": "Nodes that are used many times. Each group has its parameters' defaults, and `nodes`.",
                "type": "object",
                "additionalProperties": { "type": "object", "required": ["nodes"] },
            },
        },
        "if": { "not": { "required": ["groups"] } },
        "then": { "properties": { "nodes": { "additionalProperties": { "properties": { "type": known_types(registry) } } } } },
        "definitions": Map::from_iter(registry.types().map(definition)),
    })
}

/// In a graph with groups, any name may be one's.
fn known_types(registry: &Registry) -> Value {
    let names = Vec::from_iter(registry.types().map(|it| &it.name));
    json!({ "anyOf": [{ "enum": names }, { "pattern": r"^[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+$" }] })
}

fn node_schema(registry: &Registry) -> Value {
    let reference = |it: &NodeType| json!({ "$ref": format!("#/definitions/{}", it.name) });
    // A `oneOf` would only say that no type fits. This way an error names the key.
    let rule = |it: &NodeType| {
        let is_this_type = json!({ "required": ["type"], "properties": { "type": { "const": it.name } } });
        json!({ "if": is_this_type, "then": reference(it) })
    };
    json!({
        "type": "object",
        "required": ["type"],
        "properties": {
            "type": {
                "description": "The node's type. A custom one is checked if `kinegraph schema --plugins` was given it.",
                "type": "string",

            },
        },
        "allOf": Vec::from_iter(registry.types().map(rule)),
        "$comment": "`anyOf` always holds. Editors that do not follow `if` take their suggestions from it.",
        "anyOf": Vec::from_iter(registry.types().map(reference).chain([json!({})])),
    })
}

fn type_schema(node_type: &NodeType, declared_params: &Value) -> Value {
    let mut properties = json!({ "type": { "description": node_type.help, "const": node_type.name } });
    let mut required = vec!["type"];
    let mut links = Map::new();
    let mut required_links = Vec::new();
    let mut either = None;
    for port in &node_type.inputs {
        let takes = if port.arity.is_list() {
            "The names of nodes that each give"
        } else {
            "A node that gives"
        };
        properties[&port.name] = json!({ "description": format!("{} {takes} a {}.", port.help, port.value_type.name) });
        links.insert(port.name.clone(), link_schema(port));
        match &port.unless {
            Some(other) => either = Some(json!([{ "required": [port.name] }, { "required": [other] }])),
            None => required_links.extend(port.arity.is_required().then_some(&*port.name)),
        }
    }
    for param in &node_type.params {
        properties[&param.name] = param_schema(param, &declared_params[&param.name]["default"]);
        required.extend(param.required.then_some(&*param.name));
    }
    let mut schema = json!({ "description": node_type.help, "type": "object", "additionalProperties": false });
    if let Some(either) = either {
        schema["oneOf"] = either;
    }
    if let Some(lock) = node_type.lock_param() {
        // A locked node's inputs are not read.
        schema["if"] = json!({ "not": { "required": [lock] } });
        schema["then"] = json!({ "required": required_links, "properties": links });
    } else {
        required.extend(required_links);
        links
            .into_iter()
            .for_each(|(name, link)| merge(&mut properties[&name], link));
    }
    merge(&mut schema, json!({ "required": required, "properties": properties }));
    schema
}

fn link_schema(port: &Port) -> Value {
    let mut link = json!({ "type": "string", "minLength": 1 });
    if port.arity.is_list() {
        let least = u8::from(port.arity.is_required());
        let list = json!({ "type": ["array", "string"], "items": link, "minItems": least });
        merge(&mut link, list);
    }
    link
}

fn param_schema(param: &Param, default: &Value) -> Value {
    let unit = param
        .unit
        .as_ref()
        .map(|unit| format!(" Unit: {unit}."))
        .unwrap_or_default();
    let mut schema = json!({ "description": format!("{}{unit}", param.help) });
    merge(&mut schema, kind_schema(param));
    if !default.is_null() {
        schema["default"] = default.clone();
    }
    schema
}

fn kind_schema(param: &Param) -> Value {
    let in_range = |mut schema: Value| {
        let bounds = param
            .range
            .into_iter()
            .flat_map(|(least, most)| [("minimum", least), ("maximum", most)]);
        bounds
            .filter(|(_, bound)| bound.is_finite())
            .for_each(|(key, bound)| schema[key] = bound.into());
        schema
    };
    let number = in_range(json!({ "type": "number" }));
    let numbers = |least: u8| json!({ "type": "array", "items": number, "minItems": least, "maxItems": 3 });
    match &param.kind {
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Integer => in_range(json!({ "type": "integer" })),
        Kind::Number => number,
        Kind::Text if param.or_number => json!({ "type": ["string", "number"] }),
        Kind::Text => json!({ "type": "string" }),
        Kind::Choice(choices) => {
            json!({ "type": "string", "anyOf": [{ "enum": choices }, { "pattern": format!("^{}$", any_of(choices)) }] })
        }
        Kind::InputFile | Kind::OutputFile if param.extensions.is_empty() => {
            json!({ "type": "string", "pattern": "[^/]$" })
        }
        Kind::InputFile | Kind::OutputFile => {
            json!({ "type": "string", "pattern": format!(r"[^/]\.{}$", any_of(&param.extensions)) })
        }
        Kind::Vector if param.or_number => {
            in_range(json!({ "type": ["array", "number"], "items": number, "minItems": 3, "maxItems": 3 }))
        }
        Kind::Vector => numbers(3),
        Kind::Points => json!({ "type": "array", "items": numbers(2) }),
        Kind::Texts => json!({ "type": ["array", "string"], "items": { "type": "string" } }),
    }
}

/// Matches each word in any letter case, for which JSON Schema's patterns have no flag.
fn any_of(words: &[String]) -> String {
    let matcher = |letter: char| match letter {
        'a'..='z' | 'A'..='Z' => format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase()),
        _ if r"^$\.*+?()[]{}|".contains(letter) => format!(r"\{letter}"),
        _ => letter.into(),
    };
    format!(
        "({})",
        Vec::from_iter(words.iter().map(|word| String::from_iter(word.chars().map(matcher)))).join("|")
    )
}

fn merge(schema: &mut Value, more: Value) {
    if let (Value::Object(schema), Value::Object(more)) = (schema, more) {
        schema.extend(more);
    }
}
