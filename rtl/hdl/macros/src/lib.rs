//! The attribute that checks a block and lowers it to rust-hdl.
//!
//! `#[hdl_gen]` turns a block's `update` into a syntax tree, but knows no `let`, no conditional
//! values and no constants, and misreads a few forms silently. `#[hdl]` refuses those forms, and
//! rewrites the rest into what `#[hdl_gen]` reads. What its tree has no node for travels as an
//! *operation*, the sum `op::name + first + second`, which the back end takes apart again.

mod checks;
mod expression;
mod fixed;
mod lowering;
mod statement;

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, ImplItem, ItemImpl, MetaNameValue, Result, Token, Type};

use lowering::Lowering;

/// Makes hardware of `impl Logic for Block { fn update(&mut self) { .. } }`.
///
/// The module is named for the type, and the doc comment on the `impl` is its header.
/// `#[hdl(name = .., doc = ..)]` replaces either with an expression, which may use `self`.
///
/// `fn check(&mut self)` and `fn prove(&mut self)` may follow, with the block's assertions.
#[proc_macro_attribute]
pub fn hdl(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(options.into(), item.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Drops the lowered `update`, which is for `#[hdl_gen]` to read and not for Rust to compile.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn discard(_: proc_macro::TokenStream, _: proc_macro::TokenStream) -> proc_macro::TokenStream {
    proc_macro::TokenStream::new()
}

fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut block: ItemImpl = syn::parse2(item)?;
    let sections =
        block.items.split_off(block.items.len().min(1)).into_iter().map(|item| match item {
            ImplItem::Fn(section) => Ok(section),
            other => Err(Error::new_spanned(other, "expected `check` or `prove`")),
        });
    let sections = sections.collect::<Result<Vec<_>>>()?;
    let ([ImplItem::Fn(update)], Type::Path(path)) = (&block.items[..], &*block.self_ty) else {
        return Err(Error::new_spanned(
            &block,
            "expected `impl Logic for Block` with `update` first",
        ));
    };
    let type_name = path.path.segments.last().map(|segment| segment.ident.to_string());
    let mut name = type_name.unwrap_or_default().to_snake_case().to_token_stream();
    let lines = block.attrs.iter().filter_map(|attribute| {
        let pair = attribute.meta.require_name_value().ok()?;
        pair.path.is_ident("doc").then_some(&pair.value)
    });
    let mut doc = quote!(concat!(#(#lines, "\n"),*));
    for option in Punctuated::<MetaNameValue, Token![,]>::parse_terminated.parse2(options)? {
        match option.path.require_ident()?.to_string().as_str() {
            "name" => name = option.value.to_token_stream(),
            "doc" => doc = option.value.to_token_stream(),
            _ => return Err(Error::new_spanned(option.path, "expected `name` or `doc`")),
        }
    }

    let mut lowering = Lowering::default();
    let hardware = lowering.statements(&update.block)?;
    let checks = lowering.sections(&sections)?;
    let typed = (!sections.is_empty()).then(|| {
        let statements = checks::typed(update, &sections);
        quote! {
            #[allow(unused_imports, unused_variables)]
            fn typed(&mut self) {
                use ::scivia_hdl::checks::*;
                #statements
            }
        }
    });
    let Lowering { constants, types, .. } = lowering;
    block.items.push(syn::parse_quote! {
        #[allow(clippy::all, unused_parens)]
        fn hdl(&self) -> ast::Verilog {
            use ::scivia_hdl::declaration::{Declaration, Described};
            Declaration::Described(Described {
                name: (#name).to_string(),
                doc: (#doc).to_string(),
                constants: vec![#(#constants),*],
                types: vec![#(<#types as Synth>::descriptor()),*],
            })
            .announce();
            <Self as Lowered>::hdl(self)
        }
    });
    let (generics, _, bounds) = block.generics.split_for_impl();
    let own_type = &block.self_ty;
    Ok(quote! {
        const _: () = {
            #[allow(unused_imports)]
            use ::scivia_hdl::tree::{self as ast, Node as Box, logic};
            #[allow(dead_code)]
            trait Lowered {
                fn connect(&mut self);
                fn hdl(&self) -> ast::Verilog;
                fn typed(&mut self) {}
            }
            #[allow(clippy::all, unused_parens, unused_mut, redundant_semicolons)]
            impl #generics Lowered for #own_type #bounds {
                #[hdl_gen]
                #[::scivia_hdl::discard]
                fn update(&mut self) { #hardware #checks }
                #typed
            }
            #block
        };
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(body: TokenStream) -> String {
        let block = quote!(impl Logic for Block { fn update(&mut self) { #body } });
        expand(TokenStream::new(), block).expect_err("must be refused").to_string()
    }

    #[test]
    fn inclusive_range_is_refused() {
        let body = quote!(for i in 0..=7 {
            self.v[i].next = true;
        });
        assert!(refusal(body).contains("half-open range"));
    }

    #[test]
    fn helper_whose_name_starts_with_bits_is_refused() {
        let body = quote!(self.y.next = bits_reversed(self.a.val()););
        assert!(refusal(body).contains("make it a block"));
    }

    #[test]
    fn hardware_cannot_use_what_belongs_to_checks() {
        assert!(refusal(quote!(assert("holds", self.a.val());)).contains("belongs in `check`"));
        assert!(refusal(quote!(self.y.next = past(true);)).contains("belongs in `check`"));
    }

    #[test]
    fn wire_cannot_change_or_be_shadowed() {
        assert!(refusal(quote!(let mut a = self.a.val();)).contains("a plain name"));
        assert!(refusal(quote!(let a = self.a.val(); let a = !a;)).contains("already"));
    }

    #[test]
    fn arm_that_binds_or_has_a_guard_is_refused() {
        assert!(
            refusal(quote!(match self.a.val() {
                other => {}
            }))
            .contains("pattern")
        );
        assert!(
            refusal(quote!(match self.a.val() {
                _ if true => {}
            }))
            .contains("guard")
        );
    }
}
