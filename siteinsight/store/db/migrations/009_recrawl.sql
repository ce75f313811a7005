ALTER TABLE download ADD COLUMN unchanged INTEGER;
ALTER TABLE download ADD COLUMN not_modified INTEGER;

-- Where each entry is in the file that the next crawl draws on: see `cache_file`.
CREATE TABLE cache_entry (
    key BLOB PRIMARY KEY,
    start INTEGER NOT NULL,
    size INTEGER NOT NULL
) WITHOUT ROWID;

-- One place where each file of the image pool can be found once the pool is gone.
CREATE TABLE image_copy (
    file TEXT PRIMARY KEY,
    page_id INTEGER NOT NULL,
    path TEXT NOT NULL                   -- relative to that page's folder
) WITHOUT ROWID;

-- This crawl, last, and the site's earlier ones, pruned or not. See `audit.trend.Point`.
CREATE TABLE trend_point (
    crawl INTEGER PRIMARY KEY,
    started_at TEXT NOT NULL,
    pages INTEGER NOT NULL,
    indexable INTEGER,
    errors INTEGER,
    warnings INTEGER,
    complete INTEGER NOT NULL,
    scope TEXT NOT NULL,
    rules TEXT NOT NULL
);
-- What was open after the previous crawl, with the crawl that first found it.
CREATE TABLE earlier_fault (
    rule TEXT NOT NULL,
    url TEXT NOT NULL,                   -- a path, if it is on the crawl's own host
    crawl INTEGER NOT NULL,
    PRIMARY KEY (rule, url)
) WITHOUT ROWID;
CREATE TABLE fix_age (
    fix_id INTEGER PRIMARY KEY,
    crawl INTEGER NOT NULL,              -- which first found the oldest of its findings
    new_findings INTEGER NOT NULL        -- those of them that this crawl first found
);
