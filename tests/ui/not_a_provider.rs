use mcp_core::Server;

struct Site;

fn mount() {
    let _ = Server::builder("site", "1").provider(Site);
}

fn main() {}
