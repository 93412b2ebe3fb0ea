CREATE TABLE pages (
    slug            TEXT PRIMARY KEY,
    title           TEXT NOT NULL,
    body            TEXT NOT NULL,
    published_title TEXT,
    published_body  TEXT,
    status          TEXT AS (CASE
        WHEN published_title IS NULL THEN 'draft'
        WHEN published_title = title AND published_body = body THEN 'published'
        ELSE 'changed'
    END) STORED
) STRICT;

CREATE TABLE design_tokens (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE access_tokens (
    name   TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL
) STRICT;

-- Rows are only ever added. A write has two with one id: its start, and its outcome.
CREATE TABLE audit (
    number      INTEGER PRIMARY KEY,
    id          TEXT NOT NULL,
    at          TEXT NOT NULL,
    principal   TEXT,
    route       TEXT NOT NULL,
    method      TEXT NOT NULL,
    name        TEXT NOT NULL,
    arguments   TEXT,
    outcome     TEXT NOT NULL,
    duration_ms REAL NOT NULL
) STRICT;
