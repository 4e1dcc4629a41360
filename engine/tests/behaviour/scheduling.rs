use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use kinegraph_engine::{Cache, Cancel, Event, NodeType, Param, Port, Request, Status, evaluate};

use crate::toys::{Project, TEXT, filter};

#[test]
fn independent_branches_run_at_once() {
    let arrived = (Mutex::new(0), Condvar::new());
    let meet = filter("Meet", move |_, text| {
        let mut count = arrived.0.lock().unwrap();
        *count += 1;
        arrived.1.notify_all();
        // The limit only turns a deadlock into a failure.
        let (count, _) = arrived
            .1
            .wait_timeout_while(count, Duration::from_secs(120), |count| *count < 2)
            .unwrap();
        if *count == 2 {
            Ok(text.into())
        } else {
            Err("alone".into())
        }
    });
    let project = Project::with(meet);
    let file = project.file(
        "a = { type = 'Text', text = 'xy' }\ncut = { type = 'Cut', of = 'a' }
        left = { type = 'Meet', of = 'cut.head' }\nright = { type = 'Meet', of = 'cut.tail' }",
    );
    let request = Request {
        threads: NonZero::new(2),
        ..Request::default()
    };
    assert!(
        project
            .run_file(&file, &Cache::in_memory(), request)
            .evaluation
            .succeeded()
    );
}

#[test]
fn identical_nodes_are_computed_once() {
    let project = Project::new();
    let twins: String = (0..50)
        .map(|index| format!("t{index} = {{ type = 'Text', text = 'same' }}\n"))
        .collect();
    let request = Request {
        threads: NonZero::new(8),
        keep_values: true,
        ..Request::default()
    };
    let run = project.run_file(&project.file(&twins), &Cache::in_memory(), request);
    assert_eq!(run.ran.len(), 1);
    assert_eq!([run.text("t0"), run.text("t49")], ["same", "same"]);
}

#[test]
fn a_failure_or_a_panic_stops_only_its_dependants() {
    let project = Project::with(filter("Crash", |_, text| panic!("cannot take {text}")));
    let run = project.run(
        "a = { type = 'Text', text = 'x' }
        short = { type = 'Cut', of = 'a', at = 5 }
        crash = { type = 'Crash', of = 'a' }
        next = { type = 'Case', of = 'crash' }
        last = { type = 'Join', parts = ['a', 'next'] }
        out = { type = 'Write', of = 'a', path = 'out.txt' }",
    );
    assert_eq!(run.outcome("short"), (Status::Failed, "the text is too short"));
    assert_eq!(
        run.outcome("crash"),
        (Status::Failed, "it panicked, which is a bug in the node: cannot take x")
    );
    assert_eq!(run.outcome("last"), (Status::Skipped, "`crash` failed"));
    assert!(!run.evaluation.succeeded());
    assert_eq!(project.read("out.txt").unwrap(), "x");
}

#[test]
fn a_node_that_breaks_its_declaration_fails() {
    let mut project = Project::with(NodeType::new("Mute", "", |_| Ok(())).output("text", &TEXT, ""));
    project
        .registry
        .add(NodeType::new("Liar", "", |context| context.output("text", 5)).output("text", &TEXT, ""));
    let run = project.run("mute = { type = 'Mute' }\nliar = { type = 'Liar' }");
    assert_eq!(
        run.outcome("mute"),
        (Status::Failed, "it gave no value to its output `text`")
    );
    assert!(matches!(run.outcome("liar"), (Status::Failed, why) if why.contains("String")));
}

#[test]
fn only_targets_and_what_they_need_are_evaluated() {
    let project = Project::new();
    let file = project
        .file("a = { type = 'Text', text = 'x' }\nloud = { type = 'Case', of = 'a' }\nb = { type = 'Cut', of = 'a' }");
    let run = project.run_file(
        &file,
        &Cache::in_memory(),
        Request {
            targets: &["loud".into()],
            ..Request::default()
        },
    );
    assert_eq!(run.ran, ["a", "loud"]);
    assert_eq!(run.evaluation.reports().count(), 2);
    let graph = file.compile(&project.registry, &[]).unwrap();
    let error = evaluate(
        &graph,
        &Cache::in_memory(),
        &Request {
            targets: &["luod".into()],
            ..Request::default()
        },
    );
    assert!(
        error
            .err()
            .unwrap()
            .to_string()
            .ends_with("no node named `luod`; did you mean `loud`?")
    );
}

#[test]
fn cancelling_discards_a_late_result_and_keeps_earlier_ones() {
    let slow = filter("Slow", |context, text| {
        context.progress("thinking", 1, 2);
        Ok(if context.is_cancelled() {
            "unfinished".into()
        } else {
            text.into()
        })
    });
    let project = Project::with(slow);
    let nodes =
        "a = { type = 'Text', text = 'x' }\nslow = { type = 'Slow', of = 'a' }\nloud = { type = 'Case', of = 'slow' }";
    let cancel = Cancel::default();
    let observer = |event: Event| {
        if matches!(event, Event::Progress("slow", progress) if (progress.stage, progress.done) == ("thinking", 1)) {
            cancel.cancel();
        }
    };
    let graph = project.file(nodes).compile(&project.registry, &[]).unwrap();
    let request = Request {
        cancel: cancel.clone(),
        observer: Some(&observer),
        ..Request::default()
    };
    let evaluation = evaluate(&graph, &Cache::on_disk(&project.cache), &request).unwrap();
    assert_eq!(
        Vec::from_iter(evaluation.reports().map(|it| it.status)),
        [Status::Ran, Status::Skipped, Status::Skipped]
    );
    assert_eq!(project.run(nodes).ran, ["loud", "slow"]);
    assert_eq!(project.text(nodes, "loud"), "X");
}

#[test]
fn one_hook_call_prepares_every_pending_node_of_a_chain() {
    let batches = Arc::new(Mutex::new(Vec::new()));
    let seen = batches.clone();
    let beat = filter("Beat", |context, text| {
        Ok(format!("{text}{}", context.integer("seed")?))
    })
    .input(Port::optional("after", &TEXT, ""))
    .param(Param::integer("seed", "").default(0))
    .prepare(move |pending| {
        let prompts = pending
            .iter()
            .map(|node| node.input::<String>("of").unwrap().to_string());
        seen.lock().unwrap().push(prompts.collect::<String>());
    });
    let project = Project::with(beat);
    let graph = "x = { type = 'Text', text = 'x' }\ny = { type = 'Text', text = 'y' }\nz = { type = 'Case', of = 'y' }
        first = { type = 'Beat', of = 'x' }
        second = { type = 'Beat', of = 'y', after = 'first', seed = 1 }
        third = { type = 'Beat', of = 'z', after = 'second' }";
    project.run(graph);
    project.run(graph);
    assert_eq!(
        project.run(&graph.replace("seed = 1", "seed = 2")).ran,
        ["second", "third"]
    );
    assert_eq!(*batches.lock().unwrap(), ["xyY", "yY"]);
}

#[test]
fn a_chain_of_a_hundred_thousand_nodes_needs_no_deep_stack() {
    let project = Project::new();
    let links: String = (1..100_000)
        .map(|index| format!("n{index} = {{ type = 'Case', of = 'n{}' }}\n", index - 1))
        .collect();
    let request = Request {
        targets: &["n99999".into()],
        keep_values: true,
        ..Request::default()
    };
    let file = project.file(&format!("{links}n0 = {{ type = 'Text', text = 'x' }}"));
    assert_eq!(
        project.run_file(&file, &Cache::in_memory(), request).text("n99999"),
        "X"
    );
    let ring = project.file(&format!("{links}n0 = {{ type = 'Case', of = 'n99999' }}"));
    assert!(
        ring.compile(&project.registry, &[]).err().unwrap().diagnostics[0]
            .message
            .contains("cycle")
    );
}
