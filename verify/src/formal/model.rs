//! Has Yosys turn a module and its checks into what the solvers read.

use std::fs;
use std::path::Path;

use scivia_gen::synth::Tool;
use scivia_sim::Rtl;

use super::proof::label;
use super::{Error, Fault, Goal};

/// Assertions that only their own block's proof can settle, which the blocks above leave out.
pub const LEFT_TO_THEIR_BLOCKS: [&str; 2] = ["*.assert_alone_*", "*.assert_*_never_starves"];

/// ABC knows no covers, but can refute that one is never reached.
const COVER_AS_ASSERTION: &str = r#"(* techmap_celltype = "$cover" *)
module never (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
"#;

/// What a solver is to look for. Each is put to it as assertions to refute.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// A failure of any assertion.
    Failure,
    Cover(&'a str),
    /// The failure that this should cause.
    Fault(Fault),
}

#[derive(Clone, Copy)]
pub enum Format {
    /// Words and arrays, in [`WORDS`].
    Words,
    /// And-gates and flip-flops, in [`GATES`].
    Gates,
    /// Words and arrays, in [`NETLIST`].
    Netlist,
}

pub const WORDS: &str = "model.smt2";
pub const NETLIST: &str = "model.btor";
pub const GATES: &str = "model.aig";

/// A flat netlist, in a folder of its own.
pub struct Model<'a> {
    pub folder: &'a Path,
}

impl<'a> Model<'a> {
    /// The goals must share their model.
    pub fn read(goals: &[&Goal], rtl: &Rtl, folder: &'a Path) -> Result<Self, Error> {
        let goal = goals[0];
        fs::write(folder.join("design.v"), rtl.sources_of(&goal.module)?.join("\n"))?;
        fs::write(folder.join("cover.v"), COVER_AS_ASSERTION)?;
        let top = format!("{}_{}", rtl.name(), goal.module);
        let mut script = vec![
            "read_verilog -formal -DSCIVIA_CHECKS design.v".to_owned(),
            format!("hierarchy -check -top {top}"),
            // Until a fault is in place, nothing may merge wires or remove them.
            "proc -norom -noopt".into(),
        ];
        script.extend(goal.cut.iter().map(|module| format!("cutpoint t:{}_{module}", rtl.name())));
        // Before it flattens, a contract is still told by the module that it is in.
        script.push(format!("chformal -assume2assert {top} %n; flatten"));
        let granted = goal.proof.granting.iter();
        script.extend(granted.map(|pattern| format!("chformal -assert2assume c:{pattern}")));
        let ignored = LEFT_TO_THEIR_BLOCKS.iter().chain(goal.proof.ignoring);
        script.extend(ignored.map(|pattern| format!("chformal -assert -remove c:{pattern}")));
        let lemmas = goal.lemmas.iter().map(|name| format!("c:lemma_{name} c:*.lemma_{name}"));
        script.extend(lemmas.map(|cells| format!("chformal -assert2assume {cells}")));
        let promises = goals.iter().map(|goal| label("assert", goal.proof.fault.breaks));
        script.extend(promises.map(|label| format!("select -assert-any c:{label}")));
        script.push("write_rtlil flat.il".into());
        Tool::yosys(folder)?.run(&["-q", "-p", &script.join("; ")])?;
        Ok(Self { folder })
    }

    pub fn write(&self, question: Question, format: Format) -> Result<(), Error> {
        let choice = match question {
            Question::Failure => "chformal -cover -remove".into(),
            Question::Cover(name) => format!(
                "select -assert-any c:{0}; chformal -assert -cover -remove c:{0} %n",
                label("cover", name)
            ),
            Question::Fault(fault) => format!(
                "connect -nomap -set {} {}; chformal -assert -cover -remove c:{} %n",
                fault.wire,
                fault.value,
                label("assert", fault.breaks)
            ),
        };
        // Later versions of Yosys need `async2sync` to give each kind of claim its own cell. Each X
        // becomes a free input before any pass can choose a value for it.
        let common = "async2sync; techmap -map cover.v t:$cover; setundef -undriven -anyseq";
        let tidy = "opt_clean; memory_collect; opt -keepdc -fast; wreduce -keepdc; opt_clean";
        let output = match format {
            Format::Words => format!("{tidy}; dffunmap; write_smt2 -wires {WORDS}"),
            Format::Netlist => format!(
                "delete -output; opt_clean -purge; memory_collect; dffunmap; write_btor {NETLIST}"
            ),
            Format::Gates => format!(
                "delete -output; {tidy}; memory_map; techmap; setundef -undriven -anyseq; \
                 opt_expr; opt_clean; dffunmap; aigmap; opt_clean; \
                 write_aiger -zinit -I -B -no-startoffset -map {GATES}.map {GATES}"
            ),
        };
        let script = format!("read_rtlil flat.il; {choice}; {common}; {output}");
        Ok(Tool::yosys(self.folder)?.run(&["-q", "-p", &script])?)
    }
}
