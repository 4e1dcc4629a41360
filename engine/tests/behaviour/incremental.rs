use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use kinegraph_engine::{Cache, Context, NodeType, Param, Registry, Request, Status};

use crate::toys::{NOTHING, Project, TEXT, files_in, filter};

const GRAPH: &str = r#"
a = { type = "Text", text = "run" }
b = { type = "Read", path = "in/b.txt" }
loud = { type = "Case", of = "a" }
both = { type = "Join", parts = ["loud", "b"] }
out = { type = "Write", of = "both", path = "out/all.txt" }
"#;

fn warm_project() -> Project {
    let project = Project::new();
    project.write("in/b.txt", "jump");
    assert_eq!(project.run(GRAPH).ran, ["a", "b", "both", "loud", "out"]);
    assert_eq!(project.read("out/all.txt").unwrap(), "RUN jump");
    project
}

#[test]
fn an_unchanged_graph_runs_nothing() {
    let run = warm_project().run(GRAPH);
    assert_eq!(run.ran, NOTHING);
    assert!(run.evaluation.succeeded());
}

#[test]
fn an_edited_parameter_reruns_only_what_follows_from_it_and_says_so() {
    let project = warm_project();
    let run = project.run(&GRAPH.replace("run", "walk"));
    assert_eq!(run.ran, ["a", "both", "loud", "out"]);
    assert_eq!(run.report("a").why, r#"parameter `text` changed from "run" to "walk""#);
    assert_eq!(run.report("both").why, "input `parts` changed");
    assert_eq!(project.read("out/all.txt").unwrap(), "WALK jump");
}

#[test]
fn a_rerun_that_gives_the_same_bytes_stops_there() {
    assert_eq!(warm_project().run(&GRAPH.replace("run", "Run")).ran, ["a", "loud"]);
}

#[test]
fn undoing_an_edit_only_rewrites_the_file() {
    let project = warm_project();
    project.run(&GRAPH.replace("run", "walk"));
    assert_eq!(project.run(GRAPH).ran, ["out"]);
    assert_eq!(project.read("out/all.txt").unwrap(), "RUN jump");
}

#[test]
fn writing_out_a_default_changes_nothing() {
    assert_eq!(
        warm_project()
            .run(&GRAPH.replace(r#"of = "a""#, r#"of = "a.text", to = "UPPER""#))
            .ran,
        NOTHING
    );
}

#[test]
fn the_order_of_a_list_matters() {
    let project = warm_project();
    assert_eq!(
        project.run(&GRAPH.replace(r#""loud", "b""#, r#""b", "loud""#)).ran,
        ["both", "out"]
    );
    assert_eq!(project.read("out/all.txt").unwrap(), "jump RUN");
}

#[test]
fn a_file_counts_by_content_and_not_by_time() {
    let project = warm_project();
    let path = project.folder.join("in/b.txt");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, "jump").unwrap();
    assert_eq!(project.run(GRAPH).ran, NOTHING);

    fs::write(&path, "duck").unwrap();
    fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    let run = project.run(GRAPH);
    assert_eq!(run.ran, ["b", "both", "out"]);
    assert_eq!(run.report("b").why, "file in/b.txt changed");
    assert_eq!(project.read("out/all.txt").unwrap(), "RUN duck");
}

#[test]
fn discovered_files_are_tracked_even_while_missing() {
    let project = Project::new();
    let graph = r#"b = { type = "Read", path = "in/b.txt" }"#;
    project.write("in/b.txt", "big \n@more.txt");
    project.run(graph);
    for (content, why) in [
        ("hop", "file in/more.txt appeared"),
        ("leap", "file in/more.txt changed"),
    ] {
        project.write("in/more.txt", content);
        let why = why.replace('/', std::path::MAIN_SEPARATOR_STR);
        assert_eq!(project.run(graph).outcome("b"), (Status::Ran, &*why));
        assert_eq!(project.text(graph, "b"), format!("big {content}"));
    }
    project.remove("in/more.txt");
    assert_eq!(project.run(graph).ran, NOTHING);
    assert_eq!(project.text(graph, "b"), "big ");
}

#[test]
fn warnings_and_notes_are_replayed() {
    let project = Project::new();
    let graph = r#"b = { type = "Read", path = "b.txt" }"#;
    project.write("b.txt", "hop\n@gone");
    for status in [Status::Ran, Status::Cached] {
        let run = project.run(graph);
        assert_eq!(run.report("b").status, status);
        assert_eq!(run.report("b").warnings, ["@gone is missing"]);
        assert_eq!(run.report("b").notes, ["3 bytes"]);
    }
}

#[test]
fn renaming_nodes_and_moving_the_project_rerun_nothing() {
    let mut project = warm_project();
    let renamed = GRAPH.replace("loud", "shout").replace("both", "pair");
    assert_eq!(project.run(&renamed).ran, NOTHING);
    let moved = project.folder.with_file_name("moved");
    fs::rename(&project.folder, &moved).unwrap();
    project.folder = moved;
    assert_eq!(project.run(&renamed).ran, NOTHING);
}

#[test]
fn each_output_is_hashed_by_itself() {
    let graph = r#"
        a = { type = "Text", text = "ab" }
        cut = { type = "Cut", of = "a" }
        head = { type = "Case", of = "cut" }
        tail = { type = "Case", of = "cut.tail" }"#;
    let project = Project::new();
    project.run(graph);
    let edited = graph.replace("\"ab\"", "\"ac\"");
    assert_eq!(project.run(&edited).ran, ["a", "cut", "tail"]);
    assert_eq!(
        [project.text(&edited, "head"), project.text(&edited, "tail")],
        ["A", "C"]
    );
}

#[test]
fn a_new_environment_reruns_the_node() {
    let graph = "a = { type = 'Text', text = 'x' }\ncopy = { type = 'Copy', of = 'a' }";
    static BACKEND: Mutex<&str> = Mutex::new("slow");
    let copy = filter("Copy", |_, text| Ok(text.into()));
    let project = Project::with(copy.fingerprint(|_| Ok(BACKEND.lock().unwrap().to_string())));
    project.run(graph);
    *BACKEND.lock().unwrap() = "fast";
    let run = project.run(graph);
    assert_eq!(run.ran, ["copy"]);
    assert_eq!(run.report("copy").why, "its environment changed from `slow` to `fast`");
}

#[test]
fn no_build_is_given_the_results_or_intermediates_of_another() {
    let graph = "a = { type = 'Say' }";
    let build = |number: u64| {
        let say = move |context: &Context| {
            let kept = context.remember(b"key", || Ok(number.to_string().into()))?;
            context.output("text", String::from_utf8(kept)?)
        };
        let mut registry = Registry::of_build(number);
        registry.add(NodeType::new("Say", "", say).output("text", &TEXT, ""));
        registry
    };
    let mut project = Project::new();
    project.registry = build(1);
    assert_eq!(project.text(graph, "a"), "1");
    project.registry = build(2);
    assert_eq!(project.run(graph).outcome("a"), (Status::Ran, "Kinegraph was updated"));
    assert_eq!(project.text(graph, "a"), "2");
    project.registry = build(1);
    assert_eq!(project.run(graph).ran, NOTHING);
    assert_eq!(project.text(graph, "a"), "1");
}

#[test]
fn a_result_that_is_not_the_last_one_seen_says_so() {
    let graph = |text: &str| format!("a = {{ type = 'Text', text = '{text}' }}");
    let project = Project::new();
    project.run(&graph("rejected"));
    project.run(&graph("approved"));
    let differs = |text| {
        let request = Request {
            unseen: true,
            ..Request::default()
        };
        let run = project.run_file(&project.file(&graph(text)), &Cache::on_disk(&project.cache), request);
        run.report("a").differs.clone()
    };
    for _ in 0..2 {
        assert_eq!(
            differs("rejected").unwrap(),
            r#"parameter `text` changed from "approved" to "rejected""#
        );
    }
    assert_eq!(differs("approved"), None);
}

#[test]
fn a_value_that_others_refer_to_is_stored_once() {
    const SIZE: u64 = 100_000;
    let project = Project::new();
    project.write("big.txt", &"x".repeat(SIZE as usize));
    let labels = (0..5).map(|number| format!("l{number} = {{ type = 'Label', of = 'big', number = {number} }}\n"));
    let graph = labels.collect::<String>() + "big = { type = 'Read', path = 'big.txt' }\n";
    project.run(&graph);
    let stored: u64 = files_in(&project.cache)
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum();
    assert!((SIZE..SIZE * 11 / 10).contains(&stored), "{stored}");
    let shown = project.text(&(graph + "shown = { type = 'Show', of = 'l3' }"), "shown");
    assert_eq!(shown, format!("3{}", "x".repeat(SIZE as usize)));
}

#[test]
fn an_intermediate_outlives_the_edit_that_reruns_its_node() {
    let computed = AtomicUsize::new(0);
    let roll = filter("Roll", move |context, text| {
        let count = || Ok(vec![computed.fetch_add(1, Ordering::SeqCst) as u8]);
        assert!(context.remember(b"never", || Err("offline".into())).is_err());
        Ok(format!(
            "{:?} {}",
            context.remember(text.as_bytes(), count)?,
            context.integer("seed")?
        ))
    });
    let project = Project::with(roll.param(Param::integer("seed", "")));
    for (text, seed, expected) in [("x", 1, "[0] 1"), ("x", 2, "[0] 2"), ("y", 2, "[1] 2")] {
        let graph =
            format!("a = {{ type = 'Text', text = '{text}' }}\nroll = {{ type = 'Roll', of = 'a', seed = {seed} }}");
        assert_eq!(project.text(&graph, "roll"), expected);
    }
}
