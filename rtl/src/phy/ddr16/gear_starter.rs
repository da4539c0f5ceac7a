//! Brings the gearboxes of all pins into step.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct GearStarter {
    pub clock: Signal<In, Domain>,
    pub restarts: Signal<In, bool>,
    pub stop: Signal<Out, bool>,
    pub clear: Signal<Out, bool>,
    count: Reg<Bits<5>>,
    stopping: DataReg<bool>,
    clearing: DataReg<bool>,
    age: Ghost<Reg<Bits<5>>>,
}

/// Stops the fast clock, clears the gearboxes, and starts the clock, eight cycles apart. No edge
/// comes while the end of `clear` travels from pin to pin. Runs after reset too.
#[hdl]
impl Logic for GearStarter {
    fn update(&mut self) {
        dff_setup!(self, clock, count, stopping, clearing);
        let step = self.count.q.val().get_bits::<2>(3);
        if self.restarts.val() {
            self.count.d.next = 0.into();
        } else if !step.all() {
            self.count.d.next = self.count.q.val() + 1;
        }
        self.stopping.d.next = !step.all();
        self.clearing.d.next = step == 1;
        self.stop.next = self.stopping.q.val();
        self.clear.next = self.clearing.q.val();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, age);
        let age = self.age.q.val();
        self.age.d.next = if self.restarts.val() { 0.into() } else { age + (age < 24) };
        assert("counts_its_cycles", (self.count.q.val() == age) & (age <= 24));
        if past(true) {
            assert("stops_for_24_cycles", self.stop.val() == past(age < 24));
            assert("clears_in_the_middle_eight", self.clear.val() == past((age >= 8) & (age < 16)));
            cover("clears", self.clear.val());
        }
    }
}
