//! `kinegraph new-node`: a crate for a custom node, with the SDK inside it.

use std::path::PathBuf;

use kinegraph_engine::{Result, write_atomically};

use crate::{Exit, console};

macro_rules! sdk {
    ($($file:literal),*) => { [$((concat!("sdk/", $file), include_str!(concat!("../../../nodes/sdk/", $file)))),*] };
}

const SDK: [(&str, &str); 9] = sdk!(
    "include/kinegraph_node.h",
    "src/abi.rs",
    "src/call.rs",
    "src/export.rs",
    "src/lib.rs",
    "src/math.rs",
    "src/node.rs",
    "src/values.rs",
    "src/views.rs"
);

const SDK_MANIFEST: &str = concat!(
    "[package]\nname = \"kinegraph-sdk\"\nedition = \"2024\"\nversion = \"",
    env!("CARGO_PKG_VERSION"),
    "\"\nlicense = \"",
    env!("CARGO_PKG_LICENSE"),
    "\"\n"
);

const TEMPLATE: &str = include_str!("../../../nodes/sdk/examples/template.rs");

const MANIFEST: &str = r#"[package]
name = "PACKAGE"
version = "0.1.0"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[dependencies]
kinegraph-sdk = { path = "sdk" }

# Each rebuild stays loaded until Kinegraph ends, so it is kept small. Turn this on to use a debugger.
[profile.dev]
debug = false

# It builds by itself, even inside another workspace.
[workspace]
"#;

const GRAPH: &str = r#"format = 1

[nodes.prompt]
type = "Prompt"
text = "walk forward"

[nodes.walk]
type = "Diffuse"
prompt = "prompt"

[nodes.custom]
type = "custom.Template"
clip = "walk"

[nodes.out]
type = "Export"
clip = "custom"
path = "out/try.glb"
"#;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make. `sway` gives the type custom.Sway, and `studio.sway` gives studio.Sway
    #[arg(value_name = "NAME", value_parser = crate::paths::parser())]
    folder: PathBuf,
}

pub fn new_node(Arguments { folder }: &Arguments) -> Result<Exit> {
    let shown = folder.display();
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let (package, node_type) = names(&name).ok_or_else(|| {
        format!(
            "`{name}` cannot name a node: start with a letter, and use a to z, digits, `-` and `_`, as in `tail-sway`"
        )
    })?;
    if folder.exists() && folder.read_dir().map_or(true, |mut entries| entries.next().is_some()) {
        return Err(format!("{shown} already exists; choose another name").into());
    }
    let own = [
        ("src/lib.rs", TEMPLATE.replace("custom.Template", &node_type)),
        ("try.toml", GRAPH.replace("custom.Template", &node_type)),
        (".gitignore", "/target\n/out\n".into()),
        ("sdk/Cargo.toml", SDK_MANIFEST.into()),
        ("Cargo.toml", MANIFEST.replace("PACKAGE", &package)),
    ];
    for (file, text) in SDK
        .into_iter()
        .chain(own.iter().map(|(file, text)| (*file, text.as_str())))
    {
        write_atomically(&folder.join(file), text.as_bytes())?;
    }
    Ok(console::print(&format!(
        "made {shown}, which gives the node type {node_type}. In that folder:\n  \
         cargo build                                  # again after each edit to src/lib.rs\n  \
         kinegraph run try.toml --watch --plugins .\n"
    )))
}

/// The crate's and the node type's.
fn names(name: &str) -> Option<(String, String)> {
    let (vendor, own) = name.split_once('.').unwrap_or(("custom", name));
    let is_word = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_alphabetic())
            && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_ ".contains(it))
    };
    let package = name.to_lowercase().replace(['.', '-', ' '], "_");
    (is_word(vendor) && is_word(own) && package != "kinegraph_sdk").then(|| {
        let words = own.split(['-', '_', ' ']).filter(|word| !word.is_empty());
        let capitalised: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        (package, format!("{}.{capitalised}", vendor.replace(' ', "_")))
    })
}
