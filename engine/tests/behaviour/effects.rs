use std::fs;

use kinegraph_engine::{Effect, NodeType, Param, Status};
use std::path::MAIN_SEPARATOR;

use crate::toys::{NOTHING, Project, files_in, filter};

const SPLIT: &str = r#"
a = { type = "Text", text = "run jump" }
out = { type = "Write", of = "a", path = "out/all.txt", split = true }
"#;

#[test]
fn a_deleted_or_altered_export_comes_back() {
    let project = Project::new();
    assert_eq!(project.run(SPLIT).report("out").files.len(), 3);
    assert_eq!(project.run(SPLIT).ran, NOTHING);

    project.remove("out/jump.txt");
    let run = project.run(SPLIT);
    assert_eq!(run.ran, ["out"]);
    assert_eq!(
        run.report("out").why,
        format!("its output out{MAIN_SEPARATOR}jump.txt is missing")
    );
    assert_eq!(project.read("out/jump.txt").unwrap(), "jump");

    project.write("out/all.txt", "run jumP");
    assert_eq!(
        project.run(SPLIT).outcome("out"),
        (Status::Ran, "its output out/all.txt was altered")
    );
    assert_eq!(project.read("out/all.txt").unwrap(), "run jump");
}

#[test]
fn two_nodes_cannot_write_one_file_under_any_spelling() {
    let project = Project::new();
    let graph = format!("{SPLIT}again = {{ type = 'Write', of = 'a', path = './x/../out/all.txt' }}");
    let invalid = project.file(&graph).compile(&project.registry, &[]).err().unwrap();
    assert!(
        invalid.diagnostics[0]
            .message
            .starts_with("`out` and `again` both write"),
        "{invalid}"
    );
    assert_eq!(invalid.diagnostics[0].line, Some(5));
}

#[test]
fn a_name_chosen_while_running_cannot_take_another_nodes_file() {
    let project = Project::new();
    let run = project.run(&format!(
        "{SPLIT}other = {{ type = 'Write', of = 'a', path = 'out/jump.txt' }}"
    ));
    assert!(matches!(run.outcome("out"), (Status::Failed, why) if why.contains("both write")));
    assert_eq!(files_in(&project.folder), [project.folder.join("out/jump.txt")]);
    assert_eq!(project.read("out/jump.txt").unwrap(), "run jump");
}

#[test]
fn one_node_cannot_write_a_file_twice() {
    let run = Project::new().run(&SPLIT.replace("run jump", "run run"));
    let why = format!("it would write out{MAIN_SEPARATOR}run.txt twice");
    assert_eq!(run.outcome("out"), (Status::Failed, &*why));
}

#[test]
fn an_input_or_the_graph_is_not_overwritten() {
    let project = Project::new();
    for (path, complaint) in [("./b.txt", "which `b` reads"), ("graph.toml", "the graph file")] {
        let graph =
            format!("out = {{ type = 'Write', of = 'b', path = '{path}' }}\nb = {{ type = 'Read', path = 'b.txt' }}");
        let invalid = project.file(&graph).compile(&project.registry, &[]).err().unwrap();
        assert!(invalid.diagnostics[0].message.contains(complaint), "{invalid}");
    }
}

#[test]
fn a_discovered_input_is_not_overwritten() {
    let project = Project::new();
    project.write("b.txt", "big \n@more.txt");
    project.write("more.txt", "hop");
    for _ in ["cold", "with the reader cached"] {
        let run =
            project.run("b = { type = 'Read', path = 'b.txt' }\nout = { type = 'Write', of = 'b', path = 'more.txt' }");
        assert!(matches!(run.outcome("out"), (Status::Failed, why) if why.contains("which `b` reads")));
        assert_eq!(project.read("more.txt").unwrap(), "hop");
    }
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_seen_through_and_kept() {
    let project = Project::new();
    project.write("real.txt", "old");
    std::os::unix::fs::symlink("real.txt", project.folder.join("link.txt")).unwrap();
    let out = "out = { type = 'Write', of = 'a', path = 'link.txt' }\n";
    assert!(
        project
            .file(&format!("{out}a = {{ type = 'Read', path = 'real.txt' }}"))
            .compile(&project.registry, &[])
            .is_err()
    );
    project.run(&format!("{out}a = {{ type = 'Text', text = 'new' }}"));
    assert_eq!(project.read("real.txt").unwrap(), "new");
}

#[test]
fn when_one_file_is_read_only_none_is_written() {
    let project = Project::new();
    project.write("out/jump.txt", "checked in");
    let path = project.folder.join("out/jump.txt");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(
        matches!(project.run(SPLIT).outcome("out"), (Status::Failed, why) if why.ends_with("jump.txt: it is read-only"))
    );
    assert_eq!(files_in(&project.folder), [path]);
}

#[test]
fn a_node_that_fails_after_writing_leaves_nothing_but_its_warnings() {
    let half = NodeType::new("Half", "", |context| {
        context.write(context.path("path")?, vec![1])?;
        context.warn("looks odd");
        Err("gave up".into())
    });
    let project = Project::with(half.param(Param::output_file("path", "")));
    let run = project.run("half = { type = 'Half', path = 'x' }");
    assert_eq!(run.outcome("half"), (Status::Failed, "gave up"));
    assert_eq!(run.report("half").warnings, ["looks odd"]);
    assert!(files_in(&project.folder).is_empty());
}

#[test]
fn writing_needs_a_declared_effect() {
    let project = Project::with(NodeType::new("Sly", "", |context| context.write("x", Vec::new())));
    assert_eq!(
        project.run("sly = { type = 'Sly' }").outcome("sly"),
        (Status::Failed, "Sly writes a file, but declares no effect")
    );
}

#[test]
fn an_external_effect_always_runs_but_does_not_disturb_what_follows() {
    let project = Project::with(filter("Bake", |_, text| Ok(text.into())).effect(Effect::External));
    let graph =
        "a = { type = 'Text', text = 'x' }\nbake = { type = 'Bake', of = 'a' }\nloud = { type = 'Case', of = 'bake' }";
    project.run(graph);
    assert_eq!(project.run(graph).ran, ["bake"]);
}
