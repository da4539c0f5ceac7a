//! A configuration file.

use scivia_gen::Design;

use crate::yaml::{self, check_design, document, files_in, taken};

pub fn check(bytes: &[u8]) -> bool {
    let read = |bytes: &[u8]| taken(Design::from_document(document(bytes)?, &[]));
    yaml::read(bytes, read).inspect(check_design).is_some()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let others = [
        "link: {<<: &a {cable: &b 3}, input_slots: *b}\ntopology: {ring: !!str 2}",
        "topology: {ring: 2}\nlink: {phy: stream, user_clock: 156.25MHz}\ntransport: {timeout: 2ms}",
    ];
    [files_in("examples"), files_in("examples/litex"), others.map(Vec::from).into()].concat()
}
