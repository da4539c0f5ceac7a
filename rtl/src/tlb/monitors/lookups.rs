//! Why a verdict is about the right page.

use scivia_hdl::prelude::*;

use crate::tlb::records::{CLIENTS, Lookup};

#[derive(LogicBlock, Default)]
pub(super) struct Lookups {
    pub clock: Signal<In, Domain>,
    /// Every place where a lookup can be. An empty one has no client.
    pub places: Vec<Signal<In, Lookup>>,
    /// The clients that wait for a verdict, and the one that waits with the wish.
    pub waiting: Signal<In, Bits<CLIENTS>>,
    pub wishing: Signal<In, Bits<CLIENTS>>,
    pub page: Signal<In, Bits<20>>,
    doubled: Signal<Local, Bits<CLIENTS>>,
    is_sound: Signal<Local, bool>,
}

impl Lookups {
    pub fn new(places: usize) -> Self {
        Self { places: (0..places).map(|_| Signal::default()).collect(), ..Self::default() }
    }
}

/// Each lookup belongs to one client that waits, and no client has two.
#[hdl]
impl Logic for Lookups {
    fn update(&mut self) {
        self.is_sound.next = true;
        for i in 0..self.places.len() {
            let lookup = self.places[i].val();
            let client = lookup.client;
            let strays = (client & (client - 1)) | (client & !self.waiting.val());
            let errs = (client & self.wishing.val()).any() & (lookup.page != self.page.val());
            self.is_sound.next = self.is_sound.val() & !strays.any() & !errs;
        }
        self.doubled.next = 0.into();
        for i in 0..self.places.len() {
            for j in 0..self.places.len() {
                if j < i {
                    self.doubled.next = self.doubled.val()
                        | (self.places[i].val().client & self.places[j].val().client);
                }
            }
        }
    }

    fn prove(&mut self) {
        assert("belong_to_waiting_clients", self.is_sound.val());
        assert("are_one_for_each_client", !self.doubled.val().any());
    }
}
