//! Rows that generate.

use super::{files, outputs, rows, runs, statuses};
use crate::kimodo::fixtures as kimodo;
use crate::support::{Project, Run, repository, shared, skip_without_tool};

fn logged(project: &Project, arguments: &[&str]) -> Run {
    kimodo::finish(project.command(arguments).env("KINEGRAPH_LOG", "debug"))
}

/// How many spans of this name ended.
fn spans(run: &Run, name: &str) -> usize {
    let is_own = |line: &&str| {
        line.split(": kinegraph_")
            .next()
            .is_some_and(|it| it.rsplit(':').next().unwrap().contains(name))
    };
    run.stderr
        .lines()
        .filter(|line| line.contains(" close "))
        .filter(is_own)
        .count()
}

#[test]
fn the_example_loads_its_models_once_and_is_the_same_on_any_threads() {
    let run = |threads| {
        let project = Project::new();
        for name in ["variations.toml", "variations.csv"] {
            project.copy(repository().join("graphs").join(name), name);
        }
        (
            logged(
                &project,
                &[
                    "batch",
                    "variations.toml",
                    "variations.csv",
                    "--json",
                    "--threads",
                    threads,
                ],
            ),
            project,
        )
    };
    let (one, alone) = run("1");
    if one.stdout.contains("text encoder") {
        return skip_without_tool("text encoder");
    }
    let (two, together) = run("2");
    for run in [one.ok(), two.ok()] {
        assert_eq!([runs(&run, "hero"), runs(&run, "take")], [1, 4]);
        // The text encoder, and the built-in model's three networks.
        assert_eq!([spans(&run, "load_text_encoder"), spans(&run, "load_network")], [1, 4]);
    }
    assert!(outputs(&alone).len() == 4 && outputs(&alone) == outputs(&together));
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn all_rows_prompts_share_one_pass_over_llama() {
    let llama = shared("kimodo/fixtures/tiny-text");
    let table = "prompt.text;beat.seed;out.path\nwalk, then run;;out/a.npz\nsit;;out/b.npz\nsit;1;out/c.npz\na <|eot_id|>;;out/d.npz\nwave;;out/e.npz\n";
    let run = |project: &Project, more: &[&str]| {
        kimodo::install(project, "llama", kimodo::files(&llama));
        project.write("rows.csv", table);
        let sets = ["--set", "prompt.embedding=", "--set", "beat.text_encoder=llama"];
        let mut command = kimodo::command(
            project,
            &[&["batch", "graph.toml", "rows.csv", "--json"], &sets[..], more].concat(),
        );
        kimodo::finish(command.env("KINEGRAPH_LOG", "info"))
    };
    let project = kimodo::project();
    let first = run(&project, &["--threads", "2"])
        .exits(1)
        .says("llama_pass{prompts=3}")
        .says("control token");
    assert_eq!(statuses(&first), ["ran", "ran", "ran", "failed", "ran"]);
    assert_eq!(spans(&first, "llama_pass"), 1);

    // Rows that are done need no embedding.
    std::fs::remove_dir_all(project.cache().join("v2/intermediates")).unwrap();
    assert_eq!(spans(&run(&project, &[]), "llama_pass"), 0);

    let shard = kimodo::project();
    assert_eq!(
        rows(&run(&shard, &["--shard", "1/5"]).ok().says("llama_pass{prompts=1}")).len(),
        1
    );
    assert!(files(&shard.path("out")).iter().eq(outputs(&project).iter().take(1)));
}
