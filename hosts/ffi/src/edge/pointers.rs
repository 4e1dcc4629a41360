//! Pointer arguments. Only a C caller can make one, and the header has it promise that each is null or valid for the
//! length of the call. That promise is the reason for every `unsafe` block here.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::path::PathBuf;
use std::sync::Arc;

use kinegraph_engine::expand_home;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::status::c_string;
use super::{Failure, Handle, Object, Result};

/// `const char *`. Each method takes the argument's name, for messages.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn optional(&self, name: &str) -> Result<Option<&str>> {
        // SAFETY: see the module's header. The text ends in a zero.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_str());
        text.transpose()
            .map_err(|_| Failure::argument(format!("`{name}` is not UTF-8")))
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        self.optional(name)?.ok_or_else(|| null(name))
    }

    /// A first folder named `~` is the home folder.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        self.get(name).map(expand_home)
    }

    /// Null gives the default.
    pub fn json<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let parsed = self
            .optional(name)?
            .map_or_else(|| Ok(T::default()), serde_json::from_str);
        parsed.map_err(|error| Failure::argument(format!("`{name}` is not the expected JSON: {error}")))
    }
}

/// `const T *`, with its length in another argument.
#[repr(transparent)]
pub struct Items<T>(*const T);

impl<T> Items<T> {
    /// A struct that begins with its own size, so that later versions can add fields. Null gives `None`.
    pub fn sized(&self, name: &str) -> Result<Option<&T>> {
        if self.0.is_null() {
            return Ok(None);
        }
        if Items(self.0.cast::<usize>()).get(name, 1)?[0] < size_of::<T>() {
            return Err(Failure::argument(format!(
                "the `size` of `{name}` must be that of its struct"
            )));
        }
        Ok(self.get(name, 1)?.first())
    }

    pub fn get(&self, name: &str, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(self.0, name, count)?;
        // SAFETY: see the module's header.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    /// `count` rows of `N` items each.
    pub fn rows<const N: usize>(&self, name: &str, count: usize) -> Result<&[[T; N]]> {
        Ok(self.get(name, count.saturating_mul(N))?.as_chunks().0)
    }
}

/// `T *`, an array for the library to fill, with its length in another argument.
#[repr(transparent)]
pub struct Buffer<T>(*mut T);

impl<T: Copy> Buffer<T> {
    /// `count` is what the caller said that it holds, and must be exact.
    pub fn fill(&self, count: usize, items: &[T]) -> Result<()> {
        if count != items.len() {
            return Err(Failure::argument(format!(
                "the buffer must hold {} items, not {count}",
                items.len()
            )));
        }
        if count > 0 {
            check(self.0, "buffer", count)?;
            // SAFETY: see the module's header.
            unsafe { self.0.copy_from(items.as_ptr(), count) };
        }
        Ok(())
    }
}

/// `T *`, one result.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// `const char **`. The text stays valid until the thread asks for another.
pub type OutText = Out<*const c_char>;

impl<T> Out<T> {
    /// Call it before a change that should not happen if the result cannot be delivered.
    pub fn check(&self) -> Result<()> {
        check(self.0, "out", 1)
    }

    pub fn set(&self, value: T) -> Result<()> {
        self.check()?;
        // SAFETY: see the module's header.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<T: Object> Out<Handle<T>> {
    /// Hands over an object, or an `Arc` of one, under a new handle.
    pub fn give(&self, object: impl Into<Arc<T>>) -> Result<()> {
        self.check()?;
        self.set(Handle::new(object.into(), None))
    }

    /// The same, with something for [`Handle::remark`].
    pub fn give_with(&self, object: Arc<T>, remark: impl Any + Send + Sync) -> Result<()> {
        self.check()?;
        self.set(Handle::new(object, Some(Arc::new(remark))))
    }
}

thread_local! {
    static LAST_TEXT: RefCell<CString> = RefCell::default();
}

impl OutText {
    pub fn text(&self, text: &str) -> Result<()> {
        LAST_TEXT.try_with(|last| {
            last.replace(c_string(text));
            self.set(last.borrow().as_ptr())
        })?
    }

    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        self.text(&serde_json::to_string(value)?)
    }
}

fn check<T>(pointer: *const T, name: &str, count: usize) -> Result<()> {
    if pointer.is_null() {
        return Err(null(name));
    }
    if !pointer.is_aligned() || count.saturating_mul(size_of::<T>()) > isize::MAX as usize {
        return Err(Failure::argument(format!("`{name}` is misaligned, or impossibly long")));
    }
    Ok(())
}

fn null(name: &str) -> Failure {
    Failure::argument(format!("`{name}` is null"))
}
