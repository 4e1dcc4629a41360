//! From a graph file's text to a validated graph, reporting every fault on the way.

use std::sync::{Arc, OnceLock};

use petgraph::graph::{DiGraph, NodeIndex};
use toml_edit::Document;

use super::claims::Claims;
use super::cycles::cycles;
use super::diagnostic::{Faults, Place};
use super::file::Supplied;
use super::links::Linker;
use super::source::{Source, WrittenNode, report_syntax};
use super::{Graph, GraphFile, Link, Node, first_maker, folder_of, limits, setting};
use crate::suggest::did_you_mean;
use crate::{Kind, NodeType, Params, Provenance, Registry};

/// The graph is only sound if no fault was added.
pub(super) fn compile(
    file: &GraphFile,
    registry: &Registry,
    assignments: [&[String]; 2],
    faults: &mut Faults,
) -> Option<Graph> {
    limits::check_text(file.text())
        .map_err(|why| faults.add(&Place::File(0..0), why))
        .ok()?;
    let document = Document::parse(file.text())
        .map_err(|error| report_syntax(&error, file.text(), faults))
        .ok()?;
    let mut source = Source::read(document.as_table(), faults)?;
    limits::check_nodes(source.nodes.len())
        .map_err(|why| faults.add(&Place::File(0..0), why))
        .ok()?;
    source.assign_and_expand(assignments.into_iter().flatten().map(String::as_str), registry, faults)?;
    let types: Vec<_> = source
        .nodes
        .iter()
        .map(|node| find_type(node, registry, faults))
        .collect();
    let linker = Linker {
        source: &source,
        types: &types,
    };
    let folder = Arc::from(folder_of(file.path()));
    let mut nodes = Vec::with_capacity(types.len());
    for (written, node_type) in source.nodes.iter().zip(&types) {
        nodes.push(node_type.map(|node_type| {
            check_keys(written, node_type, faults);
            let settings = Vec::with_capacity(node_type.params.len());
            let mut params = Params {
                node_type: node_type.clone(),
                settings,
                folder: Arc::clone(&folder),
                build: registry.build,
                provenance: Vec::new(),
            };
            let supplied = file.supplied.get(&*written.name);
            match supplied {
                Some(supplied) => check_supplied(written, node_type, supplied, faults),
                None => read_params(written, &mut params, faults),
            }
            let resolve = |faults: &mut Faults| -> Vec<_> {
                node_type
                    .inputs
                    .iter()
                    .map(|port| linker.resolve(written, port, faults))
                    .collect()
            };
            // A locked node outlives the nodes that it was made from, so its broken links are no fault.
            let (inputs, dormant) = match params.is_locked() {
                true => (vec![Vec::new(); node_type.inputs.len()], resolve(&mut faults.ignored())),
                false => (resolve(faults), Vec::new()),
            };
            Node {
                name: written.name.to_string(),
                params,
                inputs,
                dormant,
                supplied: supplied.map(|it| it.value.clone()),
            }
        }));
    }
    let dag = connect(&source, &nodes, faults);
    let claims = Claims::of(file, &source, &nodes, assignments, faults);
    let mut nodes: Vec<Node> = nodes.into_iter().collect::<Option<_>>()?;
    for index in 0..nodes.len() {
        nodes[index].params.provenance = provenance(&nodes, &nodes[index]);
    }
    Some(Graph {
        nodes,
        dag,
        path: file.path().into(),
        claims,
        indices: OnceLock::new(),
    })
}

fn provenance(nodes: &[Node], node: &Node) -> Vec<Provenance> {
    let node_type = node.node_type();
    let ports = node_type.inputs.iter().zip(&node.inputs);
    let traced = ports.filter(|(port, _)| Some(&port.name) == node_type.traced_input.as_ref());
    let of_link = |link: &Link| {
        let source = first_maker(nodes, link.node);
        let lock_param = source.node_type().lock_param();
        Provenance {
            is_lockable: lock_param.is_some(),
            lock: lock_param.and_then(|param| Some(source.params.text(param).ok()?.to_owned())),
        }
    };
    traced.flat_map(|(_, links)| links).map(of_link).collect()
}

fn find_type<'a>(node: &WrittenNode, registry: &'a Registry, faults: &mut Faults) -> Option<&'a Arc<NodeType>> {
    let names = || registry.types().map(|node_type| node_type.name.as_str());
    let listed = || Some(format!("the types are: {}", Vec::from_iter(names()).join(", ")));
    let place = node.place_of("type");
    let Some(name) = node.get("type").and_then(|(written, _)| setting::text(written)) else {
        faults.add_with_help(place, format!("node `{}` needs a `type`, in quotes", node.name), listed);
        return None;
    };
    let found = registry.get(&name);
    if found.is_none() {
        faults.add_with_help(place, format!("unknown node type `{name}`"), || {
            let plugin = name
                .contains('.')
                .then(|| "this is a plugin's type, and its plugin is not loaded".into());
            let custom = names().filter(|known| known.contains('.') == name.contains('.'));
            did_you_mean(&name, custom).or(plugin).or_else(listed)
        });
    }
    found
}

fn check_keys(node: &WrittenNode, node_type: &NodeType, faults: &mut Faults) {
    for field in node
        .fields
        .iter()
        .filter(|field| field.key != "type" && node_type.keys().all(|key| key != field.key))
    {
        let message = format!("unknown parameter or input `{}` for {}", field.key, node_type.name);
        faults.add_with_help(&field.key_place, message, || {
            did_you_mean(field.key, node_type.keys())
                .or_else(|| Some(format!("it takes: {}", Vec::from_iter(node_type.keys()).join(", "))))
        });
    }
}

fn check_supplied(node: &WrittenNode, node_type: &NodeType, supplied: &Supplied, faults: &mut Faults) {
    let fits = matches!(&node_type.outputs[..], [only] if only.value_type.name == supplied.type_name);
    if !fits || node_type.saver.is_none() || !node_type.inputs.is_empty() {
        faults.add(
            &node.place,
            format!(
                "node `{}` cannot be given a {} from memory",
                node.name, supplied.type_name
            ),
        );
    }
}

fn read_params(node: &WrittenNode, params: &mut Params, faults: &mut Faults) {
    let faults_before = faults.count();
    for param in &params.node_type.params {
        let name = &param.name;
        params.settings.push(match node.get(name) {
            Some((written, place)) => setting::read(param, written, &params.folder)
                .map_err(|fault| {
                    faults.add_with_help(place, format!("`{name}` {fault}"), || match &param.kind {
                        Kind::Choice(choices) => did_you_mean(&setting::text(written)?, choices.iter().map(|it| &**it)),
                        _ => None,
                    });
                })
                .ok(),
            None if param.required => {
                let message = format!("node `{}` needs the parameter `{name}`", node.name);
                faults.add_with_help(&node.place, message, || Some(format!("`{name}`: {}", param.help)));
                None
            }
            None => param.default.clone(),
        });
    }
    // A rule may assume that each parameter is valid by itself.
    if faults.count() == faults_before && !params.is_locked() {
        for (name, rule) in &params.node_type.validators {
            if let Err(fault) = rule(params) {
                faults.add(node.place_of(name), fault.to_string());
            }
        }
    }
}

fn connect(source: &Source, nodes: &[Option<Node>], faults: &mut Faults) -> DiGraph<(), ()> {
    let mut dag = DiGraph::with_capacity(nodes.len(), nodes.len());
    let indices: Vec<NodeIndex> = nodes.iter().map(|_| dag.add_node(())).collect();
    for (node, &index) in nodes.iter().zip(&indices) {
        dag.extend_with_edges(
            node.iter()
                .flat_map(Node::producers)
                .map(|producer| (indices[producer], index)),
        );
    }
    for cycle in cycles(&dag) {
        if let Some(first) = &nodes[cycle[0]] {
            report_cycle(source, first, &cycle, faults);
        }
    }
    dag
}

fn report_cycle(source: &Source, first: &Node, cycle: &[usize], faults: &mut Faults) {
    const MAX_NAMED: usize = 12;
    let mut names: Vec<&str> = cycle
        .iter()
        .take(MAX_NAMED)
        .map(|&node| &*source.nodes[node].name)
        .collect();
    if cycle.len() > MAX_NAMED {
        names.push("...");
    }
    names.push(&first.name);
    let second = cycle[1 % cycle.len()];
    let port = first
        .inputs
        .iter()
        .position(|links| links.iter().any(|link| link.node == second))
        .unwrap_or(0);
    let place = source.nodes[cycle[0]].place_of(&first.node_type().inputs[port].name);
    faults.add_with_help(place, format!("the graph has a cycle: {}", names.join(" -> ")), || {
        Some("each of these takes an input from the next; remove one of those links".into())
    });
}
