//! Declaring a node. Validation, help, caching and the editors' panels all come from the declaration.

use crate::{Call, Result, abi};

/// An input or an output.
#[derive(Clone, Debug)]
pub struct Port {
    pub(crate) name: String,
    pub(crate) help: String,
    pub(crate) value_type: u32,
    pub(crate) links: u32,
}

impl Port {
    /// One that carries a [`crate::Clip`].
    pub fn clip(name: &str, help: &str) -> Self {
        Self {
            name: name.into(),
            help: help.into(),
            value_type: abi::CLIP,
            links: abi::ONE,
        }
    }

    /// One that carries a [`crate::Character`].
    pub fn character(name: &str, help: &str) -> Self {
        Self {
            value_type: abi::CHARACTER,
            ..Self::clip(name, help)
        }
    }

    /// Lets a graph leave this input out.
    pub fn optional(self) -> Self {
        Self {
            links: abi::ONE_OR_NONE,
            ..self
        }
    }

    /// Lets this input take any number of links.
    pub fn list(self) -> Self {
        Self {
            links: abi::LIST,
            ..self
        }
    }
}

/// A parameter. It is required unless it is given a default or made optional.
#[derive(Clone, Debug)]
pub struct Param {
    pub(crate) name: String,
    pub(crate) help: String,
    pub(crate) kind: u32,
    pub(crate) presence: u32,
    pub(crate) unit: String,
    pub(crate) range: (f64, f64),
    pub(crate) default_numbers: [f64; 3],
    pub(crate) default_text: String,
    pub(crate) choices: Vec<String>,
}

impl Param {
    fn new(kind: u32, name: &str, choices: &[&str], help: &str) -> Self {
        let name = name.into();
        let help = help.into();
        let choices = choices.iter().map(|&it| it.into()).collect();
        Self {
            name,
            help,
            kind,
            presence: abi::REQUIRED,
            unit: String::new(),
            range: (0.0, 0.0),
            default_numbers: [0.0; 3],
            default_text: String::new(),
            choices,
        }
    }

    /// A finite number.
    pub fn number(name: &str, help: &str) -> Self {
        Self::new(abi::NUMBER, name, &[], help)
    }

    /// A whole number. `kinegraph reroll` changes one that is named `seed`.
    pub fn integer(name: &str, help: &str) -> Self {
        Self::new(abi::INTEGER, name, &[], help)
    }

    /// `true` or `false`.
    pub fn flag(name: &str, default: bool, help: &str) -> Self {
        Self::new(abi::FLAG, name, &[], help).default(u8::from(default))
    }

    /// `[x, y, z]`.
    pub fn vector(name: &str, help: &str) -> Self {
        Self::new(abi::VECTOR, name, &[], help)
    }

    /// Any text.
    pub fn text(name: &str, help: &str) -> Self {
        Self::new(abi::TEXT, name, &[], help)
    }

    /// One of `choices`.
    pub fn choice(name: &str, choices: &[&str], help: &str) -> Self {
        Self::new(abi::CHOICE, name, choices, help)
    }

    /// A file to read, with one of these extensions. An empty list allows any.
    pub fn file(name: &str, extensions: &[&str], help: &str) -> Self {
        Self::new(abi::FILE, name, extensions, help)
    }

    /// Names the unit.
    pub fn unit(self, unit: &str) -> Self {
        Self {
            unit: unit.into(),
            ..self
        }
    }

    /// Allows only `least..=most`. Either may be infinite.
    pub fn range(self, least: f64, most: f64) -> Self {
        Self {
            range: (least, most),
            ..self
        }
    }

    /// The default of a number or an integer.
    pub fn default(self, number: impl Into<f64>) -> Self {
        self.default_vector([number.into(); 3])
    }

    /// The default of a vector.
    pub fn default_vector(self, vector: [f64; 3]) -> Self {
        Self {
            presence: abi::HAS_DEFAULT,
            default_numbers: vector,
            ..self
        }
    }

    /// The default of a text, a choice or a file.
    pub fn default_text(self, text: &str) -> Self {
        Self {
            presence: abi::HAS_DEFAULT,
            default_text: text.into(),
            ..self
        }
    }

    /// Lets a graph leave it out, with no default.
    pub fn optional(self) -> Self {
        Self {
            presence: abi::OPTIONAL,
            ..self
        }
    }
}

/// A node type.
pub struct Node {
    pub(crate) name: String,
    pub(crate) help: String,
    pub(crate) inputs: Vec<Port>,
    pub(crate) params: Vec<Param>,
    pub(crate) outputs: Vec<Port>,
    pub(crate) run: fn(&Call) -> Result<()>,
}

impl Node {
    /// `name` is `vendor.Name`. `run` is called on any thread, and on several at once; a panic in it fails the node.
    pub fn new(name: &str, help: &str, run: fn(&Call) -> Result<()>) -> Self {
        Self {
            name: name.into(),
            help: help.into(),
            inputs: Vec::new(),
            params: Vec::new(),
            outputs: Vec::new(),
            run,
        }
    }

    /// Adds an input.
    pub fn input(mut self, port: Port) -> Self {
        self.inputs.push(port);
        self
    }

    /// Adds a parameter.
    pub fn param(mut self, param: Param) -> Self {
        self.params.push(param);
        self
    }

    /// Adds an output. A link that names only the node takes the first.
    pub fn output(mut self, port: Port) -> Self {
        self.outputs.push(port);
        self
    }
}
