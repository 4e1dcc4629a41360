//! Noticing an FBX that was cut short. ufbx reads as much of one as there is, and says nothing.

use crate::error::{Result, ensure};

/// Every other fault is left for ufbx to judge.
pub(super) fn check_whole(bytes: &[u8]) -> Result<()> {
    let binary = bytes.strip_prefix(b"Kaydara FBX Binary  \0\x1A\0");
    let sections = match binary.and_then(<[u8]>::first_chunk) {
        Some(&version) => binary_sections(bytes, u32::from_le_bytes(version))?,
        None => ascii_sections(bytes)?,
    };
    let has = |name: &str| sections.contains(&name.as_bytes());
    ensure!(
        has("Connections") || !has("Objects"),
        "it ends before its `Connections`, so it was cut short. Copy or export it again"
    );
    Ok(())
}

/// The names of the top records. Fails if any record claims to end beyond the file.
fn binary_sections(bytes: &[u8], version: u32) -> Result<Vec<&[u8]>> {
    let width = if version < 7500 { 4 } else { 8 };
    let mut sections = Vec::new();
    let mut at = 27_usize;
    let mut end_of_section = 0;
    // A header has the record's end, its number of properties, their length, and the length of its name.
    while let Some(header) = bytes.get(at..).and_then(|rest| rest.get(..=3 * width)) {
        let field = |number: usize| {
            header[number * width..][..width]
                .iter()
                .rfold(0, |sum, &it| sum << 8 | usize::from(it))
        };
        let end = field(0);
        let size = bytes.len();
        if end == 0 && at >= end_of_section {
            break;
        }
        ensure!(
            end <= size,
            "the record at byte {at} ends at {end}, but the file at {size}; it may be damaged or cut short"
        );
        let name_start = at + header.len();
        let name_end = name_start + usize::from(header[3 * width]);
        if at >= end_of_section {
            sections.extend(bytes.get(name_start..name_end));
        }
        end_of_section = end_of_section.max(end);
        at = name_end.saturating_add(field(2));
    }
    Ok(sections)
}

/// The names of the top records. Fails if a brace is left open.
fn ascii_sections(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    let mut sections = Vec::new();
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(found) = bytes[at..]
        .iter()
        .position(|byte| matches!(byte, b'{' | b'}' | b'"' | b';'))
    {
        let before = &bytes[at..at + found];
        let mark = bytes[at + found];
        at += found + 1;
        match mark {
            b'{' if depth == 0 => {
                sections.extend(
                    before
                        .rsplit(|byte| !byte.is_ascii_alphabetic())
                        .find(|word| !word.is_empty()),
                );
                depth = 1;
            }
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {
                let closers: &[u8] = if mark == b'"' { b"\"" } else { b"\r\n" };
                let length = bytes[at..].iter().position(|byte| closers.contains(byte));
                at = length.map_or(bytes.len(), |length| at + length + 1);
            }
        }
    }
    ensure!(
        depth == 0,
        "it ends inside a record, so it was cut short. Copy or export it again"
    );
    Ok(sections)
}
