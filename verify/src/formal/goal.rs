//! Finds what each proof applies to.

use std::collections::BTreeSet;

use scivia_gen::Design;
use scivia_rtl::{Module, Params};
use scivia_sim::Rtl;

use super::hierarchy::Hierarchy;
use super::{Error, Proof};

/// One proof of one module.
#[derive(Clone, Debug)]
pub struct Goal {
    /// `proof::herald_fifo::keeps_every_entry_in_order`.
    pub name: String,
    pub proof: Proof,
    /// The names of the goals that give it its lemmas. It holds only if they do.
    pub premises: BTreeSet<String>,
    /// The full names of the modules that it reads.
    pub(crate) spans: BTreeSet<String>,
    /// Those that it takes for granted. Any other is an assertion.
    pub(super) lemmas: BTreeSet<&'static str>,
    /// Modules are named without the design's prefix.
    pub(super) module: String,
    /// The modules of the blocks that the proof does without.
    pub(super) cut: Vec<String>,
    params: Params,
}

impl Goal {
    /// Whether one proof of their assertions settles both. Their covers and faults may differ.
    pub(crate) fn shares_its_model_with(&self, other: &Self) -> bool {
        let model = |Proof { method, without, ignoring, granting, .. }: &Proof| {
            (*method, [*without, *ignoring, *granting])
        };
        self.module == other.module && model(&self.proof) == model(&other.proof)
    }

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
    Ok(goals_among(&scivia_rtl::verilog(design.name(), &design.params())?, design, proofs))
}

/// The `chosen`, and those of `all` that they rest on.
pub fn with_premises(mut all: Vec<Goal>, chosen: &[Goal]) -> Vec<Goal> {
    let names = chosen.iter().flat_map(|goal| goal.premises.iter().chain([&goal.name]));
    let names = BTreeSet::from_iter(names);
    all.retain(|goal| names.contains(&goal.name));
    all
}

pub(super) fn goals_among(modules: &[Module], design: &Design, proofs: &[Proof]) -> Vec<Goal> {
    let hierarchy = Hierarchy::new(modules);
    let short_name = |module: &Module| module.name[design.name().len() + 1..].to_owned();
    let name = |module, proof: &Proof| format!("proof::{}::{}", short_name(module), proof.promise);
    let goal = |module, proof: &Proof| {
        let (mut premises, mut lemmas) = (BTreeSet::new(), BTreeSet::new());
        let instances = hierarchy.walk(module, proof.without);
        for (_, holder) in &instances {
            for (lemma, source, premise) in lemmas_of(holder, &hierarchy, proofs) {
                lemmas.insert(lemma);
                premises.insert(name(source, premise));
            }
        }
        let cut = modules.iter().filter(|module| proof.without.contains(&module.block.as_str()));
        Goal {
            name: name(module, proof),
            proof: proof.clone(),
            premises,
            spans: instances.iter().map(|(_, module)| module.name.clone()).collect(),
            lemmas,
            module: short_name(module),
            cut: cut.map(short_name).collect(),
            params: design.params(),
        }
    };
    let params = design.params();
    let wanted = proofs.iter().filter(|proof| (proof.only_if)(&params));
    let pairs = wanted.flat_map(|proof| modules.iter().map(move |module| (module, proof)));
    let applicable = pairs.filter(|(module, proof)| proof.applies_to(module));
    applicable.map(|(module, proof)| goal(module, proof)).collect()
}

/// Each lemma of `holder`, with each module below it whose proof implies that lemma.
fn lemmas_of<'a>(
    holder: &'a Module,
    hierarchy: &Hierarchy<'a>,
    proofs: &'a [Proof],
) -> Vec<(&'static str, &'a Module, &'a Proof)> {
    let mut found = Vec::new();
    for proof in proofs {
        for &lemma in proof.implies {
            if holder.text.contains(&format!(" lemma_{lemma}:")) {
                let below = hierarchy.walk(holder, &[]).into_iter().skip(1);
                let sources = below.filter(|(_, module)| proof.applies_to(module));
                found.extend(sources.map(|(_, module)| (lemma, module, proof)));
            }
        }
    }
    found
}
