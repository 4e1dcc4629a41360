//! SIGKILL at random moments, and at each step of writing.

use std::process::Command;
use std::thread;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::jobs::{Job, Work, start};
use crate::kimodo::fixtures::finish;
use crate::support::{Run, skip_without_tool};

const KILLS: usize = 200;

#[test]
fn two_hundred_kills_at_random_moments_spoil_and_lose_nothing() {
    let mut random = ChaCha8Rng::seed_from_u64(10);
    for job in Work::ALL.map(Job::new) {
        let mut kills = 0;
        let mut longest = job.duration;
        while kills < KILLS / Work::ALL.len() {
            job.reset();
            let delay = longest.mul_f64(random.random());
            let mut process = start(job.command());
            thread::sleep(delay);
            process.kill().unwrap();
            let run = Run::from(process.wait_with_output().unwrap());
            let fault = format!("killed after {delay:?}");
            job.assert_sound(&run, &fault);
            // Only a process that was still running counts.
            if run.code.is_some() {
                longest = longest.mul_f64(0.9);
                continue;
            }
            job.assert_recovers(&fault);
            kills += 1;
        }
    }
}

/// Writing is so brief that chance seldom hits it. strace kills on entering a thread's first such call, then its
/// second, and so on.
#[test]
fn a_kill_at_any_step_of_writing_spoils_and_loses_nothing() {
    let Ok(probe) = Command::new("strace").args(["-o", "/dev/null", "true"]).output() else {
        return skip_without_tool("strace");
    };
    if !probe.status.success() {
        return eprintln!("skipped: tracing is not allowed here");
    }
    for job in Work::ALL.map(Job::new) {
        let mut kills = 0;
        for calls in ["write", "fsync,fdatasync", "linkat", "?rename,?renameat,renameat2"] {
            for step in 1.. {
                job.reset();
                let trace = format!("trace={calls}");
                let fault = format!("inject={calls}:signal=KILL:when={step}");
                let run = finish(&mut job.command_under(&["strace", "-fo", "/dev/null", "-e", &trace, "-e", &fault]));
                job.assert_sound(&run, &fault);
                if run.code.is_some() {
                    run.ok();
                    break;
                }
                job.assert_recovers(&fault);
                kills += 1;
            }
        }
        eprintln!("{:?}: {kills} kills", job.work);
        assert!(kills >= 3, "{:?}", job.work);
    }
}
