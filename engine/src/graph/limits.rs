//! How large a graph may be. Parsing takes about a hundred times a text's size, so it is judged before that.

pub(super) const MAX_BYTES: usize = 32 << 20;
const MAX_NODES: usize = 200_000;
/// Of the characters that open a table, a key or a value.
const MAX_MARKS: usize = 2_000_000;

/// Refuses a text that is plainly past a limit.
pub(super) fn check_text(text: &str) -> Result<(), String> {
    if text.len() <= MAX_MARKS {
        return Ok(());
    }
    if text.len() > MAX_BYTES {
        return Err(format!(
            "the graph is over the limit of {} MiB; split it into several",
            MAX_BYTES >> 20
        ));
    }
    let mut nodes = 0;
    let mut marks = 0;
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let typed = line
            .match_indices("type")
            .filter(|(at, _)| line[at + 4..].trim_start().starts_with('='));
        nodes += typed.count();
        marks += line
            .bytes()
            .filter(|byte| matches!(byte, b'=' | b',' | b'.' | b'['))
            .count();
    }
    check_nodes(nodes)?;
    if marks > MAX_MARKS {
        return Err(format!(
            "the graph is over the limit of {MAX_MARKS} keys and values; split it into several"
        ));
    }
    Ok(())
}

pub(super) fn check_nodes(count: usize) -> Result<(), String> {
    if count > MAX_NODES {
        return Err(format!(
            "the graph has {count} nodes, over the limit of {MAX_NODES}; split it into several"
        ));
    }
    Ok(())
}
