//! The graphs. A node's value is its own number plus the values of its inputs, so any edit reaches the end.

pub struct Shape {
    pub name: String,
    /// Each node's inputs, which come before it. The last node depends on all.
    pub inputs: Vec<Vec<usize>>,
}

impl Shape {
    /// Chains of a hundred, joined ten at a time.
    pub fn shots(count: usize) -> Self {
        let mut inputs = Vec::new();
        let mut ends: Vec<usize> = (0..count).map(|_| push_chain(&mut inputs, 100)).collect();
        while ends.len() > 1 {
            let joined = inputs.len();
            inputs.extend(ends.chunks(10).map(<[usize]>::to_vec));
            ends = (joined..inputs.len()).collect();
        }
        Self {
            name: format!("{count} shots of 100 nodes"),
            inputs,
        }
    }

    pub fn chain(length: usize) -> Self {
        let mut inputs = Vec::new();
        push_chain(&mut inputs, length);
        Self {
            name: format!("One chain of {length}"),
            inputs,
        }
    }
}

/// Gives its last node.
fn push_chain(inputs: &mut Vec<Vec<usize>>, length: usize) -> usize {
    let first = inputs.len();
    inputs.push(Vec::new());
    inputs.extend((first..first + length - 1).map(|previous| vec![previous]));
    inputs.len() - 1
}
