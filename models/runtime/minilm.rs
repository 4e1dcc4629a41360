//! The text encoder: MiniLM, fetched once or read from a folder.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread;

use sha2::{Digest, Sha256};
use tokenizers::Tokenizer;

use crate::hub::settings::{endpoint, is_offline, models_folder, variable};
use crate::hub::{Repository, Revision, hexadecimal, is_lfs_pointer, why_forbidden};
use crate::runtime::{Input, Network};
use crate::{Backend, Error, Monitor, Result};

/// The text encoder's repository on Hugging Face.
pub const TEXT_ENCODER: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const TOKENIZER: Expected = Expected {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
const NETWORK: Expected = Expected {
    path: "onnx/model.onnx",
    bytes: 90_387_606,
    sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};
/// The network's again. Its SHA-256 takes longer than loading it, and this does not.
const NETWORK_BLAKE3: &str = "60ffc732bc462dde10090e5c5aed6495c90b423d9a5a8713cb1b4b45cc7a4977";
const FOLDER_VARIABLE: &str = "KINEGRAPH_TEXT_ENCODER";
const DESCRIPTION: &str = "the text encoder (MiniLM, 91 MB, Apache-2.0)";
const MAX_TOKENS: usize = 128;
pub(crate) const STATE_WIDTH: usize = 384;

/// A file of the repository, whose size and hash are known.
struct Expected {
    path: &'static str,
    bytes: u64,
    sha256: &'static str,
}

impl Expected {
    /// Says what is wrong with the file at `path`, if anything.
    fn verify(&self, path: &Path) -> std::result::Result<(), String> {
        let unreadable = |error: io::Error| format!("it cannot be read: {error}");
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut reader = BufReader::with_capacity(1 << 18, file);
        if is_lfs_pointer(reader.fill_buf().map_err(unreadable)?) {
            return Err("it is a Git LFS pointer, not the file itself".into());
        }
        if length != self.bytes {
            return Err(format!("it has {length} bytes instead of {}", self.bytes));
        }
        let mut hasher = Sha256::new();
        while let part @ [_, ..] = reader.fill_buf().map_err(unreadable)? {
            hasher.update(part);
            let length = part.len();
            reader.consume(length);
        }
        match hexadecimal(&hasher.finalize()) {
            hash if hash == self.sha256 => Ok(()),
            hash => Err(format!("its SHA-256 is {hash} instead of {}", self.sha256)),
        }
    }

    /// The file may lie as it does in the repository, or straight in `folder`.
    fn find(&self, folder: &Path) -> Option<PathBuf> {
        let flat = folder.join(Path::new(self.path).file_name().unwrap_or_default());
        [folder.join(self.path), flat].into_iter().find(|path| path.is_file())
    }
}

fn repository() -> Repository {
    Repository {
        id: TEXT_ENCODER.into(),
        revision: Revision::Known(REVISION),
        bytes: TOKENIZER.bytes + NETWORK.bytes,
        licence: "Apache-2.0",
        files: |_| vec![TOKENIZER.path.into(), NETWORK.path.into()],
        inspect: |name, path| {
            let file = if name == NETWORK.path { NETWORK } else { TOKENIZER };
            file.verify(path).map_err(Error::Download)
        },
    }
}

/// A prompt as MiniLM understands it: for each word, the mean of its tokens' states.
#[derive(Clone, Debug, PartialEq)]
pub struct TextEncoding(pub(crate) Vec<f32>);

impl TextEncoding {
    /// For a cache. This is no lasting format.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    /// Undoes [`TextEncoding::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&value| f32::from_le_bytes(value))
                .collect(),
        )
    }
}

/// Encodes words that have spaces between them. The first call loads the encoder, and downloads it if this machine has never had it.
pub fn encode_text(text: &str, backend: Backend, monitor: &dyn Monitor) -> Result<TextEncoding> {
    // Held while loading, so that parallel prompts share one download and one copy in memory.
    static LOADED: Mutex<Option<MiniLm>> = Mutex::new(None);
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let encoder = match loaded.take().filter(|encoder| encoder.backend == backend) {
        Some(encoder) => encoder,
        None => MiniLm::load(backend, monitor)?,
    };
    loaded.insert(encoder).encode(text)
}

struct MiniLm {
    backend: Backend,
    tokenizer: Tokenizer,
    network: Box<dyn Network>,
}

impl MiniLm {
    fn load(backend: Backend, monitor: &dyn Monitor) -> Result<Self> {
        let _span = tracing::info_span!("load_text_encoder").entered();
        let vocabulary = obtain(&TOKENIZER, monitor)?;
        // rten is safe on any file, so it does not wait for the check.
        let is_whole = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() == NETWORK.bytes);
        let early = installed().and_then(|folder| NETWORK.find(&folder));
        let early = early.filter(|path| backend == Backend::Rten && is_whole(path));
        // Not rayon, whose waiting thread could take up another prompt, and wait for the lock that it holds.
        let (loaded, is_right, tokenizer) = thread::scope(|scope| {
            let verifying = scope.spawn(|| early.as_deref().is_some_and(is_the_network));
            let loading = scope.spawn(|| early.as_ref().map(|path| backend.load_file(path)));
            // On this thread, which goes on to use again the memory that parsing frees.
            let tokenizer = Tokenizer::from_file(&vocabulary).map_err(Error::inference);
            let loaded = loading.join().unwrap_or_else(|panic| resume_unwind(panic));
            (loaded, verifying.join().unwrap_or(false), tokenizer)
        });
        let network = match loaded.filter(|_| is_right) {
            Some(network) => network?,
            None => backend.load_file(&obtain(&NETWORK, monitor)?)?,
        };
        let mut tokenizer = tokenizer?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(Error::inference)?;
        Ok(Self {
            backend,
            tokenizer,
            network,
        })
    }

    fn encode(&self, text: &str) -> Result<TextEncoding> {
        let words = Vec::from_iter(text.split(' '));
        let tokens = self.tokenizer.encode(&words[..], true).map_err(Error::inference)?;
        let ids: Vec<i64> = tokens.get_ids().iter().map(|&id| id.into()).collect();
        if ids.len().max(words.len()) > MAX_TOKENS {
            return Err(Error::Prompt(format!(
                "the prompt has {} tokens, and the limit is {MAX_TOKENS}. Describe one action, and give each further one a prompt of its own",
                ids.len().max(words.len())
            )));
        }
        let shape = [1, ids.len()];
        let ones = vec![1; ids.len()];
        let zeros = vec![0; ids.len()];
        let inputs = [
            Input::integers("input_ids", &shape, &ids),
            Input::integers("attention_mask", &shape, &ones),
            Input::integers("token_type_ids", &shape, &zeros),
        ];
        let states = self
            .network
            .run(&inputs, "last_hidden_state", ids.len() * STATE_WIDTH)?;
        let owners = tokens.get_word_ids();
        let mut means = vec![0.0; words.len() * STATE_WIDTH];
        for (owner, state) in owners.iter().zip(states.chunks_exact(STATE_WIDTH)) {
            let Some(word) = *owner else { continue };
            let count = owners.iter().filter(|&other| other == owner).count() as f32;
            for (mean, value) in means[word as usize * STATE_WIDTH..].iter_mut().zip(state) {
                *mean += value / count;
            }
        }
        Ok(TextEncoding(means))
    }
}

fn is_the_network(path: &Path) -> bool {
    let hash = File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    hash.is_ok_and(|hash| hash.to_hex().as_str() == NETWORK_BLAKE3)
}

/// Where the encoder is on this machine, if it is. Its content is not checked.
pub(crate) fn installed() -> Option<PathBuf> {
    let folder = variable(FOLDER_VARIABLE).or_else(|| downloads_folder().ok())?;
    NETWORK.find(&folder).map(|_| folder)
}

/// The place of one of the encoder's files, once it is verified.
fn obtain(file: &Expected, monitor: &dyn Monitor) -> Result<PathBuf> {
    let url = |file: &Expected| format!("{}/{TEXT_ENCODER}/resolve/{REVISION}/{}", endpoint(), file.path);
    let result = match (variable(FOLDER_VARIABLE), why_forbidden()) {
        (Some(folder), _) => verified(&folder, file),
        (None, Some(reason)) => {
            let found = downloads_folder().and_then(|folder| verified(&folder, file));
            return found.map_err(|_| Error::TextEncoder(format!("{DESCRIPTION} must be downloaded once. {reason}")));
        }
        (None, None) => downloads_folder().and_then(|folder| found_or_fetched(&folder, file, monitor)),
    };
    if monitor.is_cancelled() {
        return Err(Error::Cancelled);
    }
    result.map_err(|fault| {
        Error::TextEncoder(format!(
            "{DESCRIPTION} is not available: {fault}.\n\
             Run this once while online, with {FOLDER_VARIABLE} and HF_HUB_OFFLINE unset. Or download\n  {}\n  {}\n\
             on another machine, put both in one folder, and set {FOLDER_VARIABLE} to that folder",
            url(&TOKENIZER),
            url(&NETWORK),
        ))
    })
}

fn downloads_folder() -> std::result::Result<PathBuf, String> {
    Ok(models_folder()?.join(TEXT_ENCODER))
}

/// A damaged copy is fetched again.
fn found_or_fetched(folder: &Path, file: &Expected, monitor: &dyn Monitor) -> std::result::Result<PathBuf, String> {
    match verified(folder, file) {
        Err(fault) if is_offline() => Err(format!("{fault}, and HF_HUB_OFFLINE forbids a download")),
        Err(_) => {
            // Another process may have put the right file there meanwhile.
            if folder.join(file.path).is_file() && verified(folder, file).is_err() {
                fs::remove_file(folder.join(file.path)).ok();
            }
            repository().download(monitor).map_err(|error| error.to_string())?;
            verified(folder, file)
        }
        found => found,
    }
}

fn verified(folder: &Path, file: &Expected) -> std::result::Result<PathBuf, String> {
    let path = file
        .find(folder)
        .ok_or_else(|| format!("{} has no {}", folder.display(), file.path))?;
    match file.verify(&path) {
        Ok(()) => Ok(path),
        Err(fault) => Err(format!("{} is the wrong file: {fault}", path.display())),
    }
}
