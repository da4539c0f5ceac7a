//! Brings a folder up to date, wholly or not at all.
//!
//! New texts go to a staging folder first. Only renames touch the folder itself, and a failure
//! undoes them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Component, Path, PathBuf},
};

use serde::Deserialize;
use serde_json::json;

use crate::Error;

/// A folder of results, with an index file that says which of its files are scivia's to replace.
pub struct Folder<'a> {
    path: &'a Path,
    index: &'a str,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path, index: &'a str) -> Self {
        Self { path, index }
    }

    /// Refuses, before long work, a folder in which these files could not be written.
    pub fn check(&self, files: &[&str]) -> Result<(), Error> {
        let ours = written_before(self.path, self.index)?;
        let mut foreign =
            files.iter().filter(|file| !ours.contains(**file)).map(|file| self.path.join(file));
        if let Some(obstacle) = foreign.find(|path| is_present(path)) {
            return Err(Error::InTheWay(obstacle));
        }
        let mut created = Created::default();
        created.folders_above(&self.path.join(self.index))?;
        tempfile::tempfile_in(self.path).map(drop).map_err(Error::io("write in", self.path))
    }

    /// Makes `texts` its results, and gives the paths of all that it then holds of scivia's.
    pub fn write(&self, mut texts: BTreeMap<String, String>) -> Result<Vec<String>, Error> {
        let generator = concat!("scivia ", env!("CARGO_PKG_VERSION"));
        let claim = json!({ "generator": generator, "files": Vec::from_iter(texts.keys()) });
        texts.insert(self.index.to_owned(), format!("{claim:#}\n"));
        write(self.path, self.index, &texts)?;
        Ok(texts.into_keys().collect())
    }
}

/// `texts` includes the manifest, whose name is `index`.
pub(super) fn write(
    folder: &Path,
    index: &str,
    texts: &BTreeMap<String, String>,
) -> Result<(), Error> {
    let ours = written_before(folder, index)?;
    let stale = ours.iter().filter(|path| !texts.contains_key(*path));
    let stale: Vec<_> = stale.map(|path| folder.join(path)).filter(|path| path.is_file()).collect();
    let mut changed = Vec::new();
    for (path, text) in texts {
        let target = folder.join(path);
        // A file that is already right keeps its date, so that `make` has nothing to do.
        if target.is_file() && fs::read(&target).is_ok_and(|old| old == text.as_bytes()) {
            continue;
        }
        if target.is_dir() || (is_present(&target) && !ours.contains(path)) {
            return Err(Error::InTheWay(target));
        }
        changed.push((target, text));
    }
    // If the process is killed midway, the old manifest still says which files are ours.
    changed.sort_by_key(|(target, _)| target.ends_with(index));

    let mut created = Created::default();
    for (target, _) in &changed {
        created.folders_above(target)?;
    }
    let staging = tempfile::Builder::new().prefix(".scivia-").tempdir_in(folder);
    let staging = staging.map_err(Error::io("write in", folder))?;
    let staged = |kind, index| staging.path().join(format!("{kind}-{index}"));
    let mut renames: Vec<_> =
        stale.into_iter().enumerate().map(|(index, path)| (path, staged("stale", index))).collect();
    for (index, (target, text)) in changed.into_iter().enumerate() {
        fs::write(staged("new", index), text).map_err(Error::io("write", &target))?;
        if is_present(&target) {
            renames.push((target.clone(), staged("old", index)));
        }
        renames.push((staged("new", index), target));
    }
    rename_all(&renames, staging.path())?;
    created.keep();
    Ok(())
}

/// The files that the folder's manifest claims, and the manifest itself.
fn written_before(folder: &Path, index: &str) -> Result<BTreeSet<String>, Error> {
    /// The part of a manifest that every version writes.
    #[derive(Deserialize)]
    struct Claim {
        generator: String,
        files: BTreeSet<String>,
    }

    let path = folder.join(index);
    if !path.is_file() {
        return Ok(BTreeSet::new());
    }
    match serde_json::from_slice(&fs::read(&path).map_err(Error::io("read", &path))?) {
        Ok(Claim { generator, mut files })
            if generator.starts_with("scivia ") && files.iter().all(|file| stays_inside(file)) =>
        {
            files.insert(index.to_owned());
            Ok(files)
        }
        _ => Err(Error::InTheWay(path)),
    }
}

fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Counts a broken symbolic link too.
fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn rename_all(renames: &[(PathBuf, PathBuf)], staging: &Path) -> Result<(), Error> {
    for (done, (from, to)) in renames.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            for (from, to) in renames[..done].iter().rev() {
                fs::rename(to, from).map_err(Error::io("restore", from))?;
            }
            return Err(Error::io("replace", if to.starts_with(staging) { from } else { to })(
                error,
            ));
        }
    }
    Ok(())
}

/// Folders made on the way, which go again unless they are kept.
#[derive(Default)]
struct Created(Vec<PathBuf>);

impl Created {
    fn folders_above(&mut self, file: &Path) -> Result<(), Error> {
        let above: Vec<_> = file.ancestors().skip(1).collect();
        for folder in above.into_iter().rev() {
            if folder.as_os_str().is_empty() || folder.is_dir() {
                continue;
            }
            match fs::create_dir(folder) {
                Ok(()) => self.0.push(folder.to_owned()),
                // Another run made it just now.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists && folder.is_dir() => {}
                Err(error) => return Err(Error::io("create the folder", folder)(error)),
            }
        }
        Ok(())
    }

    fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for Created {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            // The error that brought us here matters more than an empty folder.
            let _ = fs::remove_dir(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        for name in ["target", "new"] {
            fs::write(path(name), name).unwrap();
        }
        let renames = [("target", "old"), ("new", "target"), ("absent", "other")];
        rename_all(&renames.map(|(from, to)| (path(from), path(to))), &path("staging"))
            .unwrap_err();
        assert_eq!(fs::read_to_string(path("target")).unwrap(), "target");
        assert!(!path("old").exists());
    }
}
