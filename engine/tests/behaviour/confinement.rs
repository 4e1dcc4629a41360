//! Where a graph may write. The project's folder has a sibling, `outside`, which is neither it nor the working folder.

use std::fs;
use std::path::PathBuf;

use kinegraph_engine::{Cache, NodeType, Param, Request, Status, evaluate};

use crate::toys::{Project, TEXT, files_in};

fn writing(path: &str) -> String {
    format!("a = {{ type = 'Text', text = 'run jump' }}\nout = {{ type = 'Write', of = 'a', path = '{path}' }}")
}

fn outside(project: &Project) -> PathBuf {
    let folder = project.folder.with_file_name("outside");
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
fn refusal(project: &Project, nodes: &str) -> String {
    project
        .file(nodes)
        .compile(&project.registry, &[])
        .err()
        .expect("it was allowed")
        .diagnostics
        .remove(0)
        .message
}

#[test]
fn a_path_cannot_climb_out() {
    let project = Project::new();
    let absolute = outside(&project).join("x.txt");
    for path in [
        "../outside/x.txt",
        "new/../../x.txt",
        "..\\x.txt",
        "../project-2/x.txt",
        absolute.to_str().unwrap(),
    ] {
        assert!(refusal(&project, &writing(path)).contains("--allow-write"), "{path}");
    }
    // Windows cancels `a/..` before it looks at the disk, so there this is a short path in the project.
    #[cfg(unix)]
    assert!(refusal(&project, &writing(&format!("{}x.txt", "a/../".repeat(6000)))).contains("leads nowhere"));
    project.run(&writing("../outside/new/../../project/x.txt"));
    assert_eq!(project.read("x.txt").unwrap(), "run jump");
    assert!(!outside(&project).join("new").exists());
}

#[test]
fn the_user_may_allow_a_folder_and_only_that() {
    let project = Project::new();
    for (path, is_allowed) in [("../outside/deep/x.txt", true), ("../outside-2/x.txt", false)] {
        let mut file = project.file(&writing(path));
        file.allow_write(outside(&project));
        assert_eq!(file.compile(&project.registry, &[]).is_ok(), is_allowed, "{path}");
    }
}

#[test]
fn a_typed_path_frees_its_own_node_but_an_untrusted_one_does_not() {
    let project = Project::new();
    let file = project.file(&writing("x.txt"));
    let registry = &project.registry;
    let typed = ["out.path=../outside/all.txt".to_owned(), "out.split=true".into()];
    assert!(
        evaluate(
            &file.compile(registry, &typed).unwrap(),
            &Cache::on_disk(&project.cache),
            &Request::default()
        )
        .unwrap()
        .succeeded()
    );
    assert_eq!(files_in(&outside(&project)).len(), 3);

    assert!(file.compile_untrusted(registry, &[], &typed).is_err());
    assert!(
        file.compile_untrusted(registry, &typed, &["out.path=../outside/other.txt".into()])
            .is_err()
    );
    let second = format!(
        "{}\nsly = {{ type = 'Write', of = 'a', path = '../outside/sly.txt' }}",
        writing("x.txt")
    );
    assert!(project.file(&second).compile(registry, &typed).is_err());
}

#[test]
fn a_name_chosen_while_running_cannot_climb_out() {
    let project = Project::new();
    let run = project.run(
        &writing("x.txt")
            .replace("jump", "../outside/jump")
            .replace("of =", "split = true, of ="),
    );
    assert!(matches!(run.outcome("out"), (Status::Failed, why) if why.contains("--allow-write")));
    assert!(files_in(&outside(&project)).is_empty() && files_in(&project.folder).is_empty());
}

#[test]
fn a_folder_that_a_node_fills_by_itself_is_confined() {
    let bake = NodeType::new("Bake", "", |_| Ok(()))
        .param(Param::text("folder", ""))
        .writes_into("folder");
    let project = Project::with(bake);
    assert!(refusal(&project, "bake = { type = 'Bake', folder = '..' }").contains("--allow-write"));
    assert_eq!(project.run("bake = { type = 'Bake', folder = '' }").ran, ["bake"]);
}

#[test]
fn side_files_are_safe_whoever_runs_first() {
    let idle = NodeType::new("Idle", "", |_| Err("it is not needed".into())).output("text", &TEXT, "");
    let project = Project::with(idle.side_files(|_| vec!["x.txt".into()]));
    project.write("x.txt", "a texture");
    let file = project.file(&format!("{}\nidle = {{ type = 'Idle' }}", writing("x.txt")));
    let request = Request {
        targets: &["out".into()],
        ..Request::default()
    };
    let run = project.run_file(&file, &Cache::on_disk(&project.cache), request);
    assert!(matches!(run.outcome("out"), (Status::Failed, why) if why.contains("which `idle` reads")));
    assert!(file.compile(&project.registry, &[]).unwrap().check_outputs().is_err());
    assert_eq!(project.read("x.txt").unwrap(), "a texture");
}

#[test]
fn a_graph_past_the_limits_is_refused_unparsed() {
    let project = Project::new();
    let nodes = "a = { type = 'Text' }\n".repeat(200_001);
    assert!(refusal(&project, &nodes).contains("200001 nodes, over the limit"));
    assert!(refusal(&project, &"1,".repeat(2_000_001)).contains("keys and values"));
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_cannot_lead_out() {
        let project = Project::new();
        fs::write(outside(&project).join("old.txt"), "old").unwrap();
        let links = [
            ("folder", "../outside"),
            ("file.txt", "../outside/old.txt"),
            ("dangling.txt", "../outside/new.txt"),
            ("later", "new/../../outside"),
            ("loop", "loop"),
        ];
        links
            .iter()
            .for_each(|(link, target)| symlink(target, project.folder.join(link)).unwrap());
        for path in [
            "folder/x.txt",
            "folder/../x.txt",
            "file.txt",
            "dangling.txt",
            "later/x.txt",
            "no/../file.txt",
        ] {
            assert!(refusal(&project, &writing(path)).contains("--allow-write"), "{path}");
        }
        assert!(refusal(&project, &writing("loop/x.txt")).contains("leads nowhere"));
    }

    #[test]
    fn a_link_made_after_compiling_is_caught_at_the_write() {
        let project = Project::new();
        let graph = project
            .file(&writing("out/x.txt"))
            .compile(&project.registry, &[])
            .unwrap();
        symlink(outside(&project), project.folder.join("out")).unwrap();
        assert!(
            !evaluate(&graph, &Cache::on_disk(&project.cache), &Request::default())
                .unwrap()
                .succeeded()
        );
        assert!(files_in(&outside(&project)).is_empty());
    }

    #[test]
    fn a_link_cannot_change_the_kind_of_file() {
        let project = Project::new();
        symlink(".profile", project.folder.join("x.txt")).unwrap();
        assert!(refusal(&project, &writing("x.txt")).contains("another kind of file"));
    }

    #[test]
    fn a_hard_link_to_an_input_is_that_input() {
        let project = Project::new();
        project.write("in.txt", "mocap");
        fs::hard_link(project.folder.join("in.txt"), project.folder.join("x.txt")).unwrap();
        let nodes = format!("{}\nb = {{ type = 'Read', path = 'in.txt' }}", writing("x.txt"));
        assert!(refusal(&project, &nodes).contains("which `b` reads"));
    }

    #[test]
    fn a_kept_file_is_not_written_through_a_link() {
        let project = Project::new();
        let file = project.file("");
        let name = file.keep("beat", "txt", b"approved").unwrap();
        project.remove(&name);
        symlink("../outside/x.txt", project.folder.join(&name)).unwrap();
        assert!(file.keep("beat", "txt", b"approved").is_err());
        assert!(files_in(&outside(&project)).is_empty());
    }
}
