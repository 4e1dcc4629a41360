//! The parameters of Diffuse that only Kimodo reads.

use kinegraph_engine::{Param, Params, Result};
use kinegraph_models::Device;
use kinegraph_models::kimodo::{EncoderSource, Guidance, Precision, Runner, Settings, Source};

use crate::generate::{Job, backend};

pub(crate) fn params() -> Vec<Param> {
    vec![
        Param::choice(
            "guidance_type",
            &["separated", "regular", "nocfg"],
            "Kimodo: a weight each for text and guides, one for both, or none. Without it, the checkpoint decides.",
        )
        .optional(),
        Param::number(
            "constraint_guidance",
            "Kimodo: how strongly guides and neighbours steer. Without it, 2.",
        )
        .range(0.0, 10.0)
        .optional(),
        Param::choice(
            "precision",
            &["float32", "int8"],
            "Kimodo: `int8` is quicker on a CPU, and less exact.",
        )
        .default("float32"),
        Param::choice(
            "device",
            &["auto", "cpu", "cuda", "directml", "coreml"],
            "Kimodo: `auto` is a graphics card where ONNX Runtime can use one.",
        )
        .default("auto"),
        Param::text(
            "text_encoder",
            "Kimodo: a folder with LLM2Vec, or the hub id of another copy of Llama 3.",
        )
        .optional(),
    ]
}

/// Whether `model` is a hub id, or a folder that is not of the built-in model's kind.
pub(crate) fn recognises(params: &Params) -> bool {
    match source(params) {
        _ if params
            .text("model")
            .is_ok_and(|name| name.eq_ignore_ascii_case("builtin")) =>
        {
            false
        }
        Ok(Source::Folder(folder)) => !["model.json", "denoiser.onnx"]
            .iter()
            .any(|file| folder.join(file).exists()),
        other => other.is_ok(),
    }
}

/// Needs no download.
pub(crate) fn validate(params: &Params) -> Result<()> {
    let source = source(params)?;
    source.check()?;
    if let Source::Folder(_) = source {
        source.open()?;
    }
    if params.integer("steps").is_ok_and(|steps| steps < 2) {
        return Err("Kimodo needs at least 2 `steps`. It is meant for 50 to 200".into());
    }
    if precision(params)? == Precision::Int8 && chosen_device(params)?.is_some_and(|device| device != Device::Cpu) {
        return Err("`precision = \"int8\"` runs only on the CPU. Remove it or `device`".into());
    }
    Ok(())
}

pub(crate) fn fingerprint(params: &Params) -> Result<String> {
    let encoder = encoder(params)
        .digest()
        .map(|digest| format!(" with text encoder {digest}"))
        .unwrap_or_default();
    Ok(format!(
        "{}{encoder} on {}",
        source(params)?.identity()?,
        runner(params)?
    ))
}

pub(super) fn source(params: &Params) -> Result<Source> {
    let name = params.text("model")?;
    Source::named(name, &params.locate("")).ok_or_else(|| format!("`{name}` is neither a folder nor a hub id").into())
}

pub(super) fn encoder(params: &Params) -> EncoderSource {
    EncoderSource::named(params.text("text_encoder").ok(), &params.locate(""))
}

pub(super) fn runner(params: &Params) -> Result<Runner> {
    let backend = backend(params)?;
    let precision = precision(params)?;
    backend.identity()?;
    let best = || {
        if precision == Precision::Int8 {
            Device::Cpu
        } else {
            Device::best(backend)
        }
    };
    let device = chosen_device(params)?.unwrap_or_else(best);
    let advice = "`kinegraph doctor` says what to install. Or remove `device`";
    device
        .check(backend)
        .map_err(|why| format!("{device} cannot be used: {why}. {advice}"))?;
    Ok(Runner {
        backend,
        device,
        precision,
    })
}

pub(super) fn chosen_device(params: &Params) -> Result<Option<Device>> {
    Ok(match params.text("device")? {
        "cpu" => Some(Device::Cpu),
        "cuda" => Some(Device::Cuda),
        "directml" => Some(Device::DirectMl),
        "coreml" => Some(Device::CoreMl),
        _ => None,
    })
}

fn precision(params: &Params) -> Result<Precision> {
    Ok(if params.text("precision")? == "int8" {
        Precision::Int8
    } else {
        Precision::Float32
    })
}

pub(super) fn settings(params: &Params, job: &Job) -> Settings {
    let mut settings = Settings::default();
    settings.steps = job.steps.unwrap_or(settings.steps);
    settings.text_weight = job.guidance.unwrap_or(settings.text_weight);
    settings.constraint_weight = params
        .number("constraint_guidance")
        .map_or(settings.constraint_weight, |it| it as f32);
    settings.guidance = params.text("guidance_type").ok().and_then(Guidance::named);
    settings
}
