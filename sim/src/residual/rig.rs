//! Makes packets, and damages them.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::crc::{self, STOMP};
use scivia_spec::packet::command::{self, MESSAGE00, MESSAGE256};
use scivia_spec::packet::{Echo, INIT_ID, Word, header, idle, phase};

use super::trials::{Damage, NOISE_WORDS};
use crate::watcher::{Crossing, Judge};
use crate::{Cable, Fault, Floating};

/// Of a cable: 64 of data, then 4 of flags.
const WIRES: usize = 68;

pub(super) struct Rig {
    damage: Damage,
    random: Xoshiro256PlusPlus,
    cable: Cable,
    pub words: Vec<Crossing>,
}

impl Rig {
    /// It serves for this one kind of damage.
    pub fn new(damage: Damage, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut cable = Cable::new(0, Floating::Noise, random.random());
        match damage {
            Damage::Errors { rate, .. } => cable.set_error_rate(rate),
            Damage::Cut(floating) => cable.floating = floating,
            _ => {}
        }
        Self { damage, random, cable, words: Vec::new() }
    }

    /// Makes the words of the next trial, and gives the cables that they will have crossed.
    pub fn prepare(&mut self, judge: &mut Judge) -> Result<usize, Fault> {
        match self.damage {
            Damage::Errors { words, hops, .. } => {
                self.restore(words, false);
                for hop in 0..hops {
                    if hop > 0 {
                        judge.relay(&mut self.words)?;
                    }
                    for word in &mut self.words {
                        word.arrived = self.cable.carry(Some(word.arrived));
                    }
                }
                return Ok(hops);
            }
            Damage::Bits { words, wrong, is_stomped } => {
                self.restore(words, is_stomped);
                for bit in rand::seq::index::sample(&mut self.random, 64 * words, wrong) {
                    self.words[bit / 64].arrived.data ^= 1 << (bit % 64);
                }
            }
            Damage::OneWire => self.spoil_one_wire(),
            Damage::Merge => self.merge(),
            Damage::Flags => {
                self.words.clear();
                self.push_packet(4, false);
                self.words[1].arrived.flag ^= 0b0110;
            }
            Damage::Cut(_) => {
                self.words.clear();
                self.push_packet(2, false);
                self.words[1] = Crossing { sent: None, arrived: self.cable.carry(None) };
            }
            Damage::Noise => {
                self.words.clear();
                let noise = || Crossing { sent: None, arrived: self.cable.carry(None) };
                self.words.resize_with(NOISE_WORDS, noise);
            }
        }
        Ok(1)
    }

    /// The code is linear, so one packet serves for all wrong bits.
    fn restore(&mut self, words: usize, is_stomped: bool) {
        if self.words.is_empty() {
            self.push_packet(words, is_stomped);
        }
        self.words.iter_mut().for_each(|word| word.arrived = word.sent.unwrap_or_default());
    }

    /// Wires that decide the framing are hit most, since only those can merge packets.
    fn spoil_one_wire(&mut self) {
        self.words.clear();
        for _ in 0..4 {
            let (kind, is_stomped) =
                (self.random.random_range(0..8), self.random.random_ratio(1, 4));
            let (start, bits) = (self.words.len(), self.random.random::<u64>());
            match kind {
                0..4 => self.push_packet(1, is_stomped),
                4 => self.push(
                    &mut [header::TARGET.put(INIT_ID) | header::SOURCE.put(bits % 64), 0],
                    false,
                ),
                5 => {
                    let words = *[2, 4, 10, 34].choose(&mut self.random).expect("there are some");
                    self.push_packet(words, is_stomped);
                }
                _ => {
                    let fields = bits & (idle::RUNNING.mask() | idle::LAP.mask() | idle::GO.mask());
                    self.words.push(Crossing::intact(Word::idle(fields)));
                    continue;
                }
            }
            self.set_bits(start, bits & (header::PHASE.mask() | header::OLD.mask()));
        }
        let wires = [0..WIRES, 64..WIRES, header::COMMAND.lsb..header::ECHO.lsb + 1];
        let wires = wires.choose(&mut self.random).expect("there are some").clone();
        let place = self.random.random_range(0..self.words.len());
        let word = &mut self.words[place].arrived;
        match self.random.random_range(wires) {
            bit @ ..64 => word.data ^= 1 << bit,
            flag => word.flag ^= 1 << (flag - 64),
        }
    }

    fn merge(&mut self) {
        self.words.clear();
        // As a header, the first echo announces 36 words.
        let first = Echo { busy: true, transaction: command::NWRITE256, ..Echo::default() };
        let second = Echo { busy: true, phase: phase::DOTRY, ..Echo::default() };
        [first, second].into_iter().for_each(|echo| self.push(&mut [echo.encode()], false));
        self.push_packet(34, false);
        self.set_bits(2, header::PHASE.put(phase::RETRY_A));
        self.words[0].arrived.data ^= header::ECHO.mask();
        self.words[20].arrived.data ^= 1 << 15;
    }

    /// Changes a word before it is sent.
    fn set_bits(&mut self, index: usize, bits: u64) {
        let Word { data, flag } = self.words[index].arrived;
        self.words[index] = Crossing::intact(Word { data: data | bits, flag });
    }

    /// An echo, or message data; random but for the kind, and for ids that name nodes.
    fn push_packet(&mut self, words: usize, is_stomped: bool) {
        let mut packet = Vec::from_iter((0..words).map(|_| self.random.random::<u64>()));
        let ids = header::TARGET.put(0xFF) | header::SOURCE.put(0xFF);
        let code =
            (MESSAGE00..=MESSAGE256).find(|&code| command::words(code, false) == Some(words));
        packet[0] = match code {
            Some(code) => packet[0] & (ids | header::CONTROL.mask()) | header::COMMAND.put(code),
            None => {
                let answer = header::EXTENDED.mask() | header::COMMAND.mask();
                packet[0] & (ids | answer) | header::ECHO.mask()
            }
        };
        self.push(&mut packet, is_stomped);
    }

    fn push(&mut self, packet: &mut [u64], is_stomped: bool) {
        crc::seal(packet);
        packet[packet.len() - 1] ^= if is_stomped { STOMP } else { 0 };
        self.words.extend(Word::frame(packet).map(Crossing::intact));
    }
}
