//! The Verilog back end and the primitives, judged by what their Verilog does.

mod agreement;
mod arbiter;
mod checks;
mod coverage;
mod crossings;
mod expressions;
mod options;
mod pins;
mod printing;
mod queues;
mod refusals;
mod specimen;
mod statements;

use scivia_gen::Design;
use scivia_hdl::prelude::Block;
use scivia_sim::Rtl;
use scivia_verify::{Property, Suite};

const PREFIX: &str = "t";

fn rtl_of(block: &dyn Block) -> Rtl {
    let modules = scivia_hdl::emit(PREFIX, &[block]).unwrap();
    Rtl::from_files(PREFIX, modules.into_iter().map(|module| (module.name + ".v", module.text)))
}

/// Checks a property of Verilog that belongs to no design.
fn assert_holds_on(rtl: &Rtl, property: Property) {
    Suite::new(&Design::parse("topology: {ring: 2}").unwrap(), rtl).assert_holds(&[property]);
}
