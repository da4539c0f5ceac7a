//! Sorts Verilator's points into branches and covers, and finds each branch among Yosys's arms.

use std::collections::{BTreeMap, BTreeSet};

use super::survey::{Choice, Outline};
use super::{Bin, Branch, Item};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    pub is_cover: bool,
    pub comment: String,
}

/// Where a point was hit.
#[derive(Clone, Copy, Default)]
pub struct Hit {
    pub anywhere: bool,
    pub in_a_node: bool,
    pub in_a_node_after_reset: bool,
}

/// The points of a file.
pub type Hits = BTreeMap<Place, Hit>;

/// The points that every version of Verilator has. Later ones add those of `? :`.
const KINDS: [&str; 5] = ["block", "if", "elsif", "else", "case"];

/// `untaken` says of each arm whether it is proved so.
pub fn of(outline: &Outline, text: &str, hits: &Hits, untaken: &[bool]) -> Vec<Branch> {
    let lines = Vec::from_iter(text.lines());
    let is_hardware = synthesised(&lines);
    let counts = |place: &Place| {
        !place.is_cover && KINDS.contains(&place.comment.as_str()) && is_hardware[place.line - 1]
    };
    let places = Vec::from_iter(hits.keys().filter(|place| counts(place)));
    let branch = |&place: &&Place| Branch {
        line: place.line,
        kind: if place.comment == "elsif" { "if".into() } else { place.comment.clone() },
        source: lines[place.line - 1].trim().to_owned(),
        item: {
            let Hit { anywhere, in_a_node, in_a_node_after_reset } = hits[place];
            let is_proved = arm(outline, place, &places, &lines).is_some_and(|arm| untaken[arm]);
            let refuted = is_proved && in_a_node_after_reset;
            Item {
                hit: anywhere,
                hit_in_a_node: in_a_node,
                excluded: is_proved && !refuted,
                refuted,
            }
        },
    };
    places.iter().map(branch).collect()
}

pub fn bins(hits: &Hits) -> Vec<Bin> {
    let bin = |(place, hit): (&Place, &Hit)| {
        let name = place.comment.strip_prefix("cover_").unwrap_or(&place.comment);
        Bin { name: name.to_owned(), line: place.line, hit: hit.anywhere }
    };
    hits.iter().filter(|(place, _)| place.is_cover).map(bin).collect()
}

/// The arm at a place, if there is no doubt of it.
fn arm(outline: &Outline, place: &Place, places: &[&Place], lines: &[&str]) -> Option<usize> {
    let starting =
        |column| outline.choices.iter().find(|choice| *choice.span.start() == (place.line, column));
    let (choice, rank) = match place.comment.as_str() {
        "if" | "elsif" => (starting(place.column)?, 0),
        // Verilator puts an `else` one column after its `if`.
        "else" => (starting(place.column - 1)?, 1),
        // Yosys 0.23 gives a case's arms no positions, so only their order tells them apart.
        "case" => {
            let choice = around(outline, place)?;
            let is_sibling = |other: &&&Place| {
                other.comment == "case"
                    && around(outline, other).is_some_and(|it| it.span == choice.span)
            };
            let siblings = Vec::from_iter(places.iter().filter(is_sibling));
            let is_default = |place: &Place| lines[place.line - 1].contains("default");
            let (last, others) = siblings.split_last()?;
            let is_in_order = !others.iter().any(|other| is_default(other))
                && choice.arms.len() == others.len() + if is_default(last) { 1 } else { 2 };
            (choice, siblings.iter().position(|&&other| other == place).filter(|_| is_in_order)?)
        }
        _ => return None,
    };
    // Yosys takes an asynchronous reset out of its block, so that arm would seem never to be taken.
    choice.arms.get(rank).copied().filter(|_| !choice.is_asynchronous)
}

fn around<'a>(outline: &'a Outline, place: &Place) -> Option<&'a Choice> {
    let choices = outline.choices.iter();
    let around = choices.filter(|choice| choice.span.contains(&(place.line, place.column)));
    around.max_by_key(|choice| *choice.span.start())
}

/// For each line, whether synthesis reads it.
fn synthesised(lines: &[&str]) -> Vec<bool> {
    let mut defined = BTreeSet::from(["SYNTHESIS"]);
    // For each open `ifdef`: whether this part of it is read, and whether one has been.
    let mut open: Vec<(bool, bool)> = Vec::new();
    let mut read = Vec::new();
    for line in lines {
        let mut words = line.split_whitespace();
        let (directive, name) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
        let holds = defined.contains(name) != (directive == "`ifndef");
        match (directive, open.last_mut()) {
            ("`ifdef" | "`ifndef", _) => open.push((holds, holds)),
            ("`elsif", Some((is_read, done))) => {
                (*is_read, *done) = (holds && !*done, holds || *done)
            }
            ("`else", Some((is_read, done))) => *is_read = !*done,
            ("`endif", _) => drop(open.pop()),
            _ => {}
        }
        let is_read = open.iter().all(|(is_read, _)| *is_read);
        if is_read && directive == "`define" {
            defined.insert(name);
        }
        read.push(is_read);
    }
    read
}
