//! Asks the hub for one file, following its redirects and noting what it says of the file.

use std::time::{Duration, SystemTime};

use ureq::Body;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::settings::token;

/// How long a server may send nothing.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(12));
const MAX_REDIRECTS: usize = 8;

pub(super) struct Answer {
    pub response: Response<Body>,
    /// The hub's tag for the file: its SHA-256, its Git hash, or something opaque.
    pub tag: Option<String>,
    /// Of the whole file.
    pub bytes: Option<u64>,
    /// Where in the file the body starts.
    pub start: u64,
}

impl Answer {
    /// How long a server that limits requests says to wait.
    pub fn wait(&self) -> Option<Duration> {
        let header = |name: &str| self.response.headers().get(name)?.to_str().ok();
        let retry_after = header("retry-after").and_then(|value| {
            let until = || {
                Some(
                    httpdate::parse_http_date(value)
                        .ok()?
                        .duration_since(SystemTime::now())
                        .unwrap_or_default(),
                )
            };
            value.trim().parse().map(Duration::from_secs).ok().or_else(until)
        });
        // The hub's own header, such as `"resolvers";r=0;t=42`.
        let reset = || {
            header("ratelimit")?
                .split(';')
                .find_map(|it| it.trim().strip_prefix("t=")?.parse().ok())
        };
        retry_after.or_else(|| reset().map(Duration::from_secs))
    }
}

/// Asks for the bytes from `offset` on.
pub(super) fn get(url: &str, offset: u64) -> Result<Answer, String> {
    let agent = ureq::Agent::config_builder()
        // Studios often inspect TLS with a certificate that only the system trusts.
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_resolve(PATIENCE)
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE)
        .max_redirects(0)
        .http_status_as_error(false)
        .build()
        .new_agent();
    let hub = origin(url)?;
    let token = token();
    let mut url = url.to_owned();
    let mut tag = None;
    let mut bytes = None;
    for _ in 0..MAX_REDIRECTS {
        let mut request = agent.get(&url);
        let here = origin(&url)?;
        // Large files come from other hosts, which must never see the token.
        if let Some(token) = token.as_ref().filter(|_| here == hub) {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if offset > 0 {
            request = request.header("Range", format!("bytes={offset}-"));
        }
        let response = request.call().map_err(|error| error.to_string())?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let number = |name: &str| header(name)?.parse::<u64>().ok();
        let is_redirect = response.status().is_redirection();
        // Another host's tag may look like a SHA-256 without being one.
        let own_tag = header("etag").filter(|_| here == hub && !is_redirect);
        tag = tag.or(header("x-linked-etag")
            .or(own_tag)
            .map(|it| it.trim_start_matches("W/").replace('"', "")));
        bytes = bytes.or(number("x-linked-size"));
        if is_redirect {
            url = match header("location").ok_or("a redirect leads nowhere")? {
                absolute if absolute.starts_with("https://") || absolute.starts_with("http://") => absolute.into(),
                other if other.starts_with("//") => format!("{}{other}", here.split("//").next().unwrap_or_default()),
                rooted if rooted.starts_with('/') => format!("{here}{rooted}"),
                relative => format!("{}/{relative}", url.rsplit_once('/').unwrap_or_default().0),
            };
            continue;
        }
        let range = header("content-range")
            .filter(|_| response.status() == 206)
            .and_then(parse_range);
        let (start, total) = range.unwrap_or((0, number("content-length")));
        return Ok(Answer {
            response,
            tag,
            bytes: bytes.or(total),
            start,
        });
    }
    Err("the server redirects without end".into())
}

/// The scheme, host and port.
fn origin(url: &str) -> Result<String, String> {
    let uri = url.parse::<Uri>().ok();
    let parts = uri
        .as_ref()
        .and_then(|uri| Some(format!("{}://{}", uri.scheme()?, uri.authority()?)));
    parts
        .map(|origin| origin.to_lowercase())
        .ok_or_else(|| "that is not a web address".into())
}

/// The start and the total of `bytes 5-9/10`.
fn parse_range(text: &str) -> Option<(u64, Option<u64>)> {
    let (start, rest) = text.strip_prefix("bytes ")?.split_once('-')?;
    Some((start.parse().ok()?, rest.split_once('/')?.1.parse().ok()))
}
