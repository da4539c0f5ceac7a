//! Finds what each proof applies to.

use scivia_gen::Design;
use scivia_rtl::{Module, Params};
use scivia_sim::Rtl;

use super::{Error, Proof};

/// One proof of one module.
#[derive(Clone, Debug)]
pub struct Goal {
    /// `proof::herald_fifo::keeps_every_entry_in_order`.
    pub name: String,
    pub proof: Proof,
    /// Modules are named without the design's prefix.
    pub(super) module: String,
    /// The modules of the blocks that the proof does without.
    pub(super) cut: Vec<String>,
    params: Params,
}

impl Goal {
    /// The design that its proof shrinks this one to, if it does.
    pub(super) fn shrunk(&self, name: &str) -> Result<Option<Rtl>, Error> {
        let Some(shrink) = self.proof.shrink else { return Ok(None) };
        let mut params = self.params.clone();
        shrink(&mut params);
        let modules = scivia_rtl::verilog(name, &params)?.into_iter();
        Ok(Some(Rtl::from_files(
            name,
            modules.map(|module| (format!("{}.v", module.name), module.text)),
        )))
    }
}

/// Reads the design and not its files, so that no edit of those can drop a proof.
pub fn goals(design: &Design, proofs: &[Proof]) -> Result<Vec<Goal>, Error> {
    let modules = scivia_rtl::verilog(design.name(), &design.params())?;
    let short_name = |module: &Module| module.name[design.name().len() + 1..].to_owned();
    let mut goals = Vec::new();
    for proof in proofs {
        // Blocks in different folders may share a name.
        let label = format!("assert_{}:", proof.fault.breaks);
        let is_below = proof.fault.breaks.contains('.');
        let applies = |module: &&Module| {
            module.block == proof.block && (is_below || module.text.contains(&label))
        };
        let cut = modules.iter().filter(|module| proof.without.contains(&module.block.as_str()));
        goals.extend(modules.iter().filter(applies).map(short_name).map(|module| Goal {
            name: format!("proof::{module}::{}", proof.promise),
            proof: proof.clone(),
            module,
            params: design.params(),
            cut: cut.clone().map(short_name).collect(),
        }));
    }
    Ok(goals)
}
