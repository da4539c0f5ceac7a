//! The transitions that a system follows, and a note of those that it has used.

use std::sync::OnceLock;

use scivia_spec::coherence::cache::{self, Event};
use scivia_spec::coherence::home::{self, Sender};
use scivia_spec::coherence::{CacheState, HomeState, Step};

#[derive(Debug)]
pub struct Tables {
    cache: Vec<(cache::Rule, OnceLock<()>)>,
    home: Vec<(home::Rule, OnceLock<()>)>,
}

impl Tables {
    pub fn new(cache: &[cache::Rule]) -> Self {
        Self {
            cache: cache.iter().map(|&rule| (rule, OnceLock::new())).collect(),
            home: home::RULES.iter().map(|&rule| (rule, OnceLock::new())).collect(),
        }
    }

    pub fn of_cache(&self, state: CacheState, event: Event) -> Option<&cache::Rule> {
        take(&self.cache, |rule| (rule.state, rule.event) == (state, event))
    }

    pub fn of_home(&self, state: HomeState, step: Step, sender: Sender) -> Option<&home::Rule> {
        take(&self.home, |rule| (rule.state, rule.step, rule.sender) == (state, step, sender))
    }

    #[cfg(test)]
    pub fn unused(&self) -> Vec<String> {
        fn of<T: std::fmt::Debug>(rules: &[(T, OnceLock<()>)]) -> Vec<String> {
            let unused = rules.iter().filter(|(_, used)| used.get().is_none());
            unused.map(|(rule, _)| format!("{rule:?}")).collect()
        }
        [of(&self.cache), of(&self.home)].concat()
    }
}

fn take<T>(rules: &[(T, OnceLock<()>)], fits: impl Fn(&T) -> bool) -> Option<&T> {
    let (rule, used) = rules.iter().find(|(rule, _)| fits(rule))?;
    used.get_or_init(|| ());
    Some(rule)
}
