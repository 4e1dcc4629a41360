//! Getting the text encoder, from a stand-in for the hub on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Instant;
use std::{env, fs, thread};

use kinegraph_models::TEXT_ENCODER;

use super::encoded;
use crate::support::{Project, Run};

const TOKENIZER_BYTES: usize = 711_661;

/// Answers each request with a status and a body, chosen by the file's path in the repository.
fn hub(answer: impl Fn(&str) -> (u16, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|it| !it.is_empty())
                .collect();
            let (status, body) = answer(head[0].split(' ').nth(1).unwrap().splitn(6, '/').last().unwrap());
            let head = format!(
                "HTTP/1.1 {status} -\r\nRetry-After: 2\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            // The client hangs up on a file that is too long.
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    address
}

/// Generates with an empty cache, keeping downloads in the project's `models` folder.
fn generate(project: &Project, hub: &str, variables: &[(&str, &str)]) -> Run {
    let cache = tempfile::tempdir().unwrap();
    let mut command = project.command(&["generate", "wave", "--seconds", "1", "-o", "wave.bvh"]);
    command
        .env_remove("KINEGRAPH_TEXT_ENCODER")
        .env_remove("HF_HUB_OFFLINE")
        .env("NO_PROXY", "127.0.0.1");
    command
        .env("KINEGRAPH_CACHE", cache.path())
        .env("KINEGRAPH_MODELS", "models")
        .env("HF_ENDPOINT", hub);
    command.envs(variables.iter().copied()).output().unwrap().into()
}

/// Reads a file of the real encoder.
fn real_files() -> Option<impl Fn(&str) -> Vec<u8> + Clone + Send + 'static> {
    encoded("wave")?;
    let models = env::var_os("KINEGRAPH_MODELS").map_or_else(
        || dirs::data_local_dir().unwrap().join("kinegraph/models"),
        PathBuf::from,
    );
    let folder = env::var_os("KINEGRAPH_TEXT_ENCODER").map_or(models.join(TEXT_ENCODER), PathBuf::from);
    Some(move |path: &str| {
        fs::read(folder.join(path))
            .or_else(|_| fs::read(folder.join("model.onnx")))
            .unwrap()
    })
}

#[test]
fn it_is_fetched_once_and_again_only_when_damaged() {
    let Some(read) = real_files() else { return };
    let project = Project::new();
    let working = hub(move |path| (200, read(path)));
    let down = hub(|_| (503, Vec::new()));
    generate(&project, &working, &[]).ok();
    generate(&project, &down, &[]).ok();
    project.write(&format!("models/{TEXT_ENCODER}/tokenizer.json"), "{}");
    generate(&project, &down, &[]).exits(1).says("503");
    generate(&project, &working, &[]).ok();
}

#[test]
fn a_wrong_download_is_refused_and_leaves_nothing_behind() {
    for (size, fault) in [
        (TOKENIZER_BYTES, "SHA-256"),
        (100, "100 bytes instead of"),
        (9_000_000, "instead of"),
    ] {
        let project = Project::new();
        generate(&project, &hub(move |_| (200, vec![b' '; size])), &[])
            .exits(1)
            .says(fault);
        let left = fs::read_dir(project.path("models").join(TEXT_ENCODER)).unwrap();
        assert_eq!(Vec::from_iter(left.map(|file| file.unwrap().file_name())), [".lock"]);
        assert!(!project.path("wave.bvh").exists());
    }
}

#[test]
fn a_limit_on_requests_is_waited_out_for_as_long_as_the_reply_says() {
    let Some(read) = real_files() else { return };
    let first_request = OnceLock::new();
    let limited = hub(
        move |path| match first_request.get_or_init(Instant::now).elapsed().as_secs_f32() {
            ..0.01 => (429, Vec::new()),
            ..2.0 => (403, Vec::new()),
            _ => (200, read(path)),
        },
    );
    generate(&Project::new(), &limited, &[]).ok();
}

#[test]
fn a_stalled_server_is_given_up_within_a_minute() {
    // It accepts connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", silent.local_addr().unwrap());
    generate(&Project::new(), &address, &[]).exits(1).says("timeout");
}

#[test]
fn offline_without_it_the_message_says_what_to_do() {
    let unasked = hub(|_| (418, Vec::new()));
    let run = generate(&Project::new(), &unasked, &[("HF_HUB_OFFLINE", "1")])
        .exits(1)
        .says("forbids a download");
    run.says("/tokenizer.json")
        .says("/onnx/model.onnx")
        .says("set KINEGRAPH_TEXT_ENCODER to that folder");
}

#[test]
fn a_folder_made_as_that_message_says_works() {
    let Some(read) = real_files() else { return };
    let project = Project::new();
    let down = hub(|_| (503, Vec::new()));
    let from_folder = || generate(&project, &down, &[("KINEGRAPH_TEXT_ENCODER", "my encoder")]);
    project.write("my encoder/tokenizer.json", read("tokenizer.json"));
    project.write("my encoder/model.onnx", "version https://git-lfs.github.com/spec/v1\n");
    from_folder().exits(1).says("Git LFS pointer");
    project.write("my encoder/model.onnx", read("onnx/model.onnx"));
    from_folder().ok();
}
