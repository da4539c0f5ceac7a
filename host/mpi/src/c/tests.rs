//! The header agrees with the library, and is clean in each dialect.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use super::status::CStatus;
use super::{attributes, environment, library, prelude::UNDEFINED, topologies};
use crate::communicator::Likeness;
use crate::datatype::predefined;
use crate::error::Class;
use crate::operation::Predefined;
use crate::request::{ANY_SOURCE, ANY_TAG, PROC_NULL};

#[track_caller]
fn compiles(compiler: &str, options: &str, source: &str) {
    let mut command = Command::new(compiler);
    command.args(options.split(' ')).args(["-Wall", "-Wextra", "-Werror", "-fsyntax-only"]);
    command.args([concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include"), "-"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().expect(compiler);
    write!(child.stdin.take().unwrap(), "#include <mpi.h>\n{source}").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{options}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn header_is_clean_in_old_c_new_c_and_cxx() {
    let source = "MPI_Comm world = MPI_COMM_WORLD;\n";
    compiles("cc", "-xc -std=c89 -pedantic", source);
    compiles("cc", "-xc -std=c11 -pedantic", source);
    compiles("c++", "-xc++ -std=c++98 -pedantic", source);
    compiles("c++", "-xc++ -std=c++20 -pedantic", source);
}

#[test]
fn header_has_the_librarys_values() {
    let mut source = String::new();
    let mut says = |name: &str, value: i64| {
        writeln!(source, "_Static_assert((intptr_t){name} == {value}, \"{name}\");").unwrap();
    };
    macro_rules! each {
        ($($module:ident :: $name:ident),*) => {
            $(says(concat!("MPI_", stringify!($name)), $module::$name as i64);)*
        };
    }
    each!(library::COMM_NULL, library::COMM_WORLD, library::COMM_SELF, library::GROUP_EMPTY);
    each!(library::ERRORS_ARE_FATAL, library::ERRORS_ABORT, library::ERRORS_RETURN);
    each!(environment::THREAD_SINGLE, environment::THREAD_FUNNELED);
    each!(environment::THREAD_SERIALIZED, environment::THREAD_MULTIPLE);
    each!(topologies::CART, topologies::GRAPH);
    each!(self::ANY_SOURCE, self::ANY_TAG, self::PROC_NULL, self::UNDEFINED);
    predefined().for_each(|(name, handle, _)| says(name, handle as i64));
    Predefined::ALL.iter().for_each(|operation| says(&operation.name(), *operation as i64));
    Class::ALL.iter().for_each(|(class, name, _)| says(name, class.0.into()));
    attributes::PREDEFINED.iter().for_each(|(name, key, _)| says(name, (*key).into()));
    says("MPI_VERSION", environment::VERSION[0].into());
    says("MPI_SUBVERSION", environment::VERSION[1].into());
    says("MPI_UNEQUAL", Likeness::Unequal as i64);
    says("sizeof(MPI_Status)", size_of::<CStatus>() as i64);
    says("_Alignof(MPI_Status)", align_of::<CStatus>() as i64);
    compiles("cc", "-xc -std=c11", &source);
}
