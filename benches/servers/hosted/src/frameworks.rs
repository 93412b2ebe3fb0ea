//! Each framework, serving a mount or its own bare handler.

use std::convert::Infallible;

use anyhow::Result;
use axum::body::Bytes;
use fixture::listen;
use mcp_transport_http::McpHttp;
use mcp_transport_http::mount::{ActixMount, RocketMount, SalvoMount, WarpMount};

use Endpoint::{Bare, Mcp};

const JSON: &str = "application/json";

#[derive(Clone)]
pub enum Endpoint {
    Mcp(McpHttp),
    Bare(&'static str),
}

pub async fn actix(endpoint: Endpoint) -> Result<()> {
    use actix_web::{App, HttpResponse, HttpServer, http::header::ContentType, web};
    let app = move || match endpoint.clone() {
        Mcp(mcp) => App::new().service(ActixMount::new(mcp).at("/")),
        Bare(reply) => App::new().service(web::resource("/").post(move |_: Bytes| async move {
            HttpResponse::Ok().insert_header(ContentType::json()).body(reply)
        })),
    };
    Ok(HttpServer::new(app).listen(listen().await?.into_std()?)?.run().await?)
}

pub async fn axum(endpoint: Endpoint) -> Result<()> {
    let app = match endpoint {
        Mcp(mcp) => axum::Router::new().route_service("/", mcp),
        Bare(reply) => fixture::floor(reply),
    };
    Ok(fixture::serve(app).await?)
}

pub async fn hyper(endpoint: Endpoint) -> Result<()> {
    use http_body_util::{BodyExt, Full};
    use hyper::{Request, Response, body::Incoming, server::conn::http1::Builder, service::service_fn};
    let listener = listen().await?;
    loop {
        let socket = hyper_util::rt::TokioIo::new(listener.accept().await?.0);
        match endpoint.clone() {
            Mcp(mcp) => tokio::spawn(Builder::new().serve_connection(
                socket,
                service_fn(move |request| {
                    let mcp = mcp.clone();
                    async move { Ok::<_, Infallible>(mcp.handle(request).await) }
                }),
            )),
            Bare(reply) => tokio::spawn(Builder::new().serve_connection(
                socket,
                service_fn(move |request: Request<Incoming>| async move {
                    request.collect().await?;
                    anyhow::Ok(
                        Response::builder().header("content-type", JSON).body(Full::new(reply.as_bytes()))?,
                    )
                }),
            )),
        };
    }
}

pub async fn poem(endpoint: Endpoint) -> Result<()> {
    use poem::endpoint::{TowerCompatExt, make};
    use poem::{Request, Response, Route, Server, listener::TcpAcceptor};
    let app = match endpoint {
        Mcp(mcp) => Route::new().at("/", mcp.compat()),
        Bare(reply) => Route::new().at(
            "/",
            make(move |request: Request| async move {
                request
                    .into_body()
                    .into_bytes()
                    .await
                    .map(|_| Response::builder().content_type(JSON).body(reply))
            }),
        ),
    };
    Ok(Server::new_with_acceptor(TcpAcceptor::from_tokio(listen().await?)?).run(app).await?)
}

pub async fn rocket(endpoint: Endpoint) -> Result<()> {
    use rocket::{Config, State, config::LogLevel, fairing::AdHoc, response::content::RawJson};
    #[rocket::post("/", data = "<_body>")]
    fn bare(_body: &[u8], reply: &State<&'static str>) -> RawJson<&'static str> {
        RawJson(reply.inner())
    }
    let app = rocket::custom(Config { port: 0, log_level: LogLevel::Off, ..Config::default() });
    let app = match endpoint {
        Mcp(mcp) => app.mount("/", RocketMount::new(mcp)),
        Bare(reply) => app.manage(reply).mount("/", rocket::routes![bare]),
    };
    let announce = AdHoc::on_liftoff("Announce", |rocket| {
        println!("{}:{}", rocket.config().address, rocket.config().port);
        Box::pin(async {})
    });
    app.attach(announce).launch().await.map(drop).map_err(|error| anyhow::anyhow!("{error}"))
}

pub async fn salvo(endpoint: Endpoint) -> Result<()> {
    use salvo_core::http::ParseError;
    use salvo_core::{Request, Router, Server, conn::tcp::TcpAcceptor, handler, writing::Text};
    struct Ready(&'static str);
    #[handler]
    impl Ready {
        async fn handle(&self, request: &mut Request) -> Result<Text<&'static str>, ParseError> {
            request.payload().await.map(|_| Text::Json(self.0))
        }
    }
    let app = match endpoint {
        Mcp(mcp) => Router::new().goal(SalvoMount::new(mcp)),
        Bare(reply) => Router::new().post(Ready(reply)),
    };
    Ok(Server::new(TcpAcceptor::try_from(listen().await?)?).try_serve(app).await?)
}

pub async fn warp(endpoint: Endpoint) -> Result<()> {
    use warp::{Filter, Reply, reply::with_header};
    let answer = match endpoint {
        Mcp(mcp) => WarpMount::new(mcp).filter(),
        Bare(reply) => {
            warp::body::bytes().map(move |_| with_header(reply, "content-type", JSON).into_response()).boxed()
        }
    };
    warp::serve(warp::path::end().and(answer)).incoming(listen().await?).run().await;
    Ok(())
}
