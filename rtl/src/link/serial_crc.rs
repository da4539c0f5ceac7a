//! The CRC as a textbook draws it, for the proof of [`Crc`](super::crc::Crc).

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct SerialCrc<const N: usize> {
    pub before: Signal<In, Bits<16>>,
    pub message: Signal<In, Bits<N>>,
    pub after: Signal<Out, Bits<16>>,
}

/// Shifts a message into the register of x^16 + x^12 + x^5 + 1, most significant bit first. It
/// shares neither code nor constants with the hardware.
#[hdl]
impl<const N: usize> Logic for SerialCrc<N> {
    fn update(&mut self) {
        self.after.next = self.before.val();
        for i in (0..N).rev() {
            self.after.next = concat::<16>((self.after.val().resize::<15>(), false))
                ^ if self.after.val().get_bit(15) ^ self.message.val().get_bit(i) {
                    bits::<16>(1 << 12 | 1 << 5 | 1)
                } else {
                    bits::<16>(0)
                };
        }
    }
}
