//! Compact forms of normals, rotations, floats and colours, expanded in place after decoding.

use glam::{Vec3, Vec4};

pub(super) fn apply(filter: &str, bytes: &mut [u8], stride: usize) -> Option<()> {
    match (filter, stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => map_elements(bytes, stride, octahedral),
        ("QUATERNION", 8) => map_elements(bytes, stride, quaternion),
        ("COLOR", 4 | 8) => map_elements(bytes, stride, color),
        ("EXPONENTIAL", _) => {
            for word in bytes.as_chunks_mut::<4>().0 {
                let packed = i32::from_le_bytes(*word);
                *word = (((packed << 8) >> 8) as f32 * 2_f32.powi(packed >> 24)).to_le_bytes();
            }
        }
        _ => return None,
    }
    Some(())
}

/// `expand` gets four signed components, and the largest value that one can hold.
fn map_elements(bytes: &mut [u8], stride: usize, expand: fn([i32; 4], i32) -> Vec4) {
    let size = stride / 4;
    for element in bytes.chunks_exact_mut(stride) {
        let component = |at: usize| match size {
            1 => i32::from(element[at].cast_signed()),
            _ => i32::from(i16::from_le_bytes([element[2 * at], element[2 * at + 1]])),
        };
        let expanded = expand(std::array::from_fn(component), (1 << (8 * size - 1)) - 1).round();
        for (place, value) in element.chunks_exact_mut(size).zip(expanded.to_array()) {
            place.copy_from_slice(&(value as i32).to_le_bytes()[..size]);
        }
    }
}

fn octahedral(components: [i32; 4], most: i32) -> Vec4 {
    let [x, y, one, kept] = components.map(|component| component as f32);
    let z = one - x.abs() - y.abs();
    let unfold = |value: f32| value + z.min(0.0) * if value >= 0.0 { 1.0 } else { -1.0 };
    (Vec3::new(unfold(x), unfold(y), z).normalize_or_zero() * most as f32).extend(kept)
}

/// The three smallest components, and which one is left out.
fn quaternion([x, y, z, last]: [i32; 4], most: i32) -> Vec4 {
    let small = Vec3::new(x as f32, y as f32, z as f32) * std::f32::consts::FRAC_1_SQRT_2 / (last | 3) as f32;
    let mut components = [
        (1.0 - small.length_squared()).max(0.0).sqrt(),
        small.x,
        small.y,
        small.z,
    ];
    components.rotate_right((last & 3) as usize);
    Vec4::from(components) * most as f32
}

/// YCoCg, with the precision marked by the highest set bit of the alpha.
fn color([luma, orange, green, alpha]: [i32; 4], most: i32) -> Vec4 {
    let full = 2 * most + 1;
    let luma = luma & full;
    let alpha = alpha & full;
    let one = (2 << alpha.max(1).ilog2()) - 1;
    let channels = [
        luma + orange - green,
        luma + green,
        luma - orange - green,
        ((alpha << 1) & one) | (alpha & 1),
    ];
    Vec4::from(channels.map(|channel| channel as f32)) * full as f32 / one as f32
}
