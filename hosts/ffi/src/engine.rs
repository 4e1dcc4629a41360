//! What a host's graphs share: the node types, the cache, and the threads of their jobs.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use kinegraph_engine::{Cache, Cancel, Registry, declarations_json, expand_home};
use kinegraph_standard::plugins::{Plugins, user_paths};
use serde::{Deserialize, Serialize};

use crate::edge::{Handle, Object, Out, OutText, Result, Status, Text, guard, lock};

/// Nodes run on a job's thread, and parsers and inference runtimes go deeper than the default allows.
const STACK_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    cache: Option<PathBuf>,
    plugins: Vec<PathBuf>,
    user_plugins: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache: None,
            plugins: Vec::new(),
            user_plugins: true,
        }
    }
}

#[derive(Serialize)]
struct PluginEvent {
    path: String,
    types: Vec<String>,
    error: Option<String>,
}

/// The loaded plugins, and what the host has yet to hear of them.
struct Loaded {
    plugins: Plugins,
    events: Vec<PluginEvent>,
}

impl Loaded {
    fn new(folders: Vec<PathBuf>, with_users: bool) -> Self {
        let mut events = Vec::new();
        // A fault in the settings must not keep an editor from starting.
        let users = if with_users { user_paths() } else { Ok(Vec::new()) }.unwrap_or_else(|error| {
            events.push(PluginEvent {
                path: String::new(),
                types: Vec::new(),
                error: Some(error.to_string()),
            });
            Vec::new()
        });
        // Editors change their working folder.
        let paths = folders
            .into_iter()
            .chain(users)
            .map(expand_home)
            .map(|path| std::path::absolute(&path).unwrap_or(path));
        let mut loaded = Self {
            plugins: Plugins::new(paths.collect()),
            events,
        };
        loaded.refresh();
        loaded
    }

    fn refresh(&mut self) {
        self.events
            .extend(self.plugins.refresh().into_iter().map(|reload| PluginEvent {
                path: reload.path.display().to_string(),
                types: reload.types,
                error: reload.error,
            }));
    }
}

pub struct Engine {
    pub cache: Arc<Cache>,
    user_plugins: bool,
    loaded: Mutex<Loaded>,
    threads: Mutex<Vec<(Cancel, JoinHandle<()>)>>,
}

impl Object for Engine {
    const KIND: &str = "an engine";
}

impl Engine {
    /// The node types as they are now.
    pub fn registry(&self) -> Registry {
        lock(&self.loaded).plugins.registry().clone()
    }

    /// Starts a thread that the engine cancels and waits for when it goes. `work` must not hold the engine.
    pub fn spawn(&self, cancel: Cancel, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let mut threads = lock(&self.threads);
        threads
            .extract_if(.., |(_, thread)| thread.is_finished())
            .for_each(|(_, thread)| drop(thread.join()));
        threads.push((
            cancel,
            thread::Builder::new()
                .name("kinegraph job".into())
                .stack_size(STACK_BYTES)
                .spawn(work)?,
        ));
        Ok(())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let threads = std::mem::take(&mut *lock(&self.threads));
        threads.iter().for_each(|(cancel, _)| cancel.cancel());
        threads.into_iter().for_each(|(_, thread)| drop(thread.join()));
    }
}

#[unsafe(no_mangle)]
extern "C" fn kg_engine_new(options: Text, out: Out<Handle<Engine>>) -> Status {
    guard(|| {
        let Options {
            cache,
            plugins,
            user_plugins,
        } = options.json("options")?;
        let cache = cache
            .map(std::path::absolute)
            .transpose()?
            .map_or_else(Cache::of_user, Cache::on_disk);
        let loaded = Mutex::new(Loaded::new(plugins, user_plugins));
        out.give(Engine {
            cache: Arc::new(cache),
            user_plugins,
            loaded,
            threads: Mutex::default(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_engine_node_types(engine: Handle<Engine>, out: OutText) -> Status {
    guard(|| out.json(&declarations_json(&engine.get()?.registry())["nodes"]))
}

#[unsafe(no_mangle)]
extern "C" fn kg_engine_set_plugins(engine: Handle<Engine>, folders: Text) -> Status {
    guard(|| {
        let engine = engine.get()?;
        *lock(&engine.loaded) = Loaded::new(folders.json("folders")?, engine.user_plugins);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_engine_poll(engine: Handle<Engine>, out: OutText) -> Status {
    guard(|| {
        let engine = engine.get()?;
        let mut loaded = lock(&engine.loaded);
        loaded.refresh();
        out.json(&loaded.events)?;
        loaded.events.clear();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_accept_downloads(accept: bool) -> Status {
    guard(|| {
        kinegraph_models::hub::accept_downloads(accept);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_forbid_downloads(reason: Text) -> Status {
    guard(|| {
        kinegraph_models::hub::forbid_downloads(reason.optional("reason")?);
        Ok(())
    })
}
