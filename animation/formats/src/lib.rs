//! Animation files to and from Kinegraph's motion types. Bytes go in and come out: nothing here opens a file.
//!
//! Reading has two stages. A format's reader gives the rig and motion as the file has them, and `interpret` then
//! works out units, axes and a standing rest pose in one way for every format.

mod adopt;
mod budget;
mod bvh;
mod delivery;
mod dropouts;
mod error;
mod euler;
mod fbx;
mod format;
mod gltf;
mod interpret;
mod labels;
mod limits;
mod npz;
mod obj;
mod options;
mod rate;
mod raw;
mod read;
mod report;
mod scene;
mod siblings;
pub mod stamp;
mod textures;
mod write;

pub use adopt::adopt;
pub use delivery::{Animation, Attachment, Delivery};
pub use error::Error;
pub use format::Format;
pub use kinegraph_text::decode as decode_text;
pub use limits::check_frames;
pub use options::{Axis, Positions, ReadOptions, parse_units};
pub use read::{Contents, read, read_character, read_clip, read_prop};
pub use report::{Finding, Report, Take};
pub use siblings::Siblings;
pub use write::{WriteOptions, Written, write, write_clip};
