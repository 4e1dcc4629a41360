use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::{fs, thread};

use kinegraph_engine::{Cache, NodeType, Request, Status, evaluate};

use crate::toys::{NOTHING, Project, TEXT, files_in, filter};

const GRAPH: &str = r#"
a = { type = "Text", text = "run" }
label = { type = "Label", of = "a", number = 7 }
shown = { type = "Show", of = "label" }
out = { type = "Write", of = "shown", path = "out.txt" }
"#;

#[test]
fn any_damage_to_any_file_is_a_miss_and_heals() {
    let project = Project::new();
    project.run(GRAPH);
    let mut files = files_in(&project.cache);
    files.retain(|file| !file.starts_with(project.cache.join("v2/activity")));
    // The missing export needs a value, and the renamed and edited nodes need entries and more values.
    let probes = [GRAPH.to_owned(), GRAPH.replace("shown", "seen").replace("7", "8")];
    for (file, other) in files.iter().zip(files.iter().cycle().skip(1)) {
        let sound = fs::read(file).unwrap();
        let mut flipped = sound.clone();
        flipped[sound.len() / 2] ^= 1;
        for damaged in [
            flipped,
            sound[..sound.len() - 1].to_vec(),
            Vec::new(),
            fs::read(other).unwrap(),
        ] {
            for (probe, expected) in probes.iter().zip(["7run", "8run"]) {
                fs::write(file, &damaged).unwrap();
                project.remove("out.txt");
                assert!(project.run(probe).evaluation.succeeded());
                assert_eq!(project.read("out.txt").unwrap(), expected);
                assert_eq!(project.run(probe).ran, NOTHING);
            }
        }
        fs::write(file, sound).unwrap();
    }
}

#[test]
fn values_are_loaded_only_for_nodes_that_run() {
    let project = Project::new();
    project.run(GRAPH);
    fs::remove_dir_all(project.cache.join("v2/values")).unwrap();
    assert_eq!(project.run(GRAPH).ran, NOTHING);
    project.remove("out.txt");
    let run = project.run(GRAPH);
    assert_eq!(run.ran, ["a", "label", "out", "shown"]);
    assert_eq!(run.report("a").why, "its cached value was missing or damaged");
    assert_eq!(project.read("out.txt").unwrap(), "7run");
}

#[test]
fn lost_values_are_made_again_up_a_long_chain() {
    const LENGTH: usize = 1000;
    let project = Project::with(filter("Next", |_, text| Ok((text.parse::<usize>()? + 1).to_string())));
    let links = (1..=LENGTH).map(|index| format!("n{index} = {{ type = 'Next', of = 'n{}' }}\n", index - 1));
    let graph = links.collect::<String>() + "n0 = { type = 'Text', text = '0' }\n";
    project.run(&graph);
    fs::remove_dir_all(project.cache.join("v2/values")).unwrap();
    let run = project.run(&format!(
        "{graph}out = {{ type = 'Write', of = 'n{LENGTH}', path = 'out.txt' }}"
    ));
    assert_eq!(project.read("out.txt").unwrap(), LENGTH.to_string());
    assert_eq!(run.ran.len(), LENGTH + 2);
    assert_eq!(run.report("n1").why, "its cached value was missing or damaged");
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let project = Project::new();
    fs::write(&project.cache, "a file, not a folder").unwrap();
    let cache = Cache::on_disk(&project.cache).with_memory_limit(0);
    assert!(
        project
            .run_file(&project.file(GRAPH), &cache, Request::default())
            .evaluation
            .succeeded()
    );
    assert_eq!(project.read("out.txt").unwrap(), "7run");
    assert!(cache.take_fault().unwrap().starts_with("cannot write to the cache"));
}

#[test]
fn memory_is_bounded() {
    let made = Arc::new(std::sync::Mutex::new(Vec::new()));
    let seen = made.clone();
    let grow = filter("Grow", move |context, text| {
        seen.lock()
            .unwrap()
            .push(Arc::downgrade(&context.input::<String>("of")?));
        Ok(format!("{text:10000}x"))
    });
    let project = Project::with(grow);
    let links = (1..=100).map(|index| format!("n{index} = {{ type = 'Grow', of = 'n{}' }}\n", index - 1));
    let file = project.file(&(links.collect::<String>() + "n0 = { type = 'Text', text = '' }"));
    let cache = Cache::in_memory().with_memory_limit(100_000);
    assert!(
        project
            .run_file(&file, &cache, Request::default())
            .evaluation
            .succeeded()
    );
    let alive = made
        .lock()
        .unwrap()
        .iter()
        .filter(|value| value.strong_count() > 0)
        .count();
    assert!((1..10).contains(&alive), "{alive}");
}

#[test]
fn failures_are_not_cached() {
    let tries = AtomicUsize::new(0);
    let flaky = filter("Flaky", move |_, text| {
        if tries.fetch_add(1, Ordering::SeqCst) == 0 {
            Err("offline".into())
        } else {
            Ok(text.into())
        }
    });
    let project = Project::with(flaky);
    let graph = "a = { type = 'Text', text = 'x' }\nb = { type = 'Flaky', of = 'a' }";
    assert_eq!(project.run(graph).outcome("b"), (Status::Failed, "offline"));
    assert_eq!(project.run(graph).report("b").status, Status::Ran);
}

#[test]
fn when_two_processes_compute_one_key_the_first_stored_result_wins() {
    let count = AtomicUsize::new(0);
    let barrier = Arc::new(Barrier::new(2));
    let meeting = barrier.clone();
    let vary = NodeType::new("Vary", "", move |context| {
        let turn = count.fetch_add(1, Ordering::SeqCst);
        if turn == 0 {
            meeting.wait();
            meeting.wait();
        }
        context.output("text", turn.to_string())
    });
    let project = Project::with(vary.output("text", &TEXT, ""));
    let graph = project
        .file("v = { type = 'Vary' }")
        .compile(&project.registry, &[])
        .unwrap();
    let request = Request {
        keep_values: true,
        ..Request::default()
    };
    let result = || {
        evaluate(&graph, &Cache::on_disk(&project.cache), &request)
            .unwrap()
            .value::<String>("v")
            .unwrap()
    };
    thread::scope(|scope| {
        let slow = scope.spawn(result);
        barrier.wait();
        let fast = result();
        barrier.wait();
        assert_eq!([&**fast, &**slow.join().unwrap()], ["1", "1"]);
    });
}
