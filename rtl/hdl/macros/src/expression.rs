//! Lowers expressions.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{
    BinOp, Block, Expr, ExprCall, ExprMatch, ExprMethodCall, ExprStruct, Lit, Macro, Pat,
    PathArguments, Result, Stmt, Token, parse_quote,
};

use crate::checks;
use crate::lowering::{Lowering, operation, refuse};

impl Lowering {
    pub fn expression(&mut self, expression: &Expr) -> Result<TokenStream> {
        if self.is_fixed(expression) {
            let constant = self.declare_constant(expression);
            return Ok(operation(quote!(constant::#constant), []));
        }
        Ok(match expression {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(number) => {
                    Literal::u128_suffixed(number.base10_parse()?).to_token_stream()
                }
                Lit::Bool(truth) => truth.to_token_stream(),
                other => return refuse(other, "expected an integer or a bool"),
            },
            Expr::Path(local) => operation(quote!(local::#local), []),
            Expr::Paren(inner) => self.expression(&inner.expr)?,
            Expr::Group(inner) => self.expression(&inner.expr)?,
            Expr::Block(inner) => self.only_value(&inner.block)?,
            Expr::Unary(unary) => {
                let (operator, operand) = (unary.op, self.expression(&unary.expr)?);
                quote!((#operator #operand))
            }
            Expr::Binary(binary) => {
                let (left, right) =
                    (self.expression(&binary.left)?, self.expression(&binary.right)?);
                match binary.op {
                    BinOp::Div(_) => operation(quote!(quotient), [left, right]),
                    BinOp::Rem(_) => operation(quote!(remainder), [left, right]),
                    // Or the sum would read as an operation of `left`'s.
                    BinOp::Add(_) => quote!(((#left) + #right)),
                    operator => quote!((#left #operator #right)),
                }
            }
            Expr::Field(field) => {
                let name = &field.member;
                operation(quote!(field::#name), [self.expression(&field.base)?])
            }
            Expr::Cast(cast) if is_wide_integer(&cast.ty) => {
                operation(quote!(integer), [self.expression(&cast.expr)?])
            }
            Expr::If(choice) => {
                let Some((_, otherwise)) = &choice.else_branch else {
                    return refuse(choice, "a value needs an `else`");
                };
                let condition = self.expression(&choice.cond)?;
                let then = self.only_value(&choice.then_branch)?;
                operation(quote!(choose), [condition, then, self.expression(otherwise)?])
            }
            Expr::Match(cases) => self.cases(cases)?,
            Expr::Macro(call) if call.mac.path.is_ident("matches") => self.matches(&call.mac)?,
            Expr::Struct(record) => self.record(record)?,
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => self.method(call)?,
            _ => return refuse(expression, "this expression has no meaning in hardware"),
        })
    }

    pub fn convert(&mut self, target: impl ToTokens, value: TokenStream) -> TokenStream {
        if is_wide_integer(&target) {
            return operation(quote!(integer), [value]);
        }
        let target = self.declare_type(target);
        operation(quote!(convert::#target), [value])
    }

    fn only_value(&mut self, block: &Block) -> Result<TokenStream> {
        match &block.stmts[..] {
            [Stmt::Expr(value, None)] => self.expression(value),
            _ => refuse(block, "expected one expression; declare wires before it"),
        }
    }

    fn is_any_of(&mut self, subject: &TokenStream, pattern: &Pat) -> Result<TokenStream> {
        let labels = self.labels(pattern)?;
        Ok(operation(quote!(among #(::#labels)*), [subject.clone()]))
    }

    fn cases(&mut self, cases: &ExprMatch) -> Result<TokenStream> {
        let subject = self.expression(&cases.expr)?;
        // Rust has checked that the arms are exhaustive, so the last needs no test.
        let mut value = None;
        for arm in cases.arms.iter().rev() {
            if let Some((guard, _)) = &arm.guard {
                return refuse(guard, "a guard has no meaning here; use `if` inside the arm");
            }
            let (test, body) = (self.is_any_of(&subject, &arm.pat)?, self.expression(&arm.body)?);
            value = Some(match value {
                None => body,
                Some(rest) => operation(quote!(choose), [test, body, rest]),
            });
        }
        value.map_or_else(|| refuse(cases, "a value needs an arm"), Ok)
    }

    fn matches(&mut self, call: &Macro) -> Result<TokenStream> {
        let (subject, pattern) = call.parse_body_with(|tokens: ParseStream| {
            let subject: Expr = tokens.parse()?;
            tokens.parse::<Token![,]>()?;
            Ok((subject, Pat::parse_multi(tokens)?))
        })?;
        let subject = self.expression(&subject)?;
        self.is_any_of(&subject, &pattern)
    }

    fn record(&mut self, record: &ExprStruct) -> Result<TokenStream> {
        let base = match &record.rest {
            Some(rest) => self.expression(rest)?,
            None => quote!(0u128),
        };
        let mut operands = vec![self.convert(&record.path, base)];
        for field in &record.fields {
            operands.push(self.expression(&field.expr)?);
        }
        let names = record.fields.iter().map(|field| &field.member);
        Ok(operation(quote!(with #(::#names)*), operands))
    }

    fn call(&mut self, call: &ExprCall) -> Result<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return refuse(call, "expected a function") };
        let segments: Vec<_> = callee.path.segments.iter().collect();
        let Some((function, owner)) = segments.split_last() else { return refuse(call, "no name") };
        let width = match &function.arguments {
            PathArguments::AngleBracketed(generics) => generics.args.first(),
            _ => None,
        };
        let arguments: Vec<_> = call.args.iter().collect();
        match (function.ident.to_string().as_str(), &arguments[..], width) {
            (name, ..) if owner.is_empty() && checks::FUNCTIONS.contains(&name) => {
                self.check_function(call)
            }
            ("default", [], _) => Ok(operation(quote!(into), [quote!(0u128)])),
            ("bits", [value], None) => Ok(operation(quote!(into), [self.expression(value)?])),
            ("bits" | "bit_cast", [value], Some(width)) => {
                let value = self.expression(value)?;
                Ok(quote!(#value.get_bits::<#width>(0u128)))
            }
            ("from", [value], _) => {
                let (target, value) = (quote!(#(#owner)::*), self.expression(value)?);
                Ok(match target.to_string().as_str() {
                    "Bits" => operation(quote!(into), [value]),
                    _ => self.convert(target, value),
                })
            }
            ("concat", [Expr::Tuple(parts)], Some(width)) => {
                let parts = parts.elems.iter().map(|part| self.expression(part));
                let joined = operation(quote!(concat), parts.collect::<Result<Vec<_>>>()?);
                Ok(self.convert(quote!(Bits<#width>), joined))
            }
            ("bit_cast" | "concat", ..) => refuse(call, "state the width of the result: `::<N>`"),
            _ => refuse(call, "hardware cannot call a function on a signal; make it a block"),
        }
    }

    fn method(&mut self, call: &ExprMethodCall) -> Result<TokenStream> {
        let (receiver, method, width) = (&call.receiver, &call.method, &call.turbofish);
        match method.to_string().as_str() {
            "val" => {
                // `#[hdl_gen]` reads a bare signal alike, and is slow over each method call.
                let (signal, indexes) = (quote!(#receiver), self.indexes(receiver)?);
                if indexes.is_empty() {
                    return Ok(signal);
                }
                return Ok(operation(quote!(read), [signal].into_iter().chain(indexes)));
            }
            "fires" => {
                return self
                    .expression(&parse_quote!(#receiver.valid.val() & #receiver.ready.val()));
            }
            name if checks::METHODS.contains(&name) => return self.check_method(call),
            _ => {}
        }
        let value = self.expression(receiver)?;
        let arguments = call.args.iter().map(|argument| self.expression(argument));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        Ok(match (method.to_string().as_str(), width) {
            ("into" | "to_bits", None) => operation(quote!(into), [value]),
            ("resize" | "to_bits", Some(width)) => quote!(#value.get_bits #width(0u128)),
            ("index" | "to_u64", None) => operation(quote!(integer), [value]),
            ("swap_bytes", None) => operation(quote!(swap_bytes), [value]),
            ("get_bits", Some(_)) | ("get_bit" | "replace_bit" | "any" | "all" | "xor", None) => {
                quote!(#value.#method #width(#(#arguments),*))
            }
            ("resize" | "get_bits", None) => return refuse(call, "state the width: `::<N>`"),
            _ => return refuse(method, "hardware cannot call this on a signal; make it a block"),
        })
    }
}

/// Narrower integers would wrap where the back end's do not.
fn is_wide_integer(name: impl ToTokens) -> bool {
    ["usize", "u64"].contains(&name.to_token_stream().to_string().as_str())
}
