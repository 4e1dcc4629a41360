//! A node type: its ports, parameters and behaviour, declared once.

use std::any::Any;
use std::path::PathBuf;

use super::{Context, Kind, Param, Parameters, Params};
use crate::value::{Shared, downcast};
use crate::{Origin, Result, ValueType};

/// How many links an input takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    Required,
    /// One or none.
    Optional,
    /// Any number, in order.
    List,
    /// At least one, in order.
    NonEmptyList,
}

impl Arity {
    /// Whether it takes several links.
    pub fn is_list(self) -> bool {
        matches!(self, Self::List | Self::NonEmptyList)
    }

    /// Whether it needs a link.
    pub fn is_required(self) -> bool {
        matches!(self, Self::Required | Self::NonEmptyList)
    }
}

/// An input or an output.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its key in a graph file.
    pub name: String,
    /// What it carries.
    pub value_type: &'static ValueType,
    /// Always [`Arity::Required`] for an output.
    pub arity: Arity,
    /// Another input that is given in place of this one.
    pub unless: Option<String>,
    /// A sentence or two for the manual.
    pub help: String,
}

impl Port {
    /// One link, or none if the input `other` is given in its place.
    pub fn unless(name: &str, other: &str, value_type: &'static ValueType, help: &str) -> Self {
        Self {
            unless: Some(other.into()),
            ..Self::optional(name, value_type, help)
        }
    }

    /// An input that must be linked.
    pub fn required(name: &str, value_type: &'static ValueType, help: &str) -> Self {
        Self {
            name: name.into(),
            value_type,
            arity: Arity::Required,
            unless: None,
            help: help.into(),
        }
    }

    /// An input that may be left out.
    pub fn optional(name: &str, value_type: &'static ValueType, help: &str) -> Self {
        Self {
            arity: Arity::Optional,
            ..Self::required(name, value_type, help)
        }
    }

    /// An input that takes any number of links.
    pub fn list(name: &str, value_type: &'static ValueType, help: &str) -> Self {
        Self {
            arity: Arity::List,
            ..Self::required(name, value_type, help)
        }
    }

    /// An input that takes one link or more.
    pub fn non_empty_list(name: &str, value_type: &'static ValueType, help: &str) -> Self {
        Self {
            arity: Arity::NonEmptyList,
            ..Self::required(name, value_type, help)
        }
    }
}

/// What a node does besides giving its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    None,
    /// It writes files through [`Context::write`], and is cached only while they are as it left them.
    Files,
    /// It changes something that the engine cannot check, so it always runs.
    External,
}

type Run = dyn Fn(&Context) -> Result<()> + Send + Sync;
type Fingerprint = dyn Fn(&Params) -> Result<String> + Send + Sync;
type Prepare = dyn Fn(&[Context]) + Send + Sync;
type Validate = dyn Fn(&Params) -> Result<()> + Send + Sync;
type Serialise = dyn Fn(&Shared) -> Result<Vec<u8>> + Send + Sync;

/// How a value that a host supplied is saved as a file that the node reads.
pub(crate) struct Saver {
    pub param: String,
    pub extension: String,
    pub serialise: Box<Serialise>,
}

/// How a node stands on a file that holds its approved result.
pub(crate) struct Lock {
    pub param: String,
    pub run: Box<Run>,
    pub origin: fn(&[u8]) -> Option<Origin>,
}

/// Everything that the engine knows about a kind of node.
pub struct NodeType {
    /// `Name`, or `vendor.Name` for a plugin's.
    pub name: String,
    /// For the manual. Its first sentence serves as a summary.
    pub help: String,
    /// What it takes from other nodes.
    pub inputs: Vec<Port>,
    /// What it takes from the graph file.
    pub params: Vec<Param>,
    /// What it gives. A link that names only a node takes the first.
    pub outputs: Vec<Port>,
    /// What else it does.
    pub effect: Effect,
    pub(crate) run: Box<Run>,
    pub(crate) fingerprint: Option<Box<Fingerprint>>,
    pub(crate) prepare: Option<Box<Prepare>>,
    pub(crate) validators: Vec<(String, Box<Validate>)>,
    pub(crate) saver: Option<Saver>,
    pub(crate) lock: Option<Lock>,
    pub(crate) output_folder: Option<String>,
    pub(crate) side_files: Option<fn(&Params) -> Vec<PathBuf>>,
    pub(crate) is_own_output: fn(&[u8]) -> bool,
    pub(crate) traced_input: Option<String>,
}

impl NodeType {
    /// A type with no ports or parameters yet. `run` may depend only on what its [`Context`] gives it, and on what
    /// [`NodeType::fingerprint`] describes.
    pub fn new(name: &str, help: &str, run: impl Fn(&Context) -> Result<()> + Send + Sync + 'static) -> Self {
        Self {
            name: name.into(),
            help: help.into(),
            inputs: Vec::new(),
            params: Vec::new(),
            outputs: Vec::new(),
            effect: Effect::None,
            run: Box::new(run),
            fingerprint: None,
            prepare: None,
            validators: Vec::new(),
            saver: None,
            lock: None,
            output_folder: None,
            side_files: None,
            is_own_output: |_| false,
            traced_input: None,
        }
    }

    /// Like [`NodeType::new`], for a `run` that is given a struct of [`crate::parameters!`], which this declares.
    pub fn typed<P: Parameters + 'static>(name: &str, help: &str, run: fn(&Context, P) -> Result<()>) -> Self {
        Self::new(name, help, move |context| run(context, context.get()?)).parameters::<P>()
    }

    /// Adds a further struct of [`crate::parameters!`], such as one that several types share.
    pub fn parameters<P: Parameters>(self) -> Self {
        P::declare().into_iter().fold(self, Self::param)
    }

    /// Adds an input.
    pub fn input(mut self, port: Port) -> Self {
        self.inputs.push(port);
        self
    }

    /// Adds a parameter. An output file implies [`Effect::Files`].
    pub fn param(mut self, param: Param) -> Self {
        if param.kind == Kind::OutputFile && self.effect == Effect::None {
            self.effect = Effect::Files;
        }
        self.params.push(param);
        self
    }

    /// Adds an output.
    pub fn output(mut self, name: &str, value_type: &'static ValueType, help: &str) -> Self {
        self.outputs.push(Port::required(name, value_type, help));
        self
    }

    /// Declares an effect.
    pub fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Says that the node itself adds files to the folder that the text parameter `param` names, and changes none that
    /// are there. The engine keeps that folder within the places where the graph may write.
    pub fn writes_into(self, param: &str) -> Self {
        Self {
            output_folder: Some(param.into()),
            effect: Effect::External,
            ..self
        }
    }

    /// Lists the further files that the node's input files refer to, relative to the graph, so that they are not
    /// overwritten before the node has run. `list` is only called when an existing file is about to be replaced.
    pub fn side_files(self, list: fn(&Params) -> Vec<PathBuf>) -> Self {
        Self {
            side_files: Some(list),
            ..self
        }
    }

    /// Adds a rule that ranges cannot express, such as `end` following `start`. It is checked before anything runs,
    /// and its error is shown at `param`.
    pub fn validate(mut self, param: &str, rule: impl Fn(&Params) -> Result<()> + Send + Sync + 'static) -> Self {
        self.validators.push((param.into(), Box::new(rule)));
        self
    }

    /// [`NodeType::validate`] for a rule about a struct of [`crate::parameters!`].
    pub fn check<P: Parameters>(self, param: &str, rule: impl Fn(&P) -> Result<()> + Send + Sync + 'static) -> Self {
        self.validate(param, move |params| rule(&params.get()?))
    }

    /// Tells this type's own unchanged output by its bytes. Only such a file, or one that the node wrote in its last
    /// run, is replaced or removed. Any other is kept beside the new one.
    pub fn own_output(self, is_own_output: fn(&[u8]) -> bool) -> Self {
        Self { is_own_output, ..self }
    }

    /// Adds to the cache key whatever else decides the result, such as model weights or an inference backend.
    /// `describe` is called on every evaluation, so it must be cheap. Its text is shown when a change reruns the node.
    pub fn fingerprint(self, describe: impl Fn(&Params) -> Result<String> + Send + Sync + 'static) -> Self {
        Self {
            fingerprint: Some(Box::new(describe)),
            ..self
        }
    }

    /// Lets the type do shared work for all its pending nodes at once, such as one pass of a large text encoder.
    ///
    /// `hook` is called at most once an evaluation, before the first node of this type that is not cached. It sees
    /// each node's parameters and the inputs that are known by then. It only saves time: it hands its work to `run`
    /// through state that the two share, and `run` must do, or fail at, whatever it left undone.
    pub fn prepare(self, hook: impl Fn(&[Context]) + Send + Sync + 'static) -> Self {
        Self {
            prepare: Some(Box::new(hook)),
            ..self
        }
    }

    /// Lets a host supply this source node's value from memory. On save, `serialise` turns the value into a file
    /// with this extension beside the graph, and the input-file parameter `param` then names it.
    pub fn saved_as<T: Any + Send + Sync>(
        self,
        param: &str,
        extension: &str,
        serialise: impl Fn(&T) -> Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let serialise = Box::new(move |value: &Shared| serialise(&*downcast(value)?));
        Self {
            saver: Some(Saver {
                param: param.into(),
                extension: extension.into(),
                serialise,
            }),
            ..self
        }
    }

    /// Adds an optional input file that makes the node a source. While it is given, `read` stands in for the node's
    /// code, rules, fingerprint and `prepare` hook, and its inputs are neither evaluated nor counted in cycles.
    /// `origin` finds the [`crate::Graph::origin`] in the file's bytes; a node that has left it gets a warning.
    pub fn lockable(
        self,
        param: Param,
        read: impl Fn(&Context) -> Result<()> + Send + Sync + 'static,
        origin: fn(&[u8]) -> Option<Origin>,
    ) -> Self {
        let lock = Some(Lock {
            param: param.name.clone(),
            run: Box::new(read),
            origin,
        });
        Self {
            lock,
            ..self.param(param.optional())
        }
    }

    /// Tells the node where each link of this input comes from, in [`Params::provenance`], and adds that to its cache
    /// key. A link is followed back through every node whose first input is one value of the type that it gives.
    pub fn traces(self, input: &str) -> Self {
        Self {
            traced_input: Some(input.into()),
            ..self
        }
    }

    /// Whether it gives an edited copy of its first input.
    pub(crate) fn edits(&self) -> bool {
        let ends = self.inputs.first().zip(self.outputs.first());
        ends.is_some_and(|(input, output)| {
            input.arity == Arity::Required && input.value_type.name == output.value_type.name
        })
    }

    /// The parameter that locks a node of this type, if there is one.
    pub fn lock_param(&self) -> Option<&str> {
        self.lock.as_ref().map(|lock| &*lock.param)
    }

    /// The keys that a node of this type may have, besides `type`.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.inputs
            .iter()
            .map(|port| &*port.name)
            .chain(self.params.iter().map(|param| &*param.name))
    }
}
