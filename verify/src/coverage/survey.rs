//! The modules of a design's nodes, as Yosys reads them for synthesis: without their checks.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use scivia_gen::synth::Tool;
use scivia_sim::Rtl;

use super::Error;

/// A line and a column.
pub type Position = (usize, usize);

pub struct Survey {
    /// The nodes' modules, by their full names.
    pub tops: Vec<String>,
    pub modules: BTreeMap<String, Outline>,
}

#[derive(Default)]
pub struct Outline {
    pub file: String,
    pub lines: Lines,
    /// The part of a node that holds its first instance, such as `link`.
    pub block: String,
    pub signals: Vec<Signal>,
    pub choices: Vec<Choice>,
    /// Each instance's label and module, in the order of `rtlil`.
    pub parts: Vec<(String, String)>,
    /// Its body in Yosys's own language, a statement a line.
    pub rtlil: Vec<String>,
}

#[derive(Default)]
pub struct Lines {
    pub first: usize,
    pub last: usize,
}

/// A port, wire or register. RAMs are not signals.
pub struct Signal {
    pub name: String,
    pub line: usize,
    /// The number of its lowest bit.
    pub lowest: i64,
    pub width: usize,
}

/// An `if` or a `case`.
pub struct Choice {
    pub span: RangeInclusive<Position>,
    /// The place of each arm among all the module's, in the order of `rtlil`. The default is last.
    pub arms: Vec<usize>,
    /// Whether its `always` block has an asynchronous reset.
    pub is_asynchronous: bool,
}

impl Lines {
    pub fn contains(&self, line: &usize) -> bool {
        (self.first..=self.last).contains(line)
    }
}

impl Outline {
    pub fn bits(&self) -> usize {
        self.signals.iter().map(|signal| signal.width).sum()
    }

    pub fn arms(&self) -> usize {
        self.choices.iter().map(|choice| choice.arms.len()).sum()
    }

    fn read(rtlil: &[&str], file: &str, span: &RangeInclusive<Position>) -> Self {
        let lines = Lines { first: span.start().0, last: span.end().0 };
        let mut outline = Self { file: file.to_owned(), lines, ..Self::default() };
        let (mut span, mut open, mut arms) = (span.clone(), Vec::new(), 0);
        let (mut first_of_process, mut edges) = (0, 0);
        for line in rtlil {
            if let Some((_, given)) = source(line) {
                span = given;
                continue;
            }
            match Vec::from_iter(line.split_whitespace())[..] {
                ["wire", ref options @ .., name] => {
                    outline.signals.extend(Signal::read(name, options, span.start().0));
                }
                ["cell", module, label] if module.starts_with('\\') || is_derived(module) => {
                    outline.parts.push((plain(label).into(), plain(module).into()));
                }
                ["process", _] => (first_of_process, edges) = (outline.choices.len(), 0),
                ["switch", ..] => {
                    open.push(outline.choices.len());
                    let span = span.clone();
                    outline.choices.push(Choice { span, arms: Vec::new(), is_asynchronous: false });
                }
                ["case", ..] => {
                    outline.choices[*open.last().expect("a case is in a switch")].arms.push(arms);
                    arms += 1;
                }
                ["end"] => drop(open.pop()),
                ["sync", "posedge" | "negedge", ..] => {
                    edges += 1;
                    let choices = &mut outline.choices[first_of_process..];
                    choices.iter_mut().for_each(|choice| choice.is_asynchronous = edges > 1);
                }
                _ => {}
            }
            outline.rtlil.push(line.trim().to_owned());
        }
        outline.signals.sort_by(|a, b| (a.line, &a.name).cmp(&(b.line, &b.name)));
        outline
    }
}

impl Signal {
    /// `None` for a wire that Yosys made, or that the end of the module cannot name.
    fn read(name: &str, options: &[&str], line: usize) -> Option<Self> {
        let name = name.strip_prefix('\\')?;
        let option = |key| options.windows(2).find(|pair| pair[0] == key)?[1].parse::<i64>().ok();
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then(|| Self {
            name: name.to_owned(),
            line,
            lowest: option("offset").unwrap_or(0),
            width: option("width").unwrap_or(1) as usize,
        })
    }
}

impl Survey {
    pub fn take(rtl: &Rtl, nodes: &[&str], folder: &Path) -> Result<Self, Error> {
        let yosys = Tool::yosys(folder)?;
        let mut needed = Vec::new();
        for node in nodes {
            needed.extend(rtl.sources_of(node)?);
        }
        // Numbers stand for the files, whose names could be anything.
        let files =
            Vec::from_iter(rtl.files().filter(|(_, text)| needed.iter().any(|n| n == text)));
        let mut script = String::new();
        for (number, (_, text)) in files.iter().enumerate() {
            fs::write(folder.join(format!("{number}.v")), text)?;
            script += &format!("read_verilog {number}.v\n");
        }
        fs::write(folder.join("survey.ys"), script + "hierarchy\nwrite_rtlil survey.il\n")?;
        yosys.run(&["-q", "survey.ys"]).map_err(|error| {
            let mut complaint = error.to_string();
            for (number, (name, _)) in files.iter().enumerate() {
                complaint = complaint.replace(&format!("\n{number}.v:"), &format!("\n{name}:"));
            }
            Error::Unmeasurable(complaint)
        })?;

        let rtlil = fs::read_to_string(folder.join("survey.il"))?;
        let (mut all, mut origin, mut lines) = (BTreeMap::new(), None, rtlil.lines());
        while let Some(line) = lines.next() {
            origin = source(line).or(origin);
            if let (Some(name), Some((file, span))) = (line.strip_prefix("module "), &origin) {
                let body = Vec::from_iter(lines.by_ref().take_while(|&line| line != "end"));
                all.insert(plain(name).to_owned(), Outline::read(&body, files[*file].0, span));
            }
        }
        let tops = Vec::from_iter(nodes.iter().map(|node| format!("{}_{node}", rtl.name())));
        let mut survey = Self { tops: tops.clone(), modules: BTreeMap::new() };
        tops.iter().try_for_each(|top| survey.adopt(top, &[], &mut all))?;
        Ok(survey)
    }

    /// Takes a module and all below it from `all`. `path` has the labels on the way to it.
    fn adopt(
        &mut self,
        name: &str,
        path: &[&str],
        all: &mut BTreeMap<String, Outline>,
    ) -> Result<(), Error> {
        if self.modules.contains_key(name) {
            return Ok(());
        }
        let refuse = |why| Error::Unmeasurable(format!("the instance `{}` {why}", path.join(".")));
        if is_derived(name) {
            return Err(refuse("sets parameters"));
        }
        let mut outline = all.remove(name).ok_or_else(|| refuse("has no Verilog"))?;
        // A node is a bridge and a network, and the blocks are their parts.
        let block = path.get(1).map_or("node", |label| label);
        outline.block = block.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').into();
        let parts = outline.parts.clone();
        self.modules.insert(name.to_owned(), outline);
        parts.iter().try_for_each(|(label, part)| self.adopt(part, &[path, &[label]].concat(), all))
    }
}

fn is_derived(module: &str) -> bool {
    module.starts_with("$paramod")
}

fn plain(name: &str) -> &str {
    name.strip_prefix('\\').unwrap_or(name)
}

/// The file's number and the span in a line such as `attribute \src "3.v:7.5-11.8"`.
fn source(line: &str) -> Option<(usize, RangeInclusive<Position>)> {
    let (file, span) = line.trim().strip_prefix("attribute \\src \"")?.split_once(".v:")?;
    let mut numbers = span.split(['.', '-', '"', '|']).map(|number| number.parse().ok());
    let mut position = || Some((numbers.next()??, numbers.next()??));
    Some((file.parse().ok()?, position()?..=position()?))
}
