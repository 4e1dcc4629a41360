//! From a plugin's tables to node types like any other.
#![allow(
    unsafe_code,
    reason = "it reads a plugin's tables, which the header says are valid while it does"
)]

use std::ffi::c_void;

use kinegraph_engine::{Arity, Kind, NodeType, Param, Port, Result, Setting};
use kinegraph_sdk::abi::{self, text};

use super::call::Code;
use super::foreign::{array, sized_array};
use crate::values::{CHARACTER, CLIP};

/// # Safety
/// `entry` is the address of a library's `kinegraph_plugin`, and the library is never unloaded.
pub(super) unsafe fn node_types(entry: *const c_void) -> Result<Vec<NodeType>> {
    unsafe {
        let table = std::mem::transmute::<*const c_void, unsafe extern "C" fn() -> *const abi::Plugin>(entry)();
        // Nothing but the version is known to be there until it has been read.
        let version = array(table.cast::<u32>(), 1, "its table")?[0];
        if version != abi::VERSION {
            let ours = abi::VERSION;
            return Err(format!(
                "it has ABI version {version}, and this Kinegraph loads version {ours}; rebuild it with this one's SDK"
            )
            .into());
        }
        if table.cast::<u32>().add(1).read() < abi::size::<abi::Plugin>() {
            return Err("the `size` of its table is too small; set it to the struct's sizeof".into());
        }
        let plugin = &array(table, 1, "its table")?[0];
        match text(plugin.error) {
            error if !error.is_empty() => return Err(error.into()),
            _ if plugin.node_count == 0 => return Err("it declares no nodes".into()),
            _ => {}
        }
        let nodes = sized_array(plugin.nodes, plugin.node_count, "its nodes")?.into_iter();
        nodes
            .map(|node| node_type(node).map_err(|error| format!("{}: {error}", text(node.name)).into()))
            .collect()
    }
}

unsafe fn node_type(node: &abi::Node) -> Result<NodeType> {
    unsafe {
        let code = Code {
            run: node.run.ok_or("it has no `run` function")?,
            data: node.data,
        };
        let mut declared = NodeType::new(&text(node.name), &text(node.help), move |context| code.run(context));
        for input in sized_array(node.inputs, node.input_count, "its inputs")? {
            declared = declared.input(port(input)?);
        }
        for it in sized_array(node.params, node.param_count, "its parameters")? {
            declared = declared.param(param(it).map_err(|error| format!("`{}` {error}", text(it.name)))?);
        }
        for output in sized_array(node.outputs, node.output_count, "its outputs")? {
            let Port {
                name, value_type, help, ..
            } = port(output)?;
            declared = declared.output(&name, value_type, &help);
        }
        Ok(declared)
    }
}

unsafe fn port(port: &abi::Port) -> Result<Port> {
    let (name, help) = unsafe { (text(port.name), text(port.help)) };
    let value_type = match port.value_type {
        abi::CLIP => &CLIP,
        abi::CHARACTER => &CHARACTER,
        other => return Err(format!("`{name}` has the unknown type {other}").into()),
    };
    let arity = match port.links {
        abi::ONE => Arity::Required,
        abi::ONE_OR_NONE => Arity::Optional,
        abi::LIST => Arity::List,
        other => return Err(format!("`{name}` has the unknown `links` {other}").into()),
    };
    Ok(Port {
        arity,
        ..Port::required(&name, value_type, &help)
    })
}

unsafe fn param(param: &abi::Param) -> Result<Param> {
    let [name, help, unit, default_text] =
        [param.name, param.help, param.unit, param.default_text].map(|it| unsafe { text(it) }.into_owned());
    let choices = unsafe { array(param.choices, param.choice_count, "its choices") }?;
    let choices: Vec<String> = choices.iter().map(|&choice| unsafe { text(choice) }.into()).collect();
    let number = param.default_numbers[0];
    let (kind, default) = match param.kind {
        abi::NUMBER => (Kind::Number, Setting::Number(number)),
        abi::INTEGER if number.fract() != 0.0 => {
            return Err(format!("is an integer, but its default is {number}").into());
        }
        abi::INTEGER => (Kind::Integer, Setting::Integer(number as i64)),
        abi::FLAG => (Kind::Flag, Setting::Flag(number != 0.0)),
        abi::VECTOR => (Kind::Vector, Setting::Vector(param.default_numbers)),
        abi::TEXT => (Kind::Text, default_text.into()),
        abi::CHOICE if choices.is_empty() => return Err("is a choice of nothing".into()),
        abi::CHOICE => (Kind::Choice(choices.clone()), default_text.into()),
        abi::FILE => (Kind::InputFile, default_text.into()),
        other => return Err(format!("has the unknown kind {other}").into()),
    };
    let mut declared = Param::new(&name, kind, &help);
    if declared.kind == Kind::InputFile {
        declared = declared.extensions(&Vec::from_iter(choices.iter().map(String::as_str)));
    }
    declared.unit = Some(unit).filter(|unit| !unit.is_empty());
    declared.range = Some((param.least, param.most)).filter(|&range| range != (0.0, 0.0));
    if (param.least..=param.most).is_empty() {
        return Err(format!("has the empty range {} to {}", param.least, param.most).into());
    }
    match param.presence {
        abi::HAS_DEFAULT => Ok(declared.default(default)),
        abi::REQUIRED => Ok(declared),
        abi::OPTIONAL => Ok(declared.optional()),
        other => Err(format!("has the unknown `presence` {other}").into()),
    }
}
