//! Vertex data: blocks of differences from the previous vertex, stored one byte plane at a time.

use super::unzigzag;

const GROUP: usize = 16;

pub(super) fn decode(stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (&header, mut data) = stream.split_first()?;
    let is_first_version = match header {
        0xA0 | 0xA1 => header == 0xA0,
        _ => return None,
    };
    // The stream ends with the vertex before the first and, in the second version, a mode for every four bytes.
    let mode_count = if is_first_version { 0 } else { stride / 4 };
    let (start, modes) = data[data.len().checked_sub(stride + mode_count)?..].split_at(stride);
    let mut previous: Vec<u32> = start
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect();

    let mut bytes = vec![0; count * stride];
    let block_vertices = (8192 / stride / GROUP * GROUP).min(256);
    for block in bytes.chunks_mut(block_vertices * stride) {
        let controls = data.split_off(..mode_count)?;
        let vertices = block.len() / stride;
        for plane in 0..stride {
            let control = controls.get(plane / 4).map(|control| two_bits(*control, plane));
            let differences = read_plane(&mut data, control, vertices)?;
            block
                .chunks_mut(stride)
                .zip(differences)
                .for_each(|(vertex, difference)| vertex[plane] = difference);
        }
        for (number, word) in block.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let column = number % previous.len();
            previous[column] = add(
                previous[column],
                u32::from_le_bytes(*word),
                *modes.get(column).unwrap_or(&0),
            )?;
            *word = previous[column].to_le_bytes();
        }
    }
    (data.len() == (stride + mode_count).max(if is_first_version { 32 } else { 24 })).then_some(bytes)
}

fn two_bits(packed: u8, position: usize) -> usize {
    usize::from((packed >> (position % 4 * 2)) & 3)
}

/// Applies a difference to four bytes: as four numbers, as two, or as rotated bits to flip.
fn add(previous: u32, difference: u32, mode: u8) -> Option<u32> {
    let in_lanes = |bits: usize| {
        let mask = u32::MAX >> (32 - bits);
        let lane =
            |shift: u32| ((previous >> shift).wrapping_add(unzigzag((difference >> shift) & mask)) & mask) << shift;
        (0..32_u32).step_by(bits).map(lane).sum()
    };
    match mode & 3 {
        0 => Some(in_lanes(8)),
        1 => Some(in_lanes(16)),
        2 => Some(previous ^ difference.rotate_right(u32::from(mode >> 4))),
        _ => None,
    }
}

fn read_plane(data: &mut &[u8], control: Option<usize>, vertices: usize) -> Option<Vec<u8>> {
    let widths = match control {
        None => [0, 2, 4, 8],
        Some(0) => [0, 1, 2, 4],
        Some(1) => [1, 2, 4, 8],
        Some(2) => return Some(vec![0; vertices]),
        Some(_) => return data.split_off(..vertices).map(<[u8]>::to_vec),
    };
    let groups = vertices.div_ceil(GROUP);
    let selectors = data.split_off(..groups.div_ceil(4))?;
    let mut plane = Vec::with_capacity(groups * GROUP);
    for group in 0..groups {
        let width: usize = widths[two_bits(selectors[group / 4], group)];
        let packed = data.split_off(..width * GROUP / 8)?;
        for bit in (0..GROUP).map(|item| item * width) {
            plane.push(match width {
                0 => 0,
                8 => packed[bit / 8],
                _ => {
                    let escape = (1 << width) - 1;
                    let shift = if width == 1 { bit % 8 } else { 8 - width - bit % 8 };
                    let value = (packed[bit / 8] >> shift) & escape;
                    if value == escape {
                        *data.split_off_first()?
                    } else {
                        value
                    }
                }
            });
        }
    }
    Some(plane)
}
