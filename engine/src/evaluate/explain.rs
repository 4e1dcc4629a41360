//! Saying what changed since a node's last success.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::files::file_change;
use crate::Setting;
use crate::cache::{Recipe, Record};

/// Longer values are left out of an explanation.
const MAX_VALUE_SHOWN: usize = 60;

pub(super) fn changes(last: &Record, now: &Recipe, lock_param: Option<&str>) -> String {
    match last.recipe(now.build) {
        Some(then) => recipe_changes(&then, now, lock_param),
        None => "Kinegraph was updated".into(),
    }
}

fn recipe_changes<'a>(then: &Recipe<'a>, now: &Recipe<'a>, lock_param: Option<&str>) -> String {
    if then.node_type != now.node_type {
        return format!("its type changed from {}", then.node_type);
    }
    match [then, now].map(|recipe| recipe.settings.iter().any(|(name, _)| Some(&**name) == lock_param)) {
        [false, true] => return "it was locked".into(),
        [true, false] => return "it was unlocked".into(),
        _ => {}
    }
    let mut changes = Vec::new();
    changes.extend(differences(&then.settings, &now.settings).map(|(name, old, new)| setting_change(name, old, new)));
    changes.extend(differences(&then.inputs, &now.inputs).map(|(name, ..)| format!("input `{name}` changed")));
    changes.extend(differences(&then.files, &now.files).filter_map(|(path, old, new)| file_change(path, *old?, *new?)));
    if then.fingerprint != now.fingerprint {
        changes.push(format!(
            "its environment changed from `{}` to `{}`",
            then.fingerprint, now.fingerprint
        ));
    }
    if changes.is_empty() {
        changes.push(format!("{} was updated", now.node_type));
    }
    changes.join("; ")
}

fn differences<'a, K: Ord, V: PartialEq>(
    then: &'a [(K, V)],
    now: &'a [(K, V)],
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    let find = |pairs: &'a [(K, V)], key: &K| pairs.iter().find(|(it, _)| it == key).map(|(_, value)| value);
    let keys: BTreeSet<&K> = then.iter().chain(now).map(|(key, _)| key).collect();
    keys.into_iter()
        .map(move |key| (key, find(then, key), find(now, key)))
        .filter(|(_, old, new)| old != new)
}

fn setting_change(name: &str, old: Option<&Cow<Setting>>, new: Option<&Cow<Setting>>) -> String {
    let [old, new] = [old, new].map(|setting| setting.map_or("nothing".into(), |it| it.to_string()));
    if old.len().max(new.len()) > MAX_VALUE_SHOWN {
        format!("parameter `{name}` changed")
    } else {
        format!("parameter `{name}` changed from {old} to {new}")
    }
}
