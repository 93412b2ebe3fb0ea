//! Step one: reads an `impl` block, and takes our attributes off it.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Expr, FnArg, ImplItem, ImplItemFn, ItemImpl, Lifetime, Meta, Pat, PatType, ReturnType,
    Signature, Type, parse_quote,
};

use crate::attribute::{self, Found, Grammar, Key, Keys};
use crate::errors::Errors;

pub(crate) struct Provider {
    pub(crate) keys: Keys,
    pub(crate) methods: Vec<Method>,
    /// The plain methods that a `list` or `complete` key names.
    pub(crate) helpers: Vec<Method>,
}

pub(crate) struct Method {
    pub(crate) grammar: &'static Grammar,
    pub(crate) keys: Keys,
    pub(crate) signature: Signature,
    pub(crate) docs: Vec<Expr>,
    pub(crate) cfgs: Vec<Attribute>,
    pub(crate) params: Vec<Param>,
    /// With the method's own lifetimes elided, as are the parameters' types.
    pub(crate) returns: Type,
}

pub(crate) struct Param {
    pub(crate) keys: Keys,
    pub(crate) pattern: Pat,
    pub(crate) ty: Type,
    pub(crate) docs: Vec<Expr>,
    pub(crate) cfgs: Vec<Attribute>,
}

/// A method with a mistake in its attributes is left out, so that it causes no further error.
pub(crate) fn provider(arguments: TokenStream, block: &mut ItemImpl, errors: &mut Errors) -> Provider {
    let mut provider = Provider { keys: Keys::default(), methods: Vec::new(), helpers: Vec::new() };
    provider.keys.parse(arguments, &attribute::PROVIDER, errors);
    let mut functions = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let mut marks = Vec::new();
        for grammar in attribute::METHODS {
            let found = attribute::take(&mut function.attrs, grammar.attribute);
            marks.extend(found.into_iter().map(|found| (grammar, found)));
        }
        let params = strip_params(&mut function.sig);
        for (grammar, mark) in &marks {
            provider
                .methods
                .extend(errors.clean(|errors| method(grammar, Some(mark), function, &params, errors)));
        }
        functions.push((&*function, params, marks.is_empty()));
    }
    for (function, params, is_unmarked) in functions {
        if provider.methods.iter().flat_map(Method::helper_keys).any(|key| key.names(&function.sig.ident)) {
            provider.helpers.push(method(&attribute::PROMPT, None, function, &params, errors));
        } else if let Some(stray) = params.iter().flat_map(|(_, found)| found).next().filter(|_| is_unmarked)
        {
            errors.at(
                &stray.meta,
                "`#[mcp_param]` needs `#[mcp_tool]`, `#[mcp_resource]` or `#[mcp_prompt]` on its method",
            );
        }
    }
    provider
}

/// Returns each parameter as it was written, and leaves it with only the attributes that Rust allows there.
pub(crate) fn strip_params(signature: &mut Signature) -> Vec<(PatType, Vec<Found>)> {
    let typed = signature.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let strip = |typed: &mut PatType| {
        let found = attribute::take(&mut typed.attrs, attribute::PARAM.attribute);
        let written = typed.clone();
        typed.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
        (written, found)
    };
    typed.map(strip).collect()
}

fn method(
    grammar: &'static Grammar,
    mark: Option<&Found>,
    function: &ImplItemFn,
    params: &[(PatType, Vec<Found>)],
    errors: &mut Errors,
) -> Method {
    let signature = function.sig.clone();
    let mut keys = Keys::default();
    if let Some(mark) = mark {
        mark.add_keys(&mut keys, grammar, errors);
    }
    let mut cfgs = cfgs(&function.attrs);
    cfgs.extend(
        mark.and_then(|mark| mark.condition.as_ref()).map(|condition| parse_quote!(#[cfg(#condition)])),
    );
    let returns = match &signature.output {
        ReturnType::Type(_, returns) => elide(returns, &signature),
        ReturnType::Default => parse_quote!(()),
    };
    let params = params.iter().map(|(typed, found)| param(typed, found, mark, &signature, errors)).collect();
    Method { grammar, keys, docs: docs(&function.attrs), cfgs, params, returns, signature }
}

fn param(
    typed: &PatType,
    found: &[Found],
    mark: Option<&Found>,
    signature: &Signature,
    errors: &mut Errors,
) -> Param {
    let condition = |found: &Found| found.condition.as_ref().map(TokenStream::to_string);
    let mut keys = Keys::default();
    for attribute in found {
        if attribute.condition.is_some() && mark.is_some_and(|mark| condition(attribute) != condition(mark)) {
            errors.at(&attribute.meta, "use the same `cfg_attr` condition here as on the method's attribute");
        }
        attribute.add_keys(&mut keys, &attribute::PARAM, errors);
    }
    let (pattern, ty) = ((*typed.pat).clone(), elide(&typed.ty, signature));
    Param { keys, pattern, ty, docs: docs(&typed.attrs), cfgs: cfgs(&typed.attrs) }
}

fn docs(attributes: &[Attribute]) -> Vec<Expr> {
    let doc = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(doc.value.clone()),
        _ => None,
    };
    attributes.iter().filter_map(doc).collect()
}

fn cfgs(attributes: &[Attribute]) -> Vec<Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).cloned().collect()
}

/// The type as it can be written outside the method, without the invisible groups of `macro_rules`.
fn elide(ty: &Type, signature: &Signature) -> Type {
    struct Elide<'a>(&'a Signature);

    impl VisitMut for Elide<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if self.0.generics.lifetimes().any(|declared| declared.lifetime == *lifetime) {
                *lifetime = Lifetime::new("'_", lifetime.span());
            }
        }

        fn visit_type_mut(&mut self, ty: &mut Type) {
            while let Type::Group(group) = ty {
                *ty = (*group.elem).clone();
            }
            visit_mut::visit_type_mut(self, ty);
        }
    }

    let mut ty = ty.clone();
    Elide(signature).visit_type_mut(&mut ty);
    ty
}

impl Provider {
    pub(crate) fn helper(&self, key: &Key) -> Option<&Method> {
        self.helpers.iter().find(|helper| key.names(&helper.signature.ident))
    }
}

impl Method {
    /// Its `list` and `complete` keys.
    pub(crate) fn helper_keys(&self) -> impl Iterator<Item = &Key> {
        self.keys
            .get("list")
            .into_iter()
            .chain(self.params.iter().filter_map(|param| param.keys.get("complete")))
    }
}

impl Param {
    /// Its name on the wire, unless `name` says otherwise. A leading underscore only quiets the compiler.
    pub(crate) fn rust_name(&self) -> Option<String> {
        let Pat::Ident(binding) = &self.pattern else { return None };
        let name = binding.ident.unraw().to_string();
        Some(name.strip_prefix('_').unwrap_or(&name).to_owned())
    }

    /// The type without its `Option` and its `&`, and whether it had each.
    pub(crate) fn peel(&self) -> Peeled<'_> {
        let inner = last_segment(&self.ty).filter(|last| last.ident == "Option").and_then(|last| {
            let syn::PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
            generics.args.first().and_then(|first| match first {
                syn::GenericArgument::Type(inner) => Some(inner),
                _ => None,
            })
        });
        match inner.unwrap_or(&self.ty) {
            Type::Reference(reference) => {
                Peeled { optional: inner.is_some(), borrowed: true, ty: &reference.elem }
            }
            ty => Peeled { optional: inner.is_some(), borrowed: false, ty },
        }
    }

    pub(crate) fn is_a(&self, name: &str) -> bool {
        last_segment(self.peel().ty).is_some_and(|last| last.ident == name)
    }

    /// The value comes from the server or the host, and never from the client.
    pub(crate) fn is_injected(&self) -> bool {
        self.keys.set("inject").is_some() || self.is_a("CallerContext") || self.is_a("McpContext")
    }
}

pub(crate) struct Peeled<'a> {
    pub(crate) optional: bool,
    pub(crate) borrowed: bool,
    pub(crate) ty: &'a Type,
}

pub(crate) fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    match ty {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}
