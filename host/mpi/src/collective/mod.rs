//! Collective calls, made of messages on a communicator's second lane.

mod creation;
mod movement;
mod reduction;

use std::cell::{Cell, RefCell};

use crate::communicator::{Communicator, Lane};
use crate::datatype::Buffer;
use crate::device::{Ending, Envelope, Pattern, Receive, Send};
use crate::error::{Error, Result};
pub use creation::Bridge;

/// A program's tags are never negative. `MPI_Finalize` has its own, so that it cannot stand in for
/// a collective that a rank has left out.
const TAG: i32 = -1;
const FINAL_TAG: i32 = -2;

/// One call, among the local team. It goes on after a message fails, so that no other member hangs.
pub struct Collective<'a> {
    communicator: &'a Communicator,
    rank: usize,
    size: usize,
    tag: Cell<i32>,
    error: RefCell<Option<Error>>,
}

impl<'a> Collective<'a> {
    pub fn run<T>(
        communicator: &'a Communicator,
        call: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let (rank, size) = (communicator.rank, communicator.size());
        let collective = Self { communicator, rank, size, tag: TAG.into(), error: None.into() };
        let result = call(&collective);
        collective.error.take().map_or(result, Err)
    }

    fn note(&self, result: Result) {
        if let Err(error) = result {
            self.error.borrow_mut().get_or_insert(error);
        }
    }

    /// The rank so many places after another, round the team.
    fn after(&self, rank: usize, places: usize) -> usize {
        (rank + places) % self.size
    }

    fn before(&self, rank: usize, places: usize) -> usize {
        (rank + self.size - places) % self.size
    }

    /// 1, 2, 4 and so on, below the team's size.
    fn doublings(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (0..self.size.next_power_of_two().ilog2()).map(|bit| 1 << bit)
    }

    fn send(&self, to: usize, data: &Buffer) {
        self.exchange([(to, data)], []);
    }

    fn receive(&self, from: usize, into: &Buffer) {
        self.exchange([], [(from, into)]);
    }

    /// Every member makes its calls in the same order, so one tag serves for all.
    fn exchange<'b>(
        &self,
        sends: impl IntoIterator<Item = (usize, &'b Buffer)>,
        receives: impl IntoIterator<Item = (usize, &'b Buffer)>,
    ) -> Option<usize> {
        let (team, tag) = (&self.communicator.local, self.tag.get());
        let context = self.communicator.context.id(Lane::Collective);
        let from = |rank: usize| Pattern {
            context,
            source: Some(team.group.members()[rank]),
            tag: Some(tag),
        };
        self.transfer(
            sends.into_iter().map(|(to, data)| (team.address(to, Lane::Collective, tag), data)),
            receives.into_iter().map(|(rank, into)| (from(rank), into)),
        )
    }

    /// Gives the length of the last message that came.
    fn transfer<'b>(
        &self,
        sends: impl IntoIterator<Item = ((usize, Envelope), &'b Buffer)>,
        receives: impl IntoIterator<Item = (Pattern, &'b Buffer)>,
    ) -> Option<usize> {
        let mut device = self.communicator.process().device.borrow_mut();
        let receives = receives.into_iter().map(|(from, into)| Receive::new(from, into.clone()));
        let receives = Vec::from_iter(receives.map(|receive| device.receive(receive)));
        let sends = sends
            .into_iter()
            .map(|((to, envelope), data)| Send::new(to, envelope, data.clone(), false));
        for send in Vec::from_iter(sends.map(|send| device.send(send))) {
            device.wait(|_| send.ending().is_some());
            if let Some(Ending::Failed(error)) = send.ending() {
                self.note(Err(error));
            }
        }
        let mut length = None;
        for receive in receives {
            device.wait(|_| receive.ending().is_some());
            match receive.ending() {
                Some(Ending::Received(found)) => {
                    self.note(receive.into.check_room(*length.insert(found.length)));
                }
                Some(Ending::Failed(error)) => self.note(Err(error)),
                _ => {}
            }
        }
        length
    }
}
