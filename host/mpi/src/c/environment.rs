//! Starting and ending, the clock, and scivia's own two functions.

use std::ffi::c_char;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use scivia_vipl::raw::Nic;

use super::attributes;
use super::library::{self, COMM_SELF, COMM_WORLD, HAS_ENDED, HAS_STARTED, at_any_time};
use super::prelude::*;
use crate::collective::Collective;
use crate::device::Device;
use crate::error::abort;
use crate::launcher::{Launcher, SciviaRun};

pub const VERSION: [c_int; 2] = [1, 3];
pub const THREAD_SINGLE: c_int = 0;
pub const THREAD_FUNNELED: c_int = 1024;
pub const THREAD_SERIALIZED: c_int = 2048;
pub const THREAD_MULTIPLE: c_int = 4096;

/// The level of threading that was provided, and the thread that started MPI.
static THREADS: OnceLock<(c_int, libc::pid_t)> = OnceLock::new();

/// It is the clock too, so it outlasts the library.
fn nic() -> &'static Arc<Nic> {
    static NIC: OnceLock<Arc<Nic>> = OnceLock::new();
    NIC.get_or_init(|| Nic::open("scivia0").unwrap_or_else(|why| abort(1, why)))
}

fn launcher() -> impl Launcher {
    let unknown = || abort(1, "MPI needs the environment that `scivia run` gives a rank");
    SciviaRun::from_environment().unwrap_or_else(unknown)
}

fn this_thread() -> libc::pid_t {
    // SAFETY: it has no requirements.
    unsafe { libc::gettid() }
}

fn start(level: c_int) -> Result {
    library::start(|| Device::open(nic().clone(), Box::new(launcher())))?;
    THREADS.get_or_init(|| (level, this_thread()));
    Ok(())
}

fn tell(name: &'static str, to: *mut c_int, value: impl FnOnce() -> Option<c_int>) -> c_int {
    let too_early = || Class::OTHER.because("MPI_Init has not been called");
    at_any_time(name, || named("the result", Out::new(to))?.set(value().ok_or_else(too_early)?))
}

extern "C" fn Init(_argc: Address, _argv: Address) -> c_int {
    at_any_time("MPI_Init", || start(THREAD_SINGLE))
}

extern "C" fn Init_thread(
    _argc: Address,
    _argv: Address,
    wanted: c_int,
    provided: *mut c_int,
) -> c_int {
    at_any_time("MPI_Init_thread", || {
        let levels = [THREAD_SINGLE, THREAD_FUNNELED, THREAD_SERIALIZED, THREAD_MULTIPLE];
        Class::ARG
            .unless(levels.contains(&wanted), || format!("{wanted} is no level of threading"))?;
        let (provided, level) =
            (named("provided", Out::new(provided))?, wanted.min(THREAD_SERIALIZED));
        start(level).and_then(|()| provided.set(level))
    })
}

extern "C" fn Initialized(flag: *mut c_int) -> c_int {
    tell("MPI_Initialized", flag, || Some(HAS_STARTED.load(Ordering::Acquire).into()))
}

extern "C" fn Finalized(flag: *mut c_int) -> c_int {
    tell("MPI_Finalized", flag, || Some(HAS_ENDED.load(Ordering::Acquire).into()))
}

extern "C" fn Query_thread(level: *mut c_int) -> c_int {
    tell("MPI_Query_thread", level, || THREADS.get().map(|&(level, _)| level))
}

extern "C" fn Is_thread_main(flag: *mut c_int) -> c_int {
    tell("MPI_Is_thread_main", flag, || {
        THREADS.get().map(|&(_, main)| (main == this_thread()).into())
    })
}

extern "C" fn Get_version(version: *mut c_int, subversion: *mut c_int) -> c_int {
    let to = [version, subversion].into_iter().zip(VERSION);
    to.map(|(to, number)| tell("MPI_Get_version", to, || Some(number))).fold(0, c_int::max)
}

extern "C" fn Abort(_comm: Handle, code: c_int) -> c_int {
    let status = if code as u8 == 0 { 1 } else { code };
    abort(status, format_args!("rank {} called MPI_Abort with {code}", launcher().rank()))
}

extern "C" fn Wtime() -> f64 {
    nic().now().as_secs_f64()
}

extern "C" fn Wtick() -> f64 {
    launcher().tick().as_secs_f64()
}

/// It is there for a profiler to replace.
extern "C" fn Pcontrol(_level: c_int) -> c_int {
    0
}

macro_rules! each_under_its_name {
    ($($name:ident),*) => {$(symbols!($name, $name);)*};
}

each_under_its_name!(Init, Init_thread, Initialized, Finalized, Query_thread, Is_thread_main);
each_under_its_name!(Get_version, Abort, Wtime, Wtick, Pcontrol);

export!(
    fn Get_processor_name(mpi: &Library, name: Array<c_char>, length: Out<c_int>) -> Result {
        name.write_text(&format!("node{}", nic().info().node), length)
    }

    fn Finalize(mpi: &Library) -> Result {
        let (own, world) = (mpi.comms.get(COMM_SELF)?, mpi.comms.get(COMM_WORLD)?);
        let deleted = attributes::delete_all(&own).and(attributes::delete_all(&world));
        // After the second round no rank takes a knock, which could be from a program that follows.
        let met = Collective::run(&world, |all| {
            all.roll_call()?;
            mpi.process.device.borrow_mut().shut_door();
            all.roll_call()
        });
        let mut device = mpi.process.device.borrow_mut();
        device.close();
        if device.settings().stats {
            let counts = device.statistics().named().into_iter();
            let counts = String::from_iter(counts.map(|(name, count)| format!(" {name}={count}")));
            let _ = std::io::stderr()
                .write_all(format!("MPI rank {}:{counts}\n", world.rank).as_bytes());
        }
        HAS_ENDED.store(true, Ordering::Release);
        deleted.and(met)
    }
);

#[unsafe(no_mangle)]
extern "C" fn MPIX_Scivia_set(name: *mut c_char, value: *mut c_char) -> c_int {
    enter("MPIX_Scivia_set", None, |mpi| {
        let (name, mut device) = (Array(name).text()?, mpi.process.device.borrow_mut());
        let set = device.settings().set(&name, &Array(value).text()?);
        set.map_err(|error| error.class.because(format!("{name}: {}", error.why)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn MPIX_Scivia_count(name: *mut c_char, count: *mut u64) -> c_int {
    enter("MPIX_Scivia_count", None, |mpi| {
        let (name, counts) =
            (Array(name).text()?, mpi.process.device.borrow().statistics().named());
        let known = || Vec::from_iter(counts.iter().map(|it| it.0)).join(", ");
        let unknown =
            || Class::ARG.because(format!("there is no count `{name}`; there are {}", known()));
        named("count", Out::new(count))?
            .set(counts.iter().find(|it| it.0 == name).ok_or_else(unknown)?.1)
    })
}
