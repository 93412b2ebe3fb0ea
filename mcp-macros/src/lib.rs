//! The attribute macros of Inlay. Use them through `inlay-mcp-core`, which re-exports them.
//!
//! `#[mcp_provider]` does all the work, in three steps: `parse`, `validate` and `expand`. What it emits
//! only calls into `mcp-core`, where the logic lives.

mod attribute;
mod errors;
mod expand;
mod parse;
mod validate;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};

use crate::errors::Errors;

/// Makes a type a provider of the annotated methods in this `impl` block. They stay ordinary methods.
///
/// | Key | Meaning |
/// |---|---|
/// | `required_role`, `required_scope`, `authenticated` | A gate on every method, on top of its own. |
/// | `expose_errors` | The model reads the errors of every method. |
/// | `domain`, `resource`, `class` | Those of every tool that does not state its own. The class covers resources and prompts too. |
/// | `part = name` | This is a further block of the type. |
/// | `include = [name, ..]` | The further blocks that belong to this one. Its gates and `class` cover them. |
/// | `crate = path` | Where `mcp_core` is, if you re-export or rename it. |
#[proc_macro_attribute]
pub fn mcp_provider(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut block) = syn::parse::<syn::ItemImpl>(item.clone()) else {
        return misplaced("`#[mcp_provider]` goes on an `impl` block", item);
    };
    let mut errors = Errors::default();
    let mut provider = parse::provider(arguments.into(), &mut block, &mut errors);
    validate::provider(&mut provider, &mut errors);
    // The user's code and the trait impl come out even after a mistake, so that it causes no further errors.
    let registration = expand::provider(&provider, &block);
    quote!(#block #registration #errors).into()
}

/// Offers a method as a tool. Its doc comment is its description, and its parameters are its arguments.
///
/// | Key | Meaning |
/// |---|---|
/// | `name`, `title`, `description` | The defaults are the method's name, none, and the doc comment. |
/// | `read_only` | True unless stated. A write is never dropped halfway. |
/// | `destructive` | True for a write unless stated. |
/// | `idempotent`, `open_world` | Hints for the client. |
/// | `required_role` | One role, or any of a list. To other callers the tool does not exist. |
/// | `required_scope` | One scope, or all of a list. |
/// | `authenticated` | For any signed-in caller. |
/// | `expose_errors` | The model reads the method's errors, which are otherwise masked. |
/// | `blocking` | Runs a sync method on the blocking pool. |
/// | `timeout` | Such as `"500ms"`, `"30s"` or `"2m"`, or a `Duration`. |
/// | `task` | Clients that support tasks get a handle to poll. For others it is a normal call. |
/// | `task_only` | As `task`, but other clients are refused. |
/// | `ask_first` | The task starts at `McpContext::start_task`, after the method's first questions. |
/// | `pinned` | Listed even on a server with tool search. |
/// | `ui` | The `ui://` resource that renders its result, in hosts with MCP Apps. |
/// | `rate_limit` | A `RateLimit` on each caller's calls of this tool. |
/// | `input_schema` | A hand-written schema for all the arguments. |
/// | `icons`, `meta` | A list of icons or their URLs, and the JSON object for `_meta`. |
/// | `domain`, `resource`, `verb` | Give the name `domain_resource_verb`, in snake case. |
/// | `alias` | Other names, which can be called but are not listed. |
/// | `internal` | Keeps the action for the host's own API. |
/// | `class` | A class that the server may hide, and that hooks see. |
/// | `snapshot` | The built-in snapshot includes this tool's result. |
#[proc_macro_attribute]
pub fn mcp_tool(_: TokenStream, item: TokenStream) -> TokenStream {
    stray("mcp_tool", item)
}

/// Offers a method as a resource, or as a template of many. `None` is not found, and bytes are binary.
///
/// | Key | Meaning |
/// |---|---|
/// | `uri` | A URI, with `{name}`, `{+path}` and `{?a,b}` for the method's parameters. |
/// | `mime_type` | The default is by the return type: text, JSON or binary. |
/// | `list` | A method of this block that lists the template's resources. |
/// | `ttl`, `public_cache` | How long a client may reuse a read, and whether for other users. |
///
/// It also takes the descriptive keys and the gates of [`macro@mcp_tool`], `expose_errors`, `blocking` and `timeout`.
#[proc_macro_attribute]
pub fn mcp_resource(_: TokenStream, item: TokenStream) -> TokenStream {
    stray("mcp_resource", item)
}

/// Offers a method as a prompt. It returns text, content or messages.
///
/// It takes the descriptive keys and the gates of [`macro@mcp_tool`], `expose_errors`, `blocking` and `timeout`.
#[proc_macro_attribute]
pub fn mcp_prompt(_: TokenStream, item: TokenStream) -> TokenStream {
    stray("mcp_prompt", item)
}

/// Refines a parameter of an annotated method. A parameter needs none.
///
/// | Key | Meaning |
/// |---|---|
/// | `name`, `description` | The defaults are the parameter's name and its doc comment. |
/// | `required` | True unless the type is an `Option` or there is a default. |
/// | `default` | The value of an argument that is left out. |
/// | `min`, `max` | The range of a number. |
/// | `min_length`, `max_length` | The length of a string, a list or a map. |
/// | `pattern` | A regular expression that a string must match. |
/// | `flatten` | The struct's fields are arguments themselves. |
/// | `header` | Clients repeat the argument in the header `Mcp-Param-NAME`. |
/// | `schema` | A hand-written schema, for a type without `JsonSchema`. |
/// | `complete` | A method of this block that suggests values, for a prompt or a resource. |
/// | `sensitive` | The argument is never in an audit record. |
/// | `inject` | The value comes from the request's extensions, and not from the client. |
#[proc_macro_attribute]
pub fn mcp_param(_: TokenStream, item: TokenStream) -> TokenStream {
    misplaced("`#[mcp_param]` goes on a parameter of an annotated method", item)
}

/// `#[mcp_provider]` consumes these attributes, so one that expands by itself has no provider around it.
fn stray(attribute: &str, item: TokenStream) -> TokenStream {
    let item = match syn::parse::<syn::ImplItemFn>(item.clone()) {
        Ok(mut method) => {
            parse::strip_params(&mut method.sig);
            method.into_token_stream().into()
        }
        Err(_) => item,
    };
    misplaced(&format!("`#[{attribute}]` needs `#[mcp_provider]` on the `impl` block around it"), item)
}

fn misplaced(message: &str, item: TokenStream) -> TokenStream {
    let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
    let item = proc_macro2::TokenStream::from(item);
    quote!(#error #item).into()
}
