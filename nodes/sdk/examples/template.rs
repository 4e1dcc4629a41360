//! A custom Kinegraph node. `cargo doc --open -p kinegraph-sdk` describes all that it can use.

use kinegraph_sdk::{Call, Node, Param, Port, Result};

kinegraph_sdk::plugin!(declare);

fn declare() -> Node {
    Node::new("custom.Template", "Raises the whole character.", run)
        .input(Port::clip("clip", "What to raise."))
        .param(
            Param::number("height", "How far.")
                .unit("metres")
                .range(-10.0, 10.0)
                .default(0.1),
        )
        .output(Port::clip("clip", "The raised clip."))
}

fn run(call: &Call) -> Result<()> {
    let mut clip = call.clip("clip")?;
    let height = call.number("height")? as f32;
    let joints = clip.character.joints.clone();
    for pose in clip.poses_mut() {
        for (root, _) in pose.iter_mut().zip(&joints).filter(|(_, joint)| joint.parent.is_none()) {
            root.translation.y += height;
        }
    }
    call.output_clip("clip", &clip)
}
