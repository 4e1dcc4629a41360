//! After any sequence of edits, a cached run equals an uncached one.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;

use kinegraph_engine::{Cache, Request, Status};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::toys::{Project, Run, files_in, lasting_warnings};

const NODES: usize = 10;
/// Few, so that edits often collide with earlier results.
const WORDS: [&str; 4] = ["a", "A", "bc", "def"];

/// The graph being edited. `#3#` in a node's fields stands for the name of node 3.
struct Model {
    random: ChaCha8Rng,
    names: Vec<String>,
    fields: Vec<String>,
    /// The node that each export takes.
    exports: [usize; 2],
}

impl Model {
    fn new(seed: u64) -> Self {
        let names = (0..NODES).map(|node| format!("n{node}")).collect();
        let mut model = Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            names,
            fields: Vec::new(),
            exports: [NODES - 1, 3],
        };
        model.fields = (0..NODES).map(|node| model.random_fields(node)).collect();
        model
    }

    fn random_fields(&mut self, node: usize) -> String {
        let [first, second] = [(); 2].map(|()| self.random.random_range(0..node.max(1)));
        let word = WORDS.choose(&mut self.random).unwrap();
        let number = self.random.random_range(0..3);
        match self.random.random_range(0..if node == 0 { 2 } else { 8 }) {
            0 => format!("type = 'Text', text = '{word}'"),
            1 => format!("type = 'Read', path = 'in/{number}.txt'"),
            2 => format!(
                "type = 'Case', of = '#{first}#', to = '{}'",
                ["upper", "lower"][number % 2]
            ),
            3 => format!("type = 'Cut', of = '#{first}#', at = {number}"),
            4 | 5 => format!("type = 'Join', parts = ['#{first}#', '#{second}#']"),
            _ => format!(
                "type = 'Show', of = 'l{node}' }}\nl{node} = {{ type = 'Label', of = '#{first}#', number = {number}"
            ),
        }
    }

    fn graph(&self) -> String {
        let nodes = self
            .fields
            .iter()
            .enumerate()
            .map(|(node, fields)| format!("#{node}# = {{ {fields} }}\n"));
        let export =
            |(index, node)| format!("w{index} = {{ type = 'Write', of = '#{node}#', path = 'out/{index}.txt' }}\n");
        let text: String = nodes.chain(self.exports.iter().enumerate().map(export)).collect();
        self.names
            .iter()
            .enumerate()
            .fold(text, |text, (node, name)| text.replace(&format!("#{node}#"), name))
    }

    fn edit(&mut self, project: &Project, step: usize) {
        let node = self.random.random_range(0..NODES);
        let word = WORDS.choose(&mut self.random).unwrap();
        let input = format!("in/{}.txt", node % 3);
        match self.random.random_range(0..10) {
            0..3 => self.fields[node] = self.random_fields(node),
            3 => self.names[node] = format!("renamed{step}"),
            4 => self.exports[step % 2] = node,
            5 => project.write(&input, word),
            6 => project.write(&input, &format!("{word}\n@{}.txt", step % 3)),
            7 => project.write(&format!("out/{}.txt", step % 2), word),
            8 => drop(files_in(&project.folder).choose(&mut self.random).map(fs::remove_file)),
            _ => {
                for file in files_in(&project.cache).iter().filter(|_| self.random.random_bool(0.4)) {
                    fs::write(file, word).unwrap();
                }
            }
        }
    }
}

/// For each node, what a user could tell apart: a cached node and one that ran are alike.
fn observed(run: &Run, project: &Project, targets: &[String]) -> BTreeMap<String, String> {
    let describe = |report: &kinegraph_engine::Report| {
        let value = run
            .evaluation
            .value::<String>(&report.node)
            .filter(|_| targets.contains(&report.node));
        let files: Vec<_> = report
            .files
            .iter()
            .map(|path| fs::read_to_string(path).unwrap())
            .collect();
        let fault = matches!(report.status, Status::Failed | Status::Skipped).then_some(&report.why);
        let warnings = lasting_warnings(report);
        let text = format!("{fault:?} {value:?} {files:?} {warnings:?} {:?}", report.notes);
        (
            report.node.clone(),
            text.replace(&project.folder.to_str().unwrap().replace('\\', "\\\\"), ""),
        )
    };
    run.evaluation.reports().map(describe).collect()
}

#[test]
fn any_sequence_of_edits_gives_what_an_uncached_run_gives() {
    let mut hits = 0;
    let mut recoveries = 0;
    for seed in 0..12 {
        let project = Project::new();
        let mut model = Model::new(seed);
        (0..3).for_each(|index| project.write(&format!("in/{index}.txt"), WORDS[index + 1]));
        let mut cache = Cache::on_disk(&project.cache);
        for step in 0..50 {
            model.edit(&project, step);
            if model.random.random_bool(0.5) {
                cache = Cache::on_disk(&project.cache).with_memory_limit([0, 4000, 1 << 20][step % 3]);
            }
            let targets = [
                "w0".into(),
                "w1".into(),
                model.names.choose(&mut model.random).unwrap().clone(),
            ];
            let request = Request {
                targets: &targets,
                keep_values: true,
                threads: NonZero::new(1 + step % 4),
                ..Request::default()
            };
            let cached = project.run_file(&project.file(&model.graph()), &cache, request.clone());

            let fresh = Project::new();
            for input in (0..3).map(|index| format!("in/{index}.txt")) {
                project.read(&input).inspect(|content| fresh.write(&input, content));
            }
            let uncached = fresh.run_file(&fresh.file(&model.graph()), &Cache::in_memory(), request);
            assert_eq!(
                observed(&cached, &project, &targets),
                observed(&uncached, &fresh, &targets),
                "seed {seed}, step {step}"
            );
            hits += cached
                .evaluation
                .reports()
                .filter(|report| report.status == Status::Cached)
                .count();
            recoveries += cached
                .evaluation
                .reports()
                .filter(|report| report.why.contains("damaged"))
                .count();
        }
    }
    assert!(
        hits > 1000 && recoveries > 10,
        "the edits must exercise the cache: {hits} hits, {recoveries} recoveries"
    );
}
