//! The check of the tables that the hardware starts with.

use scivia_routes::{Tables, Topology, check, local};

use crate::Error;

pub(crate) fn check_presets(topology: &Topology) -> Result<(), Error> {
    // Its nodes have no tables.
    if topology.is_plain_ring() {
        return Ok(());
    }
    refuse_unsound(topology, &local(topology, &[]))
}

fn refuse_unsound(topology: &Topology, tables: &Tables) -> Result<(), Error> {
    let verdict = check(topology, &[], tables);
    if verdict.is_sound() { Ok(()) } else { Err(Error::Routes(verdict.describe(topology))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_entry_is_refused_by_its_pair() {
        let torus = Topology::torus(&[3, 3]).unwrap();
        check_presets(&torus).unwrap();
        let mut tables = local(&torus, &[]);
        tables.set_out(0, 4, None);
        let error = refuse_unsound(&torus, &tables).unwrap_err().to_string();
        assert!(error.contains("lost: 1 (0 to 4)"), "{error}");
    }
}
