//! Finds ONNX Runtime's shared library at run time, and runs graphs on it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use ort::environment::{Environment, GlobalThreadPoolOptions};
use ort::logging::LogLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::TensorRef;

use super::{Device, Footprint, Input, Network, Values, inference_threads};
use crate::{Error, Result};

pub(super) struct Library {
    pub version: String,
    environment: Environment,
}

/// The first call loads it.
pub(super) fn library() -> Result<&'static Library> {
    static LOADED: LazyLock<std::result::Result<Library, String>> = LazyLock::new(|| {
        let mut faults = Vec::new();
        for path in candidates() {
            match open(&path) {
                Ok(library) => return Ok(library),
                Err(fault) => faults.push(format!("{}: {fault}", path.display())),
            }
        }
        tracing::debug!(?faults, "no ONNX Runtime");
        Err(faults.swap_remove(0))
    });
    LOADED.as_ref().map_err(|fault| Error::NoOnnxRuntime(fault.clone()))
}

/// `ORT_DYLIB_PATH` alone if it is set. Otherwise beside the program, then wherever the system looks.
fn candidates() -> Vec<PathBuf> {
    if let Some(path) = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        return vec![path.into()];
    }
    let name = format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}");
    let beside_program = std::env::current_exe()
        .and_then(std::fs::canonicalize)
        .map(|it| it.with_file_name(&name));
    beside_program.into_iter().chain(system_candidates(&name)).collect()
}

/// Given a bare name, Windows and macOS would also look in the working folder, which may hold a stranger's files.
fn system_candidates(name: &str) -> Vec<PathBuf> {
    let (variable, usual): (_, &[&str]) = match std::env::consts::OS {
        "windows" => ("PATH", &[]),
        "macos" => ("DYLD_LIBRARY_PATH", &["/usr/local/lib", "/opt/homebrew/lib"]),
        // Linux distributions keep the unversioned name for their development packages.
        _ => return vec![name.into(), format!("{name}.1").into()],
    };
    let listed = std::env::var_os(variable).unwrap_or_default();
    let folders = std::env::split_paths(&listed).chain(usual.iter().map(PathBuf::from));
    let windows = std::env::var_os("SystemRoot").map(PathBuf::from);
    let is_usable =
        |folder: &PathBuf| folder.is_absolute() && !windows.as_ref().is_some_and(|it| is_within(folder, it));
    folders.filter(is_usable).map(|folder| folder.join(name)).collect()
}

/// Windows has an old copy in its own folder, which comes first on `PATH`, in any case of letters.
fn is_within(folder: &Path, top: &Path) -> bool {
    let [folder, top] = [folder, top].map(|path| PathBuf::from(path.as_os_str().to_ascii_lowercase()));
    folder.starts_with(top)
}

#[allow(unsafe_code)]
fn open(path: &Path) -> std::result::Result<Library, String> {
    type GetApiBase = unsafe extern "system" fn() -> *const ort::sys::OrtApiBase;
    let describe = |error: libloading::Error| std::error::Error::source(&error).unwrap_or(&error).to_string();
    // SAFETY: the library is one that the user installed, and `OrtGetApiBase` has this signature in every release.
    // Its tables and strings are static, and stay valid because the library is never unloaded.
    let (version, api) = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path).map_err(describe)?));
        let get_base = library.get::<GetApiBase>(b"OrtGetApiBase").map_err(describe)?;
        let base = get_base().as_ref().ok_or("it offers no API")?;
        let version = CStr::from_ptr((base.GetVersionString)()).to_string_lossy().into_owned();
        (version, (base.GetApi)(ort::sys::ORT_API_VERSION).as_ref().cloned())
    };
    ort::set_api(api.ok_or_else(|| format!("version {version} is older than 1.{}", ort::sys::ORT_API_VERSION))?);
    Ok(Library {
        version,
        environment: environment().map_err(|error| error.to_string())?,
    })
}

/// All networks share one pool. Idle pools spin, and would take the cores from the busy one.
fn environment() -> ort::Result<Environment> {
    let threads = GlobalThreadPoolOptions::default()
        .with_intra_threads(inference_threads())?
        .with_inter_threads(1)?;
    let environment = ort::init()
        .with_telemetry(false)
        .with_global_thread_pool(threads)
        .build()?;
    environment.set_log_level(LogLevel::Fatal);
    Ok(environment)
}

pub(super) struct OrtNetwork(Mutex<Session>);

impl OrtNetwork {
    pub fn load(onnx: &[u8], device: Device, footprint: Footprint) -> Result<Self> {
        let environment = &library()?.environment;
        let load = || {
            let mut builder = device.configure(Session::builder(environment)?)?;
            if footprint == Footprint::PerCaller {
                builder = builder.with_independent_thread_pool()?.with_intra_threads(1)?;
            } else if footprint != Footprint::Ample {
                let processor = ort::ep::CPU::default().with_arena_allocator(false).build();
                builder = builder
                    .with_memory_pattern(false)?
                    .with_execution_providers([processor])?;
            }
            builder.commit_from_memory(onnx)
        };
        load()
            .map(|session| Self(Mutex::new(session)))
            .map_err(Error::inference)
    }
}

impl Network for OrtNetwork {
    fn evaluate(&self, inputs: &[Input], output: &str) -> Result<Vec<f32>> {
        let feed = inputs.iter().map(|input| Ok((input.name, tensor(input)?)));
        let feed = feed.collect::<ort::Result<Vec<_>>>().map_err(Error::inference)?;
        let mut session = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let outputs = session.run(feed).map_err(Error::inference)?;
        let value = outputs
            .get(output)
            .ok_or_else(|| Error::inference(format!("no output is named `{output}`")))?;
        Ok(value.try_extract_tensor::<f32>().map_err(Error::inference)?.1.to_vec())
    }
}

/// A session serves one caller at a time, so another is made whenever all are busy.
pub(super) struct Copies {
    onnx: Vec<u8>,
    idle: Mutex<Vec<OrtNetwork>>,
}

impl Copies {
    pub fn load(onnx: Vec<u8>) -> Result<Self> {
        let first = OrtNetwork::load(&onnx, Device::Cpu, Footprint::PerCaller)?;
        Ok(Self {
            onnx,
            idle: Mutex::new(vec![first]),
        })
    }
}

impl Network for Copies {
    fn evaluate(&self, inputs: &[Input], output: &str) -> Result<Vec<f32>> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let network = spare.map_or_else(|| OrtNetwork::load(&self.onnx, Device::Cpu, Footprint::PerCaller), Ok)?;
        let values = network.evaluate(inputs, output);
        idle().push(network);
        values
    }
}

fn tensor<'a>(input: &Input<'a>) -> ort::Result<SessionInputValue<'a>> {
    Ok(match input.values {
        Values::Floats(values) => TensorRef::from_array_view((input.shape, values))?.into(),
        Values::Integers(values) => TensorRef::from_array_view((input.shape, values))?.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_folder_is_known_in_any_case_of_letters() {
        let within = |folder: &str| is_within(Path::new(folder), Path::new("C:/Windows"));
        assert!(within("C:/WINDOWS/system32") && within("c:/windows/") && !within("C:/WindowsApps"));
    }
}
