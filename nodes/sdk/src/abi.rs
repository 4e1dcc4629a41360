//! `kinegraph_node.h` in Rust, for the wrapper and for the host. The header documents every item.
#![allow(missing_docs, unsafe_code, reason = "this is the C interface")]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};

use crate::Transform;

pub const VERSION: u32 = 1;
pub const SYMBOL: &str = "kinegraph_plugin";

pub const NOTE: u32 = 0;
pub const WARNING: u32 = 1;
pub const ERROR: u32 = 2;

pub const CLIP: u32 = 0;
pub const CHARACTER: u32 = 1;

pub const ONE: u32 = 0;
pub const ONE_OR_NONE: u32 = 1;
pub const LIST: u32 = 2;

pub const NUMBER: u32 = 0;
pub const INTEGER: u32 = 1;
pub const FLAG: u32 = 2;
pub const VECTOR: u32 = 3;
pub const TEXT: u32 = 4;
pub const CHOICE: u32 = 5;
pub const FILE: u32 = 6;

pub const HAS_DEFAULT: u32 = 0;
pub const REQUIRED: u32 = 1;
pub const OPTIONAL: u32 = 2;

pub type Text = *const c_char;

#[repr(C)]
pub struct Joint {
    pub name: Text,
    pub part: Text,
    pub parent: i32,
    pub rest: Transform,
}

#[repr(C)]
pub struct Mesh {
    pub name: Text,
    pub vertex_count: usize,
    pub positions: *const crate::Vec3,
    pub normals: *const crate::Vec3,
    pub joints: *const [u16; 4],
    pub weights: *const [f32; 4],
    pub triangle_count: usize,
    pub triangles: *const [u32; 3],
}

#[repr(C)]
pub struct Character {
    pub size: u32,
    pub source: u32,
    pub joint_count: usize,
    pub joints: *const Joint,
    pub mesh_count: usize,
    pub meshes: *const Mesh,
}

#[repr(C)]
pub struct Beat {
    pub name: Text,
    pub start: usize,
    pub end: usize,
}

#[repr(C)]
pub struct Clip {
    pub size: u32,
    pub source: u32,
    pub character: *const Character,
    pub fps: f64,
    pub frame_count: usize,
    pub transform_count: usize,
    pub transforms: *const Transform,
    pub contact_count: usize,
    pub contacts: *const u8,
    pub beat_count: usize,
    pub beats: *const Beat,
}

#[repr(C)]
pub struct Call {
    pub size: u32,
    pub host: *const c_void,
    pub count: unsafe extern "C" fn(*const Call, Text) -> usize,
    pub clip: unsafe extern "C" fn(*const Call, Text, usize) -> *const Clip,
    pub character: unsafe extern "C" fn(*const Call, Text, usize) -> *const Character,
    pub integer: unsafe extern "C" fn(*const Call, Text) -> i64,
    pub number: unsafe extern "C" fn(*const Call, Text) -> f64,
    pub vector: unsafe extern "C" fn(*const Call, Text) -> *const [f64; 3],
    pub text: unsafe extern "C" fn(*const Call, Text) -> Text,
    pub file: unsafe extern "C" fn(*const Call, Text, *mut usize) -> *const u8,
    pub output_clip: unsafe extern "C" fn(*const Call, Text, *const Clip) -> i32,
    pub output_character: unsafe extern "C" fn(*const Call, Text, *const Character) -> i32,
    pub report: unsafe extern "C" fn(*const Call, u32, Text),
    pub progress: unsafe extern "C" fn(*const Call, u64, u64) -> i32,
}

#[repr(C)]
pub struct Port {
    pub size: u32,
    pub name: Text,
    pub help: Text,
    pub value_type: u32,
    pub links: u32,
}

#[repr(C)]
pub struct Param {
    pub size: u32,
    pub name: Text,
    pub help: Text,
    pub kind: u32,
    pub presence: u32,
    pub unit: Text,
    pub least: f64,
    pub most: f64,
    pub default_numbers: [f64; 3],
    pub default_text: Text,
    pub choice_count: usize,
    pub choices: *const Text,
}

pub type Run = unsafe extern "C" fn(*const Call, *const c_void) -> i32;

#[repr(C)]
pub struct Node {
    pub size: u32,
    pub name: Text,
    pub help: Text,
    pub input_count: usize,
    pub inputs: *const Port,
    pub param_count: usize,
    pub params: *const Param,
    pub output_count: usize,
    pub outputs: *const Port,
    pub run: Option<Run>,
    pub data: *const c_void,
}

#[repr(C)]
pub struct Plugin {
    pub abi_version: u32,
    pub size: u32,
    pub node_count: usize,
    pub nodes: *const Node,
    pub error: Text,
}

/// What goes in a struct's `size`.
pub const fn size<T>() -> u32 {
    size_of::<T>() as u32
}

/// # Safety
/// `text` is null, or ends in a zero and lasts for `'a`.
pub unsafe fn text<'a>(text: Text) -> Cow<'a, str> {
    if text.is_null() {
        Cow::Borrowed("")
    } else {
        unsafe { CStr::from_ptr(text) }.to_string_lossy()
    }
}

/// Empty if `first` is null.
///
/// # Safety
/// `first` is null, or points at `count` items that last for `'a`.
pub unsafe fn items<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(first, count) }
    }
}

/// Owns what a set of views points at.
#[derive(Default)]
pub struct Arena(Vec<Box<dyn std::any::Any>>);

impl Arena {
    pub fn items<T: 'static>(&mut self, items: impl IntoIterator<Item = T>) -> *const T {
        let items = Vec::from_iter(items);
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    pub fn text(&mut self, text: &str) -> Text {
        self.items(
            CString::new(text.replace('\0', " "))
                .unwrap_or_default()
                .into_bytes_with_nul(),
        )
        .cast()
    }
}
