//! Step three: emits the code that registers each method.

mod param;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, ItemImpl, ReceiverKind, Type, parse_quote};

use crate::attribute::{self, Key};
use crate::parse::{Method, Provider};

/// A variable that the user's expressions cannot see or shadow.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub(crate) fn provider(provider: &Provider, block: &ItemImpl) -> TokenStream {
    let value = |name| provider.keys.get(name).map(|key| &key.value);
    let core = value("crate").map_or_else(|| quote!(::mcp_core), path);
    let registry = local("registry");
    let methods = provider.methods.iter().map(|each| method(each, provider));
    let parts = match value("include") {
        Some(Expr::Array(list)) => list.elems.iter().collect(),
        other => Vec::from_iter(other),
    };
    // What keeps callers out of a block keeps them out of its parts.
    let gates =
        ["required_role", "required_scope", "authenticated"].map(|name| provider.keys.get(name).map(setter));
    let (spec, class) = (local("spec"), value("class").map(|class| quote!(.outer_class(#class))));
    let parts = parts.into_iter().map(path).map(|part| {
        quote!(for #spec in #registry.include(|#registry| Self::#part(__mcp::Arc::clone(&self), #registry)) {
            let _ = #spec #(#gates)* #class;
        })
    });
    let signature = quote!((self: #core::__private::Arc<Self>, #registry: &mut #core::__private::Registry));
    let body = quote!({
        #[allow(unused_imports)]
        use #core::__private::{self as __mcp, kinds::*, probe::*};
        #(#methods)*
        #(#parts)*
    });

    let mut generics = block.generics.clone();
    let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(bound);
    }
    let ((parameters, _, bounds), ty) = (generics.split_for_impl(), &block.self_ty);
    let quiet = quote! {
        #[allow(deprecated, unreachable_code, unused_qualifications)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
    };
    match value("part").map(path) {
        // A part that nothing includes is dead code, which the compiler points out.
        Some(part) => quote!(#quiet impl #parameters #ty #bounds { pub(crate) fn #part #signature #body }),
        None => quote! {
            #[automatically_derived] #quiet
            impl #parameters #core::Provider for #ty #bounds { fn register #signature #body }
        },
    }
}

/// A path, which may be in quotes as serde has it.
fn path(value: &Expr) -> TokenStream {
    let quoted = syn::parse2::<syn::LitStr>(value.to_token_stream()).and_then(|text| text.parse());
    quoted.unwrap_or_else(|_| value.to_token_stream())
}

/// Each key is the method of the same name on a builder in `mcp-core`.
fn setter(Key { name, value }: &Key) -> TokenStream {
    quote!(.#name(#value))
}

fn doc_setter(docs: &[Expr]) -> Option<TokenStream> {
    (!docs.is_empty()).then(|| quote!(.doc(::core::concat!(#(#docs, "\n"),*))))
}

fn method(method: &Method, provider: &Provider) -> TokenStream {
    let (registry, spec) = (local("registry"), local("spec"));
    let kind = Ident::new(method.grammar.attribute.trim_start_matches("mcp_"), Span::call_site());
    let name = method.signature.ident.unraw().to_string();
    let render = match method.grammar {
        grammar if *grammar == attribute::RESOURCE => Render::Resource,
        grammar if *grammar == attribute::PROMPT => Render::With("render_prompt"),
        _ => Render::Tool,
    };
    let (cfgs, body, doc) = (&method.cfgs, body(method, render), doc_setter(&method.docs));
    // A block's class reaches its resources and prompts too, so that hiding the class hides the whole block.
    let inherited =
        provider.keys.0.iter().filter(|key| key.name == "class" || method.grammar.has(&key.name.to_string()));
    let setters = inherited.chain(&method.keys.0).filter(|key| key.name != "list").map(setter);
    let returns = &method.returns;
    let schema = (render == Render::Tool && can_be_named(returns.to_token_stream()))
        .then(|| quote!(.returns((&&&(&&&Probe::<#returns>::NEW).success()).output_schema())));

    let helper = |key: Option<&Key>, render, declare: &dyn Fn(TokenStream) -> TokenStream| {
        let helper = provider.helper(key?)?;
        let (declare, params) = (declare(self::body(helper, Render::With(render))), params(helper, &spec));
        Some(quote!({ let #spec = #spec #declare; #params }))
    };
    let lister = helper(method.keys.get("list"), "render_page", &|body| quote!(.lister(#body)));
    let completers = method.params.iter().filter_map(|param| {
        let (cfgs, name) = (&param.cfgs, param::wire_name(param));
        let completer = helper(
            param.keys.get("complete"),
            "render_suggestions",
            &|body| quote!(.completer(#name, #body)),
        )?;
        Some(quote!(#(#cfgs)* #completer))
    });
    let params = params(method, &spec);
    quote!(#(#cfgs)* {
        let #spec = #registry.#kind(#name, #body) #doc #(#setters)* #schema;
        #params
        #lister
        #(#completers)*
    })
}

fn params(method: &Method, spec: &Ident) -> TokenStream {
    let params = method.params.iter().map(|param| param::declare(param, spec));
    quote!(let _ = &#spec; #(#params)*)
}

/// How a method's value becomes its output.
#[derive(Clone, Copy, PartialEq)]
enum Render {
    Tool,
    /// As a tool's, but `None` is not found and bytes are binary.
    Resource,
    /// By this function of `mcp-core`.
    With(&'static str),
}

fn can_be_named(ty: TokenStream) -> bool {
    let is_never = ty.to_string() == "!";
    !is_never
        && ty.into_iter().all(|token| match token {
            TokenTree::Ident(ident) => ident != "impl",
            TokenTree::Group(group) => can_be_named(group.stream()),
            _ => true,
        })
}

fn body(method: &Method, render: Render) -> TokenStream {
    let (this, call) = (local("this"), local("call"));
    let signature = &method.signature;
    let (reads, passes): (Vec<_>, Vec<_>) =
        method.params.iter().enumerate().map(|(index, param)| param::read(param, index, &call)).unzip();
    let receiver = signature.receiver().map(|receiver| match &receiver.kind {
        ReceiverKind::Typed(_, ty) if !matches!(**ty, Type::Reference(_)) => {
            quote!(__mcp::Arc::clone(#this),)
        }
        _ => quote!(#this,),
    });
    let (ident, wait) = (&signature.ident, signature.asyncness.map(|_| quote!(.await)));
    let (returned, error) = (local("returned"), local("error"));
    // An unfit return type is reported on this variable, so it stands where the type does.
    let value = Ident::new("__value", method.returns.span());
    let rendered = match render {
        Render::Tool => quote!((&&&Probe::of(&#value)).render(#value, #call)),
        Render::Resource => quote!({
            let #value = (&&Probe::of(&#value)).found(#value)?;
            (&&&&Probe::of(&#value)).render(#value, #call)
        }),
        Render::With(function) => {
            let function = Ident::new(function, Span::call_site());
            quote!(__mcp::kinds::#function(#value, #call))
        }
    };
    let steps = quote!({
        let _ = (#this, #call);
        #(#reads)*
        let #returned = Self::#ident(#receiver #(#passes),*) #wait;
        match (&&&Probe::of(&#returned)).split(#returned) {
            ::core::result::Result::Ok(#value) => #rendered,
            ::core::result::Result::Err(#error) => (&&&&&Probe::of(&#error)).fail(#error),
        }
    });
    if signature.asyncness.is_none() {
        return quote!(__mcp::Body::sync(&self, |#this, #call| #steps));
    }
    let future = quote_spanned!(ident.span()=> __mcp::must_be_send(async move #steps));
    quote!(__mcp::Body::future(&self, |#this, #call| #future))
}
