use kinegraph_engine::{Cache, Context, MayRun, Origin, Param, Port, Request};

use crate::toys::{NOTHING, Project, TEXT, filter};

/// A toy lock file is its text, then a line `key=value` for each entry of its origin.
fn project() -> Project {
    let read = |context: &Context| {
        let file = String::from_utf8(context.read(context.path("locked")?)?)?;
        context.output("text", file.lines().next().unwrap_or_default().to_owned())
    };
    let origin = |bytes: &[u8]| -> Option<Origin> {
        let lines = str::from_utf8(bytes).ok()?.lines().skip(1);
        lines
            .map(|line| line.split_once('=').map(|(key, value)| (key.into(), value.into())))
            .collect()
    };
    let needs_model = |params: &kinegraph_engine::Params| match params.text("model")? {
        "gone" => Err("there is no such model".into()),
        model => Ok(model.to_owned()),
    };
    Project::with(
        filter("Beat", |_, text| Ok(format!("{text}!")))
            .input(Port::optional("before", &TEXT, ""))
            .param(Param::text("model", "").default("usual"))
            .validate("model", move |params| needs_model(params).map(drop))
            .fingerprint(needs_model)
            .prepare(|contexts| assert!(contexts.iter().all(|context| !context.is_locked())))
            .lockable(Param::input_file("locked", ""), read, origin),
    )
}

/// Gives the graph with `node` locked.
fn lock(project: &Project, nodes: &str, node: &str) -> String {
    let origin = project
        .file(nodes)
        .compile(&project.registry, &[])
        .unwrap()
        .origin(node)
        .unwrap();
    let lines: String = origin.iter().map(|(key, value)| format!("\n{key}={value}")).collect();
    project.write(node, &(project.text(nodes, node) + &lines));
    nodes.replace(&format!("{node} = {{"), &format!("{node} = {{ locked = '{node}',"))
}

const CHAIN: &str =
    "a = { type = 'Read', path = 'a.txt' }\nb = { type = 'Beat', of = 'a' }\nc = { type = 'Beat', of = 'b' }";

#[test]
fn a_locked_node_needs_neither_its_inputs_nor_its_model() {
    let project = project();
    project.write("a.txt", "hop");
    let locked = lock(&project, CHAIN, "c").replace("of = 'b'", "of = 'b', model = 'gone'");
    project.remove("a.txt");
    let request = Request {
        may_run: MayRun::Nothing,
        keep_values: true,
        ..Request::default()
    };
    let run = project.run_file(&project.file(&locked), &Cache::in_memory(), request);
    assert_eq!((run.text("c"), run.evaluation.reports().count()), ("hop!!".into(), 1));
}

#[test]
fn only_an_edit_that_would_change_a_locked_node_warns() {
    let project = project();
    project.write("a.txt", "hop");
    let locked = lock(&project, CHAIN, "c");
    let warned = |nodes: &str| {
        let evaluation = project.run(nodes).evaluation;
        Vec::from_iter(
            evaluation
                .reports()
                .filter(|it| !it.warnings.is_empty())
                .map(|it| it.node.clone()),
        )
    };
    let both = lock(&project, &locked, "b");
    let renamed = locked
        .replace("a = {", "z = {")
        .replace("of = 'a'", "of = 'z', model = 'usual'");
    for harmless in [&locked, &both, &renamed] {
        assert_eq!(warned(harmless), NOTHING);
    }
    assert_eq!(warned(&locked.replace("of = 'a'", "of = 'a', model = 'new'")), ["c"]);
    assert_eq!(warned(&locked.replace("of = 'b'", "of = 'removed'")), ["c"]);
    project.write("a.txt", "skip");
    assert_eq!(warned(&locked), ["c"]);
    assert_eq!(warned(&both), ["b"], "`c` still follows the `b` that it was made from");
    assert_eq!(project.run(&both).ran, NOTHING);
}

#[test]
fn a_link_back_from_a_locked_node_is_no_cycle() {
    let project = project();
    project.write("a.txt", "hop");
    let bridged = |nodes: &str| nodes.replace("of = 'a'", "of = 'a', before = 'c'");
    assert!(project.file(&bridged(CHAIN)).compile(&project.registry, &[]).is_err());
    let nodes = bridged(&lock(&project, CHAIN, "c"));
    assert_eq!(project.run(&nodes).ran, ["b", "c"]);
    assert_eq!(
        project
            .file(&nodes)
            .compile(&project.registry, &[])
            .unwrap()
            .bridge_to("c")
            .unwrap(),
        Some("b")
    );
}

#[test]
fn a_supplied_value_has_the_same_origin_once_it_is_saved() {
    let project = project();
    let mut file = project.file(CHAIN);
    file.supply::<String>("a", &TEXT, String::from("hop").into()).unwrap();
    let origin =
        |file: &kinegraph_engine::GraphFile| file.compile(&project.registry, &[]).unwrap().origin("c").unwrap();
    let supplied = origin(&file);
    file.save(&project.registry).unwrap();
    file.withdraw("a");
    assert_eq!(origin(&file), supplied);
}

#[test]
fn the_origin_of_a_long_chain_needs_no_recursion() {
    let links: String = (1..20_000)
        .map(|it| format!("n{it} = {{ type = 'Case', of = 'n{}' }}\n", it - 1))
        .collect();
    let project = project();
    let graph = project
        .file(&(links + "n0 = { type = 'Text', text = '' }"))
        .compile(&project.registry, &[])
        .unwrap();
    assert_ne!(graph.origin("n19999").unwrap(), graph.origin("n19998").unwrap());
}
