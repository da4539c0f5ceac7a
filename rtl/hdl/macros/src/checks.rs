//! Lowers `check` and `prove`, and the calls that only they may make.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprCall, ExprLit, ExprMethodCall, ImplItemFn, Lit, Result, Stmt, parse_quote};

use crate::lowering::{Lowering, operation, refuse};
use crate::statement::under;

/// The functions that may follow `update`, in their order.
pub const SECTIONS: [&str; 2] = ["check", "prove"];

const CLAIMS: [&str; 4] = ["assert", "assume", "cover", "lemma"];

/// Functions whose value changes, whatever their arguments.
pub const FUNCTIONS: [&str; 3] = ["past", "any_constant", "any_value"];
pub const METHODS: [&str; 2] = ["is_steady", "word_at"];

/// The statements that Rust checks the types of: the wires of `update`, then the sections.
pub fn typed(update: &ImplItemFn, sections: &[ImplItemFn]) -> TokenStream {
    let wires = update.block.stmts.iter().filter(|statement| matches!(statement, Stmt::Local(_)));
    let statements = sections.iter().flat_map(|section| &section.block.stmts);
    quote!(#(#wires)* #(#statements;)*)
}

impl Lowering {
    /// Each section follows a mark, and sees the wires of those before it.
    pub fn sections(&mut self, sections: &[ImplItemFn]) -> Result<TokenStream> {
        self.is_checking = true;
        let (mut lowered, mut rest) = (TokenStream::new(), sections.iter().peekable());
        for name in SECTIONS.into_iter().filter(|_| !sections.is_empty()) {
            lowered.extend(under(operation(quote!(section), []), quote!()));
            if let Some(section) = rest.next_if(|section| section.sig.ident == name) {
                lowered.extend(self.statements(&section.block)?);
            }
        }
        match rest.next() {
            Some(stray) => refuse(&stray.sig, "only `check` and then `prove` may follow `update`"),
            None => Ok(lowered),
        }
    }

    /// One of [`CLAIMS`] or `checked_on`, if the call is one of them.
    pub fn check_statement(&mut self, call: &ExprCall) -> Result<Option<TokenStream>> {
        let Expr::Path(callee) = &*call.func else { return Ok(None) };
        let Some(function) = callee.path.get_ident() else { return Ok(None) };
        let is_claim = CLAIMS.iter().any(|claim| function == claim);
        let mark = match (function.to_string().as_str(), &Vec::from_iter(&call.args)[..]) {
            (_, [Expr::Lit(ExprLit { lit: Lit::Str(name), .. }), truth])
                if is_claim && is_snake_case(&name.value()) =>
            {
                // The underscore keeps a name such as `loop` from being a keyword.
                let name = format_ident!("_{}", name.value());
                operation(quote!(claim::#function::#name), [self.expression(truth)?])
            }
            _ if is_claim => {
                return refuse(call, "expected a \"name_in_snake_case\" and a condition");
            }
            ("checked_on", [domain]) => operation(quote!(checked_on), [self.expression(domain)?]),
            _ => return Ok(None),
        };
        self.only_in_checks(call)?;
        Ok(Some(under(mark, quote!())))
    }

    /// One of [`FUNCTIONS`].
    pub fn check_function(&mut self, call: &ExprCall) -> Result<TokenStream> {
        self.only_in_checks(call)?;
        let Expr::Path(callee) = &*call.func else { unreachable!("its name was read") };
        let function = &callee.path.segments[0];
        let name = &function.ident;
        match (&function.arguments, call.args.first()) {
            (_, Some(value)) if name == "past" => {
                Ok(operation(quote!(past), [self.expression(value)?]))
            }
            (syn::PathArguments::AngleBracketed(generics), None) => {
                let kind = self.declare_type(&generics.args);
                Ok(operation(quote!(#name::#kind), []))
            }
            _ => refuse(call, "state the type of the value: `::<T>()`"),
        }
    }

    /// One of [`METHODS`].
    pub fn check_method(&mut self, call: &ExprMethodCall) -> Result<TokenStream> {
        self.only_in_checks(call)?;
        let part = &call.receiver;
        let Some(address) = call.args.first() else {
            return self.expression(&parse_quote! {
                !past(#part.valid.val() & !#part.ready.val())
                    | (#part.valid.val() & (#part.data.val() == past(#part.data.val())))
            });
        };
        let port = self.expression(&parse_quote!(#part.read_data.val()))?;
        Ok(operation(quote!(word_at), [port, self.expression(address)?]))
    }

    fn only_in_checks(&self, call: impl quote::ToTokens) -> Result<()> {
        if self.is_checking { Ok(()) } else { refuse(call, "this belongs in `check` or `prove`") }
    }
}

fn is_snake_case(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_lowercase())
        && name.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_'))
}
