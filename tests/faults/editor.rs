//! What only editors do: saving values from memory, and recording. This test program starts itself to stand in for one.

use std::env;
use std::path::Path;
use std::process::{self, Command};
use std::sync::Arc;

use glam::Vec3;
use kinegraph_engine::{GraphFile, Result};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_rig::{Handle, Poser};
use kinegraph_standard::values::CLIP;

use super::jobs::Work;
use crate::locks::directed_clip;
use crate::support::Project;

const WORK: &str = "KINEGRAPH_TEST_EDITOR";
pub const RECORDING: &str = "recordings/new.recording";
/// Printed once for each pose that the editor was told is safe.
pub const KEPT: &str = "pose kept";

pub fn command(project: &Project, work: Work) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "faults::editor::stand_in", "--ignored", "--nocapture"]);
    command.env(WORK, format!("{work:?}")).current_dir(project.path(""));
    command
}

#[test]
#[ignore = "the other fault tests start this as a process"]
fn stand_in() {
    let Ok(work) = env::var(WORK) else { return };
    if let Err(error) = if work == "Save" {
        save()
    } else {
        record(Path::new(RECORDING), 12)
    } {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn save() -> Result<()> {
    let mut file = GraphFile::open("graph.toml")?;
    if !file.text().contains("from_scene") {
        file.add_node("from_scene", "Import", [])?;
    }
    file.supply("from_scene", &CLIP, Arc::new(directed_clip()))?;
    file.save(&kinegraph_standard::registry())
}

pub fn record(path: &Path, poses: u8) -> Result<()> {
    let mut poser = Poser::new(mannequin(), None, "")?;
    poser.start_recording(path, 1, 30.0)?;
    println!("{KEPT}");
    for pose in 1..poses {
        poser.begin_drag(Handle::LeftHand)?;
        poser.drag_to(Vec3::new(0.3, 1.0 + f32::from(pose) / 50.0, 0.3), None)?;
        poser.end_drag()?;
        println!("{KEPT}");
    }
    Ok(())
}
