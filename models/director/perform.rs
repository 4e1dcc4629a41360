//! From a request to a beat: read, draft, plan, sample, join and solve.

use std::ops::Range;

use kinegraph_motion::guide::{Guide, solve};
use kinegraph_motion::{Clip, retarget};

use super::neighbour::{Neighbour, ease_in, leave, meet};
use super::plan::Planner;
use super::retake::{Faults, best_take};
use super::route::Route;
use super::schedule::{Scheduled, Start, schedule};
use super::step::rounded;
use super::take::{hips, level, slice};
use super::windows::{Pass, Progress, Windows, split};
use super::{FPS, Generated, MotionModel, RATE, Request, Root, SEAM_FRAMES, Take, feasibility, measure, scene};
use crate::{Error, Monitor, Result};

/// Generates a beat that meets its guides. One request gives the same bytes every time on one machine and backend.
pub fn direct(model: &impl MotionModel, request: &Request, monitor: &dyn Monitor) -> Result<Generated> {
    let mut generated = match scene::direct(model, request, monitor)? {
        Some(generated) => generated,
        None => direct_alone(model, request, monitor)?,
    };
    if let Some(library) = request.library {
        let actions = scene::clauses(request.prompt)
            .into_iter()
            .filter(|it| !library.has(&it.1));
        generated
            .warnings
            .extend(actions.filter_map(|it| library.near_miss(&it.1)));
    }
    Ok(generated)
}

/// [`direct`] for a prompt that is all the model's business.
pub(super) fn direct_alone(model: &impl MotionModel, request: &Request, monitor: &dyn Monitor) -> Result<Generated> {
    let mut generated = perform(model, request, monitor)?;
    if !request.guides.is_empty() {
        generated.clip.guides.extend_from_slice(request.guides);
        generated.reports = solve(&mut generated.clip, &request.solver_options())?;
    }
    Ok(generated)
}

/// [`direct`] without its last stage: the guides have steered the model, but are not yet exact.
pub fn perform<Model: MotionModel>(model: &Model, request: &Request, monitor: &dyn Monitor) -> Result<Generated> {
    let _span = tracing::info_span!("generate", frames = request.frames, seed = request.seed).entered();
    if request.frames < SEAM_FRAMES || request.steps == Some(0) {
        return Err(Error::Prompt(
            "a beat needs at least two frames and one sampling step".into(),
        ));
    }
    let after = request
        .after
        .map(|clip| Neighbour::preceding(model, clip))
        .transpose()?;
    let mut before = request
        .before
        .map(|clip| Neighbour::following(model, clip))
        .transpose()?;
    let mut take = after.as_ref().map_or_else(|| empty(model), |after| after.lead.clone());
    let goal = before.as_ref().filter(|_| request.must_arrive());
    let start = Start::new(&take, goal.map(|it| it.lead.roots[0].at));
    let beat = start.frame..start.frame + request.frames;

    let mut reading = model.read(request.prompt)?;
    if after.is_some() {
        model.follow_on(&mut reading.steps, &take.clip);
    }
    let mut warnings = reading.warnings;
    let steps = schedule(model, reading.steps, request, start, &mut warnings)?;
    feasibility::check_guides(request, &steps, start)?;

    let limits = model.limits();
    let planner = Planner::new(request, beat.clone(), limits);
    let native: Vec<&str> = request.guides.iter().filter_map(|it| it.native.as_deref()).collect();
    let final_steps = request.steps.unwrap_or(limits.steps);
    let draft_steps = final_steps.min(limits.draft_steps);
    let is_replanned = planner.needs_draft();
    let cost = |it: &Scheduled<Model::Action>| {
        let drafts = usize::from(it.step.is_directed() || it.is_paced) + usize::from(is_replanned);
        split(&it.span, limits.longest_window).count() * (drafts * draft_steps + final_steps)
    };
    let windows = Windows {
        model,
        request,
        beat: beat.clone(),
        native: if limits.reads_native { &native } else { &[] },
        progress: Progress::new(monitor, steps.iter().map(cost).sum()),
    };

    let mut keys = planner.poses(model.character())?;
    let pass = Pass {
        steps: if is_replanned { draft_steps } else { final_steps },
        route: &[],
        keys: &keys,
        lead_out: before.as_ref().map(|before| &before.lead),
        number: 0,
    };
    let faults_of = |take: &Take, scheduled: &Scheduled<Model::Action>| {
        let rehearse = || rehearsal(model, take, &scheduled.span, &beat, after.as_ref());
        Faults::find(model, request, take, scheduled, rehearse)
    };
    let mut chosen = Vec::new();
    for scheduled in &steps {
        let sample = |take: &mut Take, number| {
            sample_step(&windows, take, scheduled, Pass { number, ..pass }, draft_steps)?;
            faults_of(take, scheduled)
        };
        chosen.push(best_take(request, &mut take, sample)?);
    }
    let mut has_arrived = false;
    if is_replanned {
        let mut route = route_of(&take, &beat);
        has_arrived = planner.bend(&mut route, &steps, before.as_ref());
        take.lay_on(route.places.clone());
        planner.add_reaches(&mut keys, &take.clip)?;
        before.iter_mut().for_each(|it| it.move_to(route.places[beat.end]));
        let pass = Pass {
            steps: final_steps,
            route: if planner.places() { &route.places } else { &[] },
            keys: &keys,
            lead_out: before.as_ref().map(|before| &before.lead),
            number: 0,
        };
        for (scheduled, &mut (number, ref mut faults)) in steps.iter().zip(&mut chosen) {
            windows.sample(&mut take, &scheduled.step, &scheduled.span, Pass { number, ..pass })?;
            *faults = faults_of(&take, scheduled)?;
        }
    }
    windows.progress.finish();
    let faults = steps.iter().zip(&chosen);
    let mut lacks = Vec::from_iter(faults.filter_map(|(it, (_, faults))| faults.warning(&it.step.description)));
    lacks.dedup();
    warnings.extend(lacks);

    let is_pinned = has_arrived || request.guides.iter().any(Guide::is_in_shot);
    if !is_pinned && steps.iter().any(|it| it.step.is_directed()) {
        settle(&mut take, &steps, &beat);
    }
    warnings.extend(measure::missed_amounts(&take, &steps, &beat).filter(|_| is_pinned));
    let mut clip = join(model, &take, &beat, after, before)?;
    clip.guides = planner.own_guides(&clip, &take.roots[beat.clone()], &steps);
    clip.style = request.recipe.map(|recipe| recipe.style).unwrap_or_default().into();
    Ok(Generated {
        clip,
        reading: describe(&steps, &beat),
        warnings,
        reports: Vec::new(),
    })
}

fn empty(model: &impl MotionModel) -> Take {
    Take {
        clip: Clip::new(model.character().clone(), FPS, Vec::new()),
        roots: Vec::new(),
    }
}

fn route_of(take: &Take, beat: &Range<usize>) -> Route {
    Route {
        places: take.roots.clone(),
        fixed: beat.start.saturating_sub(1),
    }
}

/// Samples one step, along the way that its prompt states. The next is thus drafted from where this one really ends.
fn sample_step<Model: MotionModel>(
    windows: &Windows<Model>,
    take: &mut Take,
    scheduled: &Scheduled<Model::Action>,
    pass: Pass,
    draft_steps: usize,
) -> Result<()> {
    let Scheduled { step, span, .. } = scheduled;
    if !step.is_directed() && !scheduled.is_paced {
        return windows.sample(take, step, span, pass);
    }
    let draft = Pass {
        steps: draft_steps,
        ..pass
    };
    windows.sample(take, step, span, draft)?;
    let mut route = route_of(take, &windows.beat);
    if !scheduled.is_paced && route.does_as_asked(scheduled) && draft_steps == pass.steps {
        return Ok(());
    }
    route.honour(scheduled, &take.clip)?;
    if span.end < route.places.len() {
        // It leads into another clip, so it will be sampled again in any case.
        take.lay_on(route.places);
        return Ok(());
    }
    let steered = Pass {
        route: &route.places,
        ..pass
    };
    windows.sample(take, step, span, steered)
}

/// The route was exact for the root. The hips lean and sway about it, so this makes it exact for them.
fn settle<Action>(take: &mut Take, steps: &[Scheduled<Action>], beat: &Range<usize>) {
    for index in 0..steps.len() {
        let mut route = route_of(take, beat);
        measure::correct(&mut route, &take.clip, steps, index, beat);
        take.lay_on(route.places);
    }
    if beat.start == 0 {
        let first = take.roots[0];
        take.move_to(Root::new(first.at - level(hips(&take.clip, 0)), first.heading));
    }
}

/// A step on the performer, with the end of what went before, and its first frame in that.
fn rehearsal(
    model: &impl MotionModel,
    take: &Take,
    span: &Range<usize>,
    beat: &Range<usize>,
    after: Option<&Neighbour>,
) -> Result<(Clip, usize)> {
    let lead = span.start.min(model.limits().context_frames);
    let mut clip = retarget(&slice(&take.clip, span.start - lead..span.end), &model.performer())?;
    if let Some(after) = after.filter(|_| span.start == beat.start) {
        leave(&after.edge, &mut clip, lead, span.len());
        ease_in(&mut clip, lead, span.len());
    }
    Ok((clip, lead))
}

/// The beat alone, on the performer, meeting its neighbours exactly.
fn join(
    model: &impl MotionModel,
    take: &Take,
    beat: &Range<usize>,
    after: Option<Neighbour>,
    before: Option<Neighbour>,
) -> Result<Clip> {
    let mut clip = retarget(&take.clip, &model.performer())?;
    if let Some(after) = after {
        leave(&after.edge, &mut clip, beat.start, beat.len());
        ease_in(&mut clip, beat.start, beat.len());
    }
    if let Some(mut before) = before {
        before.move_to(take.roots[beat.end]);
        meet(&before.edge, &mut clip, beat.end, beat.len());
    }
    Ok(slice(&clip, beat.clone()))
}

fn describe<Action>(steps: &[Scheduled<Action>], beat: &Range<usize>) -> String {
    let seconds = |frame: usize| rounded((frame - beat.start) as f32 / RATE);
    let timed = |Scheduled { step, span, .. }: &Scheduled<Action>| {
        format!("{} ({}-{} s)", step.summary(), seconds(span.start), seconds(span.end))
    };
    steps.iter().map(timed).collect::<Vec<_>>().join(", then ")
}
