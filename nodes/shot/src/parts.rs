//! What a shot is made of. Each `id` is a node's name: leave it empty, and [`Shot::write`] fills it in.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Prompt's default.
pub(crate) const SECONDS: f64 = 3.0;

/// The beats are stitched, and then go through the switches in the order of the fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shot {
    /// In order of time.
    pub beats: Vec<Beat>,
    /// Stitch's.
    pub blend_seconds: Option<f64>,
    /// Whether left and right are swapped.
    pub mirror: bool,
    /// The rate to resample to.
    pub fps: Option<f64>,
    /// `None` leaves the result on the first beat's rig.
    pub character: Option<Source>,
    /// Of the whole shot, on its character.
    pub tweaks: Vec<Tweak>,
    /// `None` leaves those nodes as they are.
    pub custom: Option<Vec<Custom>>,
    /// Whether it has a Contact.
    pub foot_lock: bool,
    /// By node name. Contact sees them all.
    pub props: IndexMap<String, Source>,
    /// RootMotion's `mode`.
    pub root_motion: Option<String>,
    /// Adds a Check as a side branch, so that its failure does not hide the result.
    pub check: bool,
    /// The node that gives the finished shot. Like the next two, it is set by reading and by writing.
    pub result: String,
    /// The Check.
    pub check_node: Option<String>,
    /// The Character.
    pub character_node: Option<String>,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            beats: Vec::new(),
            blend_seconds: None,
            mirror: false,
            fps: None,
            character: None,
            tweaks: Vec::new(),
            custom: None,
            foot_lock: true,
            props: IndexMap::new(),
            root_motion: None,
            check: false,
            result: String::new(),
            check_node: None,
            character_node: None,
        }
    }
}

/// Where a character, a clip or a prop comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Whatever this node already gives. Reading gives only these.
    Node(String),
    /// A file.
    Path(String),
    /// A value in the host's memory, under a number of the host's. See [`Supply`].
    Value(u64),
    /// What the node gives with no file: the mannequin.
    Builtin,
}

/// What the host must do after [`Shot::write`]: give a node the value of this number, or with `None` take its value back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Supply {
    /// The node.
    pub node: String,
    /// From [`Source::Value`].
    pub value: Option<u64>,
}

/// A prompt, or with `clip` a motion that exists. Only the trim, `mirror` and `tweaks` apply to that. `None` leaves a
/// setting to the node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "most fields are the parameters of the same name")]
pub struct Beat {
    pub text: String,
    pub seconds: f64,
    pub clip: Option<Source>,
    pub name: Option<String>,
    pub recipe: Option<String>,
    /// `None` takes the next free number.
    pub seed: Option<i64>,
    pub guidance: Option<f64>,
    pub model: Option<String>,
    pub heading: Option<f64>,
    pub guides: Vec<Guide>,
    pub trim_start: f64,
    pub trim_end: Option<f64>,
    pub mirror: bool,
    pub tweaks: Vec<Tweak>,
    /// It only tells.
    pub locked: bool,
    pub id: String,
    /// The name for a new beat's Prompt. By default it is made from `id`.
    #[serde(skip)]
    pub prompt_id: Option<String>,
}

impl Default for Beat {
    fn default() -> Self {
        Self {
            text: String::new(),
            seconds: SECONDS,
            clip: None,
            name: None,
            recipe: None,
            seed: None,
            guidance: None,
            model: None,
            heading: None,
            guides: Vec::new(),
            trim_start: 0.0,
            trim_end: None,
            mirror: false,
            tweaks: Vec::new(),
            locked: false,
            id: String::new(),
            prompt_id: None,
        }
    }
}

/// A Tweak node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are the parameters of the same name")]
pub struct Tweak {
    pub joint: String,
    pub degrees: Vec<f64>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub id: String,
}

/// A node in a beat's `guides`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are the parameters of the same name")]
pub enum Guide {
    Path {
        points: Vec<Vec<f64>>,
        tangents: Option<Vec<Vec<f64>>>,
        id: String,
    },
    /// `prop` is a key of [`Shot::props`].
    Reach {
        part: String,
        position: Vec<f64>,
        start: f64,
        end: f64,
        prop: Option<String>,
        id: String,
    },
    /// `clip_seconds` is the node's `from`.
    Pose {
        clip: Source,
        at: f64,
        clip_seconds: f64,
        id: String,
    },
    /// Any other.
    Node(String),
}

/// Any other node that takes a `clip` and gives one, such as a plugin's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Custom {
    /// Its type.
    pub r#type: String,
    /// Its other keys.
    pub fields: Map<String, Value>,
    /// Its name.
    pub id: String,
}
