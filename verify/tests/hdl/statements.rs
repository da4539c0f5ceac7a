//! Statements, registers, RAMs and hierarchy mean in Verilog what they mean in Rust.

use scivia_hdl::prelude::*;

use crate::agreement::agreement_tests;
use crate::specimen::specimen;

states! { enum Step { Idle, Busy, Done } }
record! { struct Pair { low: Bits<8>, flag: bool } }

#[derive(LogicBlock, Default)]
struct Fixed {
    value: Signal<Out, Bits<8>>,
    _value: u64,
}

#[hdl]
impl Logic for Fixed {
    fn update(&mut self) {
        self.value.next = self._value.into();
    }
}

/// Two of these, crossed, loop as blocks and not as signals.
#[derive(LogicBlock, Default)]
struct Caller {
    wants: Signal<In, bool>,
    called: Signal<In, bool>,
    calls: Signal<Out, bool>,
    answers: Signal<Out, bool>,
}

#[hdl]
impl Logic for Caller {
    fn update(&mut self) {
        self.calls.next = false;
        self.answers.next = false;
        if self.wants.val() {
            self.calls.next = true;
        }
        if self.called.val() {
            self.answers.next = true;
        }
    }
}

#[derive(LogicBlock, Default)]
struct Keywords {
    table: Signal<In, Bits<8>>,
    begin: Signal<Out, Bits<8>>,
    event: Signal<Local, Bits<8>>,
}

#[hdl]
impl Logic for Keywords {
    fn update(&mut self) {
        let always = self.table.val() + 1;
        self.event.next = always ^ self.table.val();
        self.begin.next = self.event.val() + always;
    }
}

specimen!(Combinational {
    constants: Bits<8>,
    answered: Bits<2>,
    keyword: Bits<8>,
    by_arm: Bits<8>,
    grid_sum: Bits<8>,
    highest: Bits<3>,
    lowest: Bits<3>,
    ones: Bits<4>,
    patched: Bits<9>,
    looked_up: Bits<8>,
    stored: Bits<8>,
} with {
    fixed: Vec<Fixed> = [0x30, 0x0c].map(|_value| Fixed { _value, ..Fixed::default() }).into(),
    absent: Vec<Fixed>,
    callers: [Caller; 2],
    keywords: Keywords,
    grid: Vec<Vec<Signal<Local, Bits<8>>>> = (0..2).map(|_| vec![Signal::default(); 3]).collect(),
    pair: Signal<Local, Pair>,
    rom: Rom<Bits<8>, 8> = Rom::new([([0, 1], bits(7)), ([0, 255], bits(8)), ([200, 1], bits(9))]),
    squares: Vec<Constant<Bits<8>>> = (0..8).map(|n| Constant::new(bits(n * n))).collect(),
});

#[hdl(name = "specimen")]
impl Logic for Combinational {
    fn update(&mut self) {
        let given = self.given.val();
        self.constants.next = self.fixed[0].value.val() | self.fixed[1].value.val();
        for i in 0..self.absent.len() {
            self.constants.next = self.absent[i].value.val();
        }
        for i in 0..2 {
            self.callers[i].wants.next = given.a.get_bit(i);
            self.callers[i].called.next = self.callers[1 - i].calls.val();
        }
        self.answered.next =
            concat::<2>((self.callers[1].answers.val(), self.callers[0].answers.val()));
        self.rom.row.next = given.a;
        self.rom.column.next = given.b;
        self.stored.next = self.rom.word.val();
        self.keywords.table.next = given.a;
        self.keyword.next = self.keywords.begin.val();

        self.by_arm.next = given.b;
        match given.a.to_u64() {
            0xff => self.by_arm.next = !given.b,
            0b1 | 2 => {}
            _ => {
                if given.x {
                    self.by_arm.next = self.by_arm.val() + given.a;
                }
            }
        }

        self.grid_sum.next = 0.into();
        for i in 0..2 {
            for j in 0..3 {
                self.grid[i][j].next = (given.a >> i as u64) + (given.b << j as u64);
                self.grid_sum.next = self.grid_sum.val() ^ self.grid[i][j].val();
            }
        }

        self.highest.next = 0.into();
        self.lowest.next = 0.into();
        self.ones.next = 0.into();
        self.looked_up.next = 0.into();
        for i in 0..8 {
            let set = given.a.get_bit(i);
            if set {
                self.highest.next = (i as u64).into();
            }
            self.ones.next = self.ones.val() + set;
            if given.n == i as u64 {
                self.looked_up.next = self.squares[i].val();
            }
        }
        for i in (0..8).rev() {
            if given.a.get_bit(i) {
                self.lowest.next = (i as u64).into();
            }
        }

        self.pair.next = Pair { low: given.a, flag: false };
        if given.x {
            self.pair.next.flag = true;
        } else if given.b > 2 {
            self.pair.next.low = given.b;
        }
        self.patched.next = self.pair.val().resize::<9>();
    }
}

agreement_tests!(Combinational:
    rom_gives_its_words_and_zero_elsewhere [stored]
    block_of_constants_runs_and_an_absent_one_does_not [constants]
    blocks_that_exchange_flags_settle [answered]
    keyword_may_name_a_signal [keyword]
    match_arm_may_be_any_number [by_arm]
    vectors_nest [grid_sum]
    last_assignment_in_a_loop_wins [highest, lowest, looked_up]
    signal_accumulates_in_a_loop [ones]
    one_field_can_be_assigned [patched]
);

mod clocked {
    use super::*;

    specimen!(Clocked {
        counted: Bits<8>,
        narrowed: Bits<8>,
        busy: bool,
        remembered: Bits<9>,
        read_late: Bits<8>,
        read_at_once: Bits<8>,
        streamed: Bits<10>,
    } with {
        count: Reg<Bits<8>> = Reg::new(250.into()),
        five_bits: Reg<Bits<8>> = Reg::default().narrow(5),
        no_bits: Reg<Bits<8>> = Reg::default().narrow(0),
        step: Reg<Step>,
        held: Reg<Pair>,
        age: Reg<Bits<8>>,
        block: Ram<Bits<8>, 8> = Ram::new(4),
        luts: LutRam<Bits<8>, 8> = LutRam::new(4),
        first: Stage<Bits<8>>,
        second: Skid<Bits<8>>,
        third: Fifo<Bits<8>> = Fifo::new(3),
    });

    #[hdl(name = "specimen")]
    impl Logic for Clocked {
        fn update(&mut self) {
            dff_setup!(self, clock, count, five_bits, no_bits, step, held, age);
            clock!(self, clock, block, luts, first, second, third);
            let given = self.given.val();
            self.count.d.next = self.count.q.val() + given.x;
            self.counted.next = self.count.q.val();
            self.five_bits.d.next = self.five_bits.q.val() + given.a;
            self.no_bits.d.next = given.b;
            self.narrowed.next = !self.five_bits.q.val() + self.no_bits.q.val();

            match self.step.q.val() {
                Step::Idle => {
                    self.held.d.next.low = given.a;
                    self.step.d.next = if given.n > 2 { Step::Busy } else { Step::Idle };
                }
                Step::Busy => {
                    self.held.d.next.flag = !self.held.q.val().flag;
                    self.step.d.next = Step::Done;
                }
                Step::Done => self.step.d.next = Step::default(),
            }
            self.busy.next = matches!(self.step.q.val(), Step::Busy | Step::Done);
            self.remembered.next = self.held.q.val().resize::<9>();

            // Words are unknown until written, and a block RAM's while it is written.
            let age = self.age.q.val();
            self.age.d.next = age + 1;
            self.block.write_enable.next = (age < 4) | given.x;
            self.block.write_address.next = age;
            self.block.write_data.next = given.a;
            self.block.read_enable.next = (age < 5) | given.n.get_bit(0);
            self.block.read_address.next = age + 2;
            self.read_late.next = if age > 4 { self.block.read_data.val() } else { 0.into() };
            self.luts.write_enable.next = (age < 4) | given.x;
            self.luts.write_address.next = age;
            self.luts.write_data.next = given.b;
            self.luts.read_address.next = given.a;
            self.read_at_once.next = if age > 3 { self.luts.read_data.val() } else { 0.into() };

            self.first.push.valid.next = given.n.get_bit(1);
            self.first.push.data.next = given.a;
            connect!(self.first.pop => self.second.push);
            Source::<Bits<8>>::join(&mut self.second.pop, &mut self.third.push);
            self.third.pop.ready.next = given.x;
            let data = if self.third.pop.fires() { self.third.pop.data.val() } else { 0.into() };
            self.streamed.next =
                concat::<10>((self.first.push.fires(), self.third.pop.valid.val(), data));
        }
    }

    agreement_tests!(Clocked:
        register_starts_at_its_reset_value [counted]
        narrowed_register_reads_zeros_above [narrowed]
        states_step_and_fields_hold [busy, remembered]
        rams_read_what_was_written [read_late, read_at_once]
        streams_connect_and_join [streamed]
    );
}
