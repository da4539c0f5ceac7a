//! How to prove one kind of block.

use scivia_rtl::{Module, Params};

/// It applies to each module of the block that has the assertion which its fault breaks. Every
/// assertion of that module and of those below it is proved, given only the module's own `assume`s.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The block's type in snake case, or the `name` of its `#[hdl]`.
    pub block: &'static str,
    /// The last part of the proof's name.
    pub promise: &'static str,
    pub method: Method,
    /// Covers that must be reached, which show that the assumptions can be met.
    pub covers: &'static [&'static str],
    pub fault: Fault,
    /// The cycles in which to look for the covers and for a failure, the first reset included.
    pub cycles: u32,
    /// Blocks below whose outputs may be anything. What is proved without them holds with them.
    pub without: &'static [&'static str],
    /// Assertions below that are left out, as patterns such as `*.assert_order_*`.
    pub ignoring: &'static [&'static str],
    /// Assumptions of blocks below that it takes for granted too, as patterns.
    pub granting: &'static [&'static str],
    /// The `lemma`s of blocks above that follow from it. Their proofs then rest on this one.
    pub implies: &'static [&'static str],
    /// Makes the design on which to look for the covers and the broken variant, if they take too many
    /// cycles on a large one.
    pub shrink: Option<fn(&mut Params)>,
    /// The designs that it is for.
    pub only_if: fn(&Params) -> bool,
    /// Whatever makes it weaker than its name says, for the report.
    pub notes: &'static [&'static str],
}

impl Proof {
    /// The base of a literal, which names at least the block, the promise, a cover and the fault.
    pub const USUAL: Self = Self {
        block: "",
        promise: "",
        method: Method::Induction(1),
        covers: &[],
        fault: Fault { wire: "", value: "", breaks: "" },
        cycles: 12,
        without: &[],
        ignoring: &[],
        granting: &[],
        implies: &[],
        shrink: None,
        only_if: |_| true,
        notes: &[],
    };

    pub(super) fn applies_to(&self, module: &Module) -> bool {
        // Blocks in different folders may share a name.
        let has_claim = || module.text.contains(&format!("assert_{}:", self.fault.breaks));
        module.block == self.block && (self.fault.breaks.contains('.') || has_claim())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The assertions follow from their having held for this many cycles. With z3, which takes a
    /// RAM of any depth.
    Induction(u32),
    /// `Induction(1)` for hundreds of assertions, which ABC takes one at a time.
    LargeInduction,
    /// ABC's `pdr` finds the invariants by itself. For little state.
    Reachability,
    /// The assertions hold a cycle after any state at all, by ABC's decision diagrams. Sums of many
    /// bits are small as diagrams, and hopeless for SAT.
    Diagrams,
}

/// A broken variant, in which one wire or register of the hardware reads as something else.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Its name in Verilog, after those of the instances that lead to it: `occupancy.room`.
    pub wire: &'static str,
    /// `0`, `~0` for all ones, or another wire that is as wide.
    pub value: &'static str,
    /// The name of the block's assertion that must then fail, after that of its ghost if it has one.
    /// Like a cover's, it may follow instances too.
    pub breaks: &'static str,
}

/// The label of a claim, in a flat netlist.
pub(super) fn label(kind: &str, name: &str) -> String {
    let (instances, own) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
    format!("{instances}{kind}_{own}")
}
