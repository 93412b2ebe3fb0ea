//! The documents and their full-text index, in an in-memory SQLite database.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OptionalExtension, Result, params};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Document,
    document::{normalize_path, one_line},
    markdown, search,
};

/// The longest query that the site takes, in characters. Each word adds to the cost of a search.
pub const MAX_QUERY_LENGTH: usize = 200;

const SCHEMA: &str = "
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, title TEXT NOT NULL, markdown TEXT NOT NULL
    );
    CREATE VIRTUAL TABLE search USING fts5(
        path, title, text, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    -- A word counts most in the title, then in the path, then in the text.
    INSERT INTO search (search, rank) VALUES ('rank', 'bm25(3, 10, 1)');
";

/// A document that matches a query.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    /// Where the document is in the site.
    pub path: String,
    /// The document's title.
    pub title: String,
    /// The passage that matches best.
    pub snippet: String,
}

/// A document in a list.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// Where the document is in the site.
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
    /// How many documents there are.
    pub documents: u32,
    /// The size of the documents and their index.
    pub database_bytes: i64,
    /// The version of the database engine.
    pub sqlite_version: &'static str,
}

/// The site's documents. Its methods block, so async code calls them on the blocking pool.
#[derive(Debug)]
pub struct Store(Mutex<Connection>);

impl Store {
    /// An empty store.
    pub fn new() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(Mutex::new(connection)))
    }

    /// Adds a document, unless its path is taken.
    pub fn insert(&self, Document { path, title, markdown }: &Document) -> Result<()> {
        let text = one_line(&markdown::plain_text(markdown));
        let mut connection = self.connection();
        let transaction = connection.transaction()?;
        transaction.execute(
            "INSERT INTO documents (path, title, markdown) VALUES (?, ?, ?)",
            [path, title, markdown],
        )?;
        transaction.execute(
            "INSERT INTO search (rowid, path, title, text) VALUES (last_insert_rowid(), ?, ?, ?)",
            [path, title, &text],
        )?;
        transaction.commit()
    }

    /// The document at `path`.
    pub fn get(&self, path: &str) -> Result<Option<Document>> {
        let sql = "SELECT path, title, markdown FROM documents WHERE path = ?";
        self.connection()
            .query_one(sql, [normalize_path(path)], |row| {
                Ok(Document { path: row.get(0)?, title: row.get(1)?, markdown: row.get(2)? })
            })
            .optional()
    }

    /// Up to `limit` documents, starting at the path `cursor`.
    pub fn list(&self, cursor: Option<&str>, limit: u16) -> Result<Listing> {
        let mut documents: Vec<Summary> = self
            .connection()
            .prepare("SELECT path, title FROM documents WHERE path >= ? ORDER BY path LIMIT ? + 1")?
            .query_map(params![cursor.unwrap_or_default(), limit], |row| {
                Ok(Summary { path: row.get(0)?, title: row.get(1)? })
            })?
            .collect::<Result<_>>()?;
        let next = if documents.len() > limit.into() { documents.pop() } else { None };
        Ok(Listing { documents, next_cursor: next.map(|next| next.path) })
    }

    /// The best documents that have every word of `query` or, when none has, any of its words.
    pub fn search(&self, query: &str, limit: u16) -> Result<Vec<Hit>> {
        let words = search::quoted_words(query);
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let hits = self.matching(&words.join(" "), limit)?;
        if hits.is_empty() { self.matching(&words.join(" OR "), limit) } else { Ok(hits) }
    }

    /// The size of the site.
    pub fn stats(&self) -> Result<Stats> {
        let sql = "SELECT (SELECT count(*) FROM documents), page_count * page_size
                   FROM pragma_page_count, pragma_page_size";
        self.connection().query_one(sql, [], |row| {
            Ok(Stats {
                documents: row.get(0)?,
                database_bytes: row.get(1)?,
                sqlite_version: rusqlite::version(),
            })
        })
    }

    fn matching(&self, expression: &str, limit: u16) -> Result<Vec<Hit>> {
        self.connection()
            .prepare(
                "SELECT path, title, highlight(search, 2, ?, '') FROM search
                 WHERE search MATCH ? ORDER BY rank LIMIT ?",
            )?
            .query_map(params![search::MARK, expression, limit], |row| {
                Ok(Hit {
                    path: row.get(0)?,
                    title: row.get(1)?,
                    snippet: search::snippet(row.get_ref(2)?.as_str()?),
                })
            })?
            .collect()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls back any open transaction, so the connection is still sound.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
