//! Everything that a server offers.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::memo::ListMemo;
use super::shelf::Shelf;
use super::{Gate, Gated, View};
use crate::CallerContext;
use crate::audit::Entry;
use crate::method::{Kind, Prompt, Registry, ResourceSource, TemplateIndex, Tool};
use crate::search::SearchIndex;
use crate::server::Settings;

#[derive(Default)]
pub(crate) struct Catalog(RwLock<Shelves>);

#[derive(Default)]
pub(super) struct Shelves {
    pub(super) tools: Shelf<Tool>,
    pub(super) resources: Shelf<ResourceSource>,
    pub(super) prompts: Shelf<Prompt>,
    pub(super) templates: TemplateIndex<ResourceSource>,
    /// These two are built when they are first needed after a change.
    pub(super) search: OnceLock<SearchIndex>,
    pub(super) lists: OnceLock<ListMemo>,
}

impl Shelves {
    /// A tool's view must be there, for all who can see the tool.
    fn check_view(&self, tool: &Tool, new: &[Arc<ResourceSource>]) -> Option<String> {
        let uri = tool.ui.as_ref()?;
        let view = self.resources.get(uri).or_else(|| new.iter().find(|resource| resource.key() == uri));
        let problem = match view.filter(|view| view.template.is_fixed()) {
            _ if !uri.starts_with("ui://") => "must start with `ui://`",
            None => "is not a resource of this server",
            Some(view) if !tool.gate().implies(view.gate()) => "has a stricter gate than the tool",
            Some(_) => return None,
        };
        Some(format!("tool `{}`: its view `{uri}` {problem}", tool.key()))
    }
}

/// Items that are ready to be added, and what is wrong with those that are not.
#[derive(Default)]
pub(crate) struct Additions {
    tools: Vec<Arc<Tool>>,
    resources: Vec<Arc<ResourceSource>>,
    prompts: Vec<Arc<Prompt>>,
    pub(crate) problems: Vec<String>,
}

impl Additions {
    pub(crate) fn prepare(registry: Registry, settings: &Settings) -> Self {
        let mut all = Self::default();
        for mut spec in registry.specs {
            spec.hide_if_of(&settings.hidden_classes);
            let (kind, name) = (spec.kind, spec.about.name.clone());
            let prepared = match kind {
                Kind::Tool => Tool::new(spec, settings).map(|item| all.tools.push(item.into())),
                Kind::Resource => ResourceSource::new(spec).map(|item| all.resources.push(item.into())),
                Kind::Prompt => Prompt::new(spec).map(|item| all.prompts.push(item.into())),
            };
            all.problems
                .extend(prepared.err().map(|problem| format!("{} `{name}`: {problem}", kind.singular())));
        }
        all
    }

    pub(crate) fn gates(&self) -> Vec<(Kind, Gate)> {
        let tools = self.tools.iter().map(|item| (Kind::Tool, item.gate().clone()));
        let resources = self.resources.iter().map(|item| (Kind::Resource, item.gate().clone()));
        tools
            .chain(resources)
            .chain(self.prompts.iter().map(|item| (Kind::Prompt, item.gate().clone())))
            .collect()
    }
}

impl Catalog {
    fn read(&self) -> RwLockReadGuard<'_, Shelves> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `caller` has over MCP. It holds a lock, so it must not be kept while a method runs.
    pub(crate) fn view<'a>(&'a self, caller: &'a CallerContext) -> View<'a> {
        View { shelves: self.read(), caller, over_mcp: true }
    }

    /// What `caller` has through the host's own API.
    pub(crate) fn view_in_process<'a>(&'a self, caller: &'a CallerContext) -> View<'a> {
        View { over_mcp: false, ..self.view(caller) }
    }

    /// Tells the audit what a refused call was aimed at, hidden or not: an alias is not a name, a refused write
    /// is still a write, and a secret in a URI is still a secret.
    pub(crate) fn identify(&self, operation: &str, name: &str, entry: &mut Entry) {
        let shelves = self.read();
        let method = match operation {
            "tools/call" => shelves.tools.get(name).map(|tool| &tool.method),
            "resources/read" => (shelves.templates.candidates(name))
                .find(|found| found.method.signature.has_secrets() && found.template.matches(name).is_some())
                .map(|found| &found.method),
            _ => None,
        };
        method.inspect(|method| entry.aims_at(method));
    }

    /// Adds all, or returns every problem and adds none.
    pub(crate) fn add(&self, additions: Additions) -> Result<(), Vec<String>> {
        let Additions { tools, resources, prompts, mut problems } = additions;
        let shelves = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        problems.extend(shelves.tools.clashes("tool", &tools));
        problems.extend(shelves.resources.clashes("resource", &resources));
        problems.extend(shelves.prompts.clashes("prompt", &prompts));
        problems.extend(tools.iter().filter_map(|tool| shelves.check_view(tool, &resources)));
        if !problems.is_empty() {
            return Err(problems);
        }
        for resource in &resources {
            shelves.templates.add(&resource.template, resource);
        }
        (shelves.search, shelves.lists) = Default::default();
        shelves.tools.add(tools);
        shelves.resources.add(resources);
        shelves.prompts.add(prompts);
        Ok(())
    }

    /// Returns the gate of the item that was removed.
    pub(crate) fn remove(&self, kind: Kind, key: &str) -> Option<Gate> {
        let mut shelves = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let removed: Arc<dyn Gated> = match kind {
            Kind::Tool => shelves.tools.remove(key)?,
            Kind::Prompt => shelves.prompts.remove(key)?,
            Kind::Resource => {
                shelves.resources.remove(key).inspect(|r| shelves.templates.remove(&r.template, r))?
            }
        };
        (shelves.search, shelves.lists) = Default::default();
        // Dropping the item may drop its provider, whose own code must not run under the lock.
        drop(shelves);
        Some(removed.gate().clone())
    }

    /// The scopes that anyone may know of: those of items that no role hides.
    pub(crate) fn public_scopes(&self) -> Vec<String> {
        let shelves = self.read();
        let gates = (shelves.tools.items.iter().map(|item| item.gate()))
            .chain(shelves.resources.items.iter().map(|item| item.gate()))
            .chain(shelves.prompts.items.iter().map(|item| item.gate()));
        let scopes =
            gates.filter(|gate| gate.roles.is_empty() && !gate.internal).flat_map(|gate| &gate.scopes);
        scopes.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }
}
