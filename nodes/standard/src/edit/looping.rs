//! Loop.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::edit::{Gait, LoopOptions, make_loop};
use kinegraph_motion::{Clip, Side};

use super::clip_node;
use crate::values::check_length;

parameters! {
    struct Settings {
        /// The shortest cycle to consider.
        #[param(unit("seconds"), range(0.1, 60.0), default(LoopOptions::default().min_seconds))]
        min_seconds: f64,
        /// The longest cycle to consider.
        #[param(unit("seconds"), range(0.1, 60.0), default(LoopOptions::default().max_seconds))]
        max_seconds: f64,
        /// How many times to play it.
        #[param(range(1.0, 100.0), default(1))]
        cycles: usize,
        /// Its exact speed. The strides and the cadence share the change.
        #[param(unit("m/s"), range(0.05, 15.0))]
        speed: Option<f32>,
        /// Which way it travels from its facing, towards the left: 90 strafes left, and 180 goes backwards.
        #[param(unit("degrees"), range(-360.0, 360.0))]
        direction: Option<f32>,
        /// The length of one cycle, to the nearest frame.
        #[param(unit("seconds"), range(0.1, 60.0))]
        seconds: Option<f64>,
        /// The foot that lands on the first frame. The other then lands half way. By default the left, if `speed`,
        /// `direction` or `seconds` is given.
        foot: Option<Side> as Side::BOTH.map(|side| (side.name(), side)),
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Finds a clip's cycle and closes its pose, velocity and foot phase. With `speed`, `direction`, \
                `seconds` or `foot` it is made to fit them, and starts at the origin, facing +Z.";
    let gives = "The cycle. Its last frame is its first again, one stride on.";
    clip_node("Loop", help, gives, run).check("max_seconds", range_is_in_order)
}

fn range_is_in_order(settings: &Settings) -> Result<()> {
    if settings.max_seconds < settings.min_seconds {
        return Err("`max_seconds` must be at least `min_seconds`".into());
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let options = LoopOptions {
        min_seconds: settings.min_seconds,
        max_seconds: settings.max_seconds,
        cycles: settings.cycles,
        gait: Gait {
            speed: settings.speed,
            direction: settings.direction.map(f32::to_radians),
            seconds: settings.seconds,
            foot: settings.foot,
        },
    };
    let source = context.input::<Clip>("clip")?;
    let fits = |period: f64| check_length(period * options.cycles as f64, source.fps, source.joint_count());
    settings.seconds.into_iter().try_for_each(fits)?;
    if fits(options.max_seconds.min(source.last_seconds())).is_err() {
        let once = make_loop(&source, &LoopOptions { cycles: 1, ..options })?;
        fits(once.clip.last_seconds())?;
    }
    let looped = make_loop(&source, &options)?;
    let [first, last] = looped.source_frames;
    let seconds = (last - first) as f64 / looped.clip.fps;
    context.note(format!("the cycle is frames {first} to {last} ({seconds:.2} s)"));
    looped.warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", looped.clip)
}
