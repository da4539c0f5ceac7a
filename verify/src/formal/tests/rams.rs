//! The gates that `unroll` makes of a RAM can do all that the RAM can, and no more.

use scivia_hdl::prelude::*;

use super::{SECONDS, emit, goals_of, proof_of, rtl_of};
use crate::formal::model::{Format, Model, Question};
use crate::formal::solvers::{Answer, Solvers};
use crate::formal::unroll::Unrolling;

#[derive(LogicBlock, Default)]
struct Store {
    clock: Signal<In, Domain>,
    writes: Signal<In, bool>,
    there: Signal<In, Bits<2>>,
    written: Signal<In, Bits<3>>,
    reads: Signal<In, bool>,
    here: Signal<In, Bits<2>>,
    word: Signal<Out, Bits<3>>,
    ram: Ram<Bits<3>, 2>,
}

#[hdl]
impl Logic for Store {
    fn update(&mut self) {
        clock!(self, clock, ram);
        self.ram.write_enable.next = self.writes.val() & !self.clock.val().rst;
        self.ram.write_address.next = self.there.val();
        self.ram.write_data.next = self.written.val();
        self.ram.read_enable.next = self.reads.val();
        self.ram.read_address.next = self.here.val();
        self.word.next = self.ram.read_data.val();
    }

    fn prove(&mut self) {
        let chosen = any_constant::<Bits<2>>();
        let stored = self.ram.word_at(chosen);
        let word = self.word.val();
        let written = past(self.written.val());
        let was_written = past(self.writes.val() & (self.there.val() == chosen));
        let was_read = past(self.reads.val() & (self.here.val() == chosen));
        let changes = past(true) & (stored != past(stored));
        let differs = stored != self.ram.word_at(self.here.val());
        assert("takes_a_write", !was_written | (stored == written));

        cover("starts_uneven", differs);
        cover("has_two_words_in_one_place", differs & (self.here.val() == chosen));
        cover("changes_when_written", changes & was_written);
        cover("changes_unwritten", changes & !was_written);
        cover("loses_a_write", was_written & (stored != written));
        cover("returns_a_write", past(was_written) & was_read & (word == past(written)));
        cover("misreads", was_read & !was_written & (word != past(stored)));
        cover("drops_its_word", past(!self.reads.val()) & (word != past(word)));
        cover("collides_to_neither", was_read & (word != past(stored)) & (word != written));
    }
}

#[test]
fn unrolled_ram_starts_unknown_keeps_its_words_and_collides_to_anything() {
    let modules = emit(&Store { ram: Ram::new(4), ..Store::default() });
    let goals = goals_of(&modules, &[proof_of("store", "takes_a_write")]);
    let folder = tempfile::tempdir().unwrap();
    let model = Model::read(&[&goals[0]], &rtl_of(&modules), folder.path()).unwrap();
    let solvers = Solvers { folder: folder.path(), seconds: SECONDS };
    // Cycle 0 is the reset.
    for (cover, first_cycle) in [
        ("starts_uneven", Some(1)),
        ("has_two_words_in_one_place", None),
        ("changes_when_written", Some(2)),
        ("changes_unwritten", None),
        ("loses_a_write", None),
        ("returns_a_write", Some(3)),
        ("misreads", None),
        ("drops_its_word", None),
        ("collides_to_neither", Some(2)),
    ] {
        model.write(Question::Cover(cover), Format::Netlist).unwrap();
        let reached = |cycles| match solvers.search_netlist(Unrolling::Start(cycles)).unwrap() {
            Answer::Open(why) => panic!("{cover}: {why}"),
            answer => answer != Answer::Holds,
        };
        match first_cycle {
            Some(cycle) => assert!(!reached(cycle) && reached(cycle + 1), "{cover}"),
            None => assert!(!reached(5), "{cover}"),
        }
    }
}
