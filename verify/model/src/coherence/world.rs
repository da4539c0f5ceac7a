//! One line: its home, the caches, and the steps on their way.

use scivia_spec::coherence::cache::{self, Event, Relink, Rule};
use scivia_spec::coherence::home::{self, Sender};
use scivia_spec::coherence::{CacheState, HomeState, Party, Step, Verdict};

use super::tables::Tables;

const MOST_CACHES: usize = 4;

pub type Id = u8;

/// A copy of the line, known only by whether a later store has happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Data {
    #[default]
    Stale,
    Latest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub sender: Id,
    pub step: Step,
    /// `None` is the home.
    pub target: Option<Id>,
    pointer: Option<Id>,
    data: Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    pub verdict: Verdict,
    pointer: Option<Id>,
    data: Data,
}

impl Answer {
    /// Keeps only what the verdict gives a meaning.
    pub fn new(verdict: Verdict, pointer: Option<Id>, data: Data) -> Self {
        let has_pointer = Event::Heard(verdict).relink() != Relink::Neither;
        let data = if verdict == Verdict::Line { data } else { Data::Stale };
        Self { verdict, pointer: pointer.filter(|_| has_pointer), data }
    }
}

/// Where a cache's one step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Errand {
    None,
    Sent(Request),
    /// With who gave the answer, if it is the line.
    Answered(Answer, Option<Id>),
}

/// A pointer that its state has no use for is `None`. In the hardware it is rubbish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cache {
    pub state: CacheState,
    pub forw: Option<Id>,
    pub back: Option<Id>,
    pub data: Data,
    pub errand: Errand,
}

impl Cache {
    pub const EMPTY: Self = Self {
        state: CacheState::Invalid,
        forw: None,
        back: None,
        data: Data::Stale,
        errand: Errand::None,
    };

    fn neighbour(&self, party: Party) -> Option<Id> {
        match party {
            Party::Home => None,
            Party::Forw => Some(self.forw.expect("the entry has a successor")),
            Party::Back => Some(self.back.expect("the entry has a predecessor")),
        }
    }

    fn follow(&mut self, rule: &Rule, sender: Option<Id>, pointer: Option<Id>) {
        use CacheState::*;
        match rule.event.relink() {
            Relink::Neither => {}
            Relink::BackToSender => self.back = sender,
            Relink::BackToPointer => self.back = pointer,
            Relink::ForwToPointer => self.forw = pointer,
        }
        self.state = rule.next;
        let is_only = matches!(self.state, OnlyFresh | OnlyDirty | Releasing | WritingBack);
        if is_only || matches!(self.state, TailValid | TailLeaving) {
            self.forw = None;
        }
        if is_only || matches!(self.state, HeadFresh | HeadDirty) {
            self.back = None;
        }
        if self.state == Invalid {
            *self = Self { errand: self.errand, ..Self::EMPTY };
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct World {
    pub home: HomeState,
    pub head: Option<Id>,
    pub memory: Data,
    pub caches: [Cache; MOST_CACHES],
    /// Steps that their senders have given up, and that may yet arrive.
    pub strays: [Option<Request>; MOST_CACHES],
    pub faults: u8,
    /// An access has ended in an error.
    pub has_failed: bool,
}

impl World {
    pub const START: Self = Self {
        home: HomeState::Home,
        head: None,
        memory: Data::Latest,
        caches: [Cache::EMPTY; MOST_CACHES],
        strays: [None; MOST_CACHES],
        faults: 0,
        has_failed: false,
    };

    pub fn cache(&mut self, id: Id) -> &mut Cache {
        &mut self.caches[usize::from(id)]
    }

    /// An access, or the answer to the cache's step. Afterwards it makes the step that its state has.
    pub fn advance(&mut self, tables: &Tables, id: Id, event: Event, pointer: Option<Id>) {
        let cache = self.cache(id);
        cache.errand = Errand::None;
        if let Some(rule) = tables.of_cache(cache.state, event) {
            cache.follow(rule, None, pointer);
        }
        let Some(step) = cache::step(cache.state) else { return };
        let pointer = if step.pointer() == Party::Back { cache.back } else { cache.forw };
        let data = if step == Step::WriteBack { cache.data } else { Data::Stale };
        let target = cache.neighbour(step.target());
        cache.errand = Errand::Sent(Request { sender: id, step, target, pointer, data });
    }

    pub fn hear(&mut self, tables: &Tables, id: Id, answer: Answer) {
        if answer.verdict == Verdict::Lost {
            *self.cache(id) = Cache::EMPTY;
            self.has_failed = true;
            return;
        }
        if answer.verdict == Verdict::Line {
            self.cache(id).data = answer.data;
        }
        self.advance(tables, id, Event::Heard(answer.verdict), answer.pointer);
    }

    /// Part of the line is written, so a stale copy stays stale.
    pub fn store(&mut self, id: Id) {
        let written = self.cache(id).data;
        self.memory = Data::Stale;
        for cache in &mut self.caches {
            cache.data = Data::Stale;
            match &mut cache.errand {
                Errand::None => {}
                Errand::Sent(Request { data, .. }) | Errand::Answered(Answer { data, .. }, _) => {
                    *data = Data::Stale
                }
            }
        }
        self.strays.iter_mut().flatten().for_each(|stray| stray.data = Data::Stale);
        self.cache(id).data = written;
    }

    pub fn serve(&mut self, tables: &Tables, request: Request) -> Answer {
        let Request { sender, step, target, pointer, .. } = request;
        let Some(target) = target else { return self.serve_at_home(tables, request) };
        let cache = self.cache(target);
        let is_expected = |party| cache.neighbour(party) == Some(sender);
        let rule = tables.of_cache(cache.state, Event::Asked(step));
        let rule = rule.filter(|_| step.sender().is_none_or(is_expected));
        let verdict = rule.map_or(Verdict::Busy, |rule| rule.verdict);
        let answer = Answer::new(verdict, cache.forw, cache.data);
        rule.inspect(|rule| cache.follow(rule, Some(sender), pointer));
        answer
    }

    fn serve_at_home(&mut self, tables: &Tables, request: Request) -> Answer {
        let Request { sender, step, pointer, data, .. } = request;
        let role = if self.head == Some(sender) { Sender::Head } else { Sender::Other };
        let Some(rule) = tables.of_home(self.home, step, role) else {
            return Answer::new(home::refusal(self.home), None, Data::Stale);
        };
        let answer = Answer::new(rule.verdict, self.head, self.memory);
        if step == Step::WriteBack {
            self.memory = data;
        }
        self.home = rule.next;
        self.head = if step == Step::Pass { pointer } else { Some(sender) };
        self.head.take_if(|_| matches!(rule.next, HomeState::Home | HomeState::Lost));
        answer
    }

    /// The line is read again, later, since only the rest of an answer is saved.
    pub fn recall(&mut self, tables: &Tables, giver: Option<Id>) -> Answer {
        let Some(giver) = giver else { return Answer::new(Verdict::Line, None, self.memory) };
        let cache = self.cache(giver);
        let rule = tables.of_cache(cache.state, Event::Recalled);
        Answer::new(rule.map_or(Verdict::Busy, |rule| rule.verdict), None, cache.data)
    }
}
