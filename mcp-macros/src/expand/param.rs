//! Emits the code that declares a parameter, and the code that reads it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Type};

use super::{doc_setter, local, setter};
use crate::parse::{Param, Peeled, last_segment};

/// What is deserialized for a parameter, and how the method's argument is made from it.
struct Holder {
    ty: TokenStream,
    pass: fn(&Ident) -> TokenStream,
}

impl Holder {
    /// `&str` borrows straight from the request. Other references need an owner to borrow from.
    fn of(param: &Param) -> Self {
        let Peeled { optional, borrowed, ty } = param.peel();
        if !borrowed || last_segment(ty).is_some_and(|last| last.ident == "str") {
            return Self { ty: param.ty.to_token_stream(), pass: |held| quote!(#held) };
        }
        let is_unsized =
            matches!(ty, Type::Slice(_)) || last_segment(ty).is_some_and(|last| last.ident == "Path");
        let owner = if is_unsized { quote_spanned!(ty.span()=> __mcp::Box<#ty>) } else { quote!(#ty) };
        let option = quote_spanned!(ty.span()=> ::core::option::Option<#owner>);
        match (optional, is_unsized) {
            (false, _) => Self { ty: owner, pass: |held| quote!(&#held) },
            (true, false) => Self { ty: option, pass: |held| quote!(#held.as_ref()) },
            (true, true) => Self { ty: option, pass: |held| quote!(#held.as_deref()) },
        }
    }
}

pub(super) fn wire_name(param: &Param) -> TokenStream {
    match param.keys.get("name") {
        Some(key) => key.value.to_token_stream(),
        None => param.rust_name().unwrap_or_default().into_token_stream(),
    }
}

pub(super) fn declare(param: &Param, spec: &Ident) -> TokenStream {
    if param.is_injected() {
        let (cfgs, ty) = (&param.cfgs, param.peel().ty);
        let injects = if param.keys.set("inject").is_some() { quote!(injects) } else { quote!(injects_ours) };
        return quote!(#(#cfgs)* #spec.#injects::<#ty>(););
    }
    let (cfgs, name, ty, doc) =
        (&param.cfgs, wire_name(param), Holder::of(param).ty, doc_setter(&param.docs));
    let setters = param
        .keys
        .0
        .iter()
        .filter(|key| !["name", "inject", "complete"].iter().any(|own| key.name == own))
        .map(setter);
    quote! {
        #(#cfgs)*
        #spec.param(#name, ::core::any::type_name::<#ty>(), (&&Probe::<#ty>::NEW).schema()) #doc #(#setters)*;
    }
}

/// The statement that reads a parameter, and the expression that passes it to the method.
pub(super) fn read(param: &Param, index: usize, call: &Ident) -> (TokenStream, TokenStream) {
    let (cfgs, held) = (&param.cfgs, local(&format!("argument{index}")));
    let (value, pass) = if param.is_injected() {
        (injected(param, call), quote!(#held))
    } else {
        let holder = Holder::of(param);
        (argument(param, &holder.ty, call), (holder.pass)(&held))
    };
    (quote!(#(#cfgs)* let #held = #value;), quote!(#(#cfgs)* #pass))
}

fn injected(param: &Param, call: &Ident) -> TokenStream {
    let Peeled { optional, borrowed, ty } = param.peel();
    match (optional, borrowed) {
        (false, true) => quote!(#call.inject::<#ty>()?),
        (false, false) => quote!(<#ty as ::core::clone::Clone>::clone(#call.inject()?)),
        (true, true) => quote!(#call.find::<#ty>()),
        (true, false) => quote!(#call.find::<#ty>().cloned()),
    }
}

fn argument(param: &Param, ty: &TokenStream, call: &Ident) -> TokenStream {
    let (keys, name) = (&param.keys, wire_name(param));
    let reader = if keys.get("schema").is_some() { quote!(foreign_argument) } else { quote!(argument) };
    if keys.set("flatten").is_some() {
        return quote!(#call.#reader::<#ty>(::core::option::Option::None)?);
    }
    let read = quote!(#call.#reader::<#ty>(::core::option::Option::Some(#name))?);
    match keys.get("required").filter(|key| key.as_bool() == Some(false) && keys.get("default").is_none()) {
        Some(_) => {
            quote!(if #call.has_argument(#name) { #read } else { <#ty as ::core::default::Default>::default() })
        }
        None => read,
    }
}
