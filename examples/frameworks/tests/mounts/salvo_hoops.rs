//! Salvo's middleware can read a request's body, which Salvo then keeps in another place.

use mcp_transport_http::mount::SalvoMount;
use salvo::conn::tcp::TcpAcceptor;
use salvo::prelude::{Request, Router, Server, handler};
use serde_json::json;

use crate::client::{call, in_time, post, text};
use crate::launch::listening;

#[handler]
async fn read_body(request: &mut Request) {
    request.payload().await.unwrap();
}

#[tokio::test]
async fn a_body_that_a_hoop_has_read_is_served() {
    in_time(async {
        let site = listening(async |listener, mcp, _, stopped| {
            let router = Router::with_path("mcp").hoop(read_body).goal(SalvoMount::new(mcp));
            tokio::spawn(Server::new(TcpAcceptor::try_from(listener)?).serve(router));
            stopped.await;
            Ok(())
        })
        .await;
        let reply = site.client.send(post("/mcp"), call("echo", json!({ "text": "hello" }))).await;
        assert_eq!(text(&reply.json().await), "hello");
    })
    .await;
}
