use std::sync::{Arc, Mutex};

use kinegraph_engine::{Cache, Effect, Event, GraphFile, MayRun, NodeType, Param, Registry, Request, Status, evaluate};

use crate::toys::{COUNT, NOTHING, Project, TEXT, filter};

#[test]
fn the_cache_alone_can_answer_and_export() {
    let graph = "a = { type = 'Text', text = 'x' }\nout = { type = 'Write', of = 'a', path = 'out.txt' }";
    let project = Project::new();
    let run = |may_run| {
        project.run_file(
            &project.file(graph),
            &Cache::on_disk(&project.cache),
            Request {
                may_run,
                ..Request::default()
            },
        )
    };
    let cold = run(MayRun::Effects);
    assert_eq!(cold.ran, NOTHING);
    assert_eq!(
        cold.outcome("a"),
        (Status::Skipped, "it has no result yet: it is not in the cache")
    );

    assert_eq!(project.text(graph, "a"), "x");
    let nothing = run(MayRun::Nothing);
    assert_eq!(
        [nothing.report("a").status, nothing.report("out").status],
        [Status::Cached, Status::Skipped]
    );
    assert_eq!(run(MayRun::Effects).ran, ["out"]);
    assert_eq!(project.read("out.txt").unwrap(), "x");
}

#[test]
fn a_supplied_value_stands_in_for_a_file_and_is_saved_as_one() {
    let project = Project::new();
    let cache = Cache::in_memory();
    let mut file = project.file("'a/b' = { type = 'Read' }\nloud = { type = 'Case', of = 'a/b' }");
    let request = || Request {
        keep_values: true,
        ..Request::default()
    };
    for (text, ran) in [("hop", &["loud"][..]), ("hop", &[]), ("skip", &["loud"])] {
        file.supply("a/b", &TEXT, Arc::new(text.to_owned())).unwrap();
        let run = project.run_file(&file, &cache, request());
        assert_eq!(run.ran, ran);
        assert_eq!(run.text("loud"), text.to_uppercase());
    }
    file.save(&project.registry).unwrap();
    let headless = project.run_file(&GraphFile::open(file.path()).unwrap(), &cache, request());
    assert_eq!(headless.ran, ["a/b"]);
    assert_eq!(headless.text("loud"), "SKIP");
}

#[test]
fn only_a_source_of_the_right_type_can_be_supplied() {
    let project = Project::new();
    let mut file = project.file("a = { type = 'Read', path = 'a.txt' }\nloud = { type = 'Case', of = 'a' }");
    assert!(file.supply("nobody", &COUNT, Arc::new(1_usize)).is_err());
    file.supply("a", &COUNT, Arc::new(1_usize)).unwrap();
    file.supply("loud", &TEXT, Arc::new(String::new())).unwrap();
    assert_eq!(file.compile(&project.registry, &[]).err().unwrap().count, 2);
    file.withdraw("a");
    file.withdraw("loud");
    assert!(file.compile(&project.registry, &[]).is_ok());
}

#[test]
fn a_plugins_declaration_is_checked() {
    let declare = |name| NodeType::new(name, "", |_| Ok(()));
    let mut registry = Registry::default();
    for faulty in [
        declare("Plain"),
        declare("a.b.C"),
        declare("acme.Twice")
            .param(Param::flag("x", ""))
            .param(Param::text("x", "")),
        declare("acme.Reserved").param(Param::text("type", "")),
        declare("acme.Wild").param(Param::number("x", "").range(0.0, 1.0).default(2)),
    ] {
        assert!(registry.add_plugin(faulty).is_err());
    }
    registry.add_plugin(declare("acme.Sway")).unwrap();
    assert_eq!(registry.types().count(), 1);
}

#[test]
fn another_cache_on_the_folder_sees_that_a_graph_is_computing() {
    let project = Project::new();
    let file = project.file("a = { type = 'Text', text = 'x' }");
    let other = Cache::on_disk(&project.cache);
    let seen = Mutex::new(Vec::new());
    let observer = |_: Event| {
        seen.lock()
            .unwrap()
            .push([file.path(), &project.folder].map(|it| other.is_computing(it)))
    };
    let graph = file.compile(&project.registry, &[]).unwrap();
    for _ in 0..2 {
        let request = Request {
            observer: Some(&observer),
            ..Request::default()
        };
        evaluate(&graph, &Cache::on_disk(&project.cache), &request).unwrap();
    }
    // It is pending, starts and finishes; then it is pending, and found cached.
    assert_eq!(
        *seen.lock().unwrap(),
        [[false; 2], [true, false], [true, false], [false; 2], [false; 2]]
    );
}

#[test]
#[cfg(unix)]
fn those_who_ask_whether_a_graph_is_computing_do_not_see_each_other() {
    let project = Project::new();
    let file = project.file("a = { type = 'Text', text = 'x' }");
    let cache = Cache::on_disk(&project.cache);
    evaluate(
        &file.compile(&project.registry, &[]).unwrap(),
        &cache,
        &Request::default(),
    )
    .unwrap();
    let path = file.path();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(!(0..2000).any(|_| cache.is_computing(path))));
        }
    });
}

#[test]
fn evaluating_after_every_edit_leaves_external_effects_out() {
    let project = Project::with(filter("Bake", |_, text| Ok(text.into())).effect(Effect::External));
    let file = project.file("a = { type = 'Text', text = 'x' }\nbake = { type = 'Bake', of = 'a' }");
    let request = Request {
        may_run: MayRun::NoExternal,
        ..Request::default()
    };
    assert_eq!(project.run_file(&file, &Cache::in_memory(), request).ran, ["a"]);
}

#[test]
fn a_warning_names_the_node_that_it_describes() {
    let project = Project::with(filter("Aim", |context, text| {
        context.known_as(format!("aim at {text}"));
        context.warn(format!("aim at {} is too far", text.trim_end_matches('+')));
        Ok(format!("{text}+"))
    }));
    for name in ["first", "renamed"] {
        let run = project.run(&format!(
            "a = {{ type = 'Text', text = 'x' }}\n{name} = {{ type = 'Aim', of = 'a' }}\nz = {{ type = 'Aim', of = '{name}' }}"
        ));
        assert_eq!(run.report("z").warnings, [format!("`{name}` (aim at x) is too far")]);
        assert_eq!(run.ran.is_empty(), name == "renamed");
    }
}
