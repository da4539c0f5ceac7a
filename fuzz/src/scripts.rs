//! A script of `scivia sim`, for nodes of either bus.

use std::sync::LazyLock;

use scivia_gen::Design;
use scivia_sim::Script;

use crate::yaml::{self, design, document, files_in, taken};

static DESIGNS: LazyLock<[Design; 3]> = LazyLock::new(|| {
    [
        include_str!("../../examples/ring.yaml"),
        include_str!("../../examples/axi.yaml"),
        include_str!("../../examples/axi-windows.yaml"),
    ]
    .map(design)
});

pub fn check(bytes: &[u8]) -> bool {
    let read = |bytes: &[u8]| {
        let document = document(bytes)?;
        let scripts = DESIGNS.each_ref().map(|design| taken(Script::from_document(&document, design)));
        scripts.iter().any(Option::is_some).then_some(scripts)
    };
    yaml::read(bytes, read).is_some()
}

pub fn seeds() -> Vec<Vec<u8>> {
    [files_in("examples/scripts"), files_in("examples/axi")].concat()
}
