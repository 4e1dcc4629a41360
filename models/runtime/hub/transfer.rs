//! Brings one file to the disk: resumed where it broke off, verified, and only then given its name.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::request::{Answer, get};
use super::{Repository, settings};
use crate::runtime::machine::{free_disk_bytes, size_text};
use crate::{Error, Monitor, Result};

/// Tries in a row that may bring nothing new.
const MAX_FAILURES: u32 = 3;
/// The most that is waited in all for a server that limits requests. The hub counts them over five minutes.
const MAX_WAIT: Duration = Duration::from_secs(15 * 60);
/// For one that does not say how long.
const USUAL_WAIT: Duration = Duration::from_secs(5);
const MIN_WAIT: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 1 << 18;

struct Transfer<'a> {
    repository: &'a Repository,
    file: &'a str,
    partial: PathBuf,
    /// Holds the hub's tag for what is in `partial`.
    note: PathBuf,
    most_bytes: u64,
    monitor: &'a dyn Monitor,
}

enum Attempt {
    Complete,
    NotFound,
    /// Too many requests: try again after this long.
    Limited(Duration),
    /// Worth another try.
    Broken(String),
}

/// Leaves in `revisions` only the one that had the file, so that the next file is of the same.
pub(super) fn fetch(
    repository: &Repository,
    revisions: &mut Vec<&str>,
    file: &str,
    destination: &Path,
    monitor: &dyn Monitor,
) -> Result<()> {
    let folder = destination.parent().unwrap_or(destination);
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    let [partial, note] = ["partial", "tag"].map(|extension| destination.with_added_extension(extension));
    let most_bytes = repository.allowance();
    let transfer = Transfer {
        repository,
        file,
        partial,
        note,
        most_bytes,
        monitor,
    };
    let mut failures = 0;
    let mut waited = Duration::ZERO;
    let mut most = transfer.length();
    loop {
        let url = format!(
            "{}/{}/resolve/{}/{file}",
            settings::endpoint(),
            repository.id,
            revisions[0]
        );
        match transfer.attempt(&url)? {
            Attempt::Complete => break,
            Attempt::NotFound if revisions.len() > 1 => drop(revisions.remove(0)),
            Attempt::NotFound => {
                return Err(Error::Download(format!(
                    "{url} was not found (404). Check the spelling of `{}`. If it is right, that repository is not \
                     the kind of model that is needed here, or the mirror in HF_ENDPOINT lacks it",
                    repository.id
                )));
            }
            Attempt::Limited(wait) if waited.saturating_add(wait) <= MAX_WAIT => {
                waited += wait;
                pause(wait, monitor)?;
            }
            Attempt::Limited(wait) => {
                return Err(Error::Download(format!(
                    "cannot download {url}: the server limits requests (429), and asks for a wait of {} s. Run again \
                     later, or set HF_TOKEN for a higher limit",
                    wait.as_secs()
                )));
            }
            Attempt::Broken(_) if transfer.length() > most => (failures, most) = (0, transfer.length()),
            Attempt::Broken(_) if failures < MAX_FAILURES => {
                failures += 1;
                pause(Duration::from_millis(100) * failures * failures, monitor)?;
            }
            Attempt::Broken(why) => {
                return Err(Error::Download(format!(
                    "cannot download {url}: {why}. Check the connection, and any proxy or HF_ENDPOINT, then run \
                     again: the download resumes where it stopped"
                )));
            }
        }
    }
    revisions.truncate(1);
    fs::remove_file(&transfer.note).ok();
    fs::rename(&transfer.partial, destination).map_err(|error| cannot_write(destination, &error))
}

fn pause(length: Duration, monitor: &dyn Monitor) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < length {
        if monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

pub(crate) fn is_lfs_pointer(content: &[u8]) -> bool {
    content.starts_with(b"version https://git-lfs")
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Transfer<'_> {
    fn length(&self) -> u64 {
        fs::metadata(&self.partial).map_or(0, |file| file.len())
    }

    fn discard(&self) {
        fs::remove_file(&self.partial).ok();
        fs::remove_file(&self.note).ok();
    }

    fn attempt(&self, url: &str) -> Result<Attempt> {
        let kept = self.length();
        let mut answer = match get(url, kept) {
            // Nothing lies past the end of a file that arrived whole, so its last byte is asked for again.
            Ok(answer) if answer.response.status() == 416 && kept > 1 => get(url, kept - 1),
            other => other,
        };
        let answer = match &mut answer {
            Ok(answer) => answer,
            Err(why) => return Ok(Attempt::Broken(why.clone())),
        };
        match answer.response.status().as_u16() {
            200 | 206 | 416 => {}
            status @ (401 | 403) => return Err(self.refusal(status)),
            429 => return Ok(Attempt::Limited(answer.wait().unwrap_or(USUAL_WAIT).max(MIN_WAIT))),
            404 => return Ok(Attempt::NotFound),
            status => return Ok(Attempt::Broken(format!("the server answered {status}"))),
        }
        let tag = answer.tag.clone().unwrap_or_default();
        let has_changed = answer.start > 0 && fs::read_to_string(&self.note).is_ok_and(|noted| noted != tag);
        if has_changed || answer.start > kept || answer.response.status() == 416 {
            self.discard();
            return Ok(Attempt::Broken("the file changed on the server".into()));
        }
        self.check_room(answer.bytes.unwrap_or(0).saturating_sub(kept))?;
        self.check_size(answer.bytes.unwrap_or(0))?;
        let received = fs::write(&self.note, &tag).and_then(|()| self.receive(answer));
        let broken = received.map_err(|error| cannot_write(&self.partial, &error))?;
        if self.monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.check_size(self.length())?;
        match broken {
            Some(why) => Ok(Attempt::Broken(why)),
            None => self.conclude(url, answer),
        }
    }

    /// Fails if the disk does. If the connection does, gives the reason.
    fn receive(&self, answer: &mut Answer) -> io::Result<Option<String>> {
        if self.length() > answer.start {
            File::options().write(true).open(&self.partial)?.set_len(answer.start)?;
        }
        let mut file = File::options().create(true).append(true).open(&self.partial)?;
        let what = format!("{}/{}", self.repository.id, self.file);
        let total = answer.bytes;
        let mut body = answer.response.body_mut().as_reader();
        let mut done = answer.start;
        let mut buffer = vec![0; BUFFER_BYTES];
        while !self.monitor.is_cancelled() && done <= total.unwrap_or(self.most_bytes) {
            match body.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => {
                    file.write_all(&buffer[..count])?;
                    done += count as u64;
                    self.monitor.downloaded(&what, done, total.unwrap_or(0));
                }
                Err(error) => return Ok(Some(error.to_string())),
            }
        }
        file.sync_all()?;
        let is_short = total.is_some_and(|total| done < total) && !self.is_pointer();
        Ok(is_short.then(|| format!("it broke off after {done} bytes")))
    }

    fn conclude(&self, url: &str, answer: &Answer) -> Result<Attempt> {
        let Err(why) = self.verify(answer) else {
            return Ok(Attempt::Complete);
        };
        self.discard();
        // The fault may lie in what an earlier try left.
        if answer.start > 0 {
            return Ok(Attempt::Broken(why));
        }
        Err(Error::Download(format!(
            "{url} sent the wrong file, which was not kept: {why}"
        )))
    }

    fn is_pointer(&self) -> bool {
        self.length() < 1024 && fs::read(&self.partial).is_ok_and(|content| is_lfs_pointer(&content))
    }

    fn verify(&self, answer: &Answer) -> std::result::Result<(), String> {
        if self.is_pointer() {
            return Err(
                "it is a Git LFS pointer, not the file itself. The mirror was made without Git LFS: run \
                        `git lfs pull` there, or unset HF_ENDPOINT"
                    .into(),
            );
        }
        let advice = "It was damaged on the way: run again, and check any proxy or HF_ENDPOINT";
        let length = self.length();
        if let Some(bytes) = answer.bytes.filter(|&bytes| bytes != length) {
            return Err(format!("it has {length} bytes instead of {bytes}. {advice}"));
        }
        let tag = answer
            .tag
            .as_deref()
            .filter(|tag| tag.chars().all(|digit| digit.is_ascii_hexdigit()));
        let tag = tag.unwrap_or_default().to_lowercase();
        let hashes = match tag.len() {
            64 => vec![self.hash::<Sha256>("")],
            // Small files are tagged as Git names them.
            40 => vec![self.hash::<Sha1>(&format!("blob {length}\0")), self.hash::<Sha1>("")],
            _ => Vec::new(),
        };
        if let Some(hash) = hashes.first().filter(|_| !hashes.contains(&tag)) {
            let kind = if tag.len() == 64 { "SHA-256" } else { "Git" };
            return Err(format!("its {kind} hash is {hash} instead of {tag}. {advice}"));
        }
        (self.repository.inspect)(self.file, &self.partial).map_err(|error| match error {
            Error::Checkpoint { reason, .. } => reason,
            other => other.to_string(),
        })
    }

    /// A file that cannot be read to its end gives the wrong hash.
    fn hash<Hasher: Digest>(&self, prefix: &str) -> String {
        let mut hasher = Hasher::new_with_prefix(prefix);
        let mut buffer = vec![0; BUFFER_BYTES];
        if let Ok(mut file) = File::open(&self.partial) {
            while let Ok(count @ 1..) = file.read(&mut buffer) {
                hasher.update(&buffer[..count]);
            }
        }
        hexadecimal(&hasher.finalize())
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes <= self.most_bytes {
            return Ok(());
        }
        self.discard();
        let Repository { id, bytes: stated, .. } = self.repository;
        let file = self.file;
        Err(Error::Download(format!(
            "with {file}, {id} is far larger than the {} that was agreed to. If you trust it, fetch it with other tools \
             and name its folder",
            size_text(*stated)
        )))
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        let Some(free) = free_disk_bytes(&self.partial).filter(|&free| free < bytes) else {
            return Ok(());
        };
        let why = format!("it needs {} more, and {} is free", size_text(bytes), size_text(free));
        Err(cannot_write(
            &self.partial,
            &io::Error::new(ErrorKind::StorageFull, why),
        ))
    }

    fn refusal(&self, status: u16) -> Error {
        let id = &self.repository.id;
        let hub = settings::endpoint();
        let advice = match (settings::token().is_some(), status) {
            (false, _) => format!(
                "If the name is spelt right, sign in at {hub}/{id} and accept its licence, then set HF_TOKEN to a \
                 token from {hub}/settings/tokens"
            ),
            (true, 401) => format!(
                "Your token was not accepted: set HF_TOKEN to a new one from {hub}/settings/tokens, and check the \
                 spelling of the model's name"
            ),
            (true, _) => format!(
                "The account of your token (HF_TOKEN) has no access yet: accept the licence at {hub}/{id}, wait for \
                 approval, and let the token read gated repositories"
            ),
        };
        Error::Download(format!(
            "the download of {id} was refused ({status}). {advice}. If the network forbids it, fetch the model \
             elsewhere and name its folder"
        ))
    }
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    Error::Download(match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => format!(
            "the disk is too full for {path}: {error}. Free some space and run again, and the download resumes. Or \
             set KINEGRAPH_MODELS to a folder on another disk"
        ),
        _ => format!("cannot write {path}: {error}. Set KINEGRAPH_MODELS to a folder that can be written"),
    })
}
