//! Writes RAMs and instances.

use super::{MARK, Printer, range};
use crate::backend::Port;
use crate::backend::circuit::{Circuit, Instance, Memory, Pin};

impl Printer {
    pub(super) fn memory(&mut self, circuit: &Circuit, memory: &Memory) {
        let (array, word) = (self.nets[memory.array].clone(), self.nets[memory.word].clone());
        let width = circuit.nets[memory.array].width;
        let (read_address, write_address) = (&memory.read_address, &memory.write_address);
        let read = format!("{array}[{}]", self.address(read_address));
        let written = format!("{array}[{}]", self.address(write_address));
        let (enable, data) = (self.expr(&memory.write_enable), self.expr(&memory.write_data));
        let write = format!("if ({enable}) {written} <= {data};");
        let always = format!("always @(posedge {})", self.expr(&memory.clock));
        let shape = format!("reg {}{array} [0:{}];", range(width), memory.depth - 1);

        self.gap();
        let Some(read_enable) = &memory.read_enable else {
            self.line(1, &format!("(* ram_style = \"distributed\" *) {shape}"));
            self.line(1, &format!("{always} {write}"));
            self.line(1, &format!("assign {word} = {read};"));
            return;
        };
        let [reads, writes, here, there] =
            [read_enable, &memory.write_enable, read_address, write_address]
                .map(|operand| self.operand(operand));
        self.line(1, &format!("(* no_rw_check *) {shape}"));
        self.line(1, &format!("{always} begin"));
        self.line(2, &write);
        let read_enable = self.expr(read_enable);
        self.line(2, &format!("if ({read_enable}) {word} <= {read};"));
        self.line(0, "`ifndef SYNTHESIS");
        self.line(2, "// A device may give either word, or neither.");
        let collides = format!("{reads} && {writes} && ({here} == {there})");
        self.line(2, &format!("if ({collides}) {word} <= {{{width}{{1'bx}}}};"));
        self.line(0, "`endif");
        self.line(1, "end");
    }

    pub(super) fn instance(&mut self, instance: &Instance, ports: &[Port]) {
        self.gap();
        self.text +=
            &format!("  {MARK}{}{MARK} {} (\n", instance.module, self.nets[instance.label]);
        for (position, (port, pin)) in ports.iter().zip(&instance.pins).enumerate() {
            let value = match pin {
                Pin::Input(value) => self.expr(value),
                Pin::Output(net) => self.nets[*net].clone(),
            };
            let comma = if position + 1 < ports.len() { "," } else { "" };
            self.line(2, &format!(".{}({value}){comma}", port.name));
        }
        self.line(1, ");");
    }
}
