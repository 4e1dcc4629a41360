//! Parameters as the fields of a struct, so that each is declared once and a misspelt one does not compile.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::{Kind, Param, Params, Setting};
use crate::Result;

/// Declares a struct whose fields are a node's parameters, for [`NodeType::typed`](crate::NodeType::typed).
///
/// A field's name is the key in a graph file, its doc comment the help, and its type the [`Field`] that it holds. An
/// `Option` may be left out. `#[param(...)]` lists methods of [`Param`]. `as` makes it a choice, from pairs of a word
/// and its value. The crate's own documentation opens with an example.
#[macro_export]
macro_rules! parameters {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[doc = $help:literal])+
            $(#[param($($method:ident($($argument:expr),*)),*)])?
            $field_visibility:vis $field:ident: $type:ty $(as $choices:expr)?,
        )*}
    ) => {
        $(#[$attribute])*
        $visibility struct $name {$(
            $(#[doc = $help])+
            $field_visibility $field: $type,
        )*}

        impl $crate::Parameters for $name {
            fn declare() -> Vec<$crate::Param> {
                vec![$({
                    let name = stringify!($field).trim_start_matches("r#");
                    let help = concat!($($help),+).trim();
                    $crate::parameters!(@declare name, help, $type $(, $choices)?)$($(.$method($($argument),*))*)?
                }),*]
            }

            fn read(params: &$crate::Params) -> $crate::Result<Self> {
                Ok(Self {$(
                    $field: {
                        let name = stringify!($field).trim_start_matches("r#");
                        $crate::parameters!(@read params.declared(name)?, $type $(, $choices)?)
                            .ok_or_else(|| format!("`{name}` has no value that the node can use"))?
                    },
                )*})
            }
        }
    };
    (@declare $name:expr, $help:expr, $type:ty) => { <$type as $crate::Field>::declare($name, $help) };
    (@declare $name:expr, $help:expr, $type:ty, $choices:expr) => {
        <$type as $crate::Choice<_>>::declare($name, $help, &$choices)
    };
    (@read $setting:expr, $type:ty) => { <$type as $crate::Field>::read($setting) };
    (@read $setting:expr, $type:ty, $choices:expr) => { <$type as $crate::Choice<_>>::read($setting, &$choices) };
}

/// A struct that [`parameters!`] declared.
pub trait Parameters: Sized {
    /// One for each field.
    fn declare() -> Vec<Param>;

    /// See [`Params::get`].
    fn read(params: &Params) -> Result<Self>;
}

/// For a type that has none.
impl Parameters for () {
    fn declare() -> Vec<Param> {
        Vec::new()
    }

    fn read(_: &Params) -> Result<Self> {
        Ok(())
    }
}

impl Params {
    /// Like [`Params::setting`], but a name that the node's type lacks is an error instead of a value left out.
    pub fn declared(&self, name: &str) -> Result<Option<&Setting>> {
        if self.node_type.params.iter().all(|param| param.name != name) {
            return Err(format!("{} does not declare `{name}`", self.node_type.name).into());
        }
        Ok(self.setting(name))
    }
}

/// A type that a field of [`parameters!`] may have.
pub trait Field: Sized {
    /// The parameter that holds it.
    fn declare(name: &str, help: &str) -> Param;

    /// `None` if the setting is missing, or does not fit.
    fn read(setting: Option<&Setting>) -> Option<Self>;
}

impl<T: Field> Field for Option<T> {
    fn declare(name: &str, help: &str) -> Param {
        T::declare(name, help).optional()
    }

    fn read(setting: Option<&Setting>) -> Option<Self> {
        setting.map_or(Some(None), |_| T::read(setting).map(Some))
    }
}

macro_rules! fields {
    ($($type:ty: $kind:ident, $pattern:pat => $value:expr;)*) => {$(
        impl Field for $type {
            fn declare(name: &str, help: &str) -> Param {
                Param::new(name, Kind::$kind, help)
            }

            fn read(setting: Option<&Setting>) -> Option<Self> {
                match setting? {
                    $pattern => Some($value),
                    _ => None,
                }
            }
        }
    )*};
}

fields! {
    bool: Flag, &Setting::Flag(flag) => flag;
    i64: Integer, &Setting::Integer(integer) => integer;
    u32: Integer, &Setting::Integer(integer) => integer.try_into().ok()?;
    u64: Integer, &Setting::Integer(integer) => integer.try_into().ok()?;
    usize: Integer, &Setting::Integer(integer) => integer.try_into().ok()?;
    f32: Number, &Setting::Number(number) => number as f32;
    f64: Number, &Setting::Number(number) => number;
    String: Text, Setting::Text(text) => text.clone();
    InputFile: InputFile, Setting::Text(path) => Self(path.into());
    OutputFile: OutputFile, Setting::Text(path) => Self(path.into());
    [f64; 3]: Vector, &Setting::Vector(vector) => vector;
    Vec<Vec<f64>>: Points, Setting::Points(points) => points.clone();
    Vec<String>: Texts, Setting::Texts(texts) => texts.clone();
}

/// The type of a field of [`parameters!`] that chooses among values of `T`: that is `T`, or `Option<T>`.
pub trait Choice<T>: Sized {
    /// The parameter that takes these words.
    fn declare(name: &str, help: &str, choices: &[(&str, T)]) -> Param;

    /// `None` if the setting is missing, or is none of the words.
    fn read(setting: Option<&Setting>, choices: &[(&str, T)]) -> Option<Self>;
}

impl<T: Clone> Choice<T> for T {
    fn declare(name: &str, help: &str, choices: &[(&str, T)]) -> Param {
        Param::choice(name, &Vec::from_iter(choices.iter().map(|&(word, _)| word)), help)
    }

    fn read(setting: Option<&Setting>, choices: &[(&str, T)]) -> Option<Self> {
        let Setting::Text(text) = setting? else { return None };
        choices
            .iter()
            .find(|(word, _)| word == text)
            .map(|(_, value)| value.clone())
    }
}

impl<T: Clone> Choice<T> for Option<T> {
    fn declare(name: &str, help: &str, choices: &[(&str, T)]) -> Param {
        <T as Choice<T>>::declare(name, help, choices).optional()
    }

    fn read(setting: Option<&Setting>, choices: &[(&str, T)]) -> Option<Self> {
        Some(<T as Choice<T>>::read(setting, choices))
    }
}

macro_rules! path_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(PathBuf);

        impl Deref for $name {
            type Target = Path;

            fn deref(&self) -> &Path {
                &self.0
            }
        }

        impl AsRef<Path> for $name {
            fn as_ref(&self) -> &Path {
                &self.0
            }
        }
    };
}

path_type! {
    /// A file for [`crate::Context::read`], as the graph names it.
    InputFile
}
path_type! {
    /// A file for [`crate::Context::write`], as the graph names it.
    OutputFile
}
