//! Packs each module's signals into public words, whose edges the simulator records.
//!
//! Verilator's own toggle counters take a test for every bit. In 5.006 they also ignore the
//! direction, and some bits of a module with several instances get another signal's counter.
//!
//! A word is packed only when the simulator moves a strobe, and only while some bit of it has yet
//! to toggle. Packing all of them would take twice as long as the design itself.

use std::collections::BTreeMap;

use scivia_sim::{Edges, Rtl};

use super::Error;
use super::constants::Constants;
use super::survey::{Outline, Survey};

const WORD: usize = 64;
/// Each file declares it, since a model may be made of any of them.
const STROBE: &str = "
`ifndef SCIVIA_STROBE
`define SCIVIA_STROBE
reg scivia_strobe /*verilator public_flat_rw*/;
`endif
";

/// The words of each module.
pub struct Probes(BTreeMap<String, Vec<Word>>);

struct Word {
    name: String,
    /// Bits that should never toggle are kept apart, so that the other words can be retired.
    is_constant: bool,
    /// Lowest first.
    pieces: Vec<String>,
    /// For each bit in use, its place among the bits of the module's signals.
    bits: Vec<usize>,
}

impl Probes {
    pub fn plan(survey: &Survey, constants: &Constants, design: &str) -> Self {
        let words = survey.modules.iter().map(|(module, outline)| {
            // Without the design's name, designs that differ only in that share their models.
            let stem = module.strip_prefix(&format!("{design}_")).unwrap_or(module);
            (module.clone(), pack(outline, &constants[module], stem))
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
            lines.concat() + STROBE
        };
        rtl.files().map(probed).collect()
    }

    /// For each bit of the module's signals, whether it rose and whether it fell.
    pub fn edges(
        &self,
        module: &str,
        words: &BTreeMap<String, Edges>,
    ) -> Result<Vec<[bool; 2]>, Error> {
        let own = &self.0[module];
        let mut edges = vec![[false; 2]; own.iter().map(|word| word.bits.len()).sum()];
        for Word { name, bits, .. } in own {
            let lost = || Error::Unmeasurable(format!("Verilator did not keep `{name}`"));
            let Edges { rose, fell } = words.get(name).ok_or_else(lost)?;
            for (position, &bit) in bits.iter().enumerate() {
                edges[bit] = [rose, fell].map(|word| word >> position & 1 == 1);
            }
        }
        Ok(edges)
    }
}

fn pack(outline: &Outline, constant: &[bool], stem: &str) -> Vec<Word> {
    let (mut words, mut next) = (Vec::<Word>::new(), 0);
    for signal in &outline.signals {
        let first = next;
        let runs = constant[first..first + signal.width].chunk_by(PartialEq::eq);
        for piece in runs.flat_map(|run| run.chunks(WORD)) {
            let (width, is_constant) = (piece.len(), piece[0]);
            let has_room =
                |word: &Word| word.is_constant == is_constant && word.bits.len() + width <= WORD;
            let index = words.iter().position(has_room).unwrap_or_else(|| {
                let name = format!("toggles_{}_of_{stem}", words.len());
                words.push(Word { name, is_constant, pieces: Vec::new(), bits: Vec::new() });
                words.len() - 1
            });
            words[index].pieces.push(match width == signal.width {
                true => signal.name.clone(),
                false => {
                    format!("{}[{}+:{width}]", signal.name, signal.lowest + (next - first) as i64)
                }
            });
            words[index].bits.extend(next..next + width);
            next += width;
        }
    }
    words
}

impl Word {
    /// Its spare bits follow the strobe, so a word is done when all 64 have toggled.
    fn declaration(&self) -> String {
        let Self { name, bits, .. } = self;
        let spare =
            (bits.len() < WORD).then(|| format!("{{{}{{scivia_strobe}}}}", WORD - bits.len()));
        let pieces = Vec::from_iter(spare.into_iter().chain(self.pieces.iter().rev().cloned()));
        format!(
            "reg [63:0] {name} /*verilator public_flat_rd*/; \
             reg {name}_is_wanted /*verilator public_flat_rw*/; \
             always @(posedge scivia_strobe or negedge scivia_strobe) begin \
             /*verilator coverage_block_off*/ \
             if ($c1(\"VL_UNLIKELY(\", {name}_is_wanted, \")\")) {name} = {{{}}}; end ",
            pieces.join(",")
        )
    }
}
