//! Identifies this build for the cache, by a hash of the compiler and of all the sources behind the standard nodes.
//! The command line and the editors' library thus share results exactly when they were built from the same code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 6] = ["Cargo.toml", "Cargo.lock", "engine", "animation", "models", "nodes"];
/// None of these is compiled into a node. A model's weights are in its node's fingerprint.
const LEFT_OUT: [&str; 8] = [
    "examples",
    "fixtures",
    "shot",
    "target",
    "tests",
    "train",
    "weights",
    "__pycache__",
];

fn main() -> io::Result<()> {
    let variable = |name| env::var(name).map_err(io::Error::other);
    let mut hasher = DefaultHasher::new();
    let compiler = Command::new(variable("RUSTC")?).arg("--version").output()?;
    compiler.stdout.hash(&mut hasher);
    variable("TARGET")?.hash(&mut hasher);
    for source in SOURCES {
        hash_tree(&Path::new("../..").join(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=KINEGRAPH_BUILD={:x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') || LEFT_OUT.contains(&&*name) {
        return Ok(());
    }
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| hash_tree(entry, hasher));
    }
    // A new source file is noticed through the edit of the module that names it.
    println!("cargo::rerun-if-changed={}", path.display());
    name.hash(hasher);
    fs::read(path)?.hash(hasher);
    Ok(())
}
