//! How much room this machine has.

use std::path::Path;

use sysinfo::{Disks, System};

use crate::{Error, Result};

/// In bytes, within any container's limit. All zero where the system does not say.
#[derive(Default)]
pub(crate) struct Memory {
    pub total: u64,
    pub available: u64,
    swap: u64,
}

pub(crate) fn memory() -> Memory {
    let Ok(mut system) = System::new() else {
        return Memory::default();
    };
    system.refresh_memory();
    let total = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory)
        .min(system.total_memory());
    Memory {
        total,
        available: system.available_memory().min(total),
        swap: system.total_swap(),
    }
}

/// Fails now, rather than be killed later, if `what` can never fit.
pub(crate) fn check_memory(what: &str, bytes: u64) -> Result<()> {
    let Memory { total, swap, .. } = memory();
    if total == 0 || bytes <= total + swap {
        return Ok(());
    }
    let needed = size_text(bytes);
    let total = size_text(total);
    Err(Error::Unsuitable(format!(
        "{what} needs {needed} of memory, and this machine has {total}"
    )))
}

/// Loading a graph frees large blocks between those that stay, and glibc would keep them: 0.5 GB over all of Kimodo.
#[allow(unsafe_code)]
pub(crate) fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the call has no preconditions.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// On the disk that holds `folder`, or would once it is made.
pub(crate) fn free_disk_bytes(folder: &Path) -> Option<u64> {
    let folder = folder.ancestors().find_map(|above| above.canonicalize().ok())?;
    let disks = Disks::new_with_refreshed_list().ok()?;
    let holders = disks
        .iter()
        .filter(|disk| disk.mount_point().canonicalize().is_ok_and(|it| folder.starts_with(it)));
    let disk = holders.max_by_key(|disk| disk.mount_point().components().count())?;
    // The list leaves out network and memory disks, whose folders then seem to be on the disk above them.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if disk.mount_point().metadata().ok()?.dev() != folder.metadata().ok()?.dev() {
            return None;
        }
    }
    Some(disk.available_space())
}

pub(crate) fn size_text(bytes: u64) -> String {
    match bytes {
        1_000_000_000.. => format!("{:.1} GB", bytes as f64 / 1e9),
        1_000_000.. => format!("{:.0} MB", bytes as f64 / 1e6),
        _ => format!("{} kB", bytes.div_ceil(1000)),
    }
}
