//! The arguments of `--set`, one a line.

use scivia_gen::Design;

use crate::yaml::{check_design, taken};

const FILE: &str = "topology: {ring: 4}\nlink: {cable: 3}";

pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let overrides = Vec::from_iter(text.lines());
    let Some(design) = taken(Design::parse_with(FILE, &overrides)) else { return false };
    check_design(&design);
    let repeated = Vec::from_iter(overrides.iter().chain(overrides.last()).copied());
    assert_eq!(taken(Design::parse_with(FILE, &repeated)), Some(design), "the last, given twice");
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "link.cable=8\nname=lab",
        "topology.torus=[3, 3]\nvia.tlb={entries: 64, ways: 2}",
        "topology.rings.a=[0, 1, 4]\ntopology.rings.b=[2, 3, 4]\ntopology.switches=[4]",
        "host.bus=axi4\nhost.export=[{base: 0x0, size: 1MiB, access: rw}]",
        "link.phy=narrow\nlink.lanes=4\nclock=75MHz\ntransport.timeout=1s",
        "window.imports=3\nwindow.import_size=64KiB\nlink.go_bits=off",
    ]
    .map(Vec::from)
    .into()
}
