//! Reading a plugin's memory. Whatever can be checked is; the rest is trusted, as the plugin's code is.
#![allow(unsafe_code, reason = "the pointers come from a plugin")]

use kinegraph_engine::Result;
use kinegraph_sdk::abi;

/// As many as the longest clip that a file may hold has transforms. A count beyond it is a slip, such as -1.
const MAX_ITEMS: usize = 100_000_000;

/// # Safety
/// Unless it is null, `first` points at `count` items that last for `'a`.
pub(super) unsafe fn array<'a, T>(first: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    check(first, count, what)?;
    Ok(if count == 0 {
        &[]
    } else {
        unsafe { abi::items(first, count) }
    })
}

/// An array of structs that begin with their size, which a newer header may have made larger than ours.
///
/// # Safety
/// As for [`array`].
pub(super) unsafe fn sized_array<'a, T>(first: *const T, count: usize, what: &str) -> Result<Vec<&'a T>> {
    check(first, count, what)?;
    let mut next = first;
    let item = |_| {
        let size = unsafe { next.cast::<u32>().read() } as usize;
        if size < size_of::<T>() || !size.is_multiple_of(align_of::<T>()) {
            return Err(format!("the `size` of {what} is {size}; set it to the struct's sizeof").into());
        }
        let item = unsafe { &*next };
        next = next.wrapping_byte_add(size);
        Ok(item)
    };
    (0..count).map(item).collect()
}

/// One struct that begins with its size.
///
/// # Safety
/// As for [`array`].
pub(super) unsafe fn sized<'a, T>(item: *const T, what: &str) -> Result<&'a T> {
    Ok(unsafe { sized_array(item, 1, what) }?[0])
}

fn check<T>(first: *const T, count: usize, what: &str) -> Result<()> {
    match count {
        0 => Ok(()),
        _ if count > MAX_ITEMS => Err(format!("the count of {what} is {count}, over the limit of {MAX_ITEMS}").into()),
        _ if first.is_null() || !first.is_aligned() => {
            Err(format!("the pointer to {what} is null or misaligned").into())
        }
        _ => Ok(()),
    }
}
