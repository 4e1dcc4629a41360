//! NumPy's `.npy` files of floats.

use crate::hub::is_lfs_pointer;

const MAGIC: &[u8] = b"\x93NUMPY";

/// The shape, and the values in row-major order. Every value is finite. The error follows the file's name.
pub fn read(bytes: &[u8]) -> Result<(Vec<usize>, Vec<f32>), String> {
    if is_lfs_pointer(bytes) {
        return Err("it is a Git LFS pointer, not the array itself. Run `git lfs pull` in its folder".into());
    }
    let (header, data) = split(bytes).ok_or("it is not a NumPy array. Save it with `numpy.save`")?;
    let header: String = String::from_utf8_lossy(header)
        .replace('"', "'")
        .split_whitespace()
        .collect();
    let between = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
    let lengths = between("'shape':(", ')')
        .ok_or("its header gives no shape")?
        .split_terminator(',');
    let shape: Vec<usize> = lengths
        .map(str::parse)
        .collect::<Result<_, _>>()
        .map_err(|_| "its shape is damaged")?;
    let (size, values) = match between("'descr':'", '\'').unwrap_or("unknown") {
        "<f2" => (2, convert(data, |it| half::f16::from_le_bytes(it).to_f32())),
        "<f4" => (4, convert(data, f32::from_le_bytes)),
        ">f4" => (4, convert(data, f32::from_be_bytes)),
        "<f8" => (8, convert(data, |it| f64::from_le_bytes(it) as f32)),
        ">f8" => (8, convert(data, |it| f64::from_be_bytes(it) as f32)),
        other => return Err(format!("its type is `{other}`. Save it as float32")),
    };
    if shape
        .iter()
        .try_fold(size, |bytes: usize, &length| bytes.checked_mul(length))
        != Some(data.len())
    {
        return Err(format!(
            "its {} bytes of data do not fill its shape, {shape:?}. It may be cut short",
            data.len()
        ));
    }
    if let Some(index) = values.iter().position(|value| !value.is_finite()) {
        return Err(format!("value {index} is not a finite number"));
    }
    if !header.contains("'fortran_order':True") {
        return Ok((shape, values));
    }
    let stored = |flat| {
        shape
            .iter()
            .rev()
            .fold((0, flat), |(at, rest), size| (at * size + rest % size, rest / size))
            .0
    };
    let values = (0..values.len()).map(|flat| values[stored(flat)]).collect();
    Ok((shape, values))
}

/// A float32 file.
pub fn write(shape: &[usize], values: &[f32]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}")
    );
    [
        MAGIC,
        &[1, 0],
        &(header.len() as u16).to_le_bytes(),
        header.as_bytes(),
        bytemuck::cast_slice(values),
    ]
    .concat()
}

fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match *bytes.strip_prefix(MAGIC)? {
        [1, _, low, high, ref rest @ ..] | [2 | 3, _, low, high, 0, 0, ref rest @ ..] => {
            rest.split_at_checked(u16::from_le_bytes([low, high]).into())
        }
        _ => None,
    }
}

fn convert<const SIZE: usize>(data: &[u8], number: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    data.as_chunks().0.iter().copied().map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_turned_into_rows_and_every_cut_is_refused() {
        let mut bytes = write(&[2, 3], &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
        let at = bytes.windows(5).position(|word| word == b"False").unwrap();
        bytes[at..at + 5].copy_from_slice(b"True ");
        assert_eq!(read(&bytes).unwrap(), (vec![2, 3], vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
        assert!((0..bytes.len()).all(|length| read(&bytes[..length]).is_err()));
        assert!(
            read(&write(&[1], &[f32::NAN]))
                .unwrap_err()
                .contains("not a finite number")
        );
    }
}
