//! The keys of our attributes.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Token, parse_quote_spanned};

use crate::errors::Errors;

/// The keys that one attribute takes. A flag may stand alone, and then means `true`.
#[derive(PartialEq)]
pub(crate) struct Grammar {
    pub(crate) attribute: &'static str,
    /// Words, with a space between them. A flag ends in `?`.
    keys: &'static [&'static str],
}

const GATE: &str = "required_role required_scope authenticated? expose_errors?";
const ITEM: &str = "name title description icons meta blocking? timeout";

pub(crate) const PROVIDER: Grammar =
    Grammar { attribute: "mcp_provider", keys: &[GATE, "domain resource class part include crate"] };

pub(crate) const TOOL: Grammar = Grammar {
    attribute: "mcp_tool",
    keys: &[
        ITEM,
        GATE,
        "read_only? destructive? idempotent? open_world? input_schema rate_limit",
        "domain resource verb alias class internal? snapshot?",
        "task? task_only? ask_first? pinned? ui",
    ],
};

pub(crate) const RESOURCE: Grammar =
    Grammar { attribute: "mcp_resource", keys: &["uri mime_type list ttl public_cache?", ITEM, GATE] };

pub(crate) const PROMPT: Grammar = Grammar { attribute: "mcp_prompt", keys: &[ITEM, GATE] };

pub(crate) const PARAM: Grammar = Grammar {
    attribute: "mcp_param",
    keys: &[
        "name description required? default min max min_length max_length pattern",
        "flatten? header schema inject? complete sensitive?",
    ],
};

/// The attributes that mark a method.
pub(crate) const METHODS: [&Grammar; 3] = [&TOOL, &RESOURCE, &PROMPT];

pub(crate) struct Key {
    pub(crate) name: Ident,
    pub(crate) value: Expr,
}

impl Key {
    fn literal(&self) -> Option<&Lit> {
        let mut value = &self.value;
        // A `macro_rules` fragment comes in an invisible group.
        while let Expr::Group(group) = value {
            value = &group.expr;
        }
        match value {
            Expr::Lit(ExprLit { lit, .. }) => Some(lit),
            _ => None,
        }
    }

    /// Whether its value is this method, as `name` or `Self::name`.
    pub(crate) fn names(&self, method: &Ident) -> bool {
        let last = self.value.to_token_stream().into_iter().last();
        last.is_some_and(|last| *method == last.to_string())
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self.literal()? {
            Lit::Bool(flag) => Some(flag.value),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&LitStr> {
        match self.literal()? {
            Lit::Str(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Keys(pub(crate) Vec<Key>);

impl Keys {
    pub(crate) fn get(&self, name: &str) -> Option<&Key> {
        self.0.iter().find(|key| key.name == name)
    }

    /// The key, unless it is absent or plainly `false`.
    pub(crate) fn set(&self, name: &str) -> Option<&Key> {
        self.get(name).filter(|key| key.as_bool() != Some(false))
    }

    /// Adds the keys in `tokens`. An unknown key is an error, since a misspelt gate must never expose a tool.
    pub(crate) fn parse(&mut self, tokens: TokenStream, grammar: &Grammar, errors: &mut Errors) {
        let key = |input: ParseStream<'_>| {
            let name = input.call(Ident::parse_any)?;
            if !(input.is_empty() || input.peek(Token![,]) || input.peek(Token![=])) {
                return Err(input.error(format_args!("expected `{name} = ..`")));
            }
            Ok((name, input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?))
        };
        let list = |input: ParseStream<'_>| Punctuated::<_, Token![,]>::parse_terminated_with(input, key);
        for (name, value) in list.parse2(tokens).map_err(|error| errors.push(error)).unwrap_or_default() {
            let text = name.to_string();
            match value {
                _ if !grammar.has(&text) => errors.at(&name, grammar.unknown(&text)),
                _ if self.get(&text).is_some() => {
                    errors.at(name, format_args!("`{text}` is given twice: remove one"))
                }
                Some(value) => self.0.push(Key { name, value }),
                None if grammar.words().any(|word| word.strip_suffix('?') == Some(&text)) => {
                    self.0.push(Key { value: parse_quote_spanned!(name.span()=> true), name });
                }
                None => errors.at(name, format_args!("`{text}` needs a value: write `{text} = ..`")),
            }
        }
    }
}

impl Grammar {
    fn words(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().flat_map(|words| words.split(' '))
    }

    fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.words().map(|word| word.trim_end_matches('?'))
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }

    fn unknown(&self, key: &str) -> String {
        let scored = self.keys().map(|known| (strsim::jaro_winkler(key, known), known));
        let advice = match scored.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
            Some((score, nearest)) if score >= 0.85 => format!("did you mean `{nearest}`?"),
            _ => format!("the keys are {}", self.keys().collect::<Vec<_>>().join(", ")),
        };
        format!("`#[{}]` has no key `{key}`: {advice}", self.attribute)
    }
}

/// One of our attributes, taken off an item.
pub(crate) struct Found {
    pub(crate) meta: Meta,
    /// The condition of the `#[cfg_attr]` that it was in, which rustc has not yet looked at.
    pub(crate) condition: Option<TokenStream>,
}

impl Found {
    pub(crate) fn add_keys(&self, keys: &mut Keys, grammar: &Grammar, errors: &mut Errors) {
        match &self.meta {
            Meta::Path(_) => {}
            Meta::List(list) => keys.parse(list.tokens.clone(), grammar, errors),
            Meta::NameValue(_) => {
                errors.at(&self.meta, format_args!("write `#[{}(key = ..)]`", grammar.attribute))
            }
        }
    }
}

/// Removes the attributes called `name`, under any path and inside `#[cfg_attr]` too.
pub(crate) fn take(attributes: &mut Vec<Attribute>, name: &str) -> Vec<Found> {
    let is_ours = |meta: &Meta| meta.path().segments.last().is_some_and(|last| last.ident == name);
    let mut found = Vec::new();
    attributes.retain_mut(|attribute| {
        if is_ours(&attribute.meta) {
            found.push(Found { meta: attribute.meta.clone(), condition: None });
            return false;
        }
        if attribute.path().is_ident("cfg_attr")
            && let Ok(parts) = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            && let Some(condition) = parts.first().map(ToTokens::to_token_stream)
        {
            let (ours, others): (Vec<_>, Vec<_>) = parts.into_iter().skip(1).partition(is_ours);
            if !ours.is_empty() {
                found.extend(ours.into_iter().map(|meta| Found { meta, condition: Some(condition.clone()) }));
                attribute.meta = syn::parse_quote!(cfg_attr(#condition, #(#others),*));
                return !others.is_empty();
            }
        }
        true
    });
    found
}
