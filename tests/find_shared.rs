//! A build script. It sets `cfg(shared)` if the folder `../shared` is there, so that tests which lack it show as ignored.

use std::env;
use std::path::Path;

fn main() {
    const REQUIRED: &str = "KINEGRAPH_REQUIRE_SHARED";
    println!("cargo::rustc-check-cfg=cfg(shared)");
    println!("cargo::rerun-if-env-changed={REQUIRED}");
    // Not `env!`, which would keep the first checkout's path where several share a build folder.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let mut folders = Path::new(&package).ancestors();
    let checkout = folders.find(|folder| folder.join("Cargo.lock").is_file());
    let marker = checkout.map(|checkout| checkout.with_file_name("shared").join("samples/README.md"));
    let found = marker.filter(|marker| marker.is_file());
    // Watching a path that is missing would rebuild every time.
    if let Some(marker) = &found {
        println!("cargo::rerun-if-changed={}", marker.display());
    }
    if found.is_some() || env::var_os(REQUIRED).is_some_and(|it| it == "1") {
        println!("cargo::rustc-cfg=shared");
    }
}
