//! Attributes of communicators. A callback may call MPI, so nothing is borrowed across one.

use std::mem::transmute;

use super::objects::{Key, new_handle};
use super::prelude::*;
use crate::request::{ANY_SOURCE, PROC_NULL};

type CopyFunction =
    unsafe extern "C" fn(Handle, c_int, usize, usize, *mut usize, *mut c_int) -> c_int;
type DeleteFunction = unsafe extern "C" fn(Handle, c_int, usize, usize) -> c_int;

const NULL_FN: Address = 0;
const DUP_FN: Address = 1;

/// Every communicator has these: each one's name, key and value.
pub static PREDEFINED: [(&str, c_int, Option<c_int>); 7] = [
    ("MPI_TAG_UB", 501, Some(c_int::MAX)),
    ("MPI_IO", 502, Some(ANY_SOURCE)),
    ("MPI_HOST", 503, Some(PROC_NULL)),
    ("MPI_WTIME_IS_GLOBAL", 504, Some(1)),
    ("MPI_APPNUM", 505, None),
    ("MPI_LASTUSEDCODE", 506, Some(16383)),
    ("MPI_UNIVERSE_SIZE", 507, None),
];

fn judge(code: c_int, which: &str) -> Result {
    Class(code).unless(code == 0, || format!("an attribute's {which} function has failed"))
}

fn find(comm: &Comm, number: c_int) -> Option<(Rc<Key>, usize)> {
    comm.attributes.borrow().iter().find(|(key, _)| key.number == number).cloned()
}

/// The attribute stays if its callback fails.
fn delete(comm: &Comm, (key, value): (Rc<Key>, usize)) -> Result {
    if key.delete != NULL_FN {
        // SAFETY: the program gave it as such a function.
        let code = unsafe {
            transmute::<Address, DeleteFunction>(key.delete)(
                comm.handle,
                key.number,
                value,
                key.state,
            )
        };
        judge(code, "delete")?;
    }
    comm.attributes.borrow_mut().retain(|(other, _)| other.number != key.number);
    Ok(())
}

/// The newest goes first.
pub fn delete_all(comm: &Comm) -> Result {
    let newest = || comm.attributes.borrow().last().cloned();
    std::iter::from_fn(newest).try_for_each(|attribute| delete(comm, attribute))
}

pub fn copy_all(from: &Comm, to: &Comm) -> Result {
    let attributes = from.attributes.borrow().clone();
    for (key, value) in attributes {
        let (mut copy, mut stays) = (value, c_int::from(key.copy == DUP_FN));
        if key.copy > DUP_FN {
            // SAFETY: the program gave it as such a function.
            let code = unsafe {
                let function = transmute::<Address, CopyFunction>(key.copy);
                function(from.handle, key.number, key.state, value, &mut copy, &mut stays)
            };
            judge(code, "copy")?;
        }
        to.attributes.borrow_mut().extend((stays != 0).then_some((key, copy)));
    }
    Ok(())
}

impl Library {
    fn key(&self, number: c_int) -> Result<Rc<Key>> {
        let is_predefined = PREDEFINED.iter().any(|it| it.1 == number);
        Class::KEYVAL
            .unless(!is_predefined, || "a predefined attribute cannot be changed".into())?;
        self.keys.get(number as Handle)
    }
}

export!(
    #[also(Keyval_create)]
    fn Comm_create_keyval(
        mpi: &Library,
        copy: Address,
        delete: Address,
        new: Out<c_int>,
        state: usize,
    ) -> Result {
        let handle = new_handle();
        let number = handle.try_into().map_err(|_| Class::OTHER.because("no key is left"))?;
        mpi.keys.put(handle, Key { number, copy, delete, state });
        new.set(number)
    }

    #[also(Keyval_free)]
    fn Comm_free_keyval(mpi: &Library, key: Out<c_int>) -> Result {
        key.set(mpi.keys.free(mpi.key(key.get())?.number as Handle)? as c_int)
    }

    #[also(Attr_put)]
    fn Comm_set_attr(mpi: &Library, comm: Rc<Comm>, key: c_int, value: usize) -> Result {
        let key = mpi.key(key)?;
        find(&comm, key.number).map_or(Ok(()), |old| delete(&comm, old))?;
        comm.attributes.borrow_mut().push((key, value));
        Ok(())
    }

    #[also(Attr_get)]
    fn Comm_get_attr(
        mpi: &Library,
        comm: Rc<Comm>,
        key: c_int,
        value: Out<usize>,
        flag: Out<c_int>,
    ) -> Result {
        let found = match (PREDEFINED.iter().find(|it| it.1 == key), find(&comm, key)) {
            (Some((.., number)), _) => {
                number.as_ref().map(|it| std::ptr::from_ref(it).expose_provenance())
            }
            (_, Some((_, found))) => Some(found),
            _ => mpi.key(key).map(|_| None)?,
        };
        found.map_or(Ok(()), |found| value.set(found)).and(flag.set(found.is_some().into()))
    }

    #[also(Attr_delete)]
    fn Comm_delete_attr(mpi: &Library, comm: Rc<Comm>, key: c_int) -> Result {
        find(&comm, key).map_or_else(|| mpi.key(key).map(drop), |old| delete(&comm, old))
    }
);
