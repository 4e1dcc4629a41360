use std::fs;

use kinegraph_engine::{Context, NodeType, Param, Result};

use crate::toys::{Project, files_in};

fn write(text: &str) -> String {
    format!("a = {{ type = 'Text', text = '{text}' }}\nout = {{ type = 'Write', of = 'a', path = 'out.txt' }}")
}

#[test]
fn each_file_in_the_way_is_kept_once_under_a_free_name() {
    let project = Project::new();
    project.write("out.kept-1.txt", "older");
    for (mine, kept) in [
        ("one", "out.kept-2.txt"),
        ("two", "out.kept-3.txt"),
        ("one", "out.kept-2.txt"),
    ] {
        project.write("out.txt", mine);
        let run = project.run(&write("new"));
        assert!(run.report("out").warnings[0].ends_with(kept), "{:?}", run.report("out"));
        assert_eq!(project.read(kept).unwrap(), mine);
        assert_eq!(project.read("out.txt").unwrap(), "new");
    }
    assert_eq!(project.read("out.kept-1.txt").unwrap(), "older");
    assert_eq!(files_in(&project.folder).len(), 4);
    assert!(project.run(&write("new")).report("out").warnings.is_empty());
}

#[test]
fn an_empty_file_and_the_nodes_last_output_are_replaced_quietly() {
    let project = Project::new();
    project.write("out.txt", "");
    for text in ["one", "two"] {
        assert!(project.run(&write(text)).report("out").warnings.is_empty());
    }
    assert_eq!(files_in(&project.folder), [project.folder.join("out.txt")]);
}

#[test]
fn an_obsolete_file_goes_only_if_it_is_ours_unused_and_in_bounds() {
    let names = ["ours", "mine", "input", "../outside", "protected"];
    let sweep = move |context: &Context| -> Result<()> {
        names.iter().for_each(|name| context.obsolete(name));
        context.write(context.path("path")?, b"signed anew".into())
    };
    let sweep = NodeType::new("Sweep", "", sweep).param(Param::output_file("path", ""));
    let project = Project::with(sweep.own_output(|bytes| bytes.starts_with(b"signed")));
    for name in names {
        project.write(name, if name == "mine" { "my work" } else { "signed" });
    }
    let protected = project.folder.join("protected");
    let mut permissions = fs::metadata(&protected).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&protected, permissions).unwrap();

    let run = project.run("out = { type = 'Sweep', path = 'new' }\nb = { type = 'Read', path = 'input' }");
    let report = run.report("out");
    assert_eq!(
        names.map(|name| project.read(name).is_some()),
        [false, true, true, true, true]
    );
    assert!(
        matches!(&report.notes[..], [note] if note.contains("ours, which")),
        "{report:?}"
    );
    assert!(
        matches!(&report.warnings[..], [warning] if warning.contains("mine is not")),
        "{report:?}"
    );
}
