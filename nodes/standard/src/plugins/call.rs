//! Running a plugin's node: the table of functions that it calls back.
#![allow(
    unsafe_code,
    reason = "a plugin calls these, on the thread and for the time that the header allows"
)]

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use kinegraph_engine::{Context, Error, Result, Setting};
use kinegraph_motion::{Character, Clip};
use kinegraph_sdk::abi::{self, Text};

use super::show::Shown;
use super::take;

/// A node's function, and what it wants passed to it.
pub(super) struct Code {
    pub run: abi::Run,
    pub data: *const c_void,
}

// The header has `run` accept calls from any thread, and `data` last for ever.
unsafe impl Send for Code {}
unsafe impl Sync for Code {}

struct Host<'a> {
    context: &'a Context<'a>,
    shown: RefCell<Shown>,
    /// Later ones tend to follow from it.
    first_fault: RefCell<Option<Error>>,
}

impl Code {
    pub fn run(&self, context: &Context) -> Result<()> {
        let host = Host {
            context,
            shown: RefCell::default(),
            first_fault: RefCell::default(),
        };
        let call = abi::Call {
            size: abi::size::<abi::Call>(),
            host: ptr::from_ref(&host).cast(),
            count,
            clip,
            character,
            integer,
            number,
            vector,
            text,
            file,
            output_clip,
            output_character,
            report,
            progress,
        };
        let succeeded = unsafe { (self.run)(&call, self.data) } != 0;
        match host.first_fault.into_inner() {
            Some(fault) => Err(fault),
            None if succeeded => Ok(()),
            None => Err("the plugin's `run` gave 0, for failure, and reported no reason".into()),
        }
    }
}

/// An error or a panic fails the node, and gives the plugin a zero.
unsafe fn serve<T: Default>(call: *const abi::Call, name: Text, work: impl FnOnce(&Host, &str) -> Result<T>) -> T {
    let Some(call) = (unsafe { call.as_ref() }) else {
        return T::default();
    };
    let (host, name) = unsafe { (&*call.host.cast::<Host>(), abi::text(name)) };
    let outcome = catch_unwind(AssertUnwindSafe(|| work(host, &name)));
    outcome
        .unwrap_or_else(|_| Err(format!("Kinegraph panicked on `{name}`").into()))
        .unwrap_or_else(|fault| {
            host.first_fault.borrow_mut().get_or_insert(fault);
            T::default()
        })
}

fn link<T: Send + Sync + 'static>(context: &Context, input: &str, index: usize) -> Result<std::sync::Arc<T>> {
    let links = context
        .inputs::<T>(input)
        .map_err(|error| format!("input `{input}`: {error}"))?;
    Ok(links
        .get(index)
        .cloned()
        .ok_or_else(|| format!("input `{input}` has no link {index}"))?)
}

unsafe extern "C" fn count(call: *const abi::Call, name: Text) -> usize {
    let work = |Host { context, .. }: &Host, name: &str| {
        let clips = context.inputs::<Clip>(name).map(|links| links.len());
        let links = clips.or_else(|_| context.inputs::<Character>(name).map(|links| links.len()));
        Ok(links.unwrap_or(context.setting(name).is_some().into()))
    };
    unsafe { serve(call, name, work) }
}

unsafe extern "C" fn clip(call: *const abi::Call, input: Text, index: usize) -> *const abi::Clip {
    unsafe {
        serve(call, input, |host, input| {
            Ok(host.shown.borrow_mut().clip(link(host.context, input, index)?))
        })
    }
}

unsafe extern "C" fn character(call: *const abi::Call, input: Text, index: usize) -> *const abi::Character {
    unsafe {
        serve(call, input, |host, input| {
            Ok(host.shown.borrow_mut().character(link(host.context, input, index)?))
        })
    }
}

unsafe extern "C" fn integer(call: *const abi::Call, param: Text) -> i64 {
    let work = |host: &Host, param: &str| match host.context.setting(param) {
        Some(&Setting::Flag(flag)) => Ok(flag.into()),
        _ => host.context.integer(param),
    };
    unsafe { serve(call, param, work) }
}

unsafe extern "C" fn number(call: *const abi::Call, param: Text) -> f64 {
    unsafe { serve(call, param, |host, param| host.context.number(param)) }
}

unsafe extern "C" fn vector(call: *const abi::Call, param: Text) -> *const [f64; 3] {
    unsafe {
        serve(call, param, |host, param| {
            Ok(host.shown.borrow_mut().arena.items([host.context.vector(param)?]))
        })
    }
}

unsafe extern "C" fn text(call: *const abi::Call, param: Text) -> Text {
    unsafe {
        serve(call, param, |host, param| {
            Ok(host.shown.borrow_mut().arena.text(host.context.text(param)?))
        })
    }
}

unsafe extern "C" fn file(call: *const abi::Call, param: Text, length: *mut usize) -> *const u8 {
    let work = |host: &Host, param: &str| {
        let length = unsafe { length.as_mut() }.ok_or("`file` needs somewhere to write the length")?;
        *length = 0;
        let bytes = host.context.read(host.context.path(param)?)?;
        *length = bytes.len();
        Ok(host.shown.borrow_mut().arena.items(bytes))
    };
    unsafe { serve(call, param, work) }
}

unsafe extern "C" fn output_clip(call: *const abi::Call, output: Text, view: *const abi::Clip) -> i32 {
    let work = |host: &Host, output: &str| {
        let clip = unsafe { take::clip(view, &host.shown.borrow(), host.context) };
        host.context.output(
            output,
            clip.map_err(|error| format!("its output `{output}` is invalid: {error}"))?,
        )?;
        Ok(1)
    };
    unsafe { serve(call, output, work) }
}

unsafe extern "C" fn output_character(call: *const abi::Call, output: Text, view: *const abi::Character) -> i32 {
    let work = |host: &Host, output: &str| {
        let character = unsafe { take::character(view, &host.shown.borrow()) };
        let character = character.map_err(|error| format!("its output `{output}` is invalid: {error}"))?;
        host.context.output_shared(output, character).map(|()| 1)
    };
    unsafe { serve(call, output, work) }
}

unsafe extern "C" fn report(call: *const abi::Call, level: u32, message: Text) {
    let work = |host: &Host, message: &str| {
        match level {
            abi::NOTE => host.context.note(message),
            abi::WARNING => host.context.warn(message),
            _ => return Err(message.into()),
        }
        Ok(())
    };
    unsafe { serve(call, message, work) }
}

unsafe extern "C" fn progress(call: *const abi::Call, done: u64, total: u64) -> i32 {
    let work = |host: &Host, _: &str| {
        host.context.progress("working", done, total);
        Ok((!host.context.is_cancelled()).into())
    };
    unsafe { serve(call, ptr::null(), work) }
}
