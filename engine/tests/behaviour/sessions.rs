//! A graph that stays evaluated gives what a fresh evaluation gives, and looks only at what an edit reaches.

use std::fs;
use std::num::NonZero;
use std::sync::{Arc, Mutex};

use kinegraph_engine::{Cache, Evaluation, Event, GraphFile, MayRun, Request, Session, Status, evaluate};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::toys::{NOTHING, Project, files_in, lasting_warnings};

const TWO_SHOTS: &str = "a = { type = 'Text', text = 'one' }\nloud_a = { type = 'Case', of = 'a' }
    b = { type = 'Text', text = 'two' }\nloud_b = { type = 'Case', of = 'b' }
    both = { type = 'Join', parts = ['loud_a', 'loud_b'] }";

fn open(project: &Project, file: &GraphFile, cache: Cache) -> Session {
    Session::new(file.compile(&project.registry, &[]).unwrap(), Arc::new(cache))
}

/// Also gives the nodes that were settled anew, sorted.
fn update(session: &mut Session) -> (Evaluation, Vec<String>) {
    let settled = Mutex::new(Vec::new());
    let log = |event: Event| {
        if let Event::Finished(report) = event {
            settled.lock().unwrap().push(report.node.clone());
        }
    };
    let evaluation = session.evaluate(&Request {
        keep_values: true,
        observer: Some(&log),
        ..Request::default()
    });
    let mut settled = settled.into_inner().unwrap();
    settled.sort();
    (evaluation.unwrap(), settled)
}

fn text(evaluation: &Evaluation, node: &str) -> String {
    String::clone(&evaluation.value(node).unwrap())
}

#[test]
fn an_edit_settles_only_what_is_downstream() {
    let project = Project::new();
    let mut session = open(&project, &project.file(TWO_SHOTS), Cache::in_memory());
    let (first, _) = update(&mut session);
    assert!(session.try_set("b", "text", &"three".into()));
    let (second, settled) = update(&mut session);
    assert_eq!(settled, ["b", "both", "loud_b"]);
    assert_eq!(
        [text(&first, "both"), text(&second, "both"), text(&second, "a")],
        ["ONE TWO", "ONE THREE", "one"]
    );
    let outcomes = Vec::from_iter(second.reports().map(|report| (report.status, &*report.why)));
    assert_eq!(outcomes[..2], [(Status::Cached, "nothing changed"); 2]);
    assert_eq!(
        outcomes[2],
        (Status::Ran, r#"parameter `text` changed from "two" to "three""#)
    );
    assert!(first.reports().all(|report| report.status == Status::Ran));
    assert_eq!(update(&mut session).1, NOTHING);
}

#[test]
fn an_edit_that_needs_compiling_is_declined() {
    let project = Project::new();
    project.write("in.txt", "x");
    let file = project.file(
        "a = { type = 'Read', path = 'in.txt' }\ncut = { type = 'Cut', of = 'a' }
        out = { type = 'Write', of = 'cut', path = 'out.txt' }",
    );
    let mut session = open(&project, &file, Cache::in_memory());
    update(&mut session);
    let texts = [
        ("a", "path"),
        ("cut", "of"),
        ("cut", "type"),
        ("cut", "at"),
        ("out", "path"),
        ("gone", "at"),
    ];
    assert!(
        texts
            .iter()
            .all(|(node, key)| !session.try_set(node, key, &"other.txt".into()))
    );
    assert!(!session.try_set("cut", "at", &99.into()));
    assert_eq!(update(&mut session).1, NOTHING);
}

#[test]
fn the_next_process_knows_of_a_sessions_edits() {
    let project = Project::new();
    let mut session = open(&project, &project.file(TWO_SHOTS), Cache::on_disk(&project.cache));
    update(&mut session);
    assert!(session.try_set("a", "text", &"uno".into()));
    update(&mut session);
    drop(session);
    assert_eq!(
        project.run(&TWO_SHOTS.replace("one", "uno")).outcome("both"),
        (Status::Cached, "nothing changed")
    );
}

/// What a user could tell apart: a cached node and one that ran are alike.
fn observed(evaluation: &Evaluation) -> Vec<String> {
    let describe = |report: &kinegraph_engine::Report| {
        let files = Vec::from_iter(report.files.iter().map(|path| fs::read_to_string(path).ok()));
        let fault = matches!(report.status, Status::Failed | Status::Skipped).then_some(&report.why);
        let value = evaluation.value::<String>(&report.node);
        let cause = evaluation.cause(&report.node);
        let cause = cause.map(|it| &it.node);
        let all = evaluation.succeeded();
        let warnings = lasting_warnings(report);
        format!(
            "{} {fault:?} {cause:?} {all} {value:?} {files:?} {:?} {:?}",
            report.node, warnings, report.notes
        )
    };
    evaluation.reports().map(describe).collect()
}

/// Node `n` is of the type `n % 5`.
fn random_graph(random: &mut ChaCha8Rng) -> String {
    let node = |node: usize| {
        let [first, second] = [(); 2].map(|()| random.random_range(0..node.max(1)));
        let fields = match node % 5 {
            0 => "type = 'Text', text = 'abc'".into(),
            1 => format!("type = 'Read', path = 'in/{}.txt'", node % 3),
            2 => format!("type = 'Cut', of = 'n{first}'"),
            3 => format!("type = 'Case', of = 'n{first}'"),
            _ => format!("type = 'Join', parts = ['n{first}', 'n{second}']"),
        };
        format!("n{node} = {{ {fields} }}\n")
    };
    String::from_iter((0..15).map(node)) + "out = { type = 'Write', of = 'n14', path = 'out.txt' }"
}

#[test]
fn any_sequence_of_edits_gives_what_a_fresh_evaluation_gives() {
    let mut failures = 0;
    let mut recoveries = 0;
    for seed in 0..12 {
        let project = Project::new();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        (0..3).for_each(|index| project.write(&format!("in/{index}.txt"), "text"));
        let mut file = project.file(&random_graph(&mut random));
        let mut session = open(&project, &file, Cache::on_disk(&project.cache).with_memory_limit(0));
        let mut targets = vec!["out".to_owned(), "n13".into()];
        for step in 0..80 {
            let group = random.random_range(0..3);
            let word = *["a", "A", "bc", "def"].choose(&mut random).unwrap();
            let mut set = |node: usize, key, value: toml_edit::Value| {
                let node = format!("n{}", group * 5 + node);
                assert!(session.try_set(&node, key, &value));
                file.set(&node, key, value).unwrap();
            };
            match random.random_range(0..12) {
                0..2 => set(0, "text", word.into()),
                2..4 => set(2, "at", random.random_range(0..3i64).into()),
                4..6 => set(3, "to", ["upper", "lower"][step % 2].into()),
                6 => project.write(&format!("in/{group}.txt"), &format!("{word}\n@{}.txt", step % 4)),
                7 => project.write("out.txt", word),
                8 => drop(files_in(&project.folder).choose(&mut random).map(fs::remove_file)),
                9 => targets[1] = format!("n{}", random.random_range(0..15)),
                _ => drop(fs::remove_dir_all(&project.cache)),
            }
            let threads = NonZero::new(1 + step % 3);
            let request = Request {
                targets: &targets,
                keep_values: true,
                threads,
                ..Request::default()
            };
            match random.random_range(0..8) {
                0 => continue,
                1 => drop(session.evaluate(&Request {
                    may_run: MayRun::Nothing,
                    ..request.clone()
                })),
                _ => {}
            }
            let kept = session.evaluate(&request).unwrap();
            let seen = observed(&kept);
            let fresh = evaluate(
                &file.compile(&project.registry, &[]).unwrap(),
                &Cache::in_memory(),
                &request,
            );
            assert_eq!(seen, observed(&fresh.unwrap()), "seed {seed}, step {step}");
            failures += usize::from(!kept.succeeded());
            recoveries += kept.reports().filter(|report| report.why.contains("damaged")).count();
        }
    }
    assert!(
        (50..700).contains(&failures) && recoveries > 20,
        "{failures} failures, {recoveries} recoveries"
    );
}
