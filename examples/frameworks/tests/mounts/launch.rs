//! Starts each mount on a free port of loopback.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread;

use frameworks::Login;
use futures_util::future::BoxFuture;
use mcp_core::Server;
use mcp_transport_http::McpHttp;
use rocket::config::{Config, LogLevel};
use rocket::fairing::AdHoc;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::bin;
use crate::client::{Client, TOKEN};
use crate::gateway::{self, Gateway};
use crate::probes::Probes;

/// A running mount. Dropping it stops it.
pub(crate) struct Site {
    pub(crate) client: Client,
    pub(crate) server: Server,
    pub(crate) probes: Arc<Probes>,
    pub(crate) stop: oneshot::Sender<()>,
    pub(crate) exit: oneshot::Receiver<anyhow::Result<()>>,
}

/// What a mount starts from.
struct Start {
    server: Server,
    mcp: McpHttp,
    login: Login,
    port: oneshot::Sender<u16>,
    stop: oneshot::Receiver<()>,
}

/// Each has a runtime of its own, which ends with it, as a program's does.
async fn launch(run: impl AsyncFnOnce(Start) -> anyhow::Result<()> + Send + 'static) -> Site {
    let probes = Arc::new(Probes::default());
    let (server, mcp) = probes.endpoint();
    let ((port, listening), (stop, told), (exited, exit)) =
        (oneshot::channel(), oneshot::channel(), oneshot::channel());
    let start = Start { server: server.clone(), mcp, login: Login::new(Some(TOKEN)), port, stop: told };
    thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        _ = exited.send(runtime.block_on(run(start)));
    });
    Site { client: Client { port: listening.await.unwrap() }, server, probes, stop, exit }
}

type Stopped = BoxFuture<'static, ()>;

pub(crate) async fn listening(
    serve: impl AsyncFnOnce(TcpListener, McpHttp, Login, Stopped) -> anyhow::Result<()> + Send + 'static,
) -> Site {
    launch(async |Start { server, mcp, login, port, stop }| {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        port.send(listener.local_addr()?.port()).unwrap();
        let stopped = async move {
            _ = stop.await;
            server.shutdown().await;
        };
        serve(listener, mcp, login, Box::pin(stopped)).await
    })
    .await
}

macro_rules! programs {
    ($($name:ident),+) => {$(
        pub(crate) async fn $name() -> Site {
            listening(bin::$name::serve).await
        }
    )+};
}

programs!(actix, axum, hyper, poem, salvo, warp);

macro_rules! gateways {
    ($($name:ident: $gateway:ident),+) => {$(
        pub(crate) async fn $name() -> Site {
            listening(async |listener, mcp, login, stopped| {
                let app = gateway::app(Gateway::$gateway, mcp, login);
                Ok(axum::serve(listener, app).with_graceful_shutdown(stopped).await?)
            })
            .await
        }
    )+};
}

gateways!(lambda_rest_api: RestApi, lambda_http_api: HttpApi, lambda_url: Url, lambda_streaming_url: StreamingUrl);

/// Rocket binds its own socket, and has its own signal to stop.
pub(crate) async fn rocket() -> Site {
    launch(async |Start { server, mcp, login, port, stop }| {
        let mut config = Config { port: 0, log_level: LogLevel::Off, ..Config::default() };
        // Signals stay the test runner's, and a slow machine gets time to finish.
        config.shutdown.ctrlc = false;
        #[cfg(unix)]
        config.shutdown.signals.clear();
        config.shutdown.grace = 60;
        let started = AdHoc::on_liftoff("Test", |rocket| {
            port.send(rocket.config().port).unwrap();
            let shutdown = rocket.shutdown();
            tokio::spawn(async move {
                _ = stop.await;
                shutdown.notify();
            });
            Box::pin(async {})
        });
        let launched = bin::rocket::app(server, mcp, login).configure(config).attach(started).launch().await;
        launched.map(drop).map_err(|error| anyhow::anyhow!("{error}"))
    })
    .await
}
