//! What runs, what is shared, and what a bad row does.

use std::fs;

use super::{GRAPH, batch, cuts, outputs, project, rows, runs, statuses};
use crate::support::{Project, Run};

#[test]
fn a_row_gives_what_set_gives_and_an_empty_cell_keeps_the_graphs_value() {
    let (project, alone) = (project(), project());
    let table = "name,cut.clip,cut.end,out.fps,out.path\nshort,,0.5,,out/a.bvh\n,jog,,60,out/b.glb\n";
    let run = batch(&project, table, &["--set", "cut.end=1", "--set", "cut.start=0.1"]).ok();
    assert_eq!(
        (&rows(&run)[0]["name"], &rows(&run)[1]["row"]),
        (&"short".into(), &3.into())
    );
    for sets in [
        &["cut.end=0.5", "out.path=out/a.bvh"][..],
        &["cut.clip=jog", "cut.end=1", "out.fps=60", "out.path=out/b.glb"],
    ] {
        let mut command = vec!["run", "graph.toml", "--set", "cut.start=0.1"];
        command.extend(sets.iter().flat_map(|it| ["--set", it]));
        alone.kinegraph(&command).ok();
    }
    assert!(outputs(&project).len() == 2 && outputs(&project) == outputs(&alone));
    batch(&project, table, &["--set", "out.path=x.glb"])
        .ok()
        .says("--set out.path has no effect");
}

#[test]
fn shared_work_is_done_once_on_any_number_of_threads() {
    let written = ["1", "2", "8"].map(|threads| {
        let project = project();
        let run = batch(&project, cuts(12), &["--threads", threads]).ok();
        assert_eq!(
            ["jog", "flipped", "cut", "out"].map(|node| runs(&run, node)),
            [1, 1, 12, 12]
        );
        assert!(rows(&run).iter().map(|row| row["row"].as_u64().unwrap()).eq(2..14));
        outputs(&project)
    });
    assert!(written[0].len() == 12 && written[0] == written[1] && written[0] == written[2]);
}

#[test]
fn rows_still_share_work_when_the_cache_cannot_be_written() {
    let project = project();
    project.write("rows.csv", cuts(8));
    let mut command = project.command(&["batch", "graph.toml", "rows.csv", "--json", "--threads", "1"]);
    let run = Run::from(command.env("KINEGRAPH_CACHE", "jog.bvh").output().unwrap())
        .ok()
        .says("set KINEGRAPH_CACHE");
    assert_eq!((runs(&run, "flipped"), outputs(&project).len()), (1, 8));
}

#[test]
fn bad_rows_are_named_and_a_rerun_does_only_what_is_missing() {
    let project = project();
    let table = "name,jog.path,cut.start,out.path
        good,,0.1,out/a.bvh

        wordy,,soon,out/b.bvh
        lost,gone.bvh,,out/c.bvh
        long,,0,5,out/d.bvh
        short,,0.2
        away,,,../away.bvh
        last,,0.3,out/e.bvh\n";
    let run = batch(&project, table, &[]).exits(1);
    assert_eq!(
        statuses(&run),
        ["ran", "failed", "failed", "failed", "failed", "failed", "ran"]
    );
    run.says("rows.csv, row 4 (wordy), column `cut.start`: `start` must be a number, not `soon`")
        .says("rows.csv, row 5 (lost), column `jog.path`: jog: cannot read gone.bvh")
        .says("rows.csv, row 6 (long), column E: the column has no heading")
        .says("rows.csv, row 7 (short), column `out.path`: the row ends before it")
        .says("rows.csv, row 8 (away), column `out.path`")
        .says("--allow-write")
        .says("rows 4, 5, 6, 7, 8 failed");
    assert_eq!(outputs(&project).len(), 2);

    fs::remove_file(project.path("out/e.bvh")).unwrap();
    let run = batch(&project, table.replace("soon", "0.4"), &[]).exits(1);
    assert_eq!(
        statuses(&run),
        ["cached", "ran", "failed", "failed", "failed", "failed", "ran"]
    );
    assert_eq!(
        ["jog", "flipped", "cut", "out"].map(|node| runs(&run, node)),
        [0, 0, 1, 2]
    );
    project
        .kinegraph(&["batch", "graph.toml", "rows.csv"])
        .exits(1)
        .says("cached  row 2 (good)")
        .says("3 cached, 4 failed");
}

#[test]
fn the_table_may_give_what_the_graph_lacks_but_a_fault_in_every_row_is_the_graphs() {
    let project = project();
    project.write("graph.toml", GRAPH.replace(r#", path = "out/clip.bvh""#, ""));
    batch(&project, "cut.start,out.path\n0,out/a.bvh\n0.1,\n", &[])
        .exits(1)
        .says("row 3: node `out` needs");
    assert_eq!(outputs(&project).len(), 1);
    batch(&project, cuts(3), &["--set", "cut.fps=fast"])
        .exits(2)
        .says("the graph has 1 error");
    for broken in [
        GRAPH.replace("Mirror", "Miror"),
        GRAPH.replace("\"cut\"", "\"cot\""),
        GRAPH.replace('}', ""),
    ] {
        project.write("graph.toml", broken);
        assert!(
            batch(&project, cuts(3), &[])
                .exits(2)
                .says("graph.toml:")
                .stdout
                .is_empty()
        );
    }
}

#[test]
fn rows_leave_the_graphs_own_history_alone() {
    let project = project();
    project.run_graph(GRAPH).ok();
    batch(&project, cuts(3), &[]).ok();
    assert_eq!(project.run_graph(GRAPH).ok().why("cut"), "nothing changed");
}

#[test]
fn shards_at_once_on_one_cache_cover_each_row_once() {
    let whole = project();
    let project = project();
    batch(&whole, cuts(10), &[]).ok();
    project.write("rows.csv", cuts(10));
    let shard =
        |project: &Project, shard| project.kinegraph(&["batch", "graph.toml", "rows.csv", "--json", "--shard", shard]);
    let shards = std::thread::scope(|scope| {
        ["1/3", "2/3", "3/3"]
            .map(|it| {
                scope.spawn({
                    let project = &project;
                    move || shard(project, it).ok()
                })
            })
            .map(|it| it.join().unwrap())
    });
    let numbers = shards.map(|run| Vec::from_iter(rows(&run).iter().map(|row| row["row"].as_u64().unwrap())));
    assert_eq!(numbers, [&[2, 5, 8, 11][..], &[3, 6, 9], &[4, 7, 10]]);
    assert!(outputs(&project) == outputs(&whole));
    assert!(rows(&shard(&project, "11/11").ok()).is_empty());
    shard(&project, "0/3").exits(2).says("1/3 to 3/3");
    for wrong in ["4/3", "1/0", "2", "a/b"] {
        shard(&project, wrong).exits(2).says("--shard");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_batch_reports_every_row_and_goes_on_where_it_stopped() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    // The report is longer than a pipe holds, so the batch cannot finish before the signal.
    const ROWS: usize = 200;
    let project = project();
    project.write("rows.csv", cuts(ROWS));
    let mut child = project
        .command(&["batch", "graph.toml", "rows.csv", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let mut text = String::new();
    (0..2).for_each(|_| drop(output.read_line(&mut text)));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    output.read_to_string(&mut text).unwrap();
    let first = Run {
        code: child.wait().unwrap().code(),
        stdout: text,
        stderr: String::new(),
    }
    .exits(130);
    let done = statuses(&first).iter().filter(|status| *status == "ran").count();
    assert!(statuses(&first).len() == ROWS && (1..ROWS).contains(&done));
    assert_eq!(runs(&batch(&project, cuts(ROWS), &[]).ok(), "out"), ROWS - done);
}
