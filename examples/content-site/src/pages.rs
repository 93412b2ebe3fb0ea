//! The site's HTML pages. `maud` escapes every value that goes into them.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Response, Result},
    routing::get,
};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::{
    auth::{self, User},
    markdown,
    store::{MAX_QUERY_LENGTH, Store},
};

const PAGE_SIZE: u16 = 50;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn router(store: Arc<Store>) -> Router {
    Router::new()
        .route("/", get(index))
        .route("/search", get(search))
        .route("/docs/{*path}", get(document))
        .route("/admin", get(admin))
        .fallback(async || not_found())
        .with_state(store)
}

#[derive(Deserialize)]
struct Paging {
    cursor: Option<String>,
}

async fn index(State(store): State<Arc<Store>>, Query(paging): Query<Paging>) -> Result<Markup> {
    let listing = blocking(move || store.list(paging.cursor.as_deref(), PAGE_SIZE)).await?;
    let content = html! {
        h1 { "Documents" }
        @if listing.documents.is_empty() { p { "There are no documents here." } }
        ul.documents { @for document in &listing.documents { li { (link(&document.path, &document.title)) } } }
        @if let Some(cursor) = &listing.next_cursor {
            a rel="next" href={ "/?cursor=" (utf8_percent_encode(cursor, ESCAPED_IN_URLS)) } { "Next page" }
        }
    };
    Ok(layout("Documents", "", content))
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

async fn search(State(store): State<Arc<Store>>, Query(Search { q }): Query<Search>) -> Result<Markup> {
    if q.chars().count() > MAX_QUERY_LENGTH {
        let message = format!("A search can have at most {MAX_QUERY_LENGTH} characters.");
        return Err(problem(StatusCode::BAD_REQUEST, &message).into());
    }
    let query = q.clone();
    let hits = blocking(move || store.search(&query, 20)).await?;
    let content = html! {
        h1 { "Results for “" (q) "”" }
        @if hits.is_empty() { p { "No document has these words." } }
        ul.documents { @for hit in &hits { li { (link(&hit.path, &hit.title)) p { (hit.snippet) } } } }
    };
    Ok(layout("Search", &q, content))
}

async fn document(State(store): State<Arc<Store>>, Path(path): Path<String>) -> Result<Markup> {
    let document = blocking(move || store.get(&path)).await?.ok_or_else(not_found)?;
    let body = markdown::to_html(&document.markdown);
    let content = html! {
        @if !body.contains("<h1>") { h1 { (document.title) } }
        (PreEscaped(body))
    };
    Ok(layout(&document.title, "", content))
}

async fn admin(State(store): State<Arc<Store>>, user: Option<Extension<User>>) -> Result<Markup> {
    let user = user.filter(|user| user.role == "admin").ok_or_else(auth::unauthorized)?;
    let stats = blocking(move || store.stats()).await?;
    let content = html! {
        h1 { "Signed in as " (user.name) }
        p { (stats.documents) " documents, " (stats.database_bytes) " bytes, SQLite " (stats.sqlite_version) }
    };
    Ok(layout("Admin", "", content))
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
    (status, layout(&status.to_string(), "", html! { h1 { (status) } p { (message) } })).into_response()
}

fn link(path: &str, title: &str) -> Markup {
    html! { a href={ "/docs/" (utf8_percent_encode(path, ESCAPED_IN_URLS)) } { (title) } small { (path) } }
}

fn layout(title: &str, query: &str, content: Markup) -> Markup {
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
                    a href="/" { "Content site" }
                    form action="/search" role="search" {
                        input type="search" name="q" value=(query) maxlength=(MAX_QUERY_LENGTH)
                            placeholder="Search" aria-label="Search";
                    }
                }
                main { (content) }
            }
        }
    }
}
