//! Lowers statements.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{
    Arm, Block, Expr, ExprForLoop, ExprIf, Local, Macro, Member, Pat, RangeLimits, Result, Stmt,
    Token, parse_quote,
};

use crate::lowering::{Lowering, operation, refuse};

/// A statement that hands an operation to the back end, and applies it to `body`.
pub fn under(operation: TokenStream, body: TokenStream) -> TokenStream {
    quote!(match #operation { _ => { #body } })
}

/// A statement whose places have these indexes.
fn at(indexes: Vec<TokenStream>, body: TokenStream) -> TokenStream {
    if indexes.is_empty() { body } else { under(operation(quote!(at), indexes), body) }
}

impl Lowering {
    pub fn block(&mut self, block: &Block) -> Result<TokenStream> {
        let outer = self.locals.len();
        let statements = self.statements(block)?;
        self.locals.truncate(outer);
        Ok(quote!({ #statements }))
    }

    /// Leaves the block's wires in scope.
    pub fn statements(&mut self, block: &Block) -> Result<TokenStream> {
        let statements = block.stmts.iter().map(|statement| match statement {
            Stmt::Local(wire) => self.wire(wire),
            Stmt::Expr(statement, _) => self.statement(statement),
            Stmt::Macro(call) => self.macro_statement(&call.mac),
            Stmt::Item(item) => refuse(item, "declare this outside `update`"),
        });
        statements.collect()
    }

    fn statement(&mut self, statement: &Expr) -> Result<TokenStream> {
        match statement {
            Expr::Assign(assignment) => self.assignment(&assignment.left, &assignment.right),
            Expr::If(choice) => self.choice(choice),
            Expr::ForLoop(repeat) => self.repeat(repeat),
            Expr::Macro(call) => self.macro_statement(&call.mac),
            Expr::Block(inner) => {
                let body = self.block(&inner.block)?;
                Ok(quote!(if true #body))
            }
            Expr::Match(cases) => {
                let subject = self.expression(&cases.expr)?;
                let arms = cases.arms.iter().map(|arm| self.arm(arm));
                let arms = arms.collect::<Result<Vec<_>>>()?;
                Ok(quote!(match #subject { #(#arms)* }))
            }
            Expr::Call(call) => {
                if let Some(check) = self.check_statement(call)? {
                    return Ok(check);
                }
                // `join` and `link`; rust-hdl refuses any other call here.
                let indexes = call.args.iter().map(|place| self.indexes(place));
                let indexes = indexes.collect::<Result<Vec<_>>>()?.concat();
                Ok(at(indexes, quote!(#call;)))
            }
            _ => refuse(statement, "this statement has no meaning in hardware"),
        }
    }

    fn wire(&mut self, wire: &Local) -> Result<TokenStream> {
        let Some(definition) = wire.init.as_ref().filter(|init| init.diverge.is_none()) else {
            return refuse(wire, "a wire needs a value");
        };
        let mut value = self.expression(&definition.expr)?;
        let mut pattern = &wire.pat;
        if let Pat::Type(typed) = pattern {
            value = self.convert(&typed.ty, value);
            pattern = &typed.pat;
        }
        let name = self.bind(pattern)?;
        Ok(under(operation(quote!(bind::#name), [value]), quote!()))
    }

    fn assignment(&mut self, target: &Expr, value: &Expr) -> Result<TokenStream> {
        let mut fields = Vec::new();
        let mut place = target;
        let signal = loop {
            let Expr::Field(field) = place else {
                return refuse(target, "expected `self.signal.next`");
            };
            // A signal may itself be called `next`, and so may a field of a record.
            let is_next = matches!(&field.member, Member::Named(name) if name == "next");
            if is_next && !is_inside_next(&field.base) {
                break &field.base;
            }
            fields.insert(0, &field.member);
            place = &field.base;
        };
        let mut value = self.expression(value)?;
        if !fields.is_empty() {
            value = operation(quote!(store #(::#fields)*), [value]);
        }
        Ok(at(self.indexes(signal)?, quote!(#signal.next = #value;)))
    }

    fn choice(&mut self, choice: &ExprIf) -> Result<TokenStream> {
        let condition = self.expression(&choice.cond)?;
        let then = self.block(&choice.then_branch)?;
        let otherwise = choice.else_branch.as_ref().map(|(_, rest)| self.statement(rest));
        let otherwise = otherwise.transpose()?;
        Ok(quote!(if #condition #then else { #otherwise }))
    }

    fn arm(&mut self, arm: &Arm) -> Result<TokenStream> {
        if let Some((guard, _)) = &arm.guard {
            return refuse(guard, "a guard has no meaning here; use `if` inside the arm");
        }
        let labels = self.labels(&arm.pat)?;
        let body = self.statement(&arm.body)?;
        Ok(quote!(op::labels #(::#labels)* => { #body }))
    }

    fn repeat(&mut self, repeat: &ExprForLoop) -> Result<TokenStream> {
        let (range, marker) = match &*repeat.expr {
            Expr::MethodCall(call) if call.method == "rev" => {
                let Expr::Paren(range) = &*call.receiver else {
                    return refuse(call, "expected `(from..to).rev()`");
                };
                (&*range.expr, quote!(descending))
            }
            range => (range, quote!(ascending)),
        };
        let Expr::Range(syn::ExprRange {
            start: Some(from),
            limits: RangeLimits::HalfOpen(_),
            end: Some(to),
            ..
        }) = range
        else {
            return refuse(range, "a loop needs a half-open range, `from..to`");
        };
        let variable = self.bind(&repeat.pat)?;
        let body = self.block(&repeat.body)?;
        self.locals.pop();
        let unrolled = quote!(for #variable in (#from)..(#to) #body);
        Ok(under(operation(marker, []), unrolled))
    }

    fn macro_statement(&mut self, call: &Macro) -> Result<TokenStream> {
        if call.path.is_ident("dff_setup") || call.path.is_ident("clock") {
            return Ok(quote!(#call;));
        }
        let watches = call.path.is_ident("watch");
        if !watches && !call.path.is_ident("connect") {
            let known = "`dff_setup!`, `clock!`, `connect!` and `watch!`";
            return refuse(&call.path, &format!("only {known} are statements"));
        }
        let (from, to) = call.parse_body_with(|tokens: ParseStream| {
            let from: Expr = tokens.parse()?;
            tokens.parse::<Token![=>]>()?;
            Ok((from, tokens.parse::<Expr>()?))
        })?;
        let wires: [Expr; 3] = [
            parse_quote!(#to.valid.next = #from.valid.val()),
            parse_quote!(#to.data.next = #from.data.val()),
            match watches {
                true => parse_quote!(#to.ready.next = #from.ready.val()),
                false => parse_quote!(#from.ready.next = #to.ready.val()),
            },
        ];
        wires.iter().map(|wire| self.statement(wire)).collect()
    }
}

/// Whether the place is `signal.next` or a part of it, where `signal` is not `self`.
fn is_inside_next(place: &Expr) -> bool {
    let Expr::Field(field) = place else { return false };
    let of_self = matches!(&*field.base, Expr::Path(_));
    let is_next = matches!(&field.member, Member::Named(name) if name == "next");
    !of_self && (is_next || is_inside_next(&field.base))
}
