//! Folders and files that Kimodo cannot use, and what `doctor` says.

use kinegraph_models::npy;

use super::fixtures::{CONFIG, checkpoint, command, finish, install, project, run};

#[test]
fn a_faulty_folder_is_refused_before_anything_runs() {
    let project = project();
    let weights = checkpoint(1).remove(1).1;
    let config = |from: &str, to: &str| ("config.yaml", CONFIG.replace(from, to).into_bytes());
    for ((file, content), says) in [
        (
            (
                "model.safetensors",
                b"version https://git-lfs.github.com/spec/v1\n".into(),
            ),
            "git lfs pull",
        ),
        (("model.safetensors", weights[..weights.len() - 1].into()), "cut short"),
        (("model.safetensors", Vec::new()), "empty"),
        (
            ("stats/motion/body/std.npy", npy::write(&[3], &[1.0; 3])),
            "3 values instead of 364",
        ),
        (config("KimodoMotionRep", "ArdyMotionRep"), "wrong checkpoint"),
        (
            config("norm_first: false", "norm_first: true"),
            "only `false` is supported",
        ),
        (
            config("latent_dim: 16", "latent_dim: 32"),
            "has the shape [16, 64], not [32, 64]",
        ),
        (config("num_layers: 1", "num_layers: 2"), "has no tensor"),
        (config("num_heads: 2", "num_heads: 0"), "`num_heads` must be"),
        (config("[1, 64]", "[1, 64"), "not YAML"),
    ] {
        install(&project, "tiny", checkpoint(1));
        project.write(&format!("tiny/{file}"), content);
        run(&project, &[]).exits(2).says(says);
    }
    run(&project, &["beat.model=nvidia/Kimodo-G1-RP-v1"])
        .exits(2)
        .says("for a robot");
}

#[test]
fn faulty_settings_and_arrays_are_named() {
    let project = project();
    project.write("narrow.npy", npy::write(&[30, 4], &[0.0; 120]));
    project.write("short.npy", npy::write(&[2, 369], &[0.0; 738]));
    project.write("three.npy", npy::write(&[3], &[1.0; 3]));
    run(&project, &["beat.noise=narrow.npy"])
        .exits(1)
        .says("narrow.npy has the shape [30, 4]");
    run(&project, &["beat.noise=short.npy"])
        .exits(1)
        .says("[2, 369]")
        .says("30 frames");
    run(&project, &["prompt.embedding=three.npy"])
        .exits(1)
        .says("3 numbers, and this model takes 64");
    run(&project, &["prompt.embedding=short.npy"])
        .exits(1)
        .says("must be one row");
    run(&project, &["beat.steps=1"]).exits(2).says("at least 2");
    run(&project, &["beat.device=cuda", "beat.backend=rten"])
        .exits(1)
        .says("CUDA cannot be used");
    run(&project, &["beat.device=cuda", "beat.precision=int8"])
        .exits(2)
        .says("only on the CPU");
}

#[test]
fn each_setting_and_the_weights_decide_the_motion() {
    let project = project();
    let mut seen = Vec::new();
    let mut is_new = |assignment: &str| {
        run(&project, &["beat.backend=rten", "beat.steps=6", assignment])
            .ok()
            .says("Kimodo ran on rten");
        seen.push(project.read("beat.npz"));
        seen.iter().filter(|other| Some(*other) == seen.last()).count() == 1
    };
    for setting in [
        "seed=0",
        "seed=1",
        "steps=4",
        "guidance=3",
        "heading=90",
        "guidance_type=nocfg",
        "precision=int8",
    ] {
        assert!(is_new(&format!("beat.{setting}")), "{setting}");
    }
    assert!(!is_new("beat.guidance_type=regular"));
    install(&project, "tiny", checkpoint(2));
    assert!(is_new("beat.seed=0"));
}

#[test]
fn doctor_says_what_is_missing() {
    let project = project();
    let doctor = |arguments| finish(command(&project, arguments).env("ORT_DYLIB_PATH", project.path("absent"))).ok();
    doctor(&["doctor"])
        .says("no  ONNX Runtime")
        .says("yes rten")
        .says("no  CUDA")
        .says("Install ONNX Runtime");
    let report = doctor(&["doctor", "--json"]).json();
    assert!(report["memory"]["total_bytes"].as_u64().unwrap() > 1 << 28);
    assert_eq!(report["devices"][0]["available"], true);
}
