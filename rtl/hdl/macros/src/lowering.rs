//! What the lowering of one block keeps track of.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Expr, Pat, Result};

#[derive(Default)]
pub struct Lowering {
    /// The wires and loop variables in scope.
    pub locals: Vec<Ident>,
    /// Expressions that give each `Constant` of the block's declaration.
    pub constants: Vec<TokenStream>,
    /// Types that the body converts to.
    pub types: Vec<TokenStream>,
    /// `update` is done.
    pub is_checking: bool,
}

/// Spells an operation so that `#[hdl_gen]` carries it to the back end.
///
/// Every lowered expression can stand as an operand as it is. Parentheses are kept few, since each
/// pair is a node of the tree, and compiling the code that builds the trees is most of a build.
pub fn operation(
    name: TokenStream,
    operands: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let operands = Vec::from_iter(operands);
    if operands.is_empty() { quote!(op::#name) } else { quote!((op::#name #(+ #operands)*)) }
}

pub fn refuse<T>(place: impl ToTokens, reason: &str) -> Result<T> {
    Err(Error::new_spanned(place, reason))
}

impl Lowering {
    /// Brings a wire or a loop variable into scope.
    pub fn bind(&mut self, pattern: &Pat) -> Result<Ident> {
        match pattern {
            Pat::Ident(name) if name.mutability.is_none() && name.by_ref.is_none() => {
                if self.locals.contains(&name.ident) {
                    return refuse(name, "this name is already in use");
                }
                self.locals.push(name.ident.clone());
                Ok(name.ident.clone())
            }
            _ => refuse(pattern, "expected a plain name: a wire has one value"),
        }
    }

    /// Declares a type, and returns the name by which operations refer to it.
    pub fn declare_type(&mut self, path: impl ToTokens) -> Ident {
        self.types.push(path.to_token_stream());
        format_ident!("n{}", self.types.len() - 1)
    }

    /// Lowers the indexes on the way to a signal, outermost first.
    pub fn indexes(&mut self, place: &Expr) -> Result<Vec<TokenStream>> {
        match place {
            Expr::Path(path) if path.path.is_ident("self") => Ok(Vec::new()),
            Expr::Field(field) => self.indexes(&field.base),
            Expr::Reference(reference) => self.indexes(&reference.expr),
            Expr::Index(element) => {
                let mut indexes = self.indexes(&element.expr)?;
                indexes.push(self.expression(&element.index)?);
                Ok(indexes)
            }
            _ => refuse(place, "expected a signal of `self`"),
        }
    }
}
