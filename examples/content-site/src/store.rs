//! The documents of every channel and their full-text index, in an in-memory SQLite database.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mcp_core::shape::{Asset, Image, RichText};
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Document,
    document::{normalize_path, one_line},
    links, markdown, search,
};

/// The longest query that the site takes, in characters. Each word adds to the cost of a search.
pub const MAX_QUERY_LENGTH: usize = 200;

const SCHEMA: &str = "
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY AUTOINCREMENT, location TEXT NOT NULL UNIQUE, path TEXT NOT NULL,
        title TEXT NOT NULL, image TEXT, body TEXT NOT NULL, markdown TEXT NOT NULL, editorial_notes TEXT
    );
    CREATE VIRTUAL TABLE search USING fts5(
        path, title, text, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    CREATE TRIGGER unindex AFTER DELETE ON documents BEGIN DELETE FROM search WHERE rowid = old.id; END;
    -- A word counts most in the title, then in the path, then in the text.
    INSERT INTO search (search, rank) VALUES ('rank', 'bm25(3, 10, 1)');
";

/// A document that matches a query.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    /// The document's id.
    pub id: i64,
    /// Where the document is in its channel.
    pub path: String,
    /// The document's title.
    pub title: String,
    /// The document's page.
    pub url: Asset,
    /// The passage that matches best.
    pub snippet: String,
}

/// A document in a list.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// The document's id.
    pub id: i64,
    /// Where the document is in its channel.
    pub path: String,
    /// The document's title.
    pub title: String,
}

/// One page of the list of documents.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    /// In order of path.
    pub documents: Vec<Summary>,
    /// The cursor of the next page, or null on the last one.
    pub next_cursor: Option<String>,
}

/// The size of the site.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Stats {
    /// How many documents the channel has.
    pub documents: u32,
    /// The size of every channel's documents and their index.
    pub database_bytes: i64,
    /// The version of the database engine.
    pub sqlite_version: &'static str,
}

/// The site's documents. Each [`Channel`](crate::Channel) reaches its own part of them.
#[derive(Debug)]
pub struct Store(Mutex<Connection>);

impl Store {
    /// An empty store.
    pub fn new() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(Mutex::new(connection)))
    }

    /// Adds a document, or replaces the one at its location, whose id it takes over.
    pub(crate) fn put(&self, document: &Document) -> Result<()> {
        let Document { location, path, title, image, body, markdown, editorial_notes, .. } = document;
        let text = one_line(&markdown::plain_text(markdown));
        let image = image.as_ref().map(|image| &image.0);
        let mut connection = self.connection();
        let transaction = connection.transaction()?;
        transaction.execute(
            "REPLACE INTO documents VALUES ((SELECT id FROM documents WHERE location = ?1), ?1, ?, ?, ?, ?, ?, ?)",
            params![location, path, title, image, body.0, markdown, editorial_notes],
        )?;
        transaction.execute(
            "REPLACE INTO search (rowid, path, title, text) VALUES (?, ?, ?, ?)",
            params![transaction.last_insert_rowid(), path, title, text],
        )?;
        transaction.commit()
    }

    pub(crate) fn remove(&self, id: i64) -> Result<()> {
        self.connection().execute("DELETE FROM documents WHERE id = ?", [id]).map(drop)
    }

    pub(crate) fn by_location(&self, location: &str) -> Result<Option<Document>> {
        let sql = "SELECT * FROM documents WHERE location = ?";
        self.connection().query_one(sql, [normalize_path(location)], document).optional()
    }

    pub(crate) fn by_id(&self, id: i64) -> Result<Option<Document>> {
        self.connection().query_one("SELECT * FROM documents WHERE id = ?", [id], document).optional()
    }

    /// Up to `limit` of the documents whose location starts with `prefix`, from the location `start` on.
    pub(crate) fn list(&self, prefix: &str, start: &str, limit: u32) -> Result<Listing> {
        let mut documents: Vec<Summary> = self
            .connection()
            .prepare(
                "SELECT id, path, title FROM documents WHERE location BETWEEN ? AND ?
                 ORDER BY location LIMIT ? + 1",
            )?
            .query_map(params![start.max(prefix), end_of(prefix), limit], |row| {
                Ok(Summary { id: row.get(0)?, path: row.get(1)?, title: row.get(2)? })
            })?
            .collect::<Result<_>>()?;
        let next = if documents.len() > limit as usize { documents.pop() } else { None };
        Ok(Listing { documents, next_cursor: next.map(|next| next.path) })
    }

    /// The best documents under `prefix` that have every word of `query` or, when none has, any of its words.
    pub(crate) fn search(&self, prefix: &str, query: &str, limit: u16) -> Result<Vec<Hit>> {
        let words = search::quoted_words(query);
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let hits = self.matching(prefix, &words.join(" "), limit)?;
        if hits.is_empty() { self.matching(prefix, &words.join(" OR "), limit) } else { Ok(hits) }
    }

    pub(crate) fn stats(&self, prefix: &str) -> Result<Stats> {
        let sql =
            "SELECT (SELECT count(*) FROM documents WHERE location BETWEEN ? AND ?), page_count * page_size
                   FROM pragma_page_count, pragma_page_size";
        self.connection().query_one(sql, [prefix, &end_of(prefix)], |row| {
            Ok(Stats {
                documents: row.get(0)?,
                database_bytes: row.get(1)?,
                sqlite_version: rusqlite::version(),
            })
        })
    }

    fn matching(&self, prefix: &str, expression: &str, limit: u16) -> Result<Vec<Hit>> {
        self.connection()
            .prepare(
                "SELECT id, search.path, search.title, highlight(search, 2, ?, '')
                 FROM search CROSS JOIN documents ON id = search.rowid
                 WHERE search MATCH ? AND location BETWEEN ? AND ? ORDER BY rank LIMIT ?",
            )?
            .query_map(params![search::MARK, expression, prefix, end_of(prefix), limit], |row| {
                Ok(Hit {
                    id: row.get(0)?,
                    path: row.get(1)?,
                    title: row.get(2)?,
                    url: links::to(row.get_ref(1)?.as_str()?).into(),
                    snippet: search::snippet(row.get_ref(3)?.as_str()?),
                })
            })?
            .collect()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls back any open transaction, so the connection is still sound.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Sorts after all that starts with `prefix`. A range uses the index and, unlike `LIKE`, has no wildcards.
fn end_of(prefix: &str) -> String {
    format!("{prefix}{}", char::MAX)
}

fn document(row: &Row<'_>) -> Result<Document> {
    Ok(Document {
        id: row.get("id")?,
        location: row.get("location")?,
        path: row.get("path")?,
        title: row.get("title")?,
        url: links::to(row.get_ref("path")?.as_str()?).into(),
        image: row.get::<_, Option<String>>("image")?.map(Image),
        body: RichText(row.get("body")?),
        markdown: row.get("markdown")?,
        editorial_notes: row.get("editorial_notes")?,
    })
}
