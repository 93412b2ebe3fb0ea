//! The endpoint that every mount serves, with tools that a test can watch and hold up.

use std::sync::Arc;
use std::time::Duration;

use frameworks::User;
use mcp_core::{CallerContext, Limits, McpContext, Server, mcp_provider};
use mcp_transport_http::McpHttp;
use tokio::sync::{Notify, watch};

/// Above the default limit of every framework that has one.
pub(crate) const LIMIT: usize = 3 << 20;
pub(crate) const ORIGIN: &str = "https://app.example.com";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Stage {
    #[default]
    Idle,
    Waiting,
    Finished,
    Dropped,
}

#[derive(Default)]
pub(crate) struct Probes {
    stage: watch::Sender<Stage>,
    release: Notify,
}

/// Reports how a call ended.
struct Ending<'a>(&'a Probes, Stage);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.stage.send_replace(self.1);
    }
}

#[mcp_provider]
impl Probes {
    /// Repeat the text.
    #[mcp_tool]
    fn echo(&self, text: &str, #[mcp_param(default = 1)] times: usize) -> String {
        text.repeat(times)
    }

    /// Name the caller, their roles, and the injected user.
    #[mcp_tool]
    fn whoami(&self, caller: &CallerContext, #[mcp_param(inject)] user: Option<&User>) -> String {
        let roles: Vec<_> = caller.roles().collect();
        format!("{:?} {roles:?} {:?}", caller.principal(), user.map(|user| user.name))
    }

    /// Report progress, and wait to be released.
    #[mcp_tool]
    async fn slow_read(&self, call: &McpContext) -> &'static str {
        call.progress(1, 2, "halfway");
        self.wait().await
    }

    /// Report progress until dropped.
    #[mcp_tool]
    async fn endless_read(&self, call: &McpContext) {
        let _ending = Ending(self, Stage::Dropped);
        for step in 1.. {
            call.progress(step, None, "");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// Wait to be released.
    #[mcp_tool(read_only = false)]
    async fn slow_write(&self) -> &'static str {
        self.wait().await
    }
}

impl Probes {
    async fn wait(&self) -> &'static str {
        let mut ending = Ending(self, Stage::Dropped);
        self.stage.send_replace(Stage::Waiting);
        self.release.notified().await;
        ending.1 = Stage::Finished;
        "released"
    }

    pub(crate) fn release(&self) {
        self.release.notify_one();
    }

    pub(crate) async fn started(&self) {
        self.stage.subscribe().wait_for(|stage| *stage != Stage::Idle).await.unwrap();
    }

    pub(crate) async fn ending(&self) -> Stage {
        *self
            .stage
            .subscribe()
            .wait_for(|stage| matches!(stage, Stage::Finished | Stage::Dropped))
            .await
            .unwrap()
    }

    pub(crate) fn endpoint(self: &Arc<Self>) -> (Server, McpHttp) {
        let server = Server::builder("mounts", "1.0.0")
            .public_url("https://www.example.com/mcp")
            .limits(Limits::new().request_bytes(LIMIT))
            .change_notifications()
            .provider(Arc::clone(self))
            .build()
            .unwrap();
        let mcp = McpHttp::builder(server.clone())
            .caller_from(|request| match request.extensions.get::<User>() {
                Some(user) => CallerContext::authenticated(user.name).with_roles([user.role]),
                None => {
                    request.uri.query().map_or_else(CallerContext::anonymous, CallerContext::authenticated)
                }
            })
            .allow_origins([ORIGIN])
            .authorization_server("https://login.example.com")
            .allow_anonymous();
        (server, mcp.build().unwrap())
    }
}
