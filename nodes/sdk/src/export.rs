//! What [`crate::plugin!`] hands to the host. A panic that left an `extern "C"` function would abort the host.
#![allow(unsafe_code, reason = "the host calls in here")]

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::abi::{self, Arena};
use crate::{Call, Node, Param, Port, Result};

#[cfg(panic = "abort")]
compile_error!("a plugin needs `panic = \"unwind\"`, or a panic in it would end the editor that loaded it");

type Run = fn(&Call) -> Result<()>;

/// The tables last for the life of the process, as the library does.
pub fn plugin(declarations: &[fn() -> Node]) -> *const abi::Plugin {
    // Being reachable from a static keeps them out of a leak checker's report.
    static TABLES: AtomicPtr<Arena> = AtomicPtr::new(std::ptr::null_mut());
    let arena = Box::leak(Box::<Arena>::default());
    TABLES.store(arena, Ordering::Relaxed);
    let (nodes, error) = match catch_unwind(|| Vec::from_iter(declarations.iter().map(|declare| declare()))) {
        Ok(nodes) => (Vec::from_iter(nodes.iter().map(|it| node(it, arena))), String::new()),
        Err(panic) => (Vec::new(), describe(&*panic)),
    };
    let plugin = abi::Plugin {
        abi_version: abi::VERSION,
        size: abi::size::<abi::Plugin>(),
        node_count: nodes.len(),
        nodes: arena.items(nodes),
        error: arena.text(&error),
    };
    arena.items([plugin])
}

fn node(node: &Node, arena: &mut Arena) -> abi::Node {
    let [inputs, outputs] = [&node.inputs, &node.outputs].map(|it| Vec::from_iter(it.iter().map(|it| port(it, arena))));
    let params = Vec::from_iter(node.params.iter().map(|it| param(it, arena)));
    abi::Node {
        size: abi::size::<abi::Node>(),
        name: arena.text(&node.name),
        help: arena.text(&node.help),
        input_count: inputs.len(),
        inputs: arena.items(inputs),
        param_count: params.len(),
        params: arena.items(params),
        output_count: outputs.len(),
        outputs: arena.items(outputs),
        run: Some(run),
        data: arena.items::<Run>([node.run]).cast(),
    }
}

fn port(port: &Port, arena: &mut Arena) -> abi::Port {
    let name = arena.text(&port.name);
    let help = arena.text(&port.help);
    abi::Port {
        size: abi::size::<abi::Port>(),
        name,
        help,
        value_type: port.value_type,
        links: port.links,
    }
}

fn param(param: &Param, arena: &mut Arena) -> abi::Param {
    let choices = Vec::from_iter(param.choices.iter().map(|choice| arena.text(choice)));
    abi::Param {
        size: abi::size::<abi::Param>(),
        name: arena.text(&param.name),
        help: arena.text(&param.help),
        kind: param.kind,
        presence: param.presence,
        unit: arena.text(&param.unit),
        least: param.range.0,
        most: param.range.1,
        default_numbers: param.default_numbers,
        default_text: arena.text(&param.default_text),
        choice_count: choices.len(),
        choices: arena.items(choices),
    }
}

unsafe extern "C" fn run(call: *const abi::Call, data: *const c_void) -> i32 {
    let (call, run) = unsafe { (Call(&*call), *data.cast::<Run>()) };
    let outcome = catch_unwind(AssertUnwindSafe(|| run(&call).map_err(|error| error.to_string())));
    let fault = outcome.unwrap_or_else(|panic| Err(describe(&*panic))).err();
    fault
        .inspect(|message| call.report(abi::ERROR, message))
        .is_none()
        .into()
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let message = panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| Some(panic.downcast_ref::<String>()?));
    format!("the plugin panicked: {}", message.unwrap_or("no message"))
}
