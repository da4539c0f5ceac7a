//! Records instances in an FST file.

use std::cell::Cell;
use std::ffi::CString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use super::model::World;
use super::{Build, Fault, Instance, Model, ModelError};

/// An FST file with every signal of some instances of models built as
/// [`Build::Waves`]. It is complete once it and they are dropped.
pub struct Wave {
    world: Arc<World>,
    path: CString,
    started: Cell<bool>,
}

impl Wave {
    /// `model` is any of those that it will record.
    ///
    /// # Panics
    /// If it is of another build.
    pub fn create(model: &Model, path: &Path) -> Result<Self, ModelError> {
        assert!(model.build == Build::Waves, "`{}` was not built for waves", model.name());
        // Verilator does not report a file that it cannot open.
        File::create(path).map_err(ModelError::at(path))?;
        let path = CString::new(path.as_os_str().as_bytes()).expect("the system accepted the path");
        Ok(Self { world: Arc::new(World::new(model, true)), path, started: Cell::new(false) })
    }

    /// Like [`Model::instance`]; its signals appear under `name`.
    ///
    /// # Panics
    /// After the first sample, for a model of another build, or if `name` holds a null character.
    pub fn instance(&self, model: &Model, name: &str, seed: u64) -> Instance {
        assert!(!self.started.get(), "instances must join a wave before its first sample");
        assert!(model.build == Build::Waves, "`{}` was not built for waves", model.name());
        let name = CString::new(name).expect("a name without nulls");
        Instance::new(model, self.world.clone(), &name, seed)
    }

    /// Records half a cycle. Call it when all instances have settled, and again when all have ticked.
    pub fn sample(&self) -> Result<(), Fault> {
        self.started.set(true);
        // SAFETY: the path outlives the call.
        self.world.call(|world| unsafe { (self.world.shim.sample)(world, self.path.as_ptr()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rtl;

    /// The header of an FST file counts its signals at this offset.
    const SIGNALS: usize = 49;

    #[test]
    fn one_file_holds_the_instances_of_several_modules() {
        let modules = [
            (
                "a.v",
                "module t_a (input clk, output reg q); always @(posedge clk) q <= !q; endmodule",
            ),
            (
                "b.v",
                "module t_b (input clk, input d, output e, output f); assign {e, f} = {d, !d}; endmodule",
            ),
        ];
        let (rtl, folder) = (Rtl::from_files("t", modules), tempfile::tempdir().unwrap());
        let signals = |modules: &[&str]| {
            let path = folder.path().join("wave.fst");
            let models = modules.iter().map(|module| rtl.build(module, Build::Waves).unwrap());
            let models = Vec::from_iter(models);
            let wave = Wave::create(&models[0], &path).unwrap();
            let instances = models.iter().map(|model| wave.instance(model, model.name(), 1));
            for mut instance in Vec::from_iter(instances) {
                instance.tick().unwrap();
                wave.sample().unwrap();
            }
            drop(wave);
            u64::from_be_bytes(*std::fs::read(path).unwrap()[SIGNALS..].first_chunk().unwrap())
        };
        let (a, b) = (signals(&["a"]), signals(&["b"]));
        assert!(0 < a && a < b);
        assert_eq!(signals(&["a", "b"]), a + b);
    }
}
