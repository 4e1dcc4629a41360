//! A bone map with a `[creature]` table.

use super::{Creature, Pair};
use crate::humanoid::map_parse::{Reader, Section};
use crate::humanoid::map_write::{FORMAT, HEADER, quoted};
use crate::humanoid::{MapError, joint_labels};
use crate::{Side, Skeleton};

const TABLE: &str = "creature";
/// A centipede has fewer.
const MAX_PAIRS: usize = 200;

/// Reads a map written by [`write_map`] or by hand. `None` if it is a humanoid's.
pub fn parse_map(text: &str, skeleton: &Skeleton) -> Result<Option<Creature>, MapError> {
    Reader::read(text, skeleton, |reader, top| {
        let Some(table) = reader.section(top, TABLE)? else {
            return Ok(None);
        };
        reader.check_keys(top, &["format", TABLE])?;
        let creature = creature(reader, &table)?;
        reader.refuse(creature.conflict(skeleton))?;
        Ok(Some(creature))
    })
}

fn creature(reader: &Reader, table: &Section) -> Result<Creature, MapError> {
    let keys = |part: &'static str| {
        let named =
            (1..=MAX_PAIRS).map(move |number| Side::BOTH.map(|side| format!("{}_{part}_{number}", side.name())));
        named.take_while(|keys| keys.iter().any(|key| table.has(key)))
    };
    let limbs: Vec<String> = keys("leg").chain(keys("wing")).flatten().collect();
    let mut known = vec!["root", "hips", "spine", "head", "tail"];
    known.extend(limbs.iter().map(String::as_str));
    reader.check_keys(table, &known)?;
    let chain = |key: &str| reader.list(table, key, usize::MAX);
    let pair = |[left, right]: [String; 2]| Ok([chain(&left)?, chain(&right)?]);
    let pairs = |part| keys(part).map(pair).collect::<Result<Vec<Pair>, MapError>>();
    Ok(Creature {
        root: reader.optional(table, "root")?,
        hips: reader.required(table, "hips")?,
        spine: chain("spine")?,
        head: reader.required(table, "head")?,
        tail: chain("tail")?,
        legs: pairs("leg")?,
        wings: pairs("wing")?,
    })
}

/// The map as text for [`parse_map`].
pub fn write_map(skeleton: &Skeleton, creature: &Creature) -> String {
    let labels: Vec<String> = joint_labels(skeleton).iter().map(|label| quoted(label)).collect();
    let mut lines = vec![
        HEADER.to_owned(),
        format!("format = {FORMAT}\n"),
        format!("[{TABLE}] # limbs count from the front, and a leg ends in the joint that stands on the ground"),
        format!("root = {}", creature.root.map_or("\"\"", |root| &labels[root])),
        format!("hips = {}", labels[creature.hips]),
        format!("head = {}", labels[creature.head]),
    ];
    for (part, chain) in creature.chains() {
        let names: Vec<&str> = chain.iter().map(|&joint| &*labels[joint]).collect();
        lines.push(format!("{part} = [{}]", names.join(", ")));
    }
    lines.join("\n") + "\n"
}
