//! A custom node is declared, validated, cached and blamed like a standard one.

use std::sync::Arc;

use kinegraph_engine::{Cache, GraphFile, Request, evaluate};
use kinegraph_motion::Clip;
use kinegraph_standard::plugins::Plugins;
use kinegraph_standard::values::CLIP;

use super::{library, probe, project_with, run_with};
use crate::locks::directed_clip;
use crate::support::Project;

fn probed() -> Project {
    let project = project_with("type = 'probe.Probe'");
    project.write(&library("plugins", "probe"), probe(&[]));
    project
}

#[test]
fn a_plugin_of_the_first_header_gets_every_kind_of_value() {
    let project = probed();
    let run = |more: &[&str]| run_with(&project, "plugins", more).ok();
    assert_eq!(run(&[]).notes("custom"), ["first: 4 0 3 none [] 0 base"]);
    assert!(run(&[]).ran().is_empty());
    let set = [
        "--set",
        "custom.table=t.txt",
        "--set",
        "custom.others=arm,arm",
        "--set",
        "custom.offset=[0,0,0.5]",
    ];
    for content in ["one", "two"] {
        project.write("t.txt", content);
        let run = run(&set);
        assert_eq!(run.notes("custom"), [format!("first: 4 0 0.5 none [{content}] 2 base")]);
        assert_eq!(run.ran(), ["custom"], "the clip is the same, so the export stands");
    }
    project
        .kinegraph(&["reroll", "graph.toml", "custom", "--plugins", "plugins"])
        .exits(0);
    assert!(run(&[]).notes("custom")[0].starts_with("first: 5"));
}

#[test]
fn its_declaration_is_listed_and_enforced() {
    let project = probed();
    let json = project
        .kinegraph(&["nodes", "--json", "--plugins", "plugins"])
        .ok()
        .json();
    let seed = &json["nodes"]["probe.Probe"]["parameters"]["seed"];
    assert_eq!(
        (
            seed["maximum"].as_f64(),
            seed["default"].as_i64(),
            seed["unit"].as_str()
        ),
        (Some(9.0), Some(4), Some("takes"))
    );
    let check = |set| {
        project
            .kinegraph(&["check", "graph.toml", "--plugins", "plugins", "--set", set])
            .exits(2)
    };
    check("custom.seed=10").says("0 to 9 takes");
    check("custom.table=t.csv").says(".txt");
    check("custom.type=probe.Prob").says("did you mean `probe.Probe`?");
}

#[test]
fn each_fault_fails_the_node_with_its_cause() {
    let project = probed();
    for (fault, cause) in [
        ("nan", "joint `base` is not finite (NaN or infinity) in frame 1"),
        ("zero", "rotation of length zero"),
        ("short", "wrong length"),
        ("labels", "1 contact labels"),
        ("null", "null"),
        ("size", "sizeof"),
        ("source", "`source`"),
        ("fps", "frame rate is 0"),
        ("parent", "does not come after its parent"),
        ("beat", "beat `late` lies outside"),
        ("undeclared", "no number `speed`"),
        ("error", "no tail"),
        ("forgets", "no value to its output `clip`"),
        ("silent", "reported no reason"),
    ] {
        let run = run_with(&project, "plugins", &["--set", &format!("custom.fault={fault}")]).exits(1);
        assert!(run.why("custom").contains(cause), "{fault}: {}", run.why("custom"));
        assert_eq!(run.status("out"), "skipped");
    }
}

#[test]
fn what_passes_through_keeps_its_guides_and_its_very_character() {
    let project = project_with("type = 'probe.Probe'");
    project.write(&library("plugins", "probe"), probe(&["-DQUIET"]));
    let mut plugins = Plugins::new(vec![project.path("plugins")]);
    assert_eq!(plugins.refresh()[0].types, ["probe.Probe"]);
    assert!(plugins.refresh().is_empty());
    let mut file = GraphFile::open(project.path("graph.toml")).unwrap();
    let clip = Arc::new(directed_clip());
    file.supply("arm", &CLIP, clip.clone()).unwrap();
    let request = Request {
        targets: &["custom".into()],
        keep_values: true,
        ..Request::default()
    };
    let evaluation = evaluate(
        &file.compile(plugins.registry(), &[]).unwrap(),
        &Cache::in_memory(),
        &request,
    )
    .unwrap();
    let passed = evaluation.value::<Clip>("custom").unwrap();
    assert!(passed == clip && Arc::ptr_eq(&passed.character, &clip.character));
}
