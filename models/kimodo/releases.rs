//! NVIDIA's releases, and the other places that a checkpoint may come from.

use std::path::{Path, PathBuf};

use super::Checkpoint;
use super::config::Config;
use crate::hub::{Repository, Revision, parse_id};
use crate::runtime::tensors::{Tensors, read_small};
use crate::{Error, Result, npy};

/// The release that NVIDIA recommends.
pub const DEFAULT_RELEASE: &str = RELEASES[0].0;
const RELEASES: [(&str, Revision); 5] = [
    (
        "nvidia/Kimodo-SOMA-RP-v1.2",
        Revision::Known("0e3c89024d896064b6851201373f7834784a386b"),
    ),
    (
        "nvidia/Kimodo-SOMA-RP-v1.1",
        Revision::Known("6c9233af1180b8151e3c4703477104af5dce9dd5"),
    ),
    (
        "nvidia/Kimodo-SOMA-SEED-v1.1",
        Revision::Known("aae3af194322c60d21bc44062b64c3fec912be50"),
    ),
    ("nvidia/Kimodo-SOMA-RP-v1", Revision::Main),
    ("nvidia/Kimodo-SOMA-SEED-v1", Revision::Main),
];
const OTHER_KINDS: [(&str, &str); 3] = [
    ("-g1-", "a robot"),
    ("-smplx-", "the SMPL-X body"),
    ("-ardyrep-", "another representation of motion"),
];
const BYTES: u64 = 1_133_200_000;
const UNKNOWN_LICENCE: &str = "whatever its page on the hub states";

/// Where a checkpoint is, or will be once it is downloaded.
#[derive(Clone, Debug)]
pub enum Source {
    /// On this machine.
    Folder(PathBuf),
    /// On Hugging Face.
    Hub(Repository),
}

impl Source {
    /// `name` is a folder, relative to `base`, or else a hub id. `None` if it is neither.
    pub fn named(name: &str, base: &Path) -> Option<Self> {
        if base.join(name).is_dir() {
            return Some(Self::Folder(base.join(name)));
        }
        let (id, revision) = parse_id(name.trim())?;
        let repository = match releases().find(|release| release.id.eq_ignore_ascii_case(id)) {
            Some(release) if revision == Revision::Main => release,
            Some(release) => Repository { revision, ..release },
            // `models/mine` is a mistyped folder where there is a folder `models`.
            None if base.join(id.split('/').next()?).is_dir() => return None,
            None => Repository {
                id: id.into(),
                revision,
                bytes: BYTES,
                licence: UNKNOWN_LICENCE,
                files,
                inspect,
            },
        };
        Some(Self::Hub(repository))
    }

    /// Refuses NVIDIA's releases for other skeletons, before they are downloaded.
    pub fn check(&self) -> Result<()> {
        let Self::Hub(Repository { id, .. }) = self else {
            return Ok(());
        };
        let lower = id.to_lowercase();
        match OTHER_KINDS
            .iter()
            .find(|(mark, _)| lower.starts_with("nvidia/kimodo") && lower.contains(mark))
        {
            Some((_, kind)) => Err(Error::Unsuitable(format!(
                "{id} is the wrong checkpoint: it is for {kind}. Use a SOMA release, such as {DEFAULT_RELEASE}"
            ))),
            None => Ok(()),
        }
    }

    /// What decides its motion, for cache keys. A hub id needs no download for this.
    pub fn identity(&self) -> Result<String> {
        match self {
            Self::Folder(folder) => Ok(format!("Kimodo weights {}", Checkpoint::open(folder)?.digest()?)),
            Self::Hub(repository) => Ok(repository.identity()),
        }
    }

    /// What [`crate::hub::obtain`] must have seen to before [`Source::open`].
    pub fn repositories(&self) -> Vec<Repository> {
        match self {
            Self::Folder(_) => Vec::new(),
            Self::Hub(repository) => vec![repository.clone()],
        }
    }

    /// Checks its files.
    pub fn open(&self) -> Result<Checkpoint> {
        match self {
            Self::Folder(folder) => Checkpoint::open(folder),
            Self::Hub(repository) => Checkpoint::open(&installed(repository)?),
        }
    }
}

pub(super) fn installed(repository: &Repository) -> Result<PathBuf> {
    repository
        .installed()
        .ok_or_else(|| Error::Download(format!("{} has not been downloaded", repository.id)))
}

pub(crate) fn releases() -> impl Iterator<Item = Repository> {
    let licence = "NVIDIA Open Model License (commercial use is allowed)";
    RELEASES.into_iter().map(move |(id, revision)| Repository {
        id: id.into(),
        revision,
        bytes: BYTES,
        licence,
        files,
        inspect,
    })
}

/// The configuration comes first, so that a wrong checkpoint is refused before its gigabyte.
fn files(_folder: &Path) -> Vec<String> {
    let statistics = ["global_root", "local_root", "body"]
        .into_iter()
        .flat_map(|part| ["mean", "std"].map(|name| format!("stats/motion/{part}/{name}.npy")));
    std::iter::once("config.yaml".into())
        .chain(statistics)
        .chain(["model.safetensors".into()])
        .collect()
}

fn inspect(name: &str, path: &Path) -> Result<()> {
    match name {
        "config.yaml" => Config::read(path).map(drop),
        "model.safetensors" => Tensors::open(path).map(drop),
        _ => npy::read(&read_small(path)?)
            .map(drop)
            .map_err(|why| Error::checkpoint(path, why)),
    }
}
