//! All that is fixed once a server is built.

use std::sync::Arc;

use serde_json::json;

use crate::action::Hook;
use crate::audit::AuditSink;
use crate::envelope::Freshness;
use crate::gate::Implications;
use crate::method::{About, Exposer};
use crate::output::Shaping;
use crate::store::{MemoryStore, Store};
use crate::{Limits, RateLimit, Revision, random};

/// Keys that known clients add to the arguments of every tool.
const CLIENT_KEYS: [&str; 3] = ["toolCallId", "wait_for_previous", "random_string"];

pub(crate) struct Settings {
    pub(crate) about: About,
    pub(crate) version: String,
    /// The JSON of the name and version, which each result repeats under 2026-07-28.
    pub(crate) server_info: String,
    pub(crate) instructions: Option<String>,
    pub(crate) public_url: Option<String>,
    /// Newest first.
    pub(crate) revisions: Vec<Revision>,
    pub(crate) limits: Limits,
    pub(crate) page_size: Option<usize>,
    pub(crate) list_freshness: Freshness,
    pub(crate) change_notifications: bool,
    pub(crate) tool_search: bool,
    pub(crate) ignored_arguments: Vec<String>,
    pub(crate) exposers: Vec<Exposer>,
    pub(crate) shaping: Shaping,
    pub(crate) signing_key: Vec<u8>,
    pub(crate) store: Box<dyn Store>,
    pub(crate) implications: Implications,
    pub(crate) hidden_classes: Vec<String>,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) hooks: Vec<Box<dyn Hook>>,
    pub(crate) audit: Option<Arc<dyn AuditSink>>,
    pub(crate) audit_arguments: bool,
}

impl Settings {
    pub(super) fn new(name: String, version: String) -> Self {
        Self {
            server_info: json!({ "name": name, "version": version }).to_string(),
            about: About { name, ..About::default() },
            version,
            instructions: None,
            public_url: None,
            revisions: Revision::ALL.to_vec(),
            limits: Limits::default(),
            page_size: None,
            list_freshness: Freshness::default(),
            change_notifications: false,
            tool_search: false,
            ignored_arguments: CLIENT_KEYS.map(str::to_owned).into(),
            exposers: Vec::new(),
            shaping: Shaping::default(),
            signing_key: random::bytes::<32>().into(),
            store: Box::new(MemoryStore::new()),
            implications: Implications::default(),
            hidden_classes: Vec::new(),
            rate_limit: None,
            hooks: Vec::new(),
            audit: None,
            audit_arguments: false,
        }
    }

    pub(super) fn problems(&self) -> Vec<String> {
        let is_web_url = |url: &str| {
            url.parse().is_ok_and(|uri: http::Uri| matches!(uri.scheme_str(), Some("http" | "https")))
        };
        let checks = [
            (self.revisions.is_empty(), "`revisions` is empty".to_owned()),
            (
                self.limits.depth > Limits::DEEPEST,
                format!("the depth limit can be {} at most", Limits::DEEPEST),
            ),
            (self.page_size == Some(0), "`page_size` must be at least 1".to_owned()),
            (
                self.audit_arguments && self.audit.is_none(),
                "`audit_arguments` needs an `audit` sink".to_owned(),
            ),
            (self.signing_key.len() < 32, "`signing_key` must have at least 32 bytes".to_owned()),
            (
                self.public_url.as_deref().is_some_and(|url| !is_web_url(url)),
                "`public_url` must be like https://www.example.com/mcp".to_owned(),
            ),
        ];
        checks.into_iter().filter_map(|(failed, problem)| failed.then_some(problem)).collect()
    }
}
