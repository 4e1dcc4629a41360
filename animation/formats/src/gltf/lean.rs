//! Parsing a document without the takes that are not wanted. In a game character's file they, their accessors and
//! their views are nearly all of the JSON. Test: `a_take_is_the_same_however_its_file_is_parsed`.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::json::{index, items};

/// What is needed of every take: its name, its length and the nodes that it moves.
#[derive(Deserialize)]
struct Outline {
    name: Option<String>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
}

#[derive(Deserialize)]
struct Bounds {
    min: [f64; 1],
    max: [f64; 1],
}

/// The text of each item of the three long lists.
#[derive(Default)]
struct Lists<'a> {
    animations: Vec<(Outline, &'a str)>,
    accessors: Vec<(IgnoredAny, &'a str)>,
    views: Vec<(IgnoredAny, &'a str)>,
}

/// The document with an outline in place of each take but the one that `choose` picks from those outlines, and `{}`
/// for each accessor and view that is then unused. `None` for anything unusual, which the full parser should judge.
pub(super) fn parse(text: &str, choose: impl FnOnce(&Value) -> Option<usize>) -> Option<Value> {
    // With one take there is little to save.
    text.matches("\"channels\"").nth(1)?;
    let (mut json, lists) = split(text)?;
    let mut moved = HashSet::new();
    let mut accessors = HashSet::new();
    let outline = |(outline, _): &(Outline, _)| {
        let inputs = outermost_inputs(outline, &lists.accessors)?;
        accessors.extend(inputs);
        let nodes = outline
            .channels
            .iter()
            .filter_map(|channel| channel.target.node)
            .filter(|&node| moved.insert(node));
        let channels: Vec<_> = nodes.map(|node| json!({"target": {"node": node}})).collect();
        Some(json!({"name": outline.name, "channels": channels, "samplers": inputs.map(|it| json!({"input": it}))}))
    };
    json["animations"] = lists.animations.iter().map(outline).collect::<Option<_>>()?;
    json["accessors"] = vec![json!({}); lists.accessors.len()].into();
    json["bufferViews"] = vec![json!({}); lists.views.len()].into();
    fill(&mut json["accessors"], &lists.accessors, accessors.drain())?;

    if let Some(take) = choose(&json) {
        json["animations"][take] = serde_json::from_str(lists.animations[take].1).ok()?;
        collect_indices(&json["animations"][take]["samplers"], &mut accessors);
    }
    let users = items(&json["nodes"])
        .iter()
        .map(|node| &node["extensions"])
        .chain([&json["meshes"], &json["skins"]]);
    users.for_each(|user| collect_indices(user, &mut accessors));
    fill(&mut json["accessors"], &lists.accessors, accessors)?;

    let places = items(&json["accessors"])
        .iter()
        .flat_map(|it| [it, &it["sparse"]["indices"], &it["sparse"]["values"]]);
    let views: HashSet<_> = places
        .chain(items(&json["images"]))
        .filter_map(|it| index(&it["bufferView"]))
        .collect();
    fill(&mut json["bufferViews"], &lists.views, views)?;
    Some(json)
}

/// The accessors with a take's first and last key time.
fn outermost_inputs(outline: &Outline, accessors: &[(IgnoredAny, &str)]) -> Option<[usize; 2]> {
    let mut inputs: Vec<_> = outline.samplers.iter().map(|sampler| sampler.input).collect();
    inputs.sort_unstable();
    inputs.dedup();
    // Takes that all share one long text would otherwise cost their number times its length.
    let text = |input: usize| Some(accessors.get(input)?.1).filter(|text| text.len() < 1000);
    let bounds = |input: usize| Some((input, serde_json::from_str::<Bounds>(text(input)?).ok()?));
    let all: Vec<_> = inputs.into_iter().map(bounds).collect::<Option<_>>()?;
    let first = all.iter().min_by(|a, b| a.1.min[0].total_cmp(&b.1.min[0]))?;
    let last = all.iter().max_by(|a, b| a.1.max[0].total_cmp(&b.1.max[0]))?;
    Some([first.0, last.0])
}

/// Every number that could be an index. One that is none only costs a needless parse.
fn collect_indices(value: &Value, indices: &mut HashSet<usize>) {
    match value {
        Value::Array(all) => all.iter().for_each(|item| collect_indices(item, indices)),
        Value::Object(fields) => fields.values().for_each(|field| collect_indices(field, indices)),
        other => indices.extend(index(other)),
    }
}

fn fill(list: &mut Value, texts: &[(IgnoredAny, &str)], wanted: impl IntoIterator<Item = usize>) -> Option<()> {
    for number in wanted.into_iter().filter(|&number| number < texts.len()) {
        list[number] = serde_json::from_str(texts[number].1).ok()?;
    }
    Some(())
}

/// The long lists, and the rest of the document with a null in the place of each.
fn split(text: &str) -> Option<(Value, Lists<'_>)> {
    let mut rest = Rest(text);
    let mut fields = Map::new();
    let mut lists = Lists::default();
    rest.each('{', '}', |rest| {
        let (key, _) = rest.value::<String>()?;
        rest.skip(':')?;
        let mut value = Value::Null;
        match key.as_str() {
            "animations" => lists.animations = rest.list()?,
            "accessors" => lists.accessors = rest.list()?,
            "bufferViews" => lists.views = rest.list()?,
            _ => value = rest.value()?.0,
        }
        fields.insert(key, value);
        Some(())
    })?;
    rest.0.trim_ascii().is_empty().then_some((fields.into(), lists))
}

/// JSON that is yet to be read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn skip(&mut self, mark: char) -> Option<()> {
        self.0.trim_ascii_start().strip_prefix(mark).map(|rest| self.0 = rest)
    }

    /// Also gives its text.
    fn value<T: Deserialize<'a>>(&mut self) -> Option<(T, &'a str)> {
        let mut stream = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = stream.next()?.ok()?;
        let (text, rest) = self.0.split_at(stream.byte_offset());
        self.0 = rest;
        Some((value, text))
    }

    fn list<T: Deserialize<'a>>(&mut self) -> Option<Vec<(T, &'a str)>> {
        let mut all = Vec::new();
        self.each('[', ']', |rest| rest.value().map(|item| all.push(item)))
            .map(|()| all)
    }

    /// Reads one item or more.
    fn each(&mut self, open: char, close: char, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.skip(open)?;
        loop {
            read(self)?;
            if self.skip(',').is_none() {
                return self.skip(close);
            }
        }
    }
}
