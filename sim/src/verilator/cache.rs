//! Keeps build products under a hash of all that went into them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, path};

use sha2::{Digest, Sha256};

use super::ModelError;

pub(super) struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The folder in `SCIVIA_CACHE`, or else `scivia` in the user's cache.
    pub fn open() -> Result<Self, ModelError> {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let root = variable("SCIVIA_CACHE").or_else(|| Some(user()?.join("scivia")));
        Self::at(&root.ok_or(ModelError::NoCache)?)
    }

    fn at(root: &Path) -> Result<Self, ModelError> {
        fs::create_dir_all(root).map_err(ModelError::at(root))?;
        Ok(Self { root: path::absolute(root).map_err(ModelError::at(root))? })
    }

    /// The folder that `fill` makes from `inputs`. Of all threads and processes that ask for it,
    /// one fills it and the others wait; it appears whole or not at all.
    pub fn entry<'a, E: From<ModelError>>(
        &self,
        label: &str,
        inputs: impl IntoIterator<Item = &'a str>,
        fill: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<PathBuf, E> {
        let entry = self.root.join(format!("{label}-{}", key(inputs)));
        if entry.exists() {
            return Ok(entry);
        }
        let lock_path = entry.with_extension("lock");
        let lock = File::create(&lock_path).map_err(ModelError::at(&lock_path))?;
        lock.lock().map_err(ModelError::at(&lock_path))?;
        if !entry.exists() {
            let draft = tempfile::tempdir_in(&self.root).map_err(ModelError::at(&self.root))?;
            fill(draft.path())?;
            fs::rename(draft.path(), &entry).map_err(ModelError::at(&entry))?;
        }
        Ok(entry)
    }
}

/// The cache's folder that holds these files, by name. `version` must change whenever they do.
pub fn unpack(label: &str, version: &str, files: &[(&str, &[u8])]) -> Result<PathBuf, ModelError> {
    Cache::open()?.entry(label, [version], |folder| {
        files.iter().try_for_each(|(name, bytes)| {
            fs::write(folder.join(name), bytes).map_err(ModelError::at(folder))
        })
    })
}

/// The text that `make` works out from `inputs`, unless the cache holds it.
pub fn remember<E: From<ModelError>>(
    label: &str,
    inputs: &[&str],
    make: impl FnOnce() -> Result<String, E>,
) -> Result<String, E> {
    let entry = Cache::open()?.entry(label, inputs.iter().copied(), |folder| {
        Ok::<_, E>(fs::write(folder.join(label), make()?).map_err(ModelError::at(folder))?)
    })?;
    Ok(fs::read_to_string(entry.join(label)).map_err(ModelError::at(&entry))?)
}

fn key<'a>(inputs: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new();
    for input in inputs {
        hash.update((input.len() as u64).to_le_bytes());
        hash.update(input);
    }
    hash.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;

    #[test]
    fn concurrent_builders_share_one_build() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let (builds, start) = (AtomicUsize::new(0), Barrier::new(8));
        let fill = |draft: &Path| {
            builds.fetch_add(1, Ordering::SeqCst);
            fs::write(draft.join("product"), "made").map_err(ModelError::at(draft))
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    assert!(cache.entry("x", ["same"], fill).unwrap().join("product").exists());
                });
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn failed_build_is_tried_again() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        for _ in 0..2 {
            assert!(cache.entry("x", ["same"], |_| Err(ModelError::NoCache)).is_err());
        }
    }

    #[test]
    fn key_sees_where_inputs_divide() {
        assert_ne!(key(["ab", "c"]), key(["a", "bc"]));
    }
}
