//! Separates a block's checks from its hardware, and those for simulation from those for proofs.

use super::circuit::{Circuit, Role};
use super::expr::{Expr, NetId};
use super::{Refusal, tidy};

/// An assertion, an assumption or a cover.
#[derive(Clone)]
pub struct Claim {
    pub kind: ClaimKind,
    /// Holds its name.
    pub label: NetId,
    /// Its clock and reset, if the block has them.
    pub domain: Option<[Expr; 2]>,
    /// It counts only while this is true.
    pub guard: Expr,
    pub truth: Expr,
    pub is_simulated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ClaimKind {
    Assert,
    Assume,
    Cover,
    Lemma,
}

impl ClaimKind {
    /// A lemma prints as an assertion, so that a tool which does not know of lemmas trusts none.
    pub fn keyword(self) -> &'static str {
        if self == Self::Lemma { Self::Assert } else { self }.prefix()
    }

    /// What its label starts with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Lemma => "lemma",
            Self::Assert => "assert",
            Self::Assume => "assume",
            Self::Cover => "cover",
        }
    }
}

/// A check's look into a RAM.
#[derive(Clone)]
pub struct Peek {
    pub word: NetId,
    pub array: NetId,
    pub address: Expr,
    /// The RAM's own word: a RAM stays only while that is needed.
    pub read_port: Expr,
}

/// Two circuits with the same nets. Each may read what was printed before it.
pub struct Checks {
    /// The claims of `check`, and no more logic than they need.
    pub simulated: Circuit,
    pub proved: Circuit,
}

/// `whole` has the hardware as it was before it was tidied. So a wire that only a check reads, or
/// that was written into its reader, comes back here and leaves the hardware's text alone.
pub fn separate(mut whole: Circuit, is_printed: impl Fn(NetId) -> bool) -> Refusal<Checks> {
    whole.instances.clear();
    whole.split_off(&is_printed);
    for net in (0..whole.nets.len()).filter(|net| is_printed(*net)) {
        whole.nets[net].role = Role::Input;
    }
    // The inputs of a ghost's own parts take a second pass to reach the holder's nets.
    tidy::tidy(&mut whole)?;
    tidy::tidy(&mut whole)?;

    let claims = whole.claims.iter().filter(|claim| claim.is_simulated);
    if let Some(claim) = claims.clone().find(|claim| claim.domain.is_none()) {
        let name = &whole.nets[claim.label].name;
        return Err(format!("`{name}` has no clock: use `checked_on`, or move it to `prove`"));
    }
    let labels = claims.map(|claim| claim.label).collect();
    let needed = whole.needed_by(labels);
    let mut nets = whole.nets.iter().zip(&needed);
    match nets.find(|(net, needed)| **needed && net.role.is_only_for_proofs()) {
        Some((net, _)) => Err(format!("`check` needs `{}`, which only `prove` can read", net.name)),
        None => {
            let simulated =
                Circuit { nets: whole.nets.clone(), ..whole.split_off(|net| needed[net]) };
            Ok(Checks { simulated, proved: whole })
        }
    }
}
