//! The graph file, which is the only store. Each edit is saved at once, on top of whatever the file then holds.

use std::path::PathBuf;

use kinegraph_engine::{FolderLock, GraphFile, Registry, Result};

pub(crate) struct Document {
    pub file: GraphFile,
    pub registry: Registry,
    is_saved: bool,
    /// The texts before each edit, and those that undoing left.
    earlier: Vec<String>,
    later: Vec<String>,
}

impl Document {
    pub fn new(file: GraphFile, is_saved: bool, registry: Registry) -> Self {
        Self {
            file,
            registry,
            is_saved,
            earlier: Vec::new(),
            later: Vec::new(),
        }
    }

    pub fn name(&self) -> Option<String> {
        let name = self.file.path().file_name().filter(|_| self.is_saved);
        name.map(|name| name.to_string_lossy().into())
    }

    pub fn can_undo_and_redo(&self) -> [bool; 2] {
        [!self.earlier.is_empty(), !self.later.is_empty()]
    }

    /// Takes in an edit from outside, and says whether there was one. Undoing would lose it, so the history ends there.
    pub fn reload(&mut self) -> Result<bool> {
        if !self.is_saved || !self.file.path().exists() {
            return Ok(false);
        }
        let saved = GraphFile::open(self.file.path())?;
        let has_changed = saved.text() != self.file.text();
        if has_changed {
            self.file.set_text(saved.text());
            self.earlier.clear();
            self.later.clear();
        }
        Ok(has_changed)
    }

    /// Makes a change and saves it. If it fails, or would leave a sound graph unsound, nothing has changed.
    pub fn edit(&mut self, change: impl Fn(&mut GraphFile, &Registry) -> Result<()>) -> Result<()> {
        self.reload()?;
        let mut edited = self.file.clone();
        if !self.is_saved {
            edited.set_path(self.free_path());
        }
        change(&mut edited, &self.registry)?;
        if let Err(invalid) = edited.compile(&self.registry, &[])
            && self.file.compile(&self.registry, &[]).is_ok()
        {
            let first = invalid.diagnostics.first();
            return Err(first.map_or("the graph would not be valid".into(), |it| it.message.clone().into()));
        }
        let before = self.file.text().to_owned();
        let has_changed = edited.text() != before;
        if has_changed || !self.is_saved {
            self.save(edited)?;
        }
        if has_changed {
            self.earlier.push(before);
            self.later.clear();
        }
        Ok(())
    }

    /// A change that only chooses what to look at leaves an unsaved graph unsaved.
    pub fn browse(&mut self, change: impl Fn(&mut GraphFile, &Registry) -> Result<()>) -> Result<()> {
        match self.is_saved {
            true => self.edit(change),
            false => change(&mut self.file, &self.registry),
        }
    }

    /// Undoes the last edit, or with `is_redo` the last undoing.
    pub fn undo(&mut self, is_redo: bool) -> Result<()> {
        if self.reload()? {
            return Err("the file was edited elsewhere, so there is nothing to undo".into());
        }
        let Some(text) = if is_redo { &self.later } else { &self.earlier }.last() else {
            return Ok(());
        };
        let now = self.file.text().to_owned();
        let mut restored = self.file.clone();
        restored.set_text(text);
        self.save(restored)?;
        let (from, to) = match is_redo {
            true => (&mut self.later, &mut self.earlier),
            false => (&mut self.earlier, &mut self.later),
        };
        from.pop();
        to.push(now);
        Ok(())
    }

    fn save(&mut self, mut edited: GraphFile) -> Result<()> {
        let _turn = FolderLock::around(edited.path());
        // Locking a beat takes a while, and the file may have been saved meanwhile.
        if self.reload()? || !self.is_saved && edited.path().exists() {
            return Err("the file was saved elsewhere just now, so this edit was not made. Make it again".into());
        }
        edited.save(&self.registry)?;
        self.file = edited;
        self.is_saved = true;
        Ok(())
    }

    /// The name that it was given, unless that is hidden or taken. Then `shot.toml`, or a later one.
    fn free_path(&self) -> PathBuf {
        let given = self.file.path();
        let is_named = given
            .file_name()
            .is_some_and(|it| !it.to_string_lossy().starts_with('.'));
        let numbers = std::iter::once(String::new()).chain((2..).map(|number: u32| number.to_string()));
        let usual = numbers.map(|number| given.with_file_name(format!("shot{number}.toml")));
        let mut paths = is_named.then(|| given.to_owned()).into_iter().chain(usual);
        paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const GRAPH: &str = "format = 1\n\n# Mine.\n[nodes.say]\ntype = \"Prompt\"\ntext = \"walk\" # Slowly?\n";

    fn opened(folder: &tempfile::TempDir) -> (Document, PathBuf) {
        let path = folder.path().join("mine.toml");
        fs::write(&path, GRAPH).unwrap();
        let file = GraphFile::open(&path).unwrap();
        (Document::new(file, true, kinegraph_standard::registry()), path)
    }

    #[test]
    fn an_edit_changes_one_line_and_is_undone_and_redone() {
        let folder = tempfile::tempdir().unwrap();
        let (mut document, path) = opened(&folder);
        document.edit(|file, _| file.set("say", "text", "run")).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), GRAPH.replace("walk", "run"));
        document.undo(false).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), GRAPH);
        document.undo(true).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), GRAPH.replace("walk", "run"));
        assert!(document.edit(|file, _| file.set("say", "seconds", -1)).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), GRAPH.replace("walk", "run"));
    }

    #[test]
    fn an_outside_edit_survives_edits_and_undoing() {
        let folder = tempfile::tempdir().unwrap();
        let (mut document, path) = opened(&folder);
        let append = |line: &str| fs::write(&path, fs::read_to_string(&path).unwrap() + line).unwrap();
        append("# One.\n");
        document.edit(|file, _| file.set("say", "text", "run")).unwrap();
        append("# Two.\n");
        assert!(document.undo(false).is_err());
        let meanwhile = |file: &mut GraphFile, _: &Registry| {
            append("# Three.\n");
            file.set("say", "text", "jump")
        };
        assert!(document.edit(meanwhile).is_err());
        let wanted = GRAPH.replace("walk", "run") + "# One.\n# Two.\n# Three.\n";
        assert_eq!(fs::read_to_string(&path).unwrap(), wanted);
    }

    #[test]
    fn a_new_shot_takes_no_name_that_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("shot.toml"), "theirs").unwrap();
        let file = GraphFile::from_text(folder.path().join(".unsaved.toml"), GRAPH);
        let mut document = Document::new(file, false, kinegraph_standard::registry());
        document.edit(|file, _| file.set("say", "text", "run")).unwrap();
        assert_eq!(document.name().unwrap(), "shot2.toml");
        assert_eq!(fs::read_to_string(folder.path().join("shot.toml")).unwrap(), "theirs");
    }
}
