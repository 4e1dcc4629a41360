//! A beat among props. Its prompt becomes a [`script`], and each line some phases: the way there, a turn, and the use
//! itself. A phase is an ordinary guided beat, or a move that is keyed to the prop's own measures.

mod bridge;
mod carrying;
mod script;
mod stage;
mod travel;
mod uses;

use kinegraph_motion::edit::{Timing, retime};
use kinegraph_motion::guide::{Guide, Kind, Part};
use kinegraph_motion::{Clip, retarget, stitch};

pub(crate) use self::script::clauses;
use self::script::{Line, script};
use self::stage::Stage;
use super::feasibility::too_short;
use super::{FPS, Generated, MotionModel, RATE, Request};
use crate::{Error, Monitor, Result};

/// The share by which all phases may be hurried to fit the beat.
const MAX_HURRY: f32 = 1.2;
/// With fewer frames left, the phases are slowed in place of a rest.
const MIN_REST_FRAMES: usize = 10;

/// `None` if the beat has nothing to do with props or a library, nor with a seat, a held thing or the manner of the beat
/// before.
pub(super) fn direct(model: &impl MotionModel, request: &Request, monitor: &dyn Monitor) -> Result<Option<Generated>> {
    let mut stage = Stage::new(model, request, monitor);
    let is_creature = |clip: &Clip| clip.character.creature.is_some();
    if request.library.is_some_and(|it| it.is_of_creature()) || request.after.is_some_and(is_creature) {
        let mut generated = stage.generate(request.prompt, request.frames, request.guides, true)?;
        generated.warnings.extend(
            request
                .props
                .iter()
                .map(|it| format!("`{}` is not used: only humanoids use props", it.name)),
        );
        return Ok(Some(generated));
    }
    let action_of = |text: &str| {
        model
            .read(text)
            .map(|it| it.steps[0].description.clone())
            .unwrap_or_default()
    };
    let is_own = |text: &str| request.library.is_some_and(|library| library.has(text));
    let mut lines = match request.props.is_empty() && request.library.is_none() {
        true => vec![Line::plain(request.prompt)],
        false => script(request.prompt, request.props, action_of, is_own),
    };
    let is_reach = |guide: &Guide| matches!(&guide.kind, Kind::Reach(it) if it.carrier.is_none() && !matches!(it.part, Part::Foot(_)));
    let has_own_plan = request
        .guides
        .iter()
        .any(|it| is_reach(it) || matches!(&it.kind, Kind::Pose(pose) if pose.place.is_some()));
    let uses_props = lines.iter().any(|line| line.uses.is_some());
    let named_in_vain = lines
        .iter()
        .filter(|line| line.uses.is_none())
        .flat_map(|line| &line.named);
    let unused = |props: &Vec<usize>| {
        format!(
            "`{}` is named, but not used: the manual's page on scenes lists what can be asked",
            request.props[props[0]].name
        )
    };
    stage
        .warnings
        .extend(named_in_vain.filter(|_| !has_own_plan).map(unused));
    let uses_library = lines.iter().any(|line| is_own(&line.text));
    if uses_props && !has_own_plan && model.walk(None)?.is_none() {
        return Err(Error::Unsuitable("this model takes a prompt as a whole, so it cannot use props. Use the built-in model for this beat, or guides".into()));
    }
    if has_own_plan || !uses_props && (!uses_library || !request.guides.is_empty()) {
        if request.props.is_empty() && !uses_library && !stage.goes_on() {
            return Ok(None);
        }
        lines = vec![Line::plain(request.prompt)];
    }
    let last = lines.len() - 1;
    for (index, line) in lines.iter().enumerate() {
        stage.play(line, index == last)?;
    }
    let spare = request.frames.saturating_sub(stage.frames());
    let least_rest = if request.before.is_some() {
        2 * MIN_REST_FRAMES
    } else {
        MIN_REST_FRAMES
    };
    if !stage.has_ended && (spare >= least_rest || request.before.is_some()) {
        stage.rest(spare.max(least_rest))?;
    }
    let needed = stage.frames();
    if needed as f32 > MAX_HURRY * request.frames as f32 {
        let what = format!("\"{}\" does not fit", request.prompt.trim());
        return Err(too_short(
            &what,
            request,
            needed as f32 / MAX_HURRY / RATE + 0.05,
            Some(needed as f32 / RATE),
        ));
    }
    let unsuitable = |why: String| Error::Unsuitable(why);
    if let Some(performer) = request.library.and_then(|it| it.performer) {
        // The shot takes its first phase's rig, which must have the library's tails.
        stage.phases[0] = retarget(&stage.phases[0], performer)?;
    }
    let mut clip = stitch(&Vec::from_iter(&stage.phases), 0.25).map_err(|why| unsuitable(why.to_string()))?;
    if stage.leads_with_after {
        clip = kinegraph_motion::edit::cut(&clip, stage.phases[0].frame_count()..=clip.frame_count() - 1);
    }
    let speed = (needed - 1) as f64 / (request.frames - 1) as f64;
    if needed != request.frames {
        clip = retime(&clip, &Timing::steady(speed));
    }
    // A planned guide was named by its time in its own phase.
    for guide in clip
        .guides
        .iter_mut()
        .filter(|it| request.guides.iter().all(|own| own.name != it.name))
    {
        if matches!(guide.kind, Kind::Reach(_) | Kind::Pose(_)) {
            guide.name = Guide::new(guide.kind.clone()).name;
        }
    }
    let seconds = |frame: usize| super::step::rounded((frame as f64 / speed / FPS) as f32);
    let timed = |(what, frames): &(String, std::ops::Range<usize>)| match what.ends_with(" s)") {
        true => what.clone(),
        false => format!("{what} ({}-{} s)", seconds(frames.start), seconds(frames.end)),
    };
    Ok(Some(Generated {
        clip,
        reading: stage.reading.iter().map(timed).collect::<Vec<_>>().join(", then "),
        warnings: stage.warnings,
        reports: stage.reports,
    }))
}
