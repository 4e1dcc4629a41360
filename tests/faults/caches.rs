//! A cache whose files are damaged.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::jobs::{Job, Work, snapshot};
use crate::kimodo::fixtures::finish;

#[test]
fn damage_to_the_cache_never_reaches_an_output_a_lock_or_a_take() {
    let mut random = ChaCha8Rng::seed_from_u64(10);
    for job in [Work::Export, Work::Lock, Work::Bake].map(Job::new) {
        for round in 0..12 {
            job.reset();
            let files: Vec<_> = snapshot(job.project.cache())
                .into_iter()
                .filter(|it| !it.1.is_empty())
                .collect();
            for (index, (name, content)) in files.iter().enumerate() {
                // The first rounds damage every file, and the later ones about half.
                if round >= 6 && random.random() {
                    continue;
                }
                let path = job.project.cache().join(name);
                let at = random.random_range(0..content.len());
                match round % 6 {
                    0 => fs::write(path, &content[..at]),
                    1 => fs::write(path, [&content[..at], &[!content[at]], &content[at + 1..]].concat()),
                    2 => fs::write(path, vec![0; content.len()]),
                    3 => fs::write(path, &files[(index + 1) % files.len()].1),
                    4 => fs::remove_file(path),
                    _ => fs::remove_file(&path).and_then(|()| fs::create_dir(&path)),
                }
                .unwrap();
            }
            let run = finish(&mut job.command());
            job.assert_sound(&run, &format!("round {round}"));
            // A bake never generates, so without the result it can only refuse.
            assert!(
                run.code == Some(0) || job.work == Work::Bake && run.stderr.contains("no result"),
                "{run:?}"
            );
        }
    }
}
