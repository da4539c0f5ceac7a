//! Reads the BTOR2 that Yosys writes.

/// The number of a line.
pub type Id = usize;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Operator {
    #[default]
    Input,
    /// The input `rst`.
    Reset,
    Constant,
    State,
    Slice,
    Extend,
    Concat,
    Not,
    And,
    Or,
    Xor,
    Choose,
    Equal,
    Unequal,
    Any,
    All,
    Parity,
    Add,
    Subtract,
    AtLeast,
    Less,
    ShiftLeft,
    ShiftRight,
    Read,
    Write,
}

#[derive(Clone, Default)]
pub struct Node {
    pub operator: Operator,
    /// For an array, that of its words.
    pub width: usize,
    /// A slice has its highest and lowest bit after its operand.
    pub operands: [Id; 3],
    /// Of a constant, lowest first.
    pub bits: Vec<bool>,
    /// Of a state.
    pub first: Option<Id>,
    pub next: Option<Id>,
}

#[derive(Default)]
pub struct Netlist {
    pub nodes: Vec<Node>,
    pub assumptions: Vec<Id>,
    /// What must never be true, with its label.
    pub failures: Vec<(String, Id)>,
}

impl Netlist {
    /// Gives back the first line that it cannot read.
    pub fn read(text: &str) -> Result<Self, &str> {
        let mut netlist = Self::default();
        for line in text.lines() {
            let words = line.split(';').next().unwrap_or_default().split_whitespace();
            netlist.add(&Vec::from_iter(words)).ok_or(line)?;
        }
        Ok(netlist)
    }

    fn add(&mut self, words: &[&str]) -> Option<()> {
        let [id, keyword, rest @ ..] = words else { return words.is_empty().then_some(()) };
        let id: Id = id.parse().ok()?;
        let number = |at: usize| rest.get(at)?.parse::<usize>().ok();
        self.nodes.resize(self.nodes.len().max(id + 1), Node::default());
        match *keyword {
            "sort" if *rest.first()? == "bitvec" => self.nodes[id].width = number(1)?,
            "sort" => self.nodes[id].width = self.nodes.get(number(2)?)?.width,
            "init" => self.nodes.get_mut(number(1)?)?.first = Some(number(2)?),
            "next" => self.nodes.get_mut(number(1)?)?.next = Some(number(2)?),
            "constraint" => self.assumptions.push(number(0)?),
            "bad" => self.failures.push((rest.get(1).unwrap_or(&"").to_string(), number(0)?)),
            "output" => {}
            _ => {
                let is_reset = *keyword == "input" && rest.get(1) == Some(&"rst");
                let (operator, count) =
                    if is_reset { (Operator::Reset, 0) } else { operator(keyword)? };
                let width = self.nodes.get(number(0)?)?.width;
                let mut node = Node { operator, width, ..Node::default() };
                for at in 0..count {
                    node.operands[at] = number(at + 1)?;
                }
                if matches!(*keyword, "ulte" | "ugt") {
                    node.operands.swap(0, 1);
                }
                if operator == Operator::Constant {
                    node.bits = rest.get(1)?.chars().rev().map(|digit| digit == '1').collect();
                }
                self.nodes[id] = node;
            }
        }
        Some(())
    }
}

/// With the number of its operands. The language has no signed values and no quotients of signals.
fn operator(keyword: &str) -> Option<(Operator, usize)> {
    Some(match keyword {
        "input" => (Operator::Input, 0),
        "const" => (Operator::Constant, 0),
        "state" => (Operator::State, 0),
        "slice" => (Operator::Slice, 3),
        "uext" => (Operator::Extend, 1),
        "concat" => (Operator::Concat, 2),
        "not" => (Operator::Not, 1),
        "and" => (Operator::And, 2),
        "or" => (Operator::Or, 2),
        "xor" => (Operator::Xor, 2),
        "ite" => (Operator::Choose, 3),
        "eq" => (Operator::Equal, 2),
        "neq" => (Operator::Unequal, 2),
        "redor" => (Operator::Any, 1),
        "redand" => (Operator::All, 1),
        "redxor" => (Operator::Parity, 1),
        "add" => (Operator::Add, 2),
        "sub" => (Operator::Subtract, 2),
        "ugte" | "ulte" => (Operator::AtLeast, 2),
        "ult" | "ugt" => (Operator::Less, 2),
        "sll" => (Operator::ShiftLeft, 2),
        "srl" => (Operator::ShiftRight, 2),
        "read" => (Operator::Read, 2),
        "write" => (Operator::Write, 3),
        _ => return None,
    })
}
