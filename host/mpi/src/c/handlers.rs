//! Error handlers, and what an error code means.

use std::ffi::c_char;

use super::library::at_any_time;
use super::objects::{Handler, HandlerFunction, Reaction, is_predefined, new_handle};
use super::prelude::*;

impl Library {
    fn lend(&self, handler: Rc<Handler>) -> Handle {
        handler.loans.update(|loans| loans + 1);
        self.handlers.put(handler.handle, handler)
    }
}

export!(
    #[also(Errhandler_create)]
    fn Comm_create_errhandler(mpi: &Library, function: Address, new: Out<Handle>) -> Result {
        // SAFETY: the program passes such a function, or null.
        let function = unsafe { std::mem::transmute::<Address, Option<HandlerFunction>>(function) };
        let function =
            function.ok_or_else(|| Class::ARG.because("the function is a null pointer"))?;
        let handler =
            Handler { handle: new_handle(), reaction: Reaction::Call(function), loans: 0.into() };
        new.set(mpi.lend(handler.into()))
    }

    #[also(Errhandler_set)]
    fn Comm_set_errhandler(mpi: &Library, comm: Rc<Comm>, handler: Handle) -> Result {
        comm.handler.replace(mpi.handlers.get(handler)?);
        Ok(())
    }

    #[also(Errhandler_get)]
    fn Comm_get_errhandler(mpi: &Library, comm: Rc<Comm>, handler: Out<Handle>) -> Result {
        handler.set(mpi.lend(comm.handler.borrow().clone()))
    }

    fn Errhandler_free(mpi: &Library, handle: Out<Handle>) -> Result {
        let handler = mpi.handlers.get(handle.get())?;
        handler.loans.update(|loans| loans.saturating_sub(1));
        if handler.loans.get() == 0 && !is_predefined(handler.handle) {
            mpi.handlers.free(handler.handle)?;
        }
        handle.set(mpi.handlers.null)
    }
);

fn describe(code: c_int) -> Result<String> {
    let known = if code == 0 { Some(("MPI_SUCCESS", "no error")) } else { Class(code).describe() };
    let (name, meaning) =
        known.ok_or_else(|| Class::ARG.because(format!("{code} is no error code")))?;
    Ok(format!("{name}: {meaning}"))
}

extern "C" fn Error_string(code: c_int, text: *mut c_char, length: *mut c_int) -> c_int {
    at_any_time("MPI_Error_string", || {
        Array(text).write_text(&describe(code)?, named("length", Out::new(length))?)
    })
}

extern "C" fn Error_class(code: c_int, class: *mut c_int) -> c_int {
    at_any_time("MPI_Error_class", || {
        describe(code).and(named("class", Out::new(class)))?.set(code)
    })
}

symbols!(Error_string, Error_string);
symbols!(Error_class, Error_class);
