//! Shares in other processes. Rank 0 has the cluster, and the others only run Verilog for it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::share::{Frames, Orders, Share};
use super::{Kinds, Seat};
use crate::cluster::crew::Crew;
use crate::{Build, ModelError, Rtl};

/// Messages between the processes of one simulation. Those between two keep their order.
pub trait Ranks {
    fn count(&self) -> usize;

    fn send(&self, to: usize, message: &[u8]);

    fn receive(&self, from: usize) -> Vec<u8>;
}

/// The first message to a rank. So no other needs the configuration, or a shared disk.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    pub name: String,
    pub files: Vec<(String, String)>,
    pub shares: Vec<Vec<Seat>>,
}

/// The answer to it.
pub(super) type Started = Result<Vec<Frames>, String>;

pub(super) fn send(ranks: &dyn Ranks, to: usize, message: &impl Serialize) {
    ranks.send(to, &postcard::to_stdvec(message).expect("it is plain data"));
}

pub(super) fn receive<T: DeserializeOwned>(ranks: &dyn Ranks, from: usize) -> T {
    postcard::from_bytes(&ranks.receive(from)).expect("all ranks are one build of scivia")
}

/// Lets the other ranks go. Rank 0 calls it last, whether it has used them or not.
pub fn dismiss_ranks(ranks: &dyn Ranks) {
    (1..ranks.count()).for_each(|rank| send(ranks, rank, &None::<()>));
}

/// All that a rank other than 0 does, until it is dismissed.
pub fn serve_as_rank(ranks: &dyn Ranks) {
    let Some(assignment) = receive(ranks, 0) else { return };
    let mut crew = match start(assignment) {
        Ok(crew) => crew,
        Err(error) => {
            send(ranks, 0, &Started::Err(error.to_string()));
            return receive::<Option<()>>(ranks, 0).unwrap_or_default();
        }
    };
    send(ranks, 0, &Ok::<_, String>(frames(&crew)));
    while let Some(orders) = receive::<Option<Vec<Orders>>>(ranks, 0) {
        crew.iter_mut().zip(orders).for_each(|(share, orders)| share.orders = orders);
        crew.step();
        send(ranks, 0, &frames(&crew));
    }
}

fn start(Assignment { name, files, shares }: Assignment) -> Result<Crew<Share>, ModelError> {
    Kinds::new(&Rtl::from_files(&name, files), Build::Fast).crew(&shares)
}

fn frames(crew: &Crew<Share>) -> Vec<&Frames> {
    crew.iter().map(|share| &share.frames).collect()
}
