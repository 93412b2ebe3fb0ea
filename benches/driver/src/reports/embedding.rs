//! What a library adds to the build of a small axum service with 100 tools.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A service's source. `each` and `method` are repeated for each tool, with its number for `NUMBER`.
struct Service {
    name: &'static str,
    dependencies: &'static str,
    each: &'static str,
    attribute: &'static str,
    method: &'static str,
    /// An expression for the router.
    app: &'static str,
}

const SERVICES: [Service; 3] = [
    Service {
        name: "axum alone",
        dependencies: "",
        each: "",
        attribute: "#[allow(dead_code)]",
        method: "async fn find_NUMBER(&self, query: String, limit: Option<u32>) -> String { format!(\"NUMBER {query} {limit:?}\") }",
        app: "axum::Router::new().route(\"/\", axum::routing::get(async || \"ok\"))",
    },
    Service {
        name: "Inlay",
        dependencies: "inlay-mcp-core.path = \"../../../mcp-core\"\n\
                       inlay-mcp-transport-http.path = \"../../../mcp-transport-http\"",
        each: "",
        attribute: "#[mcp_core::mcp_provider]",
        method: "/// Search records.\n#[mcp_tool]\n\
                 async fn find_NUMBER(&self, query: String, limit: Option<u32>) -> String { format!(\"NUMBER {query} {limit:?}\") }",
        app: "axum::Router::new().nest_service(\"/mcp\", mcp_transport_http::McpHttp::builder(\
              mcp_core::Server::builder(\"site\", \"1\").provider(Site).build()?).build()?)",
    },
    Service {
        name: "rmcp",
        dependencies: "rmcp = { version = \"3\", default-features = false, features = [\"macros\", \"server\", \"transport-streamable-http-server\"] }\n\
                       schemars = \"1\"\nserde = \"1\"",
        each: "#[derive(serde::Deserialize, schemars::JsonSchema)]\nstruct FindNUMBER { query: String, limit: Option<u32> }",
        attribute: "use rmcp::{handler::server::wrapper::Parameters, tool, transport::streamable_http_server::*};\n\
                    #[rmcp::tool_router(server_handler)]",
        method: "/// Search records.\n#[tool]\n\
                 async fn find_NUMBER(&self, Parameters(FindNUMBER { query, limit }): Parameters<FindNUMBER>) -> String { format!(\"NUMBER {query} {limit:?}\") }",
        app: "axum::Router::new().nest_service(\"/mcp\", StreamableHttpService::new(|| Ok(Site), \
              std::sync::Arc::new(session::never::NeverSessionManager::default()), Default::default()))",
    },
];

pub fn print() -> Result<()> {
    println!(
        "| Service | Crates | Clean debug build | Debug rebuild | Clean release build | Release rebuild | Stripped binary |"
    );
    println!("|---|{}", "---:|".repeat(6));
    let folder = &Path::new(BENCHES).join("target/embedding");
    for service in &SERVICES {
        service.write(folder)?;
        cargo(folder, "fetch")?;
        let tree = cargo(folder, "tree --edges normal,build --prefix none")?.0.replace(" (*)", "");
        let crates = tree.lines().collect::<HashSet<_>>().len() - 1;
        let [debug, release] = [builds(folder, "build")?, builds(folder, "build --release")?];
        let size = fs::metadata(folder.join("target/release/service"))?.len() as f64 / 1e6;
        println!("| {} | {crates} | {debug} | {release} | {size:.2} MB |", service.name);
    }
    Ok(fs::remove_dir_all(folder)?)
}

/// The CPU seconds of a clean build, and of one after an edit to a tool.
fn builds(folder: &Path, command: &str) -> Result<String> {
    cargo(folder, "clean")?;
    let clean = cargo(folder, command)?.1;
    let main = folder.join("src/main.rs");
    fs::write(&main, fs::read_to_string(&main)?.replace("\"50 {query}", "\"50 {query}!"))?;
    Ok(format!("{clean:.1} s | {:.1} s", cargo(folder, command)?.1))
}

impl Service {
    fn write(&self, folder: &Path) -> Result<()> {
        let Self { dependencies, attribute, app, .. } = self;
        let [each, methods] = [self.each, self.method].map(|text| {
            String::from_iter((0..100).map(|tool| text.replace("NUMBER", &tool.to_string()) + "\n"))
        });
        let manifest = format!(
            "[workspace]\n[package]\nname = \"service\"\nedition = \"2024\"\n[profile.release]\nstrip = true\n\
             [dependencies]\naxum = \"0.8\"\ntokio = {{ version = \"1\", features = [\"macros\", \"rt-multi-thread\"] }}\n{dependencies}"
        );
        let main = format!(
            "struct Site;\n{each}{attribute}\nimpl Site {{\n{methods}}}\n\
             #[tokio::main]\nasync fn main() -> Result<(), Box<dyn std::error::Error>> {{\n\
             Ok(axum::serve(tokio::net::TcpListener::bind(\"127.0.0.1:0\").await?, {app}).await?) }}"
        );
        fs::create_dir_all(folder.join("src"))?;
        fs::copy(Path::new(BENCHES).join("Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(fs::write(folder.join("src/main.rs"), main)?)
    }
}

/// Runs cargo with the compiler's default flags, and gives its output and its CPU seconds.
fn cargo(folder: &Path, arguments: &str) -> Result<(String, f64)> {
    let seconds = || -> Result<f64> {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        Ok((usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1e3)
    };
    let before = seconds()?;
    let output = Command::new(env!("CARGO"))
        .arg("--quiet")
        .args(arguments.split(' '))
        .envs([("RUSTFLAGS", ""), ("CARGO_TARGET_DIR", "target")])
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cargo {arguments} failed");
    Ok((String::from_utf8(output.stdout)?, seconds()? - before))
}
