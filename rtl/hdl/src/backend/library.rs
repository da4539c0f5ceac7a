//! Collects the modules of a design, each once, and names them.

use std::collections::HashMap;
use std::mem::take;

use rust_hdl_core::prelude::Verilog;

use super::elaborate::Elaborator;
use super::hierarchy::Scope;
use super::inside::{Inside, Part};
use super::names::{Names, flat};
use super::print::Text;
use super::{Error, Module, Port, checks, elaborate, print, tidy};
use crate::Crossing;
use crate::declaration::Declaration;

#[derive(Default)]
pub struct Library {
    entries: Vec<Entry>,
    /// By block and text.
    known: HashMap<(String, Text), usize>,
}

struct Entry {
    block: String,
    text: Text,
    ports: Vec<Port>,
    crossings: Vec<Crossing>,
    /// The way to its first instance, from the top down. A top has none.
    holders: Vec<Holder>,
}

#[derive(Clone)]
struct Holder {
    block: String,
    field: String,
}

impl Library {
    pub fn add_top(&mut self, top: &Scope) -> Result<(), Error> {
        let name = match &top.declaration {
            Some(Declaration::Described(block)) => &block.name,
            _ => &top.field,
        };
        let (module, _) = self.add(top, name, Vec::new())?;
        self.entries[module].holders.clear();
        Ok(())
    }

    fn add(
        &mut self,
        scope: &Scope,
        path: &str,
        holders: Vec<Holder>,
    ) -> Result<(usize, Inside), Error> {
        let blame = |reason: String| Error { block: path.into(), reason };
        let ports = elaborate::ports(scope).map_err(blame)?;
        let (block, tree) = match (&scope.declaration, &scope.tree) {
            (Some(Declaration::Described(block)), Verilog::Combinatorial(tree)) => (block, tree),
            (Some(Declaration::Primitive(primitive, kind)), _) => {
                let text = print::primitive(&ports, primitive.doc, &primitive.body);
                let module = self.enter(Entry {
                    block: primitive.name.into(),
                    text,
                    ports,
                    crossings: Vec::from_iter(kind.map(|kind| Crossing { path: Vec::new(), kind })),
                    holders,
                });
                return Ok((module, Inside::default()));
            }
            (_, Verilog::Blackbox(stand_in)) => {
                let fits = |entry: &Entry| entry.block == stand_in.name && entry.ports == ports;
                let missing = || blame(format!("no earlier `{}` has these ports", stand_in.name));
                let module = self.entries.iter().position(fits).ok_or_else(missing)?;
                return Ok((module, Inside::default()));
            }
            _ => return Err(blame("its `impl Logic` needs #[hdl]".into())),
        };
        let (mut modules, mut insides) = (Vec::new(), Vec::new());
        for child in &scope.children {
            if child.is_built_in() {
                modules.push(None);
                continue;
            }
            let field = flat(child.field.split('$').next().unwrap_or_default());
            let holder = Holder { block: block.name.clone(), field };
            let path = format!("{path}.{}", flat(&child.field));
            let (module, inside) = self.add(child, &path, [&holders[..], &[holder]].concat())?;
            modules.push(Some(module));
            insides.push((child.field.clone(), inside));
        }
        let mut elaborator = Elaborator::new(scope, block, tree);
        let mut circuit = elaborator.hardware(&modules).map_err(blame)?;
        let elaborated_nets = circuit.nets.len();
        tidy::tidy(&mut circuit).map_err(blame)?;
        let mut printer =
            print::module(&mut circuit, &block.doc, |module| &self.entries[module].ports);
        let (mut crossings, mut parts) = (Vec::new(), Vec::new());
        for (instance, (field, inside)) in circuit.instances.iter().zip(insides) {
            let label = printer.nets[instance.label].clone();
            crossings.extend(self.crossings(instance.module, &label));
            parts.push(Part { field, label, inside });
        }

        if let Some(whole) = elaborator.checks(parts).map_err(blame)? {
            // The checks' nets have the numbers of those that tidying added.
            printer.nets.truncate(elaborated_nets);
            let is_printed =
                |net: usize| printer.nets.get(net).is_some_and(|name| !name.is_empty());
            let checks = checks::separate(whole, is_printed).map_err(blame)?;
            circuit.nets.clone_from(&checks.proved.nets);
            printer.checks(checks);
        }
        let widths = circuit.nets.iter().map(|net| net.width);
        let inside =
            elaborator.into_inside(take(&mut printer.nets).into_iter().zip(widths).collect());
        let (block, text) = (block.name.clone(), printer.finish());
        Ok((self.enter(Entry { block, text, ports, crossings, holders }), inside))
    }

    /// Those of a module, as seen from the one that holds an instance of it.
    fn crossings(&self, module: usize, label: &str) -> impl Iterator<Item = Crossing> {
        self.entries[module].crossings.iter().map(move |Crossing { path, kind }| Crossing {
            path: [&[label.to_owned()], &path[..]].concat(),
            kind: *kind,
        })
    }

    /// The place of this module, or of an equal one.
    fn enter(&mut self, entry: Entry) -> usize {
        *self.known.entry((entry.block.clone(), entry.text.clone())).or_insert_with(|| {
            self.entries.push(entry);
            self.entries.len() - 1
        })
    }

    pub fn into_modules(self, prefix: &str) -> Vec<Module> {
        let names = self.names(prefix);
        let modules = self.entries.into_iter().zip(&names).map(|(entry, name)| Module {
            name: name.clone(),
            text: entry.text.with_names(name, &names),
            ports: entry.ports,
            crossings: entry.crossings,
            block: entry.block,
        });
        modules.collect()
    }

    /// Each module gets the shortest of its names that no other wishes for.
    fn names(&self, prefix: &str) -> Vec<String> {
        let wishes: Vec<_> = self.entries.iter().map(Entry::wishes).collect();
        let mut rivals: HashMap<&str, usize> = HashMap::new();
        for wish in wishes.iter().flatten() {
            *rivals.entry(wish).or_default() += 1;
        }
        let mut names = Names::default();
        let chosen = wishes.iter().map(|wishes| {
            let unrivalled = wishes.iter().find(|wish| rivals[wish.as_str()] == 1);
            let name = unrivalled.or(wishes.last()).expect("the block's name at least");
            names.unique(&format!("{prefix}_{name}"))
        });
        chosen.collect()
    }
}

impl Entry {
    /// `stage`, `block_fifo_stage`, `block_fifo_front_stage`, `ledger_stage`, and so on outward.
    fn wishes(&self) -> Vec<String> {
        let own = &self.block;
        let mut wishes = vec![own.clone()];
        for Holder { block, field } in self.holders.iter().rev() {
            wishes.push(format!("{block}_{own}"));
            if field != own {
                wishes.push(format!("{block}_{field}_{own}"));
            }
        }
        wishes
    }
}
