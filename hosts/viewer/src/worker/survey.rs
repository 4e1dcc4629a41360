//! What a graph has to show, and what its evaluation says of each beat.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kinegraph_engine::{Evaluation, Graph, GraphFile, Registry, Result};
use kinegraph_formats::ReadOptions;
use kinegraph_motion::Clip;
use kinegraph_shot::document::{Node, Nodes, nodes};
use kinegraph_shot::{Beat, Shot};

use crate::state::{BeatState, Handle, Played, State};

pub(super) struct Survey {
    pub graph: Graph,
    nodes: Nodes,
    shot: Shot,
    results: Vec<String>,
    result: String,
    export: String,
}

impl Survey {
    pub fn new(file: &GraphFile, registry: &Registry, chosen: Option<&str>) -> Result<Self> {
        let graph = file.compile(registry, &[])?;
        let nodes = nodes(file, registry)?;
        let mut shot = Shot::read(file, registry)?;
        let of_type = |name: &'static str| nodes.iter().filter(move |(_, node)| node.node_type == name);
        let written = of_type("Export").chain(of_type("Preview"));
        let written = written.flat_map(|(name, _)| [graph.links(name, "clip"), graph.links(name, "clips")].concat());
        let clips = nodes.iter().rev().filter(|(_, node)| node.gives == Some("clip"));
        let all = [&*shot.result]
            .into_iter()
            .chain(written)
            .chain(clips.map(|it| &**it.0));
        let mut results = Vec::<String>::new();
        for name in all.filter(|name| !name.is_empty()) {
            results.extend((!results.iter().any(|it| it == name)).then(|| name.into()));
        }
        let result = results.iter().find(|it| Some(&***it) == chosen).or(results.first());
        let result = result.cloned().unwrap_or_default();
        if result != shot.result {
            shot.beats.clear();
        }
        let stem = file.path().file_stem().unwrap_or_default().to_string_lossy();
        let stem = if stem.starts_with('.') { "shot" } else { &stem };
        let export = of_type("Export").filter_map(|(_, node)| node.get("path")).next_back();
        Ok(Self {
            export: export.unwrap_or(format!("{stem}.glb")),
            graph,
            nodes,
            shot,
            results,
            result,
        })
    }

    pub fn targets(&self) -> Vec<String> {
        let beats = self.shot.beats.iter().map(|beat| &beat.id);
        let all = [&self.result].into_iter().chain(beats).chain(self.shot.props.keys());
        all.filter(|_| !self.result.is_empty()).cloned().collect()
    }

    /// All that is known before evaluating, so that a new beat shows at once.
    pub fn outline(&self, state: &mut State) {
        let old = std::mem::take(&mut state.beats);
        let length = |beat: &Beat| match old.iter().find(|it| it.beat.id == beat.id) {
            Some(known) if beat.clip.is_some() || beat.locked => known.length,
            _ => beat.seconds,
        };
        state.beats = self.laid_out(length);
        state.handles = self.nodes.iter().filter_map(handle).collect();
        state.results.clone_from(&self.results);
        state.result.clone_from(&self.result);
        state.export.clone_from(&self.export);
        state.error = None;
        state.warnings.clear();
        state.findings = None;
        state.played.take_if(|_| self.result.is_empty());
    }

    fn laid_out(&self, length: impl Fn(&Beat) -> f64) -> Vec<BeatState> {
        let mut end = 0.0;
        let place = |beat: &Beat| {
            let length = length(beat);
            let start = end;
            end += (beat.trim_end.unwrap_or(length).min(length) - beat.trim_start).max(0.1);
            let path = self.nodes.get(&beat.id).and_then(|node| node.get::<String>("path"));
            let file = path.and_then(|path| Some(Path::new(&path).file_name()?.to_str()?.to_owned()));
            BeatState {
                title: match beat.clip {
                    Some(_) => file.unwrap_or(beat.id.clone()),
                    None => beat.text.clone(),
                },
                beat: beat.clone(),
                span: start..end,
                length,
                reading: None,
                warnings: Vec::new(),
                error: None,
            }
        };
        self.shot.beats.iter().map(place).collect()
    }

    pub fn played(&self, evaluation: &Evaluation, asked: Instant, took: Duration) -> Result<Arc<Played>, String> {
        let Some(clip) = evaluation.value(&self.result) else {
            let cause = evaluation.cause(&self.result);
            return Err(cause.map_or("it gives no clip".into(), |it| it.why.clone()));
        };
        let props = self.shot.props.keys().filter_map(|name| evaluation.value(name));
        Ok(Arc::new(Played::new(clip, props.collect(), asked, took)))
    }

    pub fn report(&self, state: &mut State, evaluation: &Evaluation, played: Option<Arc<Played>>) {
        let seconds = |clip: Arc<Clip>| clip.frame_count() as f64 / clip.fps;
        state.beats = self.laid_out(|beat| evaluation.value(&beat.id).map_or(beat.seconds, seconds));
        // Stitch may overlap clips, and its markers have where they really are.
        if let Some(clip) = played
            .as_ref()
            .map(|it| &it.clip)
            .filter(|it| it.beats.len() == state.beats.len())
        {
            for (own, marker) in state.beats.iter_mut().zip(&clip.beats) {
                own.span = marker.start as f64 / clip.fps..marker.end as f64 / clip.fps;
            }
        }
        for report in evaluation.reports() {
            let is_its = |it: &&mut BeatState| {
                let links = self
                    .nodes
                    .get(&it.beat.id)
                    .map(|node| [node.links("prompt"), node.links("guides")]);
                it.beat.id == report.node || links.is_some_and(|links| links.concat().contains(&report.node))
            };
            let is_cause = evaluation.cause(&report.node).is_some_and(|it| it.node == report.node);
            if let Some(own) = state.beats.iter_mut().find(is_its) {
                let reading = report.notes.iter().find_map(|note| note.strip_prefix("read as: "));
                own.reading = reading.map(Into::into).or(own.reading.take());
                own.warnings.extend_from_slice(&report.warnings);
                own.error = own.error.take().or(is_cause.then(|| report.why.clone()));
            } else {
                let named = |text: &String| format!("{}: {text}", report.node);
                state.warnings.extend(report.warnings.iter().map(named));
                state.error = state.error.take().or(is_cause.then(|| named(&report.why)));
            }
        }
        state.played = played.or(state.played.take());
    }

    /// The takes of the Import that is shown, and the one that it has chosen.
    pub fn takes(&self) -> (Vec<String>, usize) {
        let is_import = self.nodes.get(&self.result).is_some_and(|it| it.node_type == "Import");
        let params = self.graph.params(&self.result).filter(|_| is_import);
        let path = self.graph.input_files().find(|it| it.0 == self.result && is_import);
        let options = ReadOptions {
            take: params.and_then(|params| params.text("take").ok()),
            ..ReadOptions::default()
        };
        let Some(contents) = path.and_then(|it| kinegraph_standard::contents(&it.1, &options).ok()) else {
            return Default::default();
        };
        let names = Vec::from_iter(contents.report.takes.into_iter().map(|take| take.name));
        let chosen = names
            .iter()
            .position(|name| Some(name) == contents.report.take.as_ref());
        (names, chosen.unwrap_or(0))
    }
}

fn handle((name, node): (&String, &Node)) -> Option<Handle> {
    let points = match &*node.node_type {
        "Path" => node.get("points")?,
        "Prop" if !node.params.contains_key("attach") => vec![node.get("position").unwrap_or(vec![0.0; 3])],
        _ => return None,
    };
    Some(Handle {
        node: name.clone(),
        points,
        is_prop: node.node_type == "Prop",
    })
}
