//! `kinegraph completions`.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use kinegraph_engine::Result;

use crate::{Call, Exit, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn completions(&Arguments { shell }: &Arguments) -> Result<Exit> {
    // The real argument lists no values, since it also takes custom types.
    let types: Vec<&str> = kinegraph_standard::registry()
        .types()
        .map(|it| &*it.name.clone().leak())
        .collect();
    let mut command =
        Call::command().mut_subcommand("nodes", |nodes| nodes.mut_arg("name", |name| name.value_parser(types)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "kinegraph", &mut script);
    Ok(console::print(&mended(String::from_utf8(script)?, shell, &command)))
}

/// Makes up for what `clap_complete` gets wrong. packaging/tests/test_completions.py types each case at its shell.
fn mended(script: String, shell: Shell, command: &Command) -> String {
    match shell {
        // This splits a file's name at its spaces. Given no answer, bash completes files itself.
        Shell::Bash => script.replace(r#"COMPREPLY=($(compgen -f "${cur}"))"#, "COMPREPLY=()"),
        // With two colons, no option is offered after a prompt.
        Shell::Zsh => script.replace("\n'*::", "\n'*:"),
        Shell::Fish => script + &String::from_iter(command.get_subcommands().filter_map(positional_values_for_fish)),
        _ => script,
    }
}

fn positional_values_for_fish(command: &Command) -> Option<String> {
    let values = command.get_positionals().next()?.get_possible_values();
    let words = Vec::from_iter(values.iter().map(|value| value.get_name())).join(" ");
    let condition = format!("__fish_kinegraph_using_subcommand {}", command.get_name());
    (!values.is_empty()).then(|| format!("complete -c kinegraph -n '{condition}' -f -a '{words}'\n"))
}
