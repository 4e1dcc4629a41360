//! "Did you mean" for misspelt names.

/// A question that offers the candidate nearest to `name`, if one is near enough to be a slip.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MAX_COMPARED: usize = 200;
    if name.len() > MAX_COMPARED {
        return None;
    }
    let name = name.to_lowercase();
    let near = |candidate: &'a str| {
        let lower = candidate.to_lowercase();
        let distance = strsim::osa_distance(&name, &lower);
        let shorter = name.len().min(lower.len());
        let is_part = shorter >= 3 && (lower.contains(&name) || name.contains(&lower));
        (is_part || distance <= name.len().div_ceil(3)).then_some((distance, candidate))
    };
    let (_, nearest) = candidates
        .into_iter()
        .filter_map(near)
        .min_by_key(|&(distance, _)| distance)?;
    Some(format!("did you mean `{nearest}`?"))
}
