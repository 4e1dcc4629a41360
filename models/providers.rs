//! The registry of models. A new one is a folder beside `builtin` and `kimodo`, and an entry here.

use kinegraph_engine::{Params, Result};

use crate::director::{Provider, Settings};
use crate::{builtin, kimodo};

/// The first that recognises a name gets it. Kimodo comes last, since it takes any folder and any hub id.
pub static PROVIDERS: &[&dyn Provider] = &[&builtin::BuiltinProvider, &kimodo::KimodoProvider];

/// The provider of the model that a Diffuse node names.
pub fn provider_of(params: &Params) -> Result<&'static dyn Provider> {
    let name = params.get::<Settings>()?.model;
    let provider = PROVIDERS.iter().find(|provider| provider.recognises(params));
    provider.copied().ok_or_else(|| {
        let folder = params.locate(&name);
        format!(
            "model `{name}` is neither `builtin` nor a folder (looked for {}), and is no hub id",
            folder.display()
        )
        .into()
    })
}
