//! A disk that fills up, and a limit on the size of files.

use std::process::Command;

use tempfile::TempDir;

use super::jobs::{Job, Work};
use crate::kimodo::fixtures::finish;

/// Moves the project and the cache to a memory disk with $FREE kB to spare, for as long as the command runs.
const ON_A_SMALL_DISK: &str = r#"
set -eu
project=$PWD
mount -t tmpfs tmpfs "$DISK"
cp -a "$project" "$DISK/project"
cp -a "$CACHE" "$DISK/cache"
mount -o "remount,size=$(($(df -k --output=used "$DISK" | tail -1) + FREE))k" "$DISK"
mount --bind "$DISK/project" "$project"
mount --bind "$DISK/cache" "$CACHE"
code=0
(cd "$project" && exec "$@") || code=$?
umount "$project" "$CACHE"
find "$project" "$CACHE" -mindepth 1 -delete
cp -a "$DISK/project/." "$project"
cp -a "$DISK/cache/." "$CACHE"
exit $code
"#;

/// Gives the job more and more room, in kB, until it succeeds.
fn squeeze(job: &Job, complaint: &str, command: impl Fn(u32) -> Command) {
    for room in [0].into_iter().chain((0..).map(|step| 4 << step)) {
        job.reset();
        let run = finish(&mut command(room));
        let fault = format!("{room} kB of room");
        job.assert_sound(&run, &fault);
        if run.code == Some(0) {
            return assert!(room > 0, "{:?} needs no room", job.work);
        }
        run.exits(1).says(complaint);
        job.assert_recovers(&fault);
    }
}

#[test]
fn a_full_disk_is_an_error_that_spoils_and_loses_nothing() {
    let disk = TempDir::new().unwrap();
    let probe = Command::new("unshare")
        .args(["-rm", "mount", "-t", "tmpfs", "tmpfs"])
        .arg(disk.path())
        .output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        return eprintln!("skipped: private mounts are not allowed here");
    }
    for job in Work::ALL.map(Job::new) {
        squeeze(&job, "No space left", |room| {
            let mut command = job.command_under(&["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh"]);
            command
                .env("DISK", disk.path())
                .env("CACHE", job.project.cache())
                .env("FREE", room.to_string());
            command
        });
    }
}

#[test]
fn so_is_a_limit_on_the_size_of_files() {
    for job in Work::ALL.map(Job::new) {
        // Python, and so each editor, ignores the signal. The program must do that by itself.
        let trap = if matches!(job.work, Work::Save | Work::Record) {
            "trap '' XFSZ;"
        } else {
            ""
        };
        squeeze(&job, "File too large", |room| {
            job.command_under(&["sh", "-c", &format!("{trap} ulimit -f {}; exec \"$@\"", 2 * room), "sh"])
        });
    }
}
