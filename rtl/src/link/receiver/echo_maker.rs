//! Builds the echo of the packet that is arriving.

use scivia_hdl::prelude::*;
use scivia_spec::crc::{self, STOMP};
use scivia_spec::packet::echo;

use crate::link::linear::Linear;
use crate::link::ports::{Answer, Echo, Framed, Header};

/// What setting the busy bit does to an echo's CRC.
const BUSY_CRC: u64 = crc::advance(0, echo::BUSY.mask(), 48) as u64;

/// The bits that an echo has before it is answered.
const PREPARED: u64 = echo::TARGET.mask()
    | echo::ECHO.mask()
    | echo::RESPONSE.mask()
    | echo::TRANSACTION.mask()
    | echo::SOURCE.mask();

#[derive(LogicBlock)]
pub(super) struct EchoMaker {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Framed>,
    pub good: Signal<In, bool>,
    pub answer: Signal<In, Answer>,
    pub echo: Signal<Out, Bits<64>>,
    crc: Linear<64>,
    prepared: DataReg<Echo>,
}

impl Default for EchoMaker {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            word: Signal::default(),
            good: Signal::default(),
            answer: Signal::default(),
            echo: Signal::default(),
            crc: Linear::new("echo_crc", "The CRC of an echo.", |word| {
                crc::of_packet(&[word & PREPARED])
            }),
            prepared: DataReg::default(),
        }
    }
}

/// Prepares an echo from each header, so that it is ready by the packet's second word. The CRC is
/// linear, so the answer and the stomp are XORed in afterwards.
#[hdl]
impl Logic for EchoMaker {
    fn update(&mut self) {
        dff_setup!(self, clock, prepared);
        let word = self.word.val();
        let header = Header::from(word.data);
        let taken = Echo {
            target: header.source,
            source: header.target,
            echo: true,
            response: word.response,
            transaction: header.transaction,
            ..Echo::default()
        };
        self.crc.bits_in.next = Bits::<64>::from(taken);
        if word.first {
            self.prepared.d.next = Echo { crc: self.crc.bits_out.val(), ..taken };
        }

        let prepared = self.prepared.q.val();
        let answer = self.answer.val();
        let answered = if answer.busy { prepared.crc ^ BUSY_CRC } else { prepared.crc };
        let check = if self.good.val() { answered } else { answered ^ STOMP };
        let echo = Echo { busy: answer.busy, phase: answer.phase, crc: check, ..prepared };
        self.echo.next = Bits::<64>::from(echo);
    }
}
