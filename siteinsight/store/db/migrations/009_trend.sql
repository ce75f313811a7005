-- This crawl, last, and the site's earlier ones, pruned or not. See `audit.trend.Point`.
CREATE TABLE trend_point (
    crawl INTEGER PRIMARY KEY,
    started_at TEXT NOT NULL,
    pages INTEGER NOT NULL,
    indexable INTEGER,
    errors INTEGER,
    warnings INTEGER,
    complete INTEGER NOT NULL,
    method TEXT NOT NULL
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
