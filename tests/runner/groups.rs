//! Groups of nodes, used many times.

use crate::edit::nodes::project_with_walk;
use crate::plugins::exported;

const GROUPS: &str = "
[groups.cut]
clip = ''
end = 1
name = 'short'
nodes.walk = { type = 'Trim', clip = '$clip', end = '$end' }
nodes.out = { type = 'Export', clip = 'walk', path = '${name}_${end}.glb' }
nodes.mirrored = { type = 'Mirror', clip = 'walk' }

[groups.twice]
clip = ''
nodes.first = { type = 'cut', clip = '$clip', end = 2, name = 'first' }
nodes.second = { type = 'cut', clip = 'first', name = 'second' }

[groups.endless]
nodes.again = { type = 'endless' }
";

#[test]
fn groups_nest_and_take_parameters_and_links() {
    let (project, start) = project_with_walk();
    let nodes = "both = { type = 'twice', clip = 'walk' }\none = { type = 'cut', clip = 'both/first/walk' }\n\
                 out = { type = 'Export', clip = 'both', path = 'both.glb' }";
    let run = project.run_graph(&format!("{start}{nodes}{GROUPS}")).ok();
    assert_eq!(run.status("both/second/walk"), "ran");
    let frames = |name: &str| exported(&project, name).frame_count();
    assert_eq!(
        [
            frames("first_2.glb"),
            frames("second_1.glb"),
            frames("short_1.glb"),
            frames("both.glb")
        ],
        [61, 31, 31, 31]
    );
    project
        .kinegraph(&[
            "run",
            "graph.toml",
            "--set",
            "one.end=0.5",
            "--set",
            "both/second/walk.end=0.2",
        ])
        .ok();
    assert_eq!([frames("short_0.5.glb"), frames("both.glb")], [16, 7]);
    project
        .kinegraph(&["lock", "graph.toml", "one"])
        .says("comes from a group");
}

#[test]
fn a_fault_in_a_group_is_named() {
    let (project, start) = project_with_walk();
    for (node, words) in [
        ("{ type = 'cut', clip = 'walk', ned = 2 }", "has no parameter `ned`"),
        ("{ type = 'cut' }", "needs the input `clip`"),
        ("{ type = 'cut', clip = 'walk', end = 'soon' }", "`end` must be"),
        ("{ type = 'endless' }", "uses itself"),
    ] {
        project.write("graph.toml", format!("{start}it = {node}{GROUPS}"));
        project.kinegraph(&["check", "graph.toml"]).exits(2).says(words);
    }
}

#[test]
fn groups_that_unfold_without_end_are_refused() {
    let (project, start) = project_with_walk();
    let mut graph =
        format!("{start}it = {{ type = 'g0' }}\n[groups.g7]\nnodes.a = {{ type = 'Mirror', clip = 'walk' }}\n");
    for level in 0..7 {
        graph += &format!("[groups.g{level}.nodes]\n");
        graph.extend((0..50).map(|node| format!("n{node} = {{ type = 'g{}' }}\n", level + 1)));
    }
    project.write("graph.toml", graph);
    project
        .kinegraph(&["check", "graph.toml"])
        .exits(2)
        .says("split it into several");
}
