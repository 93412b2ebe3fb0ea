//! An MCP endpoint on Rocket, with the feature `rocket`.

use std::net::SocketAddr;

use clap::Parser;
use frameworks::{Login, Options, User};
use mcp_core::Server;
use mcp_transport_http::McpHttp;
use mcp_transport_http::mount::RocketMount;
use rocket::config::LogLevel;
use rocket::fairing::AdHoc;
use rocket::{Build, Config, Rocket};

#[rocket::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let (server, mcp) = frameworks::endpoint()?;
    let (address, port) = (options.listen.ip(), options.listen.port());
    let config = Config { address, port, log_level: LogLevel::Off, ..Config::default() };
    let announce = AdHoc::on_liftoff("Announce", |rocket| {
        println!("MCP: http://{}/mcp", SocketAddr::new(rocket.config().address, rocket.config().port));
        Box::pin(async {})
    });
    let launched = app(server, mcp, options.login()).configure(config).attach(announce).launch().await;
    launched.map(drop).map_err(|error| anyhow::anyhow!("cannot serve on {}: {error}", options.listen))
}

/// `User` is a request guard: its `FromRequest` is beside the type, in `src/login.rs`.
pub(crate) fn app(server: Server, mcp: McpHttp, login: Login) -> Rocket<Build> {
    rocket::build()
        .manage(login)
        .mount(mcp.metadata_path(), RocketMount::new(mcp.metadata()))
        .mount("/mcp", RocketMount::new(mcp).extension::<User>())
        .attach(AdHoc::on_shutdown("MCP", |_| Box::pin(async move { server.shutdown().await })))
}
