//! How a call ends: a status for the program and a message for the person.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use kinegraph_engine::{Error, Invalid};
use kinegraph_shot::document::NotToml;

/// `KgStatus`.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Failed = 1,
    BadHandle = 2,
    BadArgument = 3,
    InvalidGraph = 4,
    Conflict = 5,
    Refused = 6,
    Panic = 7,
}

/// Why a call failed. Any error converts with `?`, and any message with `.into()`.
#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
        }
    }

    pub fn argument(message: impl Into<String>) -> Self {
        Self::new(Status::BadArgument, message)
    }

    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let cause = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref().copied());
        Self::new(
            Status::Panic,
            format!("a bug in Kinegraph: {}", cause.unwrap_or("it panicked")),
        )
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(
            if error.is::<Invalid>() || error.is::<NotToml>() {
                Status::InvalidGraph
            } else {
                Status::Failed
            },
            error.to_string(),
        )
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of every exported function. No panic leaves it.
pub fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)));
    let Err(Failure { status, message }) = outcome else {
        return Status::Ok;
    };
    // A host may call from an exit handler, when the thread's storage is already gone.
    LAST_ERROR.try_with(|last| last.replace(c_string(&message))).ok();
    status
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn kg_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("index {} is out of range", 9)), Status::Panic);
        LAST_ERROR.with_borrow(|last| assert_eq!(&**last, c"a bug in Kinegraph: index 9 is out of range"));
        assert_eq!(guard(|| Ok(())), Status::Ok);
    }
}
