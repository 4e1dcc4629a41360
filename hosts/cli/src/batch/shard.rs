//! `--shard I/N`.

use std::str::FromStr;

/// Rows are dealt out in turn, so that each shard gets some of every part of the table, and new rows at the end move
/// no others.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn of<T>(self, rows: &[T]) -> Vec<&T> {
        rows.iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(number, count): (&str, &str)| Some((number.trim().parse().ok()?, count.trim().parse().ok()?));
        match text.split_once('/').and_then(parse) {
            None | Some((_, 0)) => Err("give a shard's number and how many there are, such as 2/8".into()),
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            Some((_, count)) => Err(format!(
                "shards count from 1, so these are 1/{count} to {count}/{count}"
            )),
        }
    }
}
