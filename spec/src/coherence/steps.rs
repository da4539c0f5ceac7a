//! What a cache asks of a home or of another cache, and how it is answered.
//!
//! Each step is one packet: `cwrite64` for a write-back, and otherwise `cstep`. Its answer is a line
//! of 64 bytes, or 16 that start with an [`answer`].

use crate::{codes, layout};

codes! {
    /// The first seven go to the line's home, and the others to a cache.
    Step {
        /// Make me the head, to read.
        Share,
        /// Make me the head, to write.
        Own,
        /// I am the head, and will write.
        Claim,
        /// I was the head. Now the pointer is.
        Pass,
        /// I was the only entry, and did not write.
        Release,
        /// I was the only entry. Here is the line.
        WriteBack,
        /// I have just been reset. Did you know me before? `Lost` is yes. `Done` is no, and so is
        /// `Fresh`, from a node whose own roll call is not over.
        RollCall,
        /// I am the new head of a list that was fresh. Give me the line.
        AttachFresh,
        /// Likewise, of one that was gone.
        AttachGone,
        /// Drop the line, and tell me who follows you.
        Purge,
        /// I followed you, and now nobody does.
        DropTail,
        /// I was before you. Now the pointer is.
        SetBack,
        /// I followed you. Now the pointer does.
        SetForw,
        /// I was the head of a fresh list. Now you are.
        PromoteFresh,
        /// Likewise, of a dirty one.
        PromoteDirty,
    }
}

codes! {
    /// How a step ended.
    Verdict {
        /// It had no effect. Try again.
        Busy,
        /// It took effect.
        Done,
        /// It took effect, and the answer is the line.
        Line,
        /// You are the head. The list was fresh, and the pointer was its head.
        Fresh,
        /// Likewise, but the list was gone.
        Gone,
        /// I have left the list. The pointer followed me.
        Next,
        /// The list is broken.
        Lost,
    }
}

layout! {
    /// The offset of a step.
    pub mod offset {
        STEP: 43..=40,
        /// The sender's predecessor in a `SetBack`, and otherwise its successor.
        POINTER: 39..=28,
        HOME: 27..=16,
        /// Counts from the start of the coherent range.
        LINE: 15..=0,
    }

    /// The first word of an answer that is no line.
    pub mod answer {
        POINTER: 14..=3,
        VERDICT: 2..=0,
    }
}

/// Who another node is, to an entry of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Home,
    /// The next entry toward the tail.
    Forw,
    /// The next entry toward the head.
    Back,
}

impl Step {
    /// Where its sender sends it.
    pub fn target(self) -> Party {
        match self {
            _ if self as u8 <= Self::RollCall as u8 => Party::Home,
            Self::DropTail | Self::SetForw => Party::Back,
            _ => Party::Forw,
        }
    }

    /// Who a cache must know its sender to be. From anybody else it is refused.
    pub fn sender(self) -> Option<Party> {
        match self {
            Self::DropTail | Self::SetForw => Some(Party::Forw),
            Self::SetBack | Self::PromoteFresh | Self::PromoteDirty => Some(Party::Back),
            _ => None,
        }
    }

    /// Whose id it carries as its pointer.
    pub fn pointer(self) -> Party {
        if self == Self::SetBack { Party::Back } else { Party::Forw }
    }

    /// Whether its answer can be the line.
    pub fn fetches(self) -> bool {
        matches!(self, Self::Share | Self::Own | Self::AttachFresh | Self::AttachGone)
    }
}
