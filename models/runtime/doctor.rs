//! What this machine can run, and what would make it faster.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::hub::{self, settings};
use crate::kimodo::{self, EncoderSource};
use crate::runtime::machine::{self, size_text};
use crate::runtime::minilm;
use crate::{Backend, Device, TEXT_ENCODER, inference_threads};

/// Findings under headings, for people to read.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    backends: Vec<Finding>,
    devices: Vec<Finding>,
    models: Vec<Finding>,
    memory: Memory,
    downloads: Vec<Finding>,
    advice: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Finding {
    name: String,
    available: bool,
    detail: String,
}

#[derive(Clone, Debug, Serialize)]
struct Memory {
    total_bytes: u64,
    available_bytes: u64,
}

impl Finding {
    fn new(name: impl ToString, outcome: Result<String, String>) -> Self {
        Self {
            name: name.to_string(),
            available: outcome.is_ok(),
            detail: outcome.unwrap_or_else(|why| why),
        }
    }
}

/// Examines this machine. It uses no network and loads no model.
pub fn doctor() -> Report {
    let best = Backend::best();
    let chosen = |is_best: bool| if is_best { ", the default" } else { "" };
    let backend = |backend: Backend| {
        let found = backend
            .identity()
            .map(|identity| format!("{identity}{}", chosen(backend == best)));
        Finding::new(backend, found.map_err(|error| error.to_string()))
    };
    let device = |device: Device| {
        let what = match device {
            Device::Cpu => format!("{ARCH}, {} threads", inference_threads()),
            _ => "works".into(),
        };
        Finding::new(
            device,
            device
                .check(best)
                .map(|()| format!("{what}{}", chosen(device == Device::best(best)))),
        )
    };
    let memory = machine::memory();
    Report {
        backends: [Backend::OnnxRuntime, Backend::Rten].map(backend).into(),
        devices: [Device::Cpu]
            .into_iter()
            .chain(Device::ACCELERATORS)
            .map(device)
            .collect(),
        models: models(),
        memory: Memory {
            total_bytes: memory.total,
            available_bytes: memory.available,
        },
        downloads: downloads(),
        advice: advice(best),
    }
}

fn models() -> Vec<Finding> {
    let place = |folder: Option<PathBuf>| {
        folder
            .map(|it| it.display().to_string())
            .ok_or("not downloaded".to_owned())
    };
    let mut models = vec![
        Finding::new("builtin", Ok("part of the program".into())),
        Finding::new(
            TEXT_ENCODER,
            place(minilm::installed()).map_err(|why| format!("{why}; fetched on first use")),
        ),
    ];
    for release in kimodo::releases() {
        let checked = |folder: String| kimodo::Checkpoint::open(folder.as_ref()).map(|_| folder);
        let found = place(release.installed()).and_then(|folder| checked(folder).map_err(|error| error.to_string()));
        models.push(Finding::new(&release.id, found));
    }
    match &EncoderSource::named(None, Path::new("")) {
        EncoderSource::Hub(parts) => models.extend(parts.iter().map(|it| Finding::new(&it.id, place(it.installed())))),
        folder => {
            let found = folder.open().map(|_| folder.name()).map_err(|error| error.to_string());
            models.push(Finding::new("LLM2Vec", found));
        }
    }
    models
}

fn downloads() -> Vec<Finding> {
    let with_room = |folder: PathBuf| {
        let room = machine::free_disk_bytes(&folder).map(|bytes| format!(", {} free", size_text(bytes)));
        format!("{}{}", folder.display(), room.unwrap_or_default())
    };
    let either = |is_so: bool, yes: &str, no: &str| if is_so { Ok(yes.into()) } else { Err(no.into()) };
    vec![
        Finding::new("folder", settings::models_folder().map(with_room)),
        Finding::new(
            "hub",
            either(!settings::is_offline(), &settings::endpoint(), "HF_HUB_OFFLINE is set"),
        ),
        Finding::new(
            "token",
            either(settings::token().is_some(), "set", "none; Llama needs one in HF_TOKEN"),
        ),
        Finding::new(
            "consent",
            either(
                hub::are_downloads_accepted(),
                "given",
                "give it with --accept-downloads",
            ),
        ),
    ]
}

fn advice(backend: Backend) -> Vec<String> {
    let mut advice = Vec::new();
    if backend == Backend::Rten {
        advice.push(
            "Install ONNX Runtime 1.17 or later (onnxruntime.ai, or `pip install onnxruntime`), and put its library \
             beside this program or name it in ORT_DYLIB_PATH.",
        );
    }
    if Device::best(backend) == Device::Cpu {
        advice.push(match OS {
            "macos" => "ONNX Runtime's build for macOS runs Kimodo on the graphics, through Core ML.",
            "windows" => {
                "To run Kimodo on a graphics card, install ONNX Runtime's DirectML build (`onnxruntime-directml`), or \
                 for NVIDIA's its CUDA build (`onnxruntime-gpu`) with CUDA and cuDNN."
            }
            _ => "To run Kimodo on an NVIDIA card, install ONNX Runtime's CUDA build (`onnxruntime-gpu`), CUDA and cuDNN.",
        });
        advice.push("On the CPU, `precision = \"int8\"` or fewer `steps` on a Diffuse node make Kimodo quicker.");
    }
    advice.push("`kinegraph embed GRAPH` saves the prompts' embeddings, so that no other machine needs Llama.");
    advice.into_iter().map(String::from).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            backends,
            devices,
            models,
            memory,
            downloads,
            advice,
        } = self;
        for (heading, findings) in [
            ("Backends", backends),
            ("Devices", devices),
            ("Models", models),
            ("Downloads", downloads),
        ] {
            writeln!(formatter, "{heading}")?;
            for Finding {
                name,
                available,
                detail,
            } in findings
            {
                writeln!(
                    formatter,
                    "  {} {name}: {detail}",
                    if *available { "yes" } else { "no " }
                )?;
            }
        }
        let [total, available] = [memory.total_bytes, memory.available_bytes].map(size_text);
        writeln!(formatter, "Memory\n  {total}, of which {available} is available")?;
        writeln!(
            formatter,
            "  Kimodo needs about 2 GB, and its text encoder 1 GB more\nFor more speed"
        )?;
        advice.iter().try_for_each(|line| writeln!(formatter, "  {line}"))
    }
}
