//! What cannot be printed faithfully is refused, with its cause.

use scivia_hdl::prelude::*;

/// A test that a block with these extra fields and this logic is refused for this cause.
macro_rules! refused {
    ($($test:ident($cause:literal) { $($field:ident: $type:ty),* } $logic:item)+) => {$(
        #[test]
        fn $test() {
            #[derive(LogicBlock, Default)]
            struct Faulty {
                x: Signal<In, bool>,
                a: Signal<In, Bits<8>>,
                y: Signal<Out, Bits<8>>,
                $($field: $type,)*
            }

            $logic

            let refusal = scivia_hdl::emit("t", &[&Faulty::default()]).unwrap_err().to_string();
            assert!(refusal.contains($cause), "{refusal}");
        }
    )+};
}

record! { struct Pair { low: Bits<8>, flag: bool } }

/// A rust-hdl block whose source `#[hdl]` has not checked.
#[derive(LogicBlock, Default)]
struct Unchecked {
    value: Signal<Out, Bits<8>>,
}

impl Logic for Unchecked {
    #[hdl_gen]
    fn update(&mut self) {
        self.value.next = 1.into();
    }
}

refused! {
    arithmetic_on_bits_of_unstated_width_is_refused("state the width") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = !bits(0);
        }
    }

    signal_without_a_default_is_a_latch("`y` would be a latch") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            if self.x.val() {
                self.y.next = self.a.val();
            }
        }
    }

    arm_without_a_value_is_a_latch("`y` would be a latch") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            match self.a.val().to_u64() {
                0 | 1 => self.y.next = 1.into(),
                2 => {}
                _ => self.y.next = self.a.val(),
            }
        }
    }

    field_without_a_value_is_refused("nothing assigns `pair_flag`") { pair: Signal<Out, Pair> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
            self.pair.next.low = self.a.val();
        }
    }

    input_of_a_child_needs_a_value("nothing assigns") { parity: RoundRobin<8> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.parity.grant.val();
        }
    }

    read_before_the_write_is_refused("is read before") { early: Signal<Local, Bits<8>> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.early.next = self.a.val();
            self.y.next = self.early.val();
            self.early.next = !self.a.val();
        }
    }

    signal_cannot_feed_itself("`y` would be a latch") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.y.val() + self.a.val();
        }
    }

    join_inside_if_is_refused("latch")
    { clock: Signal<In, Domain>, words: Sink<bool>, out: Source<bool>, first: Stage<bool>, second: Stage<bool> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            clock!(self, clock, first, second);
            self.y.next = self.a.val();
            connect!(self.words => self.first.push);
            connect!(self.second.pop => self.out);
            if self.x.val() {
                Source::<bool>::join(&mut self.first.pop, &mut self.second.push);
            }
        }
    }

    signed_value_is_refused("signed") { delta: Signal<In, rust_hdl_core::prelude::Signed<8>> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }
    }

    clock_cannot_leave_by_an_output("only be passed downward")
    { clock: Signal<In, Domain>, echo: Signal<Out, Domain> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
            self.echo.next = self.clock.val();
        }
    }

    constant_must_fit("256 does not fit in 8 bits") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val() + 256;
        }
    }

    fixed_bit_must_exist("no bit 8") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val().replace_bit(8, self.x.val());
        }
    }

    concat_must_fill_its_width("9 bits stand where 8 belong") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = concat::<8>((self.x.val(), self.a.val()));
        }
    }

    ports_cannot_share_a_name("both be called `pair_low`")
    { pair: Signal<In, Pair>, pair_low: Signal<In, bool> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }
    }

    block_must_have_been_checked("needs #[hdl]") { child: Unchecked }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.child.value.val();
        }
    }
}

#[test]
fn input_of_a_narrowed_register_cannot_be_read() {
    #[derive(LogicBlock, Default)]
    struct Faulty {
        clock: Signal<In, Domain>,
        y: Signal<Out, Bits<8>>,
        count: Reg<Bits<8>>,
    }

    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            dff_setup!(self, clock, count);
            self.y.next = self.count.d.val();
        }
    }

    let block = Faulty { count: Reg::default().narrow(3), ..Faulty::default() };
    let refusal = scivia_hdl::emit("t", &[&block]).unwrap_err().to_string();
    assert!(refusal.contains("is narrowed"), "{refusal}");
}

refused! {
    check_cannot_drive_the_hardware("no check can change it") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }

        fn check(&mut self) {
            self.y.next = 0.into();
        }
    }

    simulated_claim_needs_a_clock("`is_high` has no clock") {}
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }

        fn check(&mut self) {
            assert("is_high", self.x.val());
        }
    }

    simulated_claim_cannot_be_guessed("only `prove` can read") { clock: Signal<In, Domain> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }

        fn check(&mut self) {
            assert("is_lucky", any_value::<bool>());
        }
    }

    simulated_claim_cannot_look_below("needs `cursor.place`") { clock: Signal<In, Domain>, cursor: Cursor }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            clock!(self, clock, cursor);
            self.cursor.steps.next = self.x.val();
            self.y.next = self.a.val();
        }

        fn check(&mut self) {
            assert("stands_still", self.cursor.place.q.val() == 0);
        }
    }

    ghost_needs_every_input("nothing assigns `twin_steps`") { clock: Signal<In, Domain>, twin: Ghost<Cursor> }
    #[hdl]
    impl Logic for Faulty {
        fn update(&mut self) {
            self.y.next = self.a.val();
        }

        fn prove(&mut self) {
            clock!(self, clock, twin);
        }
    }
}
