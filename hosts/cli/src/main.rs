//! The headless runner.

mod bake;
mod batch;
mod cache;
mod check;
mod completions;
mod console;
mod doctor;
mod generate;
mod inspect;
mod locks;
mod models;
mod new_node;
mod nodes;
mod paths;
mod plugins;
mod report;
mod run;
mod saved_graph;
mod schema;
mod view;
mod watch;

use std::process::ExitCode;
use std::{env, io};

use clap::Parser;
use tracing_subscriber::fmt::format::FmtSpan;

/// Page faults and small allocations are a large part of a short run with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns text prompts and motion capture into animation on your own character.
#[derive(Parser)]
#[command(name = "kinegraph", version)]
struct Call {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    consent: models::Consent,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Animate a character from text, one beat a prompt
    Generate(generate::Arguments),
    /// Open a window that plays a graph or a clip, and edits a shot
    View(view::Arguments),
    /// Bring a graph's results up to date
    Run(run::Arguments),
    /// Run a graph once for each row of a table
    Batch(batch::Arguments),
    /// Validate a graph without running it, and list the files that it would write
    Check(run::GraphArguments),
    /// Keep a beat as it is, in a file beside the graph
    Lock(locks::LockArguments),
    /// Let a locked beat be generated again
    Unlock(locks::Arguments),
    /// Give a beat a new seed
    Reroll(locks::Arguments),
    /// Bake results that already exist into takes, without generating
    Bake(bake::Arguments),
    /// List the node types, or describe one
    Nodes(nodes::Arguments),
    /// Make a Rust crate for a custom node
    NewNode(new_node::Arguments),
    /// Show what an animation or character file holds
    Inspect(inspect::Arguments),
    /// Download a Kimodo model and its text encoder
    Download(models::DownloadArguments),
    /// Save a graph's Kimodo embeddings beside it, so that it runs without the text encoder
    Embed(run::GraphArguments),
    /// Show the backends, devices, models and memory, and what would be faster
    Doctor(doctor::Arguments),
    /// Show what the cache holds, or trim it to a size
    Cache(cache::Arguments),
    /// Print the JSON Schema of graph files
    Schema(schema::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

/// The exit codes.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Failed = 1,
    WrongCall = 2,
    /// What a shell gives for a program that Ctrl-C ended.
    Cancelled = 130,
}

fn main() -> ExitCode {
    // A limit on file size is then an error to report, instead of the end of the process.
    #[cfg(unix)]
    nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ)
        .thread_block()
        .ok();
    let Call { command, consent } = Call::parse();
    consent.apply();
    start_logging();
    let exit = match command {
        Command::Generate(arguments) => generate::generate(&arguments),
        Command::View(arguments) => view::view(&arguments),
        Command::Run(arguments) if arguments.watch => watch::watch(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Batch(arguments) => batch::batch(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Lock(arguments) => locks::lock(&arguments),
        Command::Unlock(arguments) => locks::unlock(&arguments),
        Command::Reroll(arguments) => locks::reroll(&arguments),
        Command::Bake(arguments) => bake::bake(&arguments),
        Command::Nodes(arguments) => nodes::describe(&arguments).map(|text| console::print(&text)),
        Command::NewNode(arguments) => new_node::new_node(&arguments),
        Command::Download(arguments) => models::download(&arguments),
        Command::Embed(arguments) => models::embed(&arguments),
        Command::Doctor(arguments) => doctor::doctor(&arguments),
        Command::Cache(arguments) => cache::cache(&arguments),
        Command::Schema(arguments) => schema::schema(&arguments),
        Command::Completions(arguments) => completions::completions(&arguments),
        Command::Inspect(arguments) => Ok(match inspect::inspect(&arguments) {
            Ok(text) => console::print(&text),
            Err(error) => console::fail(&error, Exit::Failed),
        }),
    };
    ExitCode::from(exit.unwrap_or_else(|error| console::fail(&error, Exit::WrongCall)) as u8)
}

fn start_logging() {
    if let Some(level) = env::var("KINEGRAPH_LOG")
        .ok()
        .and_then(|level| level.parse::<tracing::Level>().ok())
    {
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_span_events(FmtSpan::CLOSE)
            .with_writer(io::stderr)
            .init();
    }
}
