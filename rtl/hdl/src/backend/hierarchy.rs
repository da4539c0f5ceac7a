//! Walks a block, and keeps what each part of it says of itself.

use rust_hdl_core::prelude::{
    Atom, AtomKind, Block, Probe, TypeDescriptor, Verilog, VerilogLiteral,
};

use crate::declaration::Declaration;
use crate::language::ghost::GHOST;

pub struct Scope {
    /// The field that holds this block, as rust-hdl spells it: `queues$2`.
    pub field: String,
    pub declaration: Option<Declaration>,
    pub tree: Verilog,
    pub signals: Vec<Signal>,
    pub children: Vec<Scope>,
    pub ghost_signals: Vec<Signal>,
    pub ghosts: Vec<Scope>,
    bundles: Vec<Bundle>,
}

impl Scope {
    /// Whether it prints as part of its holder: a register, a RAM or a ROM.
    pub fn is_built_in(&self) -> bool {
        matches!(
            self.declaration,
            Some(
                Declaration::Register { .. } | Declaration::Memory { .. } | Declaration::Rom { .. }
            )
        )
    }
}

/// An interface that is being visited.
struct Bundle {
    field: String,
    widths: Vec<(&'static str, usize)>,
}

pub struct Signal {
    /// The fields that lead to it, joined by `$`.
    pub path: String,
    pub kind: AtomKind,
    pub descriptor: TypeDescriptor,
    /// The bits that it keeps, if its interface is `Narrow`.
    pub kept: Option<usize>,
    /// Only for a `Constant`.
    pub value: Option<VerilogLiteral>,
}

pub fn scan(top: &dyn Block) -> Scope {
    let mut scanner = Scanner { open: Vec::new() };
    top.accept("top", &mut scanner);
    scanner.open.pop().expect("a top block derives LogicBlock")
}

struct Scanner {
    open: Vec<Scope>,
}

impl Scanner {
    fn current(&mut self) -> &mut Scope {
        self.open.last_mut().expect("a top block derives LogicBlock")
    }
}

impl Probe for Scanner {
    fn visit_start_scope(&mut self, field: &str, block: &dyn Block) {
        let tree = block.hdl();
        self.open.push(Scope {
            field: field.replace(GHOST, ""),
            declaration: Declaration::collect(),
            tree,
            signals: Vec::new(),
            children: Vec::new(),
            ghost_signals: Vec::new(),
            ghosts: Vec::new(),
            bundles: Vec::new(),
        });
    }

    fn visit_start_namespace(&mut self, field: &str, _: &dyn Block) {
        let widths = match Declaration::collect() {
            Some(Declaration::Widths(widths)) => widths,
            _ => Vec::new(),
        };
        self.current().bundles.push(Bundle { field: field.into(), widths });
    }

    fn visit_atom(&mut self, field: &str, atom: &dyn Atom) {
        let scope = self.current();
        let path = scope.bundles.iter().map(|bundle| bundle.field.as_str()).chain([field]);
        let mut widths = scope.bundles.last().into_iter().flat_map(|bundle| &bundle.widths);
        let kept = widths.find(|(name, _)| *name == field).map(|&(_, width)| width);
        let path = path.collect::<Vec<_>>().join("$");
        let signals =
            if path.contains(GHOST) { &mut scope.ghost_signals } else { &mut scope.signals };
        signals.push(Signal {
            path: path.replace(GHOST, ""),
            kind: atom.kind(),
            descriptor: atom.descriptor(),
            kept,
            value: (atom.kind() == AtomKind::Constant).then(|| atom.verilog()),
        });
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.current().bundles.pop();
    }

    fn visit_end_scope(&mut self, field: &str, _: &dyn Block) {
        if self.open.len() > 1 {
            let done = self.open.pop().expect("just checked");
            let holder = self.current();
            if field.contains(GHOST) { &mut holder.ghosts } else { &mut holder.children }
                .push(done);
        }
    }
}
