//! Saving a graph, and the values that a host supplied to it.

use super::editing::{node_in, set_field};
use super::file::Supplied;
use super::{GraphFile, folder_of};
use crate::digest::Digest;
use crate::{Registry, Result, write_atomically};

impl GraphFile {
    /// Writes the graph. Supplied values go first, each to a file beside it that its node then names, so that the
    /// graph also runs without the host.
    pub fn save(&mut self, registry: &Registry) -> Result<()> {
        for (name, supplied) in self.supplied.clone() {
            self.save_supplied(&name, &supplied, registry)?;
        }
        Ok(write_atomically(self.path(), &self.text.encode())?)
    }

    /// Writes a file that belongs to `node` beside the graph, and gives the name by which the graph refers to it. The
    /// name holds a hash of the content, so it never replaces a file that another graph or an older version names.
    pub fn keep(&self, node: &str, extension: &str, bytes: &[u8]) -> Result<String> {
        let word = |text: &str| -> String {
            let letters: String = text
                .chars()
                .map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' })
                .collect();
            // Programs take a leading dash for an option.
            letters[..letters.floor_char_boundary(80)]
                .trim_start_matches('-')
                .into()
        };
        let stem = self.path().file_stem().unwrap_or_default().to_string_lossy();
        let stem = Some(word(&stem))
            .filter(|stem| !stem.is_empty())
            .unwrap_or("graph".into());
        let name = format!(
            "{stem}.{}.{}.{extension}",
            word(node),
            &Digest::of(bytes).to_string()[..12]
        );
        let path = folder_of(self.path()).join(&name);
        // The name can be foreseen, so a link may lie in wait under it.
        if path.is_symlink() && !(path.is_file() && std::fs::read(&path).is_ok_and(|there| there == bytes)) {
            return Err(format!(
                "cannot write {}: it is a link to another file; remove it",
                path.display()
            )
            .into());
        }
        write_atomically(&path, bytes)?;
        Ok(name)
    }

    fn save_supplied(&mut self, name: &str, supplied: &Supplied, registry: &Registry) -> Result<()> {
        let mut node_type = None;
        self.clone().edit(|nodes| {
            node_type = node_in(nodes, name)?
                .get("type")
                .and_then(|it| registry.get(it.as_str()?));
            Ok(())
        })?;
        let saver = node_type
            .and_then(|it| it.saver.as_ref())
            .ok_or(format!("node `{name}` cannot save a value"))?;
        let file_name = self.keep(name, &saver.extension, &(saver.serialise)(&supplied.value.value)?)?;
        self.edit(|nodes| {
            let node = node_in(nodes, name)?;
            // The other parameters described the file that the node read before.
            for key in node_type
                .iter()
                .flat_map(|it| it.keys())
                .filter(|&key| key != saver.param)
            {
                node.remove(key);
            }
            set_field(node, &saver.param, file_name.into());
            Ok(())
        })
    }
}
