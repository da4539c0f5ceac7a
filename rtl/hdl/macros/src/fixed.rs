//! Values that are fixed when the block is built. Rust evaluates them, so they cannot be misread.

use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Expr, Member, Pat, Result};

use crate::checks;
use crate::lowering::{Lowering, refuse};

impl Lowering {
    /// Whether to leave the whole expression to Rust.
    ///
    /// Sums and conversions are not left to it: the first keep their constants' names in the
    /// Verilog, and the second take their type from where they stand.
    pub fn is_fixed(&self, expression: &Expr) -> bool {
        let stands_alone = match expression {
            Expr::Path(_) | Expr::Field(_) | Expr::Cast(_) | Expr::Index(_) => true,
            Expr::Binary(binary) => matches!(binary.op, BinOp::Div(_) | BinOp::Rem(_)),
            Expr::MethodCall(call) => call.method != "into" && call.method != "to_bits",
            Expr::Call(call) => {
                let callee = call.func.to_token_stream().to_string().replace(' ', "");
                !["bits", "Bits::from", "Bits::default", "Default::default"].contains(&&*callee)
            }
            _ => false,
        };
        stands_alone && !self.varies(expression.to_token_stream())
    }

    fn varies(&self, tokens: TokenStream) -> bool {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is = |position: usize, mark: char| matches!(tokens.get(position), Some(TokenTree::Punct(found)) if found.as_char() == mark);
        tokens.iter().enumerate().any(|(position, token)| {
            let before = position.wrapping_sub(1);
            let in_path = is(position + 1, ':') && is(position + 2, ':')
                || is(before, ':') && is(before.wrapping_sub(1), ':');
            let is_member = is(before, '.') && !is(before.wrapping_sub(1), '.');
            match token {
                TokenTree::Group(group) => self.varies(group.stream()),
                TokenTree::Ident(name) if is_member => {
                    ["val", "fires"].iter().chain(&checks::METHODS).any(|method| name == method)
                }
                TokenTree::Ident(name) if checks::FUNCTIONS.iter().any(|other| name == other) => {
                    true
                }
                TokenTree::Ident(name) => !in_path && self.locals.contains(name),
                _ => false,
            }
        })
    }

    /// Declares a constant, and returns the name by which operations refer to it.
    pub fn declare_constant(&mut self, value: &Expr) -> Ident {
        let name = verilog_name(value).unwrap_or_default();
        self.constants.push(quote!(::scivia_hdl::declaration::Constant::new(#name, #value)));
        format_ident!("n{}", self.constants.len() - 1)
    }

    /// The constants that a pattern matches; none for `_`.
    pub fn labels(&mut self, pattern: &Pat) -> Result<Vec<Ident>> {
        let value = match pattern {
            Pat::Wild(_) => return Ok(Vec::new()),
            Pat::Or(choice) if !choice.cases.iter().any(|case| matches!(case, Pat::Wild(_))) => {
                let labels = choice.cases.iter().map(|case| self.labels(case));
                return Ok(labels.collect::<Result<Vec<_>>>()?.concat());
            }
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => pattern,
            Pat::Lit(literal) if matches!(literal.lit, syn::Lit::Int(_)) => {
                let value = syn::parse_quote!(#literal as u64);
                return Ok(vec![self.declare_constant(&value)]);
            }
            Pat::Path(_) | Pat::Lit(_) => pattern,
            _ => return refuse(pattern, "a pattern must be constants, states or `_`"),
        };
        Ok(vec![self.declare_constant(&syn::parse_quote!(#value))])
    }
}

/// `Step::Idle` is `STEP_IDLE`, and `self._limit` is `LIMIT`.
fn verilog_name(value: &Expr) -> Option<String> {
    let words = match value {
        Expr::Path(path) => {
            let words: Vec<_> = path.path.segments.iter().map(|s| s.ident.to_string()).collect();
            words[words.len().saturating_sub(2)..].join("_")
        }
        Expr::Field(field) => match &field.member {
            Member::Named(name) if name.to_string().starts_with('_') => name.to_string(),
            _ => return None,
        },
        Expr::Cast(cast) => return verilog_name(&cast.expr),
        _ => return None,
    };
    Some(words.to_shouty_snake_case())
}
