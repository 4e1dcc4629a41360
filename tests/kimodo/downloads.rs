//! Consent, tokens, resuming and every way for a download to fail.

use std::fs;

use super::fixtures::{CONFIG, checkpoint, command, files, finish, install, project, run, run_command};
use super::hub::Hub;
use crate::support::{Project, Run, shared};

const ID: &str = "nvidia/Kimodo-SOMA-RP-v1.2";
const BY_ID: &str = "beat.model=nvidia/Kimodo-SOMA-RP-v1.2";
const WEIGHTS: &str = "downloads/nvidia/Kimodo-SOMA-RP-v1.2/model.safetensors";
const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1133177724\n";

fn setting() -> (Project, Hub) {
    let hub = Hub::new();
    hub.publish(ID, checkpoint(1));
    (project(), hub)
}

fn download(project: &Project, hub: &Hub) -> Run {
    finish(hub.serve(&mut command(
        project,
        &["download", "--no-text-encoder", "--accept-downloads"],
    )))
}

fn assert_whole(project: &Project) {
    assert_eq!(project.read(WEIGHTS), project.read("tiny/model.safetensors"));
}

#[test]
fn nothing_is_asked_of_the_hub_before_consent_or_after_the_download() {
    let (project, hub) = setting();
    let attempt = |assignments: &[&str]| finish(hub.serve(&mut run_command(&project, assignments)));
    attempt(&[BY_ID])
        .exits(1)
        .says("1.1 GB")
        .says("NVIDIA Open Model License")
        .says("--accept-downloads");
    attempt(&[BY_ID, "prompt.embedding="])
        .exits(1)
        .says("1.1 GB")
        .says("16.1 GB")
        .says("Llama 3 Community License");
    finish(hub.serve(&mut command(&project, &["download"])))
        .exits(1)
        .says("needs your consent");
    run(&project, &[BY_ID]).exits(1).says("HF_HUB_OFFLINE");
    assert!(hub.take_seen().is_empty() && !project.path("downloads").exists());

    finish(
        hub.serve(&mut run_command(&project, &[BY_ID]))
            .arg("--accept-downloads"),
    )
    .ok()
    .says("about 1.1 GB");
    let downloaded = project.read("beat.npz");
    let _ = hub.take_seen();
    assert_eq!(attempt(&[BY_ID]).ok().status("beat"), "cached");
    assert_eq!(attempt(&[BY_ID, "beat.seed=2"]).ok().status("beat"), "ran");
    assert_eq!(run(&project, &[BY_ID, "beat.seed=3"]).ok().status("beat"), "ran");
    assert!(hub.take_seen().is_empty());
    run(&project, &[]).ok();
    assert_eq!(project.read("beat.npz"), downloaded);
    finish(&mut command(&project, &["doctor"]))
        .ok()
        .says(&format!("yes {ID}"))
        .says("no  nvidia/Kimodo-SOMA-RP-v1.1");
}

#[test]
fn a_token_opens_a_gated_model_and_reaches_no_other_host() {
    let (project, hub) = setting();
    hub.state().token = Some("right");
    download(&project, &hub)
        .exits(1)
        .says("(401)")
        .says("HF_TOKEN")
        .says("accept its licence");
    project.write("hf/token", "wrong\n");
    download(&project, &hub).exits(1).says("(403)").says("no access yet");
    hub.take_seen();
    let mut command = run_command(&project, &[BY_ID]);
    finish(
        hub.serve(&mut command)
            .env("HF_TOKEN", "right")
            .env("KINEGRAPH_ACCEPT_DOWNLOADS", "1"),
    )
    .ok();
    let (at_hub, elsewhere): (Vec<_>, Vec<_>) = hub.take_seen().into_iter().partition(|it| it.path.contains("resolve"));
    assert!(at_hub.iter().all(|request| request.token.as_deref() == Some("right")));
    assert!(!elsewhere.is_empty() && elsewhere.iter().all(|request| request.token.is_none()));
}

/// Leaves the first 5000 bytes of the weights.
fn interrupted() -> (Project, Hub) {
    let (project, hub) = setting();
    hub.state().breaks_at = Some(5000);
    download(&project, &hub).exits(1).says("resumes where it stopped");
    assert!(!project.path(WEIGHTS).exists());
    hub.state().breaks_at = None;
    hub.take_seen();
    (project, hub)
}

#[test]
fn a_broken_download_resumes() {
    let (project, hub) = interrupted();
    download(&project, &hub).ok();
    assert_eq!(
        hub.take_seen().iter().map(|request| request.offset).collect::<Vec<_>>(),
        [5000, 5000]
    );
    assert_whole(&project);
}

#[test]
fn a_part_that_cannot_be_resumed_is_fetched_again() {
    let (project, hub) = setting();
    let whole = project.read("tiny/model.safetensors");
    for (part, ignores_ranges) in [
        (vec![7; 5000], false),
        (vec![7; 5000], true),
        (whole.repeat(2), false),
        (whole, false),
    ] {
        fs::remove_file(project.path(WEIGHTS)).ok();
        project.write(&format!("{WEIGHTS}.partial"), part);
        hub.state().ignores_ranges = ignores_ranges;
        download(&project, &hub).ok();
        assert_whole(&project);
    }
    let (project, hub) = interrupted();
    hub.publish(ID, checkpoint(2));
    download(&project, &hub).ok();
    assert_eq!(project.read(WEIGHTS), checkpoint(2)[1].1);
}

#[test]
fn wrong_files_are_named_and_not_kept() {
    let (project, hub) = setting();
    hub.publish(
        ID,
        vec![(
            "config.yaml".into(),
            CONFIG.replace("SOMASkeleton30", "G1Skeleton34").into(),
        )],
    );
    download(&project, &hub)
        .exits(1)
        .says("G1Skeleton34")
        .says("wrong checkpoint");
    assert_eq!(hub.take_seen().len(), 1);
    hub.publish(ID, checkpoint(1));
    hub.state().corrupts = true;
    download(&project, &hub).exits(1).says("SHA-256").says("run again");
    hub.state().corrupts = false;
    hub.publish(ID, vec![("model.safetensors".into(), POINTER.into())]);
    download(&project, &hub)
        .exits(1)
        .says("Git LFS pointer")
        .says("git lfs pull");
    hub.publish(
        ID,
        vec![("model.safetensors".into(), "<html>Sign in to the network</html>".into())],
    );
    download(&project, &hub).exits(1).says("not a safetensors file");
    assert!(
        files(&project.path("downloads"))
            .iter()
            .all(|(path, _)| !path.contains("safetensors"))
    );
    let mut command = command(
        &project,
        &["download", "nvidia/Kimodo-SOMA-RP-v9", "--accept-downloads"],
    );
    finish(hub.serve(&mut command)).exits(1).says("(404)").says("spelling");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_says_where_else_to_go() {
    let (project, hub) = interrupted();
    let partial = project.path(format!("{WEIGHTS}.partial"));
    fs::remove_file(&partial).unwrap();
    std::os::unix::fs::symlink("/dev/full", &partial).unwrap();
    download(&project, &hub)
        .exits(1)
        .says("disk is too full")
        .says("KINEGRAPH_MODELS");
    fs::remove_file(&partial).unwrap();
    // Where the free space is known, it is checked first.
    if finish(&mut command(&project, &["doctor"])).stdout.contains(" free") {
        hub.state().claimed_size = Some(1 << 60);
        download(&project, &hub)
            .exits(1)
            .says("disk is too full")
            .says("is free");
        hub.state().claimed_size = None;
    }
    download(&project, &hub).ok();
    assert_whole(&project);
}

#[test]
fn no_more_is_fetched_than_a_few_times_what_was_agreed_to() {
    let (project, hub) = setting();
    hub.state().claimed_size = Some(3_500_000_000);
    let refused = download(&project, &hub).exits(1);
    assert!(
        refused.stderr.contains("far larger than the 1.1 GB") || refused.stderr.contains("is free"),
        "{refused:?}"
    );
    assert!(!project.path(format!("{WEIGHTS}.partial")).exists());
}

#[test]
fn a_mirror_with_only_main_will_do_and_processes_share_a_download() {
    let (project, hub) = setting();
    hub.state().has_only_main = true;
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| download(&project, &hub).ok()))));
    assert_eq!(
        hub.take_seen()
            .iter()
            .filter(|it| it.path == format!("{ID}/model.safetensors"))
            .count(),
        1
    );
    assert_whole(&project);
}

#[test]
fn what_hugging_faces_tools_downloaded_is_used() {
    let project = project();
    let repository = "hf/hub/models--nvidia--Kimodo-SOMA-RP-v1.2";
    install(&project, &format!("{repository}/snapshots/abc123"), checkpoint(1));
    project.write(&format!("{repository}/refs/main"), "abc123");
    run(&project, &["beat.model=NVIDIA/kimodo-soma-rp-v1.2"]).ok();
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_text_encoder_is_downloaded_by_its_index() {
    let encoder = shared("kimodo/fixtures/tiny-text");
    let (project, hub) = setting();
    let llama = "meta-llama/Meta-Llama-3-8B-Instruct";
    hub.publish(
        "McGill-NLP/LLM2Vec-Meta-Llama-3-8B-Instruct-mntp",
        files(&encoder.join("mntp")),
    );
    hub.publish(
        "McGill-NLP/LLM2Vec-Meta-Llama-3-8B-Instruct-mntp-supervised",
        files(&encoder.join("supervised")),
    );
    let attempt = || {
        finish(
            hub.serve(&mut run_command(&project, &[BY_ID, "prompt.embedding="]))
                .arg("--accept-downloads"),
        )
    };
    hub.publish(llama, files(&encoder.join("base")));
    let index = r#"{"weight_map": {"a": "../outside.safetensors"}}"#;
    hub.publish(llama, vec![("model.safetensors.index.json".into(), index.into())]);
    attempt().exits(1).says("is not a safetensors file beside it");
    hub.publish(llama, files(&encoder.join("base")));
    attempt().ok();
    let downloaded = project.read("beat.npz");
    run(
        &project,
        &["prompt.embedding=", &format!("beat.text_encoder={}", encoder.display())],
    )
    .ok();
    assert_eq!(project.read("beat.npz"), downloaded);
}
