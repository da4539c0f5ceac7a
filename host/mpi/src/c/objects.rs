//! What handles stand for. A handle is never given twice, so a stale one is always refused.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::communicator::Communicator;
use crate::error::{Class, Result};
use crate::request::Request;

pub type Handle = usize;

/// Those below are predefined.
const FIRST: Handle = 0x2000;

pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn is_predefined(handle: Handle) -> bool {
    handle < FIRST
}

pub struct Table<T> {
    pub null: Handle,
    noun: &'static str,
    class: Class,
    entries: RefCell<BTreeMap<Handle, Rc<T>>>,
}

impl<T> Table<T> {
    pub fn new(null: Handle, noun: &'static str, class: Class) -> Self {
        Self { null, noun, class, entries: RefCell::default() }
    }

    pub fn put(&self, handle: Handle, object: impl Into<Rc<T>>) -> Handle {
        self.entries.borrow_mut().insert(handle, object.into());
        handle
    }

    pub fn add(&self, object: impl Into<Rc<T>>) -> Handle {
        self.put(new_handle(), object)
    }

    pub fn get(&self, handle: Handle) -> Result<Rc<T>> {
        let what = if handle == self.null { "null" } else { "freed, or was never made" };
        let unknown = || self.class.because(format!("the {} is {what}", self.noun));
        self.entries.borrow().get(&handle).cloned().ok_or_else(unknown)
    }

    /// Gives the null handle. What still uses the object keeps it alive.
    pub fn free(&self, handle: Handle) -> Result<Handle> {
        self.get(handle)?;
        self.class.unless(!is_predefined(handle), || {
            format!("a predefined {} cannot be freed", self.noun)
        })?;
        self.entries.borrow_mut().remove(&handle);
        Ok(self.null)
    }
}

/// A communicator, with what the program has hung on it.
pub struct Comm {
    pub handle: Handle,
    pub inner: Rc<Communicator>,
    pub handler: RefCell<Rc<Handler>>,
    /// In the order in which they were set.
    pub attributes: RefCell<Vec<(Rc<Key>, usize)>>,
}

impl Comm {
    pub fn new(handle: Handle, inner: Communicator, handler: Rc<Handler>) -> Self {
        Self {
            handle,
            inner: inner.into(),
            handler: handler.into(),
            attributes: RefCell::default(),
        }
    }
}

impl Deref for Comm {
    type Target = Communicator;

    fn deref(&self) -> &Communicator {
        &self.inner
    }
}

pub type HandlerFunction = unsafe extern "C" fn(*mut Handle, *mut c_int, ...);

pub struct Handler {
    pub handle: Handle,
    pub reaction: Reaction,
    /// How often the program has been given the handle, and has not freed it.
    pub loans: Cell<usize>,
}

#[derive(Clone, Copy)]
pub enum Reaction {
    Abort,
    Return,
    Call(HandlerFunction),
}

/// An attribute's key. Its functions are addresses, since the predefined ones are 0 and 1.
pub struct Key {
    pub number: c_int,
    pub copy: usize,
    pub delete: usize,
    pub state: usize,
}

pub struct Pending {
    pub request: Request,
    pub comm: Rc<Comm>,
    pub is_persistent: bool,
}
