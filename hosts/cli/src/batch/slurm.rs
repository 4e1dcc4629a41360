//! Submitting a batch as a Slurm job array, one shard a task. Rows stay in the table, and never enter the script.

use std::env;
use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::num::NonZero;
use std::path::{self, Path};
use std::process::{Command, Stdio};

use kinegraph_engine::{Cache, Result};

use super::Arguments;
use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Submission {
    /// Submit the rows to Slurm as an array of this many tasks. KINEGRAPH_CACHE should name a shared folder
    #[arg(long, value_name = "TASKS")]
    pub slurm: Option<NonZero<usize>>,
    /// Print the job script, and submit nothing
    #[arg(long, requires = "slurm")]
    print_script: bool,
    /// Options for sbatch, such as `-- --partition=gpu --time=30`
    #[arg(last = true, value_name = "SBATCH_OPTION", requires = "slurm")]
    options: Vec<String>,
}

/// `faults` are those of the rows that cannot run. The others are submitted all the same.
pub fn submit(arguments: &Arguments, tasks: usize, faults: &[String], cache: &Cache) -> Result<Exit> {
    let script = script(arguments, tasks, cache)?;
    faults
        .iter()
        .for_each(|fault| console::tell(&format!("error: {fault}")));
    let exit = if arguments.submission.print_script {
        console::print(&script)
    } else {
        sbatch(&script)?
    };
    Ok(if faults.is_empty() { exit } else { Exit::Failed })
}

fn sbatch(script: &str) -> Result<Exit> {
    let mut child = Command::new("sbatch")
        .stdin(Stdio::piped())
        .spawn()
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => "there is no `sbatch` here; submit from a login node, or use --print-script".into(),
            _ => format!("cannot start `sbatch`: {error}"),
        })?;
    // If it leaves early, it says why itself.
    child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
    let status = child.wait()?;
    Ok(if status.success() {
        Exit::Success
    } else {
        console::fail(&format!("`sbatch` failed ({status})").into(), Exit::Failed)
    })
}

fn script(arguments: &Arguments, tasks: usize, cache: &Cache) -> Result<String> {
    let Arguments {
        graph,
        table,
        threads,
        submission,
        ..
    } = arguments;
    let cache = cache
        .folder()
        .ok_or("set KINEGRAPH_CACHE to a folder that the cluster's machines share")?;
    let option = |name: &str, value: &OsStr| format!("--{name}={}", quote(value));
    let mut words = vec![format!("exec {} batch", quote(env::current_exe()?))];
    words.extend([&graph.graph, table].map(|path| quote(operand(path))));
    words.extend(graph.assignments.set.iter().map(|it| option("set", it.as_ref())));
    words.extend(graph.plugins.paths.iter().map(|it| option("plugins", it.as_ref())));
    words.extend(graph.writes.folders.iter().map(|it| option("allow-write", it.as_ref())));
    words.extend(kinegraph_models::hub::are_downloads_accepted().then(|| "--accept-downloads".into()));
    words.push(format!(
        "--shard=\"$SLURM_ARRAY_TASK_ID/{tasks}\" --threads=\"${{SLURM_CPUS_PER_TASK:-1}}\""
    ));
    let name = table.file_stem().unwrap_or_default().to_string_lossy();
    let name: String = name
        .chars()
        .take(40)
        .map(|it| if it.is_ascii_alphanumeric() { it } else { '-' })
        .collect();
    Ok(format!(
        "#!/bin/bash\n\
         #SBATCH --job-name=kinegraph-{name}\n\
         #SBATCH --array=1-{tasks}\n\
         #SBATCH --cpus-per-task={cores}\n\
         #SBATCH --requeue\n\
         #SBATCH --open-mode=append{options}\n\
         cd {folder} || exit\n\
         export KINEGRAPH_CACHE={cache}\n\
         {command}\n",
        cores = threads.map_or(1, NonZero::get),
        options = directives(&submission.options)?,
        folder = quote(env::current_dir()?),
        cache = quote(path::absolute(cache)?),
        command = words.join(" \\\n    "),
    ))
}

/// A path that cannot be taken for an option.
fn operand(path: &Path) -> path::PathBuf {
    Path::new(if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        "."
    } else {
        ""
    })
    .join(path)
}

/// Each option begins a line, after ours, which it thus overrules. sbatch splits these lines itself, with no shell.
fn directives(options: &[String]) -> Result<String> {
    let mut lines = String::new();
    for word in options {
        if word.contains(char::is_control) {
            return Err(format!("the sbatch option {word:?} holds a control character; keep it to one line").into());
        }
        if lines.is_empty() && !word.starts_with('-') {
            return Err(format!("`{word}` is no sbatch option; after `--`, give ones such as --time=30").into());
        }
        lines += if word.starts_with('-') { "\n#SBATCH " } else { " " };
        lines += &match is_plain(word.as_bytes()) {
            true => word.clone(),
            false => format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"")),
        };
    }
    Ok(lines)
}

/// One word for bash, on one line: sbatch refuses a carriage return, and looks for directives even within quotes.
fn quote(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref();
    match text.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) if is_plain(text.as_bytes()) => text.into(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", text.as_encoded_bytes().escape_ascii()),
    }
}

fn is_plain(word: &[u8]) -> bool {
    !word.is_empty()
        && word
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:".contains(byte))
}
