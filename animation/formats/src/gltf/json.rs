//! Reading a document that may lack anything, or hold the wrong type anywhere.

use serde_json::Value;

use crate::error::{Result, error};

/// The items of an array. Empty for anything else.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn items_mut<'a>(parent: &'a mut Value, key: &str) -> &'a mut [Value] {
    parent
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .map_or(&mut [], Vec::as_mut_slice)
}

/// A count or an index. Some exporters write them as `3.0`.
pub(super) fn index(value: &Value) -> Option<usize> {
    let whole = value
        .as_f64()
        .filter(|number| (0.0..1e15).contains(number) && number.fract() == 0.0);
    whole.map(|number| number as usize)
}

pub(super) fn indices(value: &Value) -> Vec<usize> {
    items(value)
        .iter()
        .map(|item| index(item).unwrap_or(usize::MAX))
        .collect()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    items(value)
        .iter()
        .map(Value::as_f64)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

pub(super) fn floats<const N: usize>(value: &Value) -> Option<[f32; N]> {
    numbers(value).map(|numbers| numbers.map(|number| number as f32))
}

/// The object of a top-level list that `reference` points to.
pub(super) fn lookup<'a>(json: &'a Value, list: &str, reference: &Value) -> Result<(usize, &'a Value)> {
    let found = index(reference)
        .map(|at| (at, &json[list][at]))
        .filter(|(_, item)| item.is_object());
    found.ok_or_else(|| error!("it refers to {list}[{reference}], which does not exist"))
}

pub(super) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Appends to an object's list, which is made if need be, and returns the new item's index.
pub(super) fn push(object: &mut Value, list: &str, item: impl Into<Value>) -> usize {
    let mut all = match object[list].take() {
        Value::Array(all) => all,
        _ => Vec::new(),
    };
    all.push(item.into());
    let index = all.len() - 1;
    object[list] = all.into();
    index
}

/// Keeps some items of an object's list, and removes the list if that leaves none, since glTF forbids empty lists.
pub(super) fn retain(object: &mut Value, list: &str, keep: impl FnMut(&Value) -> bool) {
    if let Some(Value::Array(all)) = object.get_mut(list) {
        all.retain(keep);
        if all.is_empty() {
            remove(object, list);
        }
    }
}
