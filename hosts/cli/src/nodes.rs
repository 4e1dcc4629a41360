//! `kinegraph nodes`: the node declarations as a list, as help, as JSON, or as the manual's reference page.

use kinegraph_engine::{Kind, NodeType, Param, Port, Result, declarations_json};

use crate::plugins::PluginPaths;

const MANUAL_HEADER: &str = "# Nodes\n\n\
    This page is the output of `kinegraph nodes --markdown`, and a test keeps it so. Edit a node's declaration, not\n\
    this page. [Graph files](graphs.md) says how to write inputs and parameters.\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// Describe only this type
    #[arg(value_name = "TYPE")]
    name: Option<String>,
    /// Print the full declarations as JSON
    #[arg(long)]
    json: bool,
    /// Print the reference page of the manual
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    plugins: PluginPaths,
}

pub fn describe(arguments: &Arguments) -> Result<String> {
    let registry = arguments.plugins.registry()?;
    let is_wanted = |it: &&NodeType| {
        arguments
            .name
            .as_ref()
            .is_none_or(|name| it.name.eq_ignore_ascii_case(name))
    };
    let types: Vec<&NodeType> = registry.types().filter(is_wanted).collect();
    Ok(match (&arguments.name, &types[..]) {
        (Some(name), []) => return Err(format!("there is no node type `{name}`; `kinegraph nodes` lists them").into()),
        _ if arguments.json => {
            let mut json = declarations_json(&registry);
            if let Some(declarations) = json["nodes"].as_object_mut() {
                declarations.retain(|name, _| types.iter().any(|it| it.name == *name));
            }
            format!("{json:#}\n")
        }
        _ if arguments.markdown => types
            .iter()
            .fold(MANUAL_HEADER.into(), |page: String, it| page + &as_markdown(it)),
        (Some(_), [only]) => as_help(only),
        _ => types.iter().map(|it| as_summary(it)).collect::<String>() + "\n`kinegraph nodes TYPE` describes one.\n",
    })
}

/// One input, parameter or output, in words.
struct Row<'a> {
    name: &'a str,
    holds: String,
    default: String,
    help: &'a str,
}

fn rows(node_type: &NodeType) -> impl Iterator<Item = Row<'_>> {
    node_type
        .inputs
        .iter()
        .map(input_row)
        .chain(node_type.params.iter().map(param_row))
}

fn input_row(port: &Port) -> Row<'_> {
    let holds = format!(
        "{} to a {}",
        if port.arity.is_list() { "links, each" } else { "link" },
        port.value_type.name
    );
    let default = if port.arity.is_required() {
        "required"
    } else {
        "optional"
    };
    Row {
        name: &port.name,
        holds,
        default: default.into(),
        help: &port.help,
    }
}

fn param_row(param: &Param) -> Row<'_> {
    let kind = match &param.kind {
        Kind::Choice(choices) => format!("one of `{}`", choices.join("`, `")),
        kind if param.or_number => format!("{} or number", kind.name()),
        kind => kind.name().into(),
    };
    let amount = Vec::from_iter(param.range_text().into_iter().chain(param.unit.clone())).join(" ");
    let extensions = param.extensions.iter().map(|extension| format!("`.{extension}`"));
    let details = [kind, amount]
        .into_iter()
        .chain(extensions)
        .filter(|detail| !detail.is_empty());
    let default = match &param.default {
        Some(default) => format!("`{default}`"),
        None => if param.required { "required" } else { "optional" }.into(),
    };
    Row {
        name: &param.name,
        holds: Vec::from_iter(details).join(", "),
        default,
        help: &param.help,
    }
}

fn outputs_text(node_type: &NodeType) -> String {
    let describe = |port: &Port| format!("\nOutput `{}`, a {}: {}\n", port.name, port.value_type.name, port.help);
    node_type.outputs.iter().map(describe).collect()
}

fn as_summary(node_type: &NodeType) -> String {
    let sentence = node_type.help.split_inclusive(". ").next().unwrap_or_default();
    let keys: Vec<&str> = rows(node_type).map(|row| row.name).collect();
    format!(
        "{:11} {}\n{:12}({})\n",
        node_type.name,
        sentence.trim_end(),
        "",
        keys.join(", ")
    )
}

fn as_help(node_type: &NodeType) -> String {
    let describe = |Row {
                        name,
                        holds,
                        default,
                        help,
                    }| format!("  {name}: {holds} [{default}]\n      {help}\n");
    let keys: String = rows(node_type).map(describe).collect();
    format!(
        "{}: {}\n\n{keys}{}",
        node_type.name,
        node_type.help,
        outputs_text(node_type)
    )
}

fn as_markdown(node_type: &NodeType) -> String {
    let describe = |Row {
                        name,
                        holds,
                        default,
                        help,
                    }| {
        format!(
            "| `{name}` | {holds} | {default} | {} |\n",
            help.replace('|', "\\|").replace('\n', " ")
        )
    };
    let keys: String = rows(node_type).map(describe).collect();
    let header = "| Key | Holds | Default | Meaning |\n|---|---|---|---|\n";
    format!(
        "\n## {}\n\n{}\n\n{header}{keys}{}",
        node_type.name,
        node_type.help,
        outputs_text(node_type)
    )
}
