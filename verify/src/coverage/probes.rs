//! Packs each module's signals into public words, whose edges the simulator records.
//!
//! Verilator's own toggle counters take a test for every bit. In 5.006 they also ignore the
//! direction, and some bits of a module with several instances get another signal's counter.

use std::collections::BTreeMap;

use scivia_sim::{Edges, Rtl};

use super::Error;
use super::survey::{Outline, Survey};

const WORD: usize = 64;

/// The words of each module.
pub struct Probes(BTreeMap<String, Vec<Word>>);

struct Word {
    name: String,
    /// Lowest first.
    pieces: Vec<String>,
    /// For each bit in use, its place among the bits of the module's signals.
    bits: Vec<usize>,
}

impl Probes {
    pub fn plan(survey: &Survey, design: &str) -> Self {
        let words = survey.modules.iter().map(|(module, outline)| {
            // Without the design's name, designs that differ only in that share their models.
            let stem = module.strip_prefix(&format!("{design}_")).unwrap_or(module);
            (module.clone(), pack(outline, stem))
        });
        Self(words.collect())
    }

    /// The text of each of `rtl`'s files. Every statement keeps its line and column.
    pub fn add_to(&self, rtl: &Rtl, survey: &Survey) -> Vec<String> {
        let probed = |(file, text): (&str, &str)| {
            let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
            for (module, outline) in survey.modules.iter().filter(|(_, it)| it.file == file) {
                let Some(line) = lines.get_mut(outline.lines.last - 1) else { continue };
                let declarations = String::from_iter(self.0[module].iter().map(Word::declaration));
                line.insert_str(line.rfind("endmodule").unwrap_or(0), &declarations);
            }
            lines.concat()
        };
        rtl.files().map(probed).collect()
    }

    /// For each bit of the module's signals, whether it both rose and fell.
    pub fn toggled(
        &self,
        module: &str,
        edges: &BTreeMap<String, Edges>,
    ) -> Result<Vec<bool>, Error> {
        let words = &self.0[module];
        let mut toggled = vec![false; words.iter().map(|word| word.bits.len()).sum()];
        for Word { name, bits, .. } in words {
            let lost = || Error::Unmeasurable(format!("Verilator did not keep `{name}`"));
            let Edges { rose, fell } = edges.get(name).ok_or_else(lost)?;
            for (position, &bit) in bits.iter().enumerate() {
                toggled[bit] = (rose & fell) >> position & 1 == 1;
            }
        }
        Ok(toggled)
    }
}

fn pack(outline: &Outline, stem: &str) -> Vec<Word> {
    let (mut words, mut next) = (Vec::<Word>::new(), 0);
    for signal in &outline.signals {
        for low in (0..signal.width).step_by(WORD) {
            let width = WORD.min(signal.width - low);
            let room = words.iter().position(|word| word.bits.len() + width <= WORD);
            let index = room.unwrap_or_else(|| {
                let name = format!("toggles_{}_of_{stem}", words.len());
                words.push(Word { name, pieces: Vec::new(), bits: Vec::new() });
                words.len() - 1
            });
            words[index].pieces.push(match signal.width {
                ..=WORD => signal.name.clone(),
                _ => format!("{}[{}+:{width}]", signal.name, signal.lowest + low as i64),
            });
            words[index].bits.extend(next..next + width);
            next += width;
        }
    }
    words
}

impl Word {
    fn declaration(&self) -> String {
        let pieces = Vec::from_iter(self.pieces.iter().rev().map(String::as_str)).join(",");
        format!("wire [63:0] {} /*verilator public_flat_rd*/ = {{{pieces}}}; ", self.name)
    }
}
