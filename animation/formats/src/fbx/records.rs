//! The sizes that a binary FBX declares. ufbx passes over a record that claims to end beyond the file.

use crate::error::{Result, ensure};

/// Every other fault is left for ufbx to judge.
pub(super) fn check_ends(bytes: &[u8]) -> Result<()> {
    let Some(version) = bytes
        .strip_prefix(b"Kaydara FBX Binary  \0\x1A\0")
        .and_then(<[u8]>::first_chunk)
    else {
        return Ok(());
    };
    let width = if u32::from_le_bytes(*version) < 7500 { 4 } else { 8 };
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
        end_of_section = end_of_section.max(end);
        at = (at + header.len() + usize::from(header[3 * width])).saturating_add(field(2));
    }
    Ok(())
}
