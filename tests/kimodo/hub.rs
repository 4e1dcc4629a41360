//! A stand-in for Hugging Face on the loopback interface. As there, weights redirect to another host.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use sha2::{Digest, Sha256};

use super::fixtures::Files;

#[derive(Clone, Debug)]
pub struct Seen {
    pub path: String,
    pub token: Option<String>,
    pub offset: usize,
}

#[derive(Default)]
pub struct State {
    /// By `owner/name/path`.
    pub files: HashMap<String, Vec<u8>>,
    /// Without a token it answers 401, and with another 403.
    pub token: Option<&'static str>,
    /// Nothing of a weights file is sent past this byte.
    pub breaks_at: Option<usize>,
    pub corrupts: bool,
    pub ignores_ranges: bool,
    pub has_only_main: bool,
    pub claimed_size: Option<u64>,
    pub seen: Vec<Seen>,
}

pub struct Hub {
    url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn new() -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [url, storage] = listeners
            .each_ref()
            .map(|it| format!("http://{}", it.local_addr().unwrap()));
        let state = Arc::<Mutex<State>>::default();
        for listener in listeners {
            let state = state.clone();
            let storage = storage.clone();
            thread::spawn(move || {
                for mut stream in listener.incoming().flatten() {
                    let answer = state.lock().unwrap().answer(read_request(&stream), &storage);
                    stream.write_all(&answer).ok();
                }
            });
        }
        Self { url, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn publish(&self, id: &str, files: Files) {
        self.state().files.extend(
            files
                .into_iter()
                .map(|(path, content)| (format!("{id}/{path}"), content)),
        );
    }

    /// The requests since the last call.
    pub fn take_seen(&self) -> Vec<Seen> {
        std::mem::take(&mut self.state().seen)
    }

    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("HF_ENDPOINT", &self.url)
            .env("NO_PROXY", "127.0.0.1")
            .env_remove("HF_HUB_OFFLINE")
    }
}

fn read_request(stream: &TcpStream) -> Seen {
    let lines: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let after = |start: &str| {
        lines
            .iter()
            .find(|line| line.to_lowercase().starts_with(start))
            .map(|line| line[start.len()..].to_owned())
    };
    Seen {
        path: after("get /").unwrap().replace(" HTTP/1.1", ""),
        token: after("authorization: bearer "),
        offset: after("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap()),
    }
}

impl State {
    fn answer(&mut self, request: Seen, storage: &str) -> Vec<u8> {
        self.seen.push(request.clone());
        let Some((id, rest)) = request.path.split_once("/resolve/") else {
            let mut content = self.files[&request.path].clone();
            *content.last_mut().unwrap() ^= u8::from(self.corrupts);
            return self.send(
                &content,
                request.offset,
                &format!("ETag: \"{}\"\r\n", "0".repeat(64)),
                self.breaks_at,
            );
        };
        let (revision, file) = rest.split_once('/').unwrap();
        let content = self
            .files
            .get(&format!("{id}/{file}"))
            .filter(|_| revision == "main" || !self.has_only_main);
        match (content, &request.token) {
            (_, None) if self.token.is_some() => head(401, "", 0),
            (_, Some(token)) if self.token.is_some_and(|wanted| wanted != token) => head(403, "", 0),
            (None, _) => head(404, "", 0),
            (Some(content), _) if file.ends_with(".safetensors") => {
                let hash: String = Sha256::digest(content)
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                let size = self.claimed_size.unwrap_or(content.len() as u64);
                let link = format!("Location: {storage}/{id}/{file}\r\n");
                head(
                    302,
                    &format!("{link}X-Linked-Etag: \"{hash}\"\r\nX-Linked-Size: {size}\r\n"),
                    0,
                )
            }
            (Some(content), _) => self.send(content, request.offset, "", None),
        }
    }

    fn send(&self, content: &[u8], offset: usize, headers: &str, breaks_at: Option<usize>) -> Vec<u8> {
        let offset = if self.ignores_ranges { 0 } else { offset };
        let length = content.len();
        let head = match offset {
            0 => head(200, headers, length),
            _ if offset >= length => return head(416, "", 0),
            _ => head(
                206,
                &format!("{headers}Content-Range: bytes {offset}-{}/{length}\r\n", length - 1),
                length - offset,
            ),
        };
        [&head, &content[offset..breaks_at.unwrap_or(length).max(offset)]].concat()
    }
}

fn head(status: u16, headers: &str, length: usize) -> Vec<u8> {
    format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n").into()
}
