//! Fetches one file whose size and hash are known in advance.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

use crate::Monitor;

static FORBIDDEN: Mutex<Option<String>> = Mutex::new(None);

/// Keeps this process from starting any download, or with `None` lets it again. `reason` ends the error of a node that
/// needs one, so it should say what to switch on.
pub fn forbid_downloads(reason: Option<&str>) {
    *FORBIDDEN.lock().unwrap_or_else(PoisonError::into_inner) = reason.map(Into::into);
}

pub(crate) fn why_forbidden() -> Option<String> {
    FORBIDDEN.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// A file of a hub repository.
pub(crate) struct Expected {
    /// Its path inside the repository.
    pub path: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl Expected {
    /// What is wrong with `content`, if it is not this file.
    pub fn verify(&self, content: &[u8]) -> Result<(), String> {
        if is_lfs_pointer(content) {
            return Err("it is a Git LFS pointer, not the file itself".into());
        }
        if content.len() as u64 != self.bytes {
            return Err(format!("it has {} bytes instead of {}", content.len(), self.bytes));
        }
        let hash = hexadecimal(&Sha256::digest(content));
        if hash == self.sha256 {
            Ok(())
        } else {
            Err(format!("its SHA-256 is {hash} instead of {}", self.sha256))
        }
    }
}

/// The verified content of `url`, which is also saved, whole or not at all, at `destination`.
pub(crate) fn fetch(url: &str, file: &Expected, destination: &Path, monitor: &dyn Monitor) -> Result<Vec<u8>, String> {
    let cannot_save = |error: std::io::Error| format!("cannot write {}: {error}", destination.display());
    let folder = destination.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map_err(cannot_save)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder).map_err(cannot_save)?;
    let content = receive(url, file, monitor).map_err(|error| format!("cannot download {url}: {error}"))?;
    file.verify(&content)
        .map_err(|fault| format!("{url} sent the wrong file: {fault}"))?;
    partial.write_all(&content).map_err(cannot_save)?;
    partial.persist(destination).map_err(|error| cannot_save(error.error))?;
    Ok(content)
}

/// The settings that every download starts from.
pub(crate) fn client() -> ConfigBuilder<AgentScope> {
    let patience = Some(Duration::from_secs(20));
    ureq::Agent::config_builder()
        // Studios often inspect TLS with a certificate that only the system trusts.
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_recv_response(Some(Duration::from_secs(300)))
}

pub(crate) fn is_lfs_pointer(content: &[u8]) -> bool {
    content.starts_with(b"version https://git-lfs")
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn receive(url: &str, file: &Expected, monitor: &dyn Monitor) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let agent = client()
        .timeout_recv_body(Some(Duration::from_secs(3600)))
        .build()
        .new_agent();
    // One byte too many is enough to tell that it is the wrong file.
    let mut body = agent.get(url).call()?.into_body().into_reader().take(file.bytes + 1);
    let what = format!("{}/{}", crate::TEXT_ENCODER, file.path);
    let mut content = Vec::with_capacity(file.bytes as usize);
    while body.by_ref().take(1 << 18).read_to_end(&mut content)? > 0 && !monitor.is_cancelled() {
        monitor.downloaded(&what, content.len() as u64, file.bytes);
    }
    Ok(content)
}
