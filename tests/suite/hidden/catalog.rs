//! Generated items, of every kind and behind every sort of gate.

use fastrand::Rng;
use mcp_core::action::BuiltIn;
use mcp_core::{
    CallerContext, McpContext, RateLimit, Resource, ResourcePage, Server, ServerBuilder, mcp_provider,
};

pub const ROLES: [&str; 3] = ["admin", "editor", "auditor"];
pub const WORDS: [&str; 4] = ["invoice", "order", "refund", "note"];
pub const BUILT_IN: [&str; 2] = ["site://manifest", "site://snapshot"];

/// Templates overlap on purpose, so that a hidden one could stand in the way of another.
const PATHS: [&str; 6] = ["{id}", "{+id}", "{id}.md", "a/{id}", "a{id}", "a/{+id}"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    Write,
    Job,
    Template,
    Fixed,
    Prompt,
}

#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    /// Its name, or its URI or template.
    pub key: String,
    pub alias: String,
    description: String,
    roles: Option<Vec<&'static str>>,
    scope: Option<&'static str>,
    pinned: bool,
}

pub fn some_roles(rng: &mut Rng) -> Vec<&'static str> {
    ROLES.into_iter().filter(|_| rng.u8(..3) == 0).collect()
}

/// Catalogs are small, so that a hidden item is often the only one of its kind.
pub fn generate(rng: &mut Rng) -> Vec<Item> {
    let mut items = Vec::<Item>::new();
    for number in 0..rng.usize(1..16) {
        let kind =
            [Kind::Read, Kind::Write, Kind::Job, Kind::Template, Kind::Fixed, Kind::Prompt][rng.usize(..6)];
        let mut word = || WORDS[rng.usize(..WORDS.len())];
        let (name, description) = (format!("{}_{number}", word()), [word(), word(), word()].join(" "));
        let key = match kind {
            Kind::Template => format!("site://{}", PATHS[rng.usize(..PATHS.len())]),
            Kind::Fixed => format!("site://a/{name}.md"),
            _ => name,
        };
        let roles = (rng.u8(..3) > 0).then(|| some_roles(rng));
        let (scope, pinned) = ((rng.u8(..4) == 0).then_some("billing"), rng.bool());
        if items.iter().all(|item| item.key != key) {
            items.push(Item { kind, key, alias: format!("old_{number}"), description, roles, scope, pinned });
        }
    }
    items
}

pub fn settings(rng: &mut Rng) -> ServerBuilder {
    let mut builder = Server::builder("test", "1");
    if rng.bool() {
        builder = builder.provider(BuiltIn::manifest(BUILT_IN[0])).provider(BuiltIn::snapshot(BUILT_IN[1]));
    }
    if rng.bool() {
        builder = builder.page_size(rng.usize(1..3));
    }
    if rng.u8(..4) == 0 {
        // A hidden item that cost its caller some budget would show in when the budget ran out.
        builder = builder.rate_limit(RateLimit::per_hour(rng.u32(1..30)));
    }
    let options: [fn(_) -> _; 2] = [ServerBuilder::tool_search, ServerBuilder::change_notifications];
    options.into_iter().filter(|_| rng.bool()).fold(builder, |builder, option| option(builder))
}

impl Item {
    pub fn is_hidden_from(&self, caller: &CallerContext) -> bool {
        self.roles.as_ref().is_some_and(|roles| !roles.iter().any(|role| caller.has_role(role)))
    }

    pub fn add_to(&self, server: &Server) {
        let item = self.clone();
        let added = match self.kind {
            Kind::Read => server.add(Read(item)),
            Kind::Write => server.add(Write(item)),
            Kind::Job => server.add(Job(item)),
            Kind::Template => server.add(Template(item)),
            Kind::Fixed => server.add(Fixed(item)),
            Kind::Prompt => server.add(Prompt(item)),
        };
        added.unwrap();
    }

    pub fn remove_from(&self, server: &Server) {
        assert!(match self.kind {
            Kind::Read | Kind::Write | Kind::Job => server.remove_tool(&self.key),
            Kind::Template | Kind::Fixed => server.remove_resource(&self.key),
            Kind::Prompt => server.remove_prompt(&self.key),
        });
    }
}

struct Read(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Read {
    #[mcp_tool(
        name = &self.0.key, description = &self.0.description, read_only = true,
        alias = &self.0.alias, pinned = self.0.pinned, snapshot,
    )]
    fn run(&self, #[mcp_param(header = "Id")] id: Option<u8>) -> String {
        format!("read {} {id:?}", self.0.key)
    }
}

struct Write(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Write {
    #[mcp_tool(name = &self.0.key, description = &self.0.description, read_only = false)]
    fn run(&self) -> String {
        format!("wrote {}", self.0.key)
    }
}

struct Job(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Job {
    #[mcp_tool(name = &self.0.key, description = &self.0.description, read_only = true, task)]
    async fn run(&self, _context: &McpContext) -> String {
        format!("worked {}", self.0.key)
    }
}

struct Template(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Template {
    #[mcp_resource(uri = &self.0.key, list = pages)]
    fn page(&self, #[mcp_param(complete = ids)] id: &str) -> String {
        format!("page {id} of {}", self.0.key)
    }

    fn pages(&self, cursor: Option<&str>) -> ResourcePage {
        let resource = Resource::new(self.0.key.replace(['{', '+', '}'], ""), cursor.unwrap_or("first"));
        ResourcePage::new([resource], cursor.is_none().then(|| "second".to_owned()))
    }

    fn ids(&self, typed: &str) -> Vec<String> {
        vec![format!("{typed} in {}", self.0.key)]
    }
}

struct Fixed(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Fixed {
    #[mcp_resource(uri = &self.0.key)]
    fn page(&self) -> String {
        format!("fixed {}", self.0.key)
    }
}

struct Prompt(Item);

#[mcp_provider(required_role = &self.0.roles, required_scope = self.0.scope)]
impl Prompt {
    #[mcp_prompt(name = &self.0.key)]
    fn prompt(&self, id: Option<bool>) -> String {
        format!("prompt {} {id:?}", self.0.key)
    }
}
