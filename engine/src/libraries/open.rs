//! Loading a library so that neither a half-written file nor a later rebuild can crash the process.

use std::env::consts::DLL_EXTENSION;
use std::error::Error;
use std::ffi::c_void;
use std::fs;

use object::read::macho::{FatArch, MachOFatFile32};
use object::{Object, ObjectSection, ObjectSegment};

use crate::Result;
use crate::digest::Digest;

/// Loads a private copy of `bytes` for good, and gives the address of `symbol`.
///
/// Overwriting mapped code crashes, Windows locks a loaded file, and loaders reuse a path that they know: hence the
/// copy. Thread-local destructors may run after their code is gone: hence it is never unloaded.
pub(super) fn open(bytes: &[u8], digest: Digest, symbol: &str) -> Result<*const c_void> {
    check(bytes, symbol)?;
    let cannot_copy = |error| format!("it cannot be copied to the temporary folder: {error}");
    let folder = tempfile::Builder::new()
        .prefix("kinegraph-plugin-")
        .tempdir()
        .map_err(cannot_copy)?;
    let copy = folder.path().join(format!("{digest}.{DLL_EXTENSION}"));
    fs::write(&copy, bytes).map_err(cannot_copy)?;
    load(&copy, symbol).map_err(|error| {
        let detail = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        format!(
            "the system cannot load it: {}",
            detail.replace(&format!("{}: ", copy.display()), "")
        )
        .into()
    })
}

#[allow(
    unsafe_code,
    reason = "loading a library runs its code, which the user chose to trust"
)]
fn load(path: &std::path::Path, symbol: &str) -> Result<*const c_void, libloading::Error> {
    // Binding every symbol now makes an undefined one an error here, and not an abort when it is first called.
    #[cfg(unix)]
    let library: libloading::Library = {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }?.into()
    };
    #[cfg(not(unix))]
    let library = unsafe { libloading::Library::new(path) }?;
    let address = *unsafe { library.get::<*const c_void>(symbol) }?;
    std::mem::forget(library);
    Ok(address)
}

/// The system's loader maps a short file without looking, and faults on the missing pages. Checking the export first
/// also keeps the start-up code of an unrelated library from running.
fn check(bytes: &[u8], symbol: &str) -> Result<()> {
    let incomplete = |error| format!("it is not a complete library; it may be half-written ({error})");
    let images = match MachOFatFile32::parse(bytes) {
        Ok(universal) => universal.arches().iter().map(|arch| arch.data(bytes)).collect(),
        Err(_) => Ok(vec![bytes]),
    };
    for image in images.map_err(incomplete)? {
        let file = object::File::parse(image).map_err(incomplete)?;
        file.segments()
            .try_for_each(|segment| segment.data().map(drop))
            .map_err(incomplete)?;
        file.sections()
            .try_for_each(|section| section.data().map(drop))
            .map_err(incomplete)?;
        let is_wanted = |name: &[u8]| name.strip_prefix(b"_").unwrap_or(name) == symbol.as_bytes();
        if !file
            .exports()
            .map_err(incomplete)?
            .iter()
            .any(|export| is_wanted(export.name()))
        {
            return Err(format!("it does not export the symbol `{symbol}`, so it is no plugin").into());
        }
    }
    Ok(())
}
