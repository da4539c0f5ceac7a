//! Works out the value of each expression of the syntax tree.

use rust_hdl_core::ast::{VerilogExpression as Tree, VerilogOp, VerilogOpUnary};

use super::Elaborator;
use super::operation::{Operation, number};
use super::signals::literal;
use crate::backend::Refusal;
use crate::backend::expr::{Expr, Operator};
use crate::backend::types::Type;
use crate::backend::value::Value;
use crate::declaration::Fixed;

impl Elaborator<'_> {
    pub(super) fn value(&mut self, tree: &Tree) -> Refusal<Value> {
        if let Some(operation) = Operation::of(tree) {
            return self.operation(&operation);
        }
        Ok(match tree {
            Tree::Signal(_) => self.read(tree, &[])?,
            Tree::Paren(inner) => self.value(inner)?,
            Tree::Literal(number) => match literal(number) {
                truth if truth.width == 1 => Value::Bits(truth),
                number => Value::Integer(number.resize(number.significant_width())),
            },
            Tree::Binary(a, operator, b) => self.binary(a, operator, b)?,
            Tree::Unary(VerilogOpUnary::Not, a) => self.sized(a)?.not(),
            Tree::Unary(VerilogOpUnary::All, a) => Value::Bits(self.bits(a)?.reduce(Operator::And)),
            Tree::Unary(VerilogOpUnary::Any, a) => Value::Bits(self.bits(a)?.reduce(Operator::Or)),
            Tree::Unary(VerilogOpUnary::Xor, a) => Value::Bits(self.bits(a)?.reduce(Operator::Xor)),
            Tree::Cast(a, width) => Value::Bits(self.bits(a)?.resize(*width)),
            Tree::Slice(a, width, lsb) => {
                Value::Bits(self.bits(a)?.slice_at(&self.bits(lsb)?, *width))
            }
            Tree::Index(a, index) => {
                let a = self.bits(a)?;
                Value::Bits(a.slice_at(&self.bit_index(index, a.width)?, 1))
            }
            Tree::IndexReplace(a, index, bit) => {
                let a = self.bits(a)?;
                Value::Bits(a.replace_bit(&self.bit_index(index, a.width)?, &self.bits(bit)?))
            }
            Tree::Signed(_) | Tree::Unsigned(_) | Tree::Unary(VerilogOpUnary::Neg, _) => {
                return Err("signed values are not supported".into());
            }
        })
    }

    pub(super) fn bits(&mut self, tree: &Tree) -> Refusal<Expr> {
        Ok(self.value(tree)?.pack())
    }

    /// A value whose width nothing around it can settle.
    pub(super) fn sized(&mut self, tree: &Tree) -> Refusal<Value> {
        let value = self.value(tree)?;
        check_sized(tree, &value).map(|()| value)
    }

    fn bit_index(&mut self, tree: &Tree, width: usize) -> Refusal<Expr> {
        let index = self.bits(tree)?;
        match index.value() {
            Some(bit) if bit >= width as u128 => Err(format!("{width} bits have no bit {bit}")),
            _ => Ok(index),
        }
    }

    /// Values that must be known as the block is built.
    pub(super) fn fixed(&mut self, trees: &[&Tree]) -> Refusal<Vec<u128>> {
        let varies = || "a signal cannot index a Vec or be divided; use a loop".to_string();
        trees.iter().map(|tree| self.bits(tree)?.value().ok_or_else(varies)).collect()
    }

    pub(super) fn constant(&self, detail: &str) -> Refusal<Value> {
        let constant = &self.block.constants[number(detail)];
        Ok(match &constant.value {
            Fixed::Integer(value) => {
                Value::Integer(Value::integer(*value).pack().named(constant.name))
            }
            Fixed::Typed(descriptor, bits) => {
                Value::unpack(&Type::of(descriptor)?, &Expr::from_bits(bits).named(constant.name))
            }
        })
    }

    fn binary(&mut self, a: &Tree, operator: &VerilogOp, b: &Tree) -> Refusal<Value> {
        let (left, a) = (a, self.value(a)?);
        let operator = match operator {
            // Rust does not evaluate the right side then, and it may not even exist.
            VerilogOp::LogicalAnd if a.pack().value() == Some(0) => return Ok(a),
            VerilogOp::LogicalOr if a.pack().value() == Some(1) => return Ok(a),
            VerilogOp::BitAnd | VerilogOp::LogicalAnd => Operator::And,
            VerilogOp::BitOr | VerilogOp::LogicalOr => Operator::Or,
            VerilogOp::BitXor => Operator::Xor,
            VerilogOp::Add => Operator::Add,
            VerilogOp::Sub => Operator::Sub,
            VerilogOp::Mul => Operator::Mul,
            VerilogOp::Shl => Operator::Shl,
            VerilogOp::Shr => Operator::Shr,
            VerilogOp::Eq => Operator::Eq,
            VerilogOp::Ne => Operator::Ne,
            VerilogOp::Lt => Operator::Lt,
            VerilogOp::Le => Operator::Le,
            VerilogOp::Gt => Operator::Gt,
            VerilogOp::Ge => Operator::Ge,
        };
        let (right, b) = (b, self.value(b)?);
        // Only the other operand can tell an unsized one its width, and not across a shift.
        if matches!(operator, Operator::Shl | Operator::Shr) {
            check_sized(left, &a)?;
        } else if let (Value::Integer(_), Value::Integer(_)) = (&a, &b) {
            check_sized(left, &a).and(check_sized(right, &b))?;
        }
        let [a, b] = reconcile([left, right], [a, b])?;
        a.apply(operator, &b)
    }

    fn operation(&mut self, operation: &Operation) -> Refusal<Value> {
        Ok(match (operation.name, &operation.details[..], &operation.operands[..]) {
            ("constant", [constant], []) => self.constant(constant)?,
            ("into", [], [value]) => self.value(value)?,
            ("local", [name], []) => self.locals[*name].clone(),
            ("read", [], [signal, indexes @ ..]) => self.read(signal, indexes)?,
            ("field", [name], [record]) => self.value(record)?.field(name)?,
            ("integer", [], [value]) => {
                let bits = self.bits(value)?;
                Value::Integer(bits.resize(bits.significant_width()))
            }
            ("convert", [kind], [value]) => {
                self.value(value)?.convert(&Type::of(&self.block.types[number(kind)])?)?
            }
            ("past", [], [value]) => self.sized(value).and_then(|value| self.past(&value))?,
            (name @ ("any_constant" | "any_value"), [kind], []) => {
                self.free(name, &Type::of(&self.block.types[number(kind)])?)
            }
            ("word_at", [], [port, address]) => {
                let (port, address) = (self.value(port)?, self.bits(address)?);
                self.word_at(&port, &address)?
            }
            ("swap_bytes", [], [value]) => Value::Bits(self.bits(value)?.swap_bytes()),
            ("concat", [], parts) => {
                let parts = parts.iter().map(|part| match self.value(part)? {
                    Value::Integer(_) => Err("each part of `concat` needs a stated width".into()),
                    part => Ok(part.pack()),
                });
                Value::Bits(Expr::concat(parts.collect::<Refusal<Vec<_>>>()?))
            }
            ("choose", [], [condition, then, otherwise]) => {
                self.choose(condition, then, otherwise)?
            }
            ("among", labels, [subject]) => {
                let subject = self.value(subject)?;
                let mut found = Expr::truth(labels.is_empty());
                for label in labels {
                    let equal = subject.apply(Operator::Eq, &self.constant(label)?)?;
                    found = found.apply(Operator::Or, &equal.pack());
                }
                Value::Bits(found)
            }
            ("with", names, [base, values @ ..]) => {
                let mut record = self.value(base)?;
                for (name, value) in names.iter().zip(values) {
                    record = record.with_field(name, &self.value(value)?)?;
                }
                record
            }
            (name @ ("quotient" | "remainder"), [], operands) => {
                let divide = if name == "quotient" { u128::checked_div } else { u128::checked_rem };
                let operands = self.fixed(operands)?;
                Value::integer(divide(operands[0], operands[1]).ok_or("division by zero")?)
            }
            (name, ..) => unreachable!("the macro has no operation `{name}` of this shape"),
        })
    }

    fn choose(&mut self, condition: &Tree, then: &Tree, otherwise: &Tree) -> Refusal<Value> {
        let condition = self.bits(condition)?;
        // A side that is never taken need not exist; if it does, it may be the one with a type.
        let values = match (condition.value(), self.value(then), self.value(otherwise)) {
            (Some(1), Ok(taken), Err(_)) | (Some(0), Err(_), Ok(taken)) => return Ok(taken),
            (_, then, otherwise) => [then?, otherwise?],
        };
        let [then, otherwise] = reconcile([then, otherwise], values)?;
        Value::choose(&condition, &then, &otherwise)
    }

    fn read(&mut self, signal: &Tree, indexes: &[&Tree]) -> Refusal<Value> {
        let Tree::Signal(path) = signal else { return Err("`.val()` needs a signal".into()) };
        let indexes = self.fixed(indexes)?;
        let value = self.signal(path, &mut indexes.into_iter())?;
        match value.pack().as_net() {
            Some(net) if self.narrowed.contains(&net) => {
                Err(format!("`{}` is narrowed, so it cannot be read", self.circuit.nets[net].name))
            }
            _ => Ok(value),
        }
    }
}

/// Where a record meets plain bits, the side with the `.into()` takes the other's type. If both
/// have one they become bits, so that neither loses what lies in the other's gaps.
fn reconcile(trees: [&Tree; 2], [a, b]: [Value; 2]) -> Refusal<[Value; 2]> {
    if trees.map(is_converted) == [true; 2] {
        return Ok([a, b].map(|value| match value {
            Value::Record(..) => Value::Bits(value.pack()),
            plain => plain,
        }));
    }
    let ((Value::Record(..), Value::Bits(_)) | (Value::Bits(_), Value::Record(..))) = (&a, &b)
    else {
        return Ok([a, b]);
    };
    Ok(match trees.map(is_converted) {
        [true, false] => [a.convert_like(&b)?, b],
        [false, true] => [a.clone(), b.convert_like(&a)?],
        _ => [Value::Bits(a.pack()), Value::Bits(b.pack())],
    })
}

/// Rust infers the width of `bits(1)` from afar; the back end sees only an integer.
fn check_sized(tree: &Tree, value: &Value) -> Refusal<()> {
    match value {
        Value::Integer(_) if is_converted(tree) => Err("state the width: `bits::<N>(..)`".into()),
        _ => Ok(()),
    }
}

fn is_converted(tree: &Tree) -> bool {
    Operation::of(tree).is_some_and(|operation| match operation.name {
        "choose" => operation.operands[1..].iter().all(|side| is_converted(side)),
        name => name == "into",
    })
}
