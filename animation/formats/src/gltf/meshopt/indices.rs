//! Index data: triangles coded against recent edges and vertices, or a plain sequence of differences.

use super::unzigzag;

/// The sixteen latest items, newest first.
struct Recent<T>([T; 16]);

impl<T> Recent<T> {
    fn push(&mut self, item: T) {
        self.0.rotate_right(1);
        self.0[0] = item;
    }
}

struct Triangles<'a> {
    data: &'a [u8],
    edges: Recent<[u32; 2]>,
    vertices: Recent<u32>,
    /// The lowest index not yet used.
    unused: u32,
    /// The last index that was spelled out.
    spelled: u32,
}

pub(super) fn decode_triangles(stream: &[u8], count: usize) -> Option<Vec<u32>> {
    let (&header @ (0xE0 | 0xE1), body) = stream.split_first()? else {
        return None;
    };
    let (body, table) = body.split_last_chunk::<16>()?;
    let (codes, data) = body.split_at_checked(count / 3)?;
    let mut state = Triangles {
        data,
        edges: Recent([[0; 2]; 16]),
        vertices: Recent([0; 16]),
        unused: 0,
        spelled: 0,
    };
    let mut indices = Vec::with_capacity(count);
    for &code in codes {
        let [a, b, c] = match code {
            ..0xF0 => state.on_recent_edge(code, header == 0xE1)?,
            0xF0..0xFE => state.on_no_edge(false, table[usize::from(code & 15)])?,
            _ => {
                let others = *state.data.split_off_first()?;
                state.unused = if others == 0 { 0 } else { state.unused };
                state.on_no_edge(code == 0xFF, others)?
            }
        };
        state.edges.push([c, b]);
        state.edges.push([a, c]);
        indices.extend([a, b, c]);
    }
    (state.data.is_empty() && indices.len() == count).then_some(indices)
}

impl Triangles<'_> {
    fn fresh(&mut self) -> u32 {
        self.unused += 1;
        self.unused - 1
    }

    fn step(&mut self, difference: u32) -> u32 {
        self.spelled = self.spelled.wrapping_add(difference);
        self.spelled
    }

    fn spelled_out(&mut self) -> Option<u32> {
        varint(&mut self.data).map(|difference| self.step(unzigzag(difference)))
    }

    fn on_recent_edge(&mut self, code: u8, has_steps: bool) -> Option<[u32; 3]> {
        let [a, b] = self.edges.0[usize::from(code >> 4)];
        let c = match code & 15 {
            0 => self.fresh(),
            13 if has_steps => self.step(u32::MAX),
            14 if has_steps => self.step(1),
            15 => self.spelled_out()?,
            age => return Some([a, b, self.vertices.0[usize::from(age)]]),
        };
        self.vertices.push(c);
        Some([a, b, c])
    }

    fn on_no_edge(&mut self, first_is_spelled: bool, others: u8) -> Option<[u32; 3]> {
        let codes = [if first_is_spelled { 15 } else { 0 }, others >> 4, others & 15];
        let mut corners = [0; 3];
        for (corner, code) in corners.iter_mut().zip(codes) {
            *corner = match code {
                0 => self.fresh(),
                15 => self.spelled_out()?,
                age => self.vertices.0[usize::from(age - 1)],
            };
        }
        for (&corner, _) in corners.iter().zip(codes).filter(|(_, code)| matches!(code, 0 | 15)) {
            self.vertices.push(corner);
        }
        self.edges.push([corners[1], corners[0]]);
        Some(corners)
    }
}

pub(super) fn decode_sequence(stream: &[u8], count: usize) -> Option<Vec<u32>> {
    let (0xD0 | 0xD1, mut data) = stream.split_first()? else {
        return None;
    };
    let mut baselines = [0_u32; 2];
    let next = |_| {
        let code = varint(&mut data)?;
        let baseline = &mut baselines[(code & 1) as usize];
        *baseline = baseline.wrapping_add(unzigzag(code >> 1));
        Some(*baseline)
    };
    (0..count).map(next).collect()
}

/// Seven bits a byte, lowest first.
fn varint(data: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let byte = *data.split_off_first()?;
        value |= u32::from(byte & 127) << shift;
        if byte < 128 {
            break;
        }
    }
    Some(value)
}
