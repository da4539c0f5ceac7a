//! The handles that C holds. Each is the agent's name for an object, with its kind in the low bits.
//! Names are never reused and handles never followed, so a stale or wild one is simply not found.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock},
};

use scivia_vipl::raw::NicId;

use crate::types::Return;

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(u64);

#[derive(Clone, Copy)]
pub enum Kind {
    Nic = 1,
    Tag,
    Vi,
    Cq,
    Request,
    Export,
    Import,
    Mailbox,
}

const KINDS: u64 = 16;

/// Each object, and the NIC handle that it was made through.
type Table = BTreeMap<Handle, (NicId, Arc<dyn Any + Send + Sync>)>;

static TABLE: RwLock<Table> = RwLock::new(Table::new());

fn change<T>(edit: impl FnOnce(&mut Table) -> T) -> T {
    edit(&mut TABLE.write().unwrap_or_else(PoisonError::into_inner))
}

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn new(kind: Kind, name: u64) -> Self {
        Self(name * KINDS + kind as u64)
    }

    /// The agent's name, if the handle is of that kind.
    pub fn name(self, kind: Kind) -> Option<u64> {
        (self.0 % KINDS == kind as u64).then_some(self.0 / KINDS)
    }

    pub fn hold(self, nic: NicId, object: Arc<impl Any + Send + Sync>) -> Self {
        change(|table| table.insert(self, (nic, object)));
        self
    }

    pub fn get<T: Any + Send + Sync>(self) -> Result<Arc<T>, Return> {
        let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
        let object = table.get(&self).and_then(|(_, object)| object.clone().downcast().ok());
        object.ok_or(Return::InvalidParameter)
    }

    /// The object is dropped outside the table's lock, as that may call the agent.
    pub fn release(self) {
        drop(change(|table| table.remove(&self)));
    }
}

pub fn release_all(nic: NicId) {
    drop(change(|table| table.extract_if(.., |_, (owner, _)| *owner == nic).collect::<Vec<_>>()));
}
