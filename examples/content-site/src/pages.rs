//! The site's HTML pages. `maud` escapes every value that goes into them.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Path, Query, State},
    http::{
        StatusCode,
        header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    },
    middleware,
    response::{IntoResponse, Response, Result},
    routing::get,
};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Deserialize;

use crate::{
    Channel,
    auth::{self, User},
    folder, links, markdown,
    store::MAX_QUERY_LENGTH,
};

const PAGE_SIZE: u16 = 50;

pub(crate) fn router(channel: Arc<Channel>) -> Router {
    Router::new()
        .route("/", get(index))
        .route("/search", get(search))
        .route("/docs/{*path}", get(document))
        .route("/admin", get(admin).layer(middleware::from_fn(auth::require_admin)))
        .fallback(async || not_found())
        .with_state(channel)
}

#[derive(Deserialize)]
struct Paging {
    cursor: Option<String>,
}

async fn index(State(channel): State<Arc<Channel>>, Query(paging): Query<Paging>) -> Result<Markup> {
    let mount = channel.mount;
    let listing = blocking(move || channel.list(paging.cursor.as_deref(), PAGE_SIZE)).await?;
    let content = html! {
        h1 { "Documents" }
        @if listing.documents.is_empty() { p { "There are no documents here." } }
        ul.documents { @for document in &listing.documents { li { (link(mount, &document.path, &document.title)) } } }
        @if let Some(cursor) = &listing.next_cursor {
            a rel="next" href={ (home(mount)) "?cursor=" (links::encode(cursor)) } { "Next page" }
        }
    };
    Ok(layout(mount, "Documents", "", content))
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

async fn search(State(channel): State<Arc<Channel>>, Query(Search { q }): Query<Search>) -> Result<Markup> {
    let mount = channel.mount;
    if q.chars().count() > MAX_QUERY_LENGTH {
        let message = format!("A search can have at most {MAX_QUERY_LENGTH} characters.");
        return Err(problem(StatusCode::BAD_REQUEST, &message).into());
    }
    let query = q.clone();
    let hits = blocking(move || channel.search(&query, 20)).await?;
    let content = html! {
        h1 { "Results for “" (q) "”" }
        @if hits.is_empty() { p { "No document has these words." } }
        ul.documents { @for hit in &hits { li { (link(mount, &hit.path, &hit.title)) p { (hit.snippet) } } } }
    };
    Ok(layout(mount, "Search", &q, content))
}

/// Images are served beside the documents, so that relative links work as they do in the folder.
async fn document(State(channel): State<Arc<Channel>>, Path(path): Path<String>) -> Result<Response> {
    let page = blocking(move || {
        let Some(document) = channel.by_path(&path)? else { return Ok(image(&channel, &path)) };
        let body = markdown::to_html(&document.markdown, str::to_owned);
        let content = html! {
            @if !body.contains("<h1>") { h1 { (document.title) } }
            (PreEscaped(body))
        };
        Ok(Some(layout(channel.mount, &document.title, "", content).into_response()))
    });
    Ok(page.await?.ok_or_else(not_found)?)
}

fn image(channel: &Channel, path: &str) -> Option<Response> {
    let (bytes, media_type) = folder::image(channel, path)?;
    // An SVG can hold scripts, which the sandbox keeps from running.
    Some(([(CONTENT_TYPE, media_type), (CONTENT_SECURITY_POLICY, "sandbox")], bytes).into_response())
}

async fn admin(State(channel): State<Arc<Channel>>, user: Extension<User>) -> Result<Markup> {
    let mount = channel.mount;
    let stats = blocking(move || channel.stats()).await?;
    let content = html! {
        h1 { "Signed in as " (user.name) }
        p { (stats.documents) " documents, " (stats.database_bytes) " bytes, SQLite " (stats.sqlite_version) }
    };
    Ok(layout(mount, "Admin", "", content))
}

/// Runs a query on the blocking pool. A failure goes to the log, and the visitor gets a plain 500.
async fn blocking<T: Send + 'static>(
    query: impl FnOnce() -> rusqlite::Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = async { anyhow::Ok(tokio::task::spawn_blocking(query).await??) };
    outcome.await.map_err(|error| {
        tracing::error!(%error, "query failed");
        problem(StatusCode::INTERNAL_SERVER_ERROR, "The cause is in the server's log.").into()
    })
}

fn not_found() -> Response {
    problem(StatusCode::NOT_FOUND, "There is no such page.")
}

fn problem(status: StatusCode, message: &str) -> Response {
    (status, layout("", &status.to_string(), "", html! { h1 { (status) } p { (message) } })).into_response()
}

fn home(mount: &str) -> &str {
    if mount.is_empty() { "/" } else { mount }
}

fn link(mount: &str, path: &str, title: &str) -> Markup {
    html! { a href={ (mount) "/docs/" (links::encode(path)) } { (title) } small { (path) } }
}

fn layout(mount: &str, title: &str, query: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    a href=(home(mount)) { "Content site" }
                    form action={ (mount) "/search" } role="search" {
                        input type="search" name="q" value=(query) maxlength=(MAX_QUERY_LENGTH)
                            placeholder="Search" aria-label="Search";
                    }
                }
                main { (content) }
            }
        }
    }
}
