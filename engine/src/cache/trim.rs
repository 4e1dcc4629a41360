//! Holding the cache to a size, by removing what has gone unused for longest.
//!
//! It takes no lock. A running job treats whatever goes missing as a miss, and makes it again.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use super::disk::{Disk, Shelf};
use super::inventory::{Amount, Item, Role};
use super::{Cache, Entry, History};
use crate::digest::Digest;
use crate::{Result, encoding};

/// Far longer than any write takes, with room for the clocks of machines that share the folder to differ.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

impl Cache {
    /// Removes abandoned files, and then the least recently used until the rest fit in `max_bytes`.
    /// Gives what it removed. Files that are being written stay, and so does any that is used meanwhile.
    pub fn trim(&self, max_bytes: u64) -> Result<Amount> {
        let Some(disk) = &self.disk else {
            return Ok(Amount::default());
        };
        let is_waste = |item: &Item| match item.role {
            Role::Stored(..) => false,
            Role::Temporary => item.modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER),
        };
        let (waste, rest): (Vec<Item>, Vec<Item>) = disk.items()?.into_iter().partition(is_waste);
        let mut sweep = Sweep::default();
        for item in &waste {
            sweep.remove(item);
        }
        let mut bytes: u64 = rest.iter().map(|item| item.amount.bytes).sum();
        if bytes > max_bytes {
            for item in by_last_use(disk, &rest) {
                if bytes > max_bytes && sweep.remove(item) {
                    bytes -= item.amount.bytes;
                }
            }
        }
        sweep.finish()
    }
}

/// Oldest first. A hit reads as little as it can, so a file counts as used whenever one that leads to it was.
fn by_last_use<'a>(disk: &Disk, items: &'a [Item]) -> Vec<&'a Item> {
    let stored = items.iter().filter_map(|item| match item.role {
        Role::Stored(shelf, name) => Some(((shelf, name), item)),
        _ => None,
    });
    let mut unvisited: HashMap<(Shelf, Digest), &Item> = stored.collect();
    let mut roots: Vec<_> = unvisited.iter().map(|(&file, item)| (item.modified, file)).collect();
    roots.sort_by_key(|&(modified, (shelf, _))| (modified, shelf));
    let mut newest_first = Vec::with_capacity(roots.len());
    for (_, root) in roots.into_iter().rev() {
        visit(disk, root, &mut unvisited, &mut newest_first);
    }
    newest_first.reverse();
    newest_first
}

/// Lists what `root` leads to, the most useful first: records, which are small, and then the latest values, each
/// after the parts that it cannot do without.
fn visit<'a>(
    disk: &Disk,
    root: (Shelf, Digest),
    unvisited: &mut HashMap<(Shelf, Digest), &'a Item>,
    order: &mut Vec<&'a Item>,
) {
    let mut pending = vec![(root, false)];
    let mut found = Vec::new();
    while let Some((file, is_part)) = pending.pop() {
        if let Some(item) = unvisited.remove(&file) {
            found.push((file.0, is_part, item));
            let leads = leads(disk, file).unwrap_or_default();
            pending.extend(leads.into_iter().map(|lead| (lead, file.0 == Shelf::Values)));
        }
    }
    found.sort_by_key(|&(shelf, is_part, item)| (shelf, is_part, item.modified));
    order.extend(found.into_iter().rev().map(|(.., item)| item));
}

/// `None` for a file that is damaged or gone.
fn leads(disk: &Disk, (shelf, name): (Shelf, Digest)) -> Option<Vec<(Shelf, Digest)>> {
    let values = |digests: &[Digest]| {
        digests
            .iter()
            .map(|&digest| (Shelf::Values, digest))
            .collect::<Vec<_>>()
    };
    Some(match shelf {
        Shelf::Values => values(&disk.peek_parts(name)?),
        Shelf::Entries => {
            let entries: Vec<Entry> = encoding::take(&mut &disk.peek_record(shelf, name)?[..]).ok()?;
            entries.iter().flat_map(|entry| values(&entry.outputs)).collect()
        }
        Shelf::Histories => {
            let history = History::from(disk.peek_record(shelf, name)?);
            let uses = |key, outputs: &[Digest]| values(outputs).into_iter().chain([(Shelf::Entries, key)]);
            history
                .records()
                .flat_map(|(_, it)| uses(it.key(), &it.entry().unwrap_or_default().outputs))
                .collect()
        }
        Shelf::Intermediates | Shelf::Activity => Vec::new(),
    })
}

#[derive(Default)]
struct Sweep<'a> {
    removed: Vec<&'a Item>,
    fault: Option<String>,
}

impl<'a> Sweep<'a> {
    /// Whether the file is now gone.
    fn remove(&mut self, item: &'a Item) -> bool {
        let modified: io::Result<SystemTime> = fs::symlink_metadata(&item.path).and_then(|it| it.modified());
        if modified.is_ok_and(|now| now != item.modified) {
            return false;
        }
        match fs::remove_file(&item.path) {
            Ok(()) => self.removed.push(item),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                self.fault
                    .get_or_insert(format!("cannot remove {}: {error}", item.path.display()));
                return false;
            }
        }
        true
    }

    fn finish(self) -> Result<Amount> {
        // A group, its shelf and the folder of shelves, deepest first. Only an empty folder can be removed this way.
        let folders: BTreeSet<_> = self
            .removed
            .iter()
            .flat_map(|it| it.path.ancestors().skip(1).take(3))
            .collect();
        for folder in folders.into_iter().rev() {
            fs::remove_dir(folder).ok();
        }
        self.fault.map_or_else(
            || Ok(self.removed.iter().map(|item| &item.amount).collect()),
            |it| Err(it.into()),
        )
    }
}
