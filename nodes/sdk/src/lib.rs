//! What a custom Kinegraph node is built against: a safe wrapper over the C interface in `kinegraph_node.h`.
//!
//! ```
//! use kinegraph_sdk::{Call, Node, Param, Port, Result};
//!
//! kinegraph_sdk::plugin!(hold);
//!
//! fn hold() -> Node {
//!     Node::new("studio.Hold", "Holds each pose for several frames, as drawn animation does.", run)
//!         .input(Port::clip("clip", "What to step."))
//!         .param(Param::integer("frames", "How long each pose lasts.").range(1.0, 12.0).default(2.0))
//!         .output(Port::clip("clip", "The stepped clip."))
//! }
//!
//! fn run(call: &Call) -> Result<()> {
//!     let source = call.clip("clip")?;
//!     let frames = call.integer("frames")? as usize;
//!     let mut clip = source.clone();
//!     for (frame, pose) in clip.poses_mut().enumerate() {
//!         pose.copy_from_slice(source.pose(frame - frame % frames));
//!     }
//!     call.output_clip("clip", &clip)
//! }
//! ```
//!
//! Everything is in metres and seconds, right-handed, with Y up. A character at rest faces +Z with its left hand on +X.

#[doc(hidden)]
pub mod abi;
mod call;
#[doc(hidden)]
pub mod export;
mod math;
mod node;
mod values;
mod views;

pub use call::Call;
pub use math::{Quat, Transform, Vec3};
pub use node::{Node, Param, Port};
pub use values::{Beat, Character, Clip, Contacts, Joint, Mesh};

/// An error fails the node with its message. Any error converts with `?`, and any message with `.into()`.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Exports these functions, each a `fn() -> Node`, as the library's node types. Use it once.
#[macro_export]
macro_rules! plugin {
    ($($declare:path),+ $(,)?) => {
        /// What Kinegraph looks for in the library.
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub extern "C" fn kinegraph_plugin() -> *const $crate::abi::Plugin {
            $crate::export::plugin(&[$($declare),+])
        }
    };
}
