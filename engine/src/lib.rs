//! Typed node graphs, evaluated incrementally through a content-addressed cache.
//!
//! The engine knows no particular node. A [`NodeType`] is declared once, and validation, help, the manual and the
//! cache key all come from that declaration:
//!
//! ```
//! use kinegraph_engine::{Context, InputFile, NodeType, Port, Registry, Result, ValueType, parameters};
//!
//! static TEXT: ValueType = ValueType::serde::<String>("text");
//!
//! parameters! {
//!     struct Settings {
//!         /// The signature.
//!         #[param(extensions(&["txt"]))]
//!         path: InputFile,
//!         /// Blank space before it.
//!         #[param(unit("lines"), range(0.0, 9.0), default(1))]
//!         gap: usize,
//!         /// A rule above it.
//!         rule: Option<&'static str> as [("thin", "---"), ("thick", "===")],
//!     }
//! }
//!
//! fn declare() -> NodeType {
//!     NodeType::typed("Sign", "Appends a signature file to a text.", run)
//!         .input(Port::required("text", &TEXT, "What to sign."))
//!         .output("text", &TEXT, "The signed text.")
//! }
//!
//! fn run(context: &Context, settings: Settings) -> Result<()> {
//!     let text = context.input::<String>("text")?;
//!     let signature = String::from_utf8(context.read(&settings.path)?)?;
//!     if signature.is_empty() {
//!         context.warn("the signature is empty");
//!     }
//!     let gap = "\n".repeat(settings.gap);
//!     let rule = settings.rule.unwrap_or_default();
//!     context.output("text", format!("{text}{gap}{rule}\n{signature}"))
//! }
//!
//! Registry::default().add(declare());
//! ```
//!
//! A host opens a [`GraphFile`], compiles it against a [`Registry`] into a [`Graph`], and calls [`evaluate`] with a
//! [`Cache`].

mod atomic;
mod cache;
mod cancel;
mod digest;
mod encoding;
mod evaluate;
mod graph;
mod libraries;
mod node;
mod suggest;
mod value;
mod watch;

pub use atomic::{FolderLock, write_atomically, write_keeping};
pub use cache::{Amount, Cache};
pub use cancel::Cancel;
pub use evaluate::{Evaluation, Event, MayRun, Report, Request, Session, Status, evaluate};
pub use graph::{Diagnostic, Graph, GraphFile, Invalid, Origin, expand_home, real_path, seen_from};
pub use libraries::{Interface, Libraries, Reload};
pub use node::{
    Arity, Choice, Context, Effect, Field, InputFile, Kind, NodeType, OutputFile, Param, Parameters, Params, Port,
    Progress, Provenance, Registry, Setting, declarations_json, read_input,
};
pub use value::{Codec, Decoder, Encoder, ValueType};
pub use watch::Watcher;

/// The largest file that a node may read.
pub const MAX_INPUT_BYTES: u64 = 4 << 30;

/// Why a node failed. Any error converts with `?`, and any message with `.into()`.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of anything that can fail a node.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Locks a mutex. A node's panic is caught and reported, and must not make later locking fail too.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
