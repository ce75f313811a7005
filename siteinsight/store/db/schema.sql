-- The tables are private; `views.sql` is public. A change to either needs a step in `migrations/`.

-- Facts about the whole crawl, as JSON: see `CrawlFacts`.
CREATE TABLE fact (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Things that the user was told and that the report repeats.
CREATE TABLE note (text TEXT PRIMARY KEY) WITHOUT ROWID;

-- Every URL met, under its key. This is also the queue.
CREATE TABLE url (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    linked_as TEXT,                      -- the spelling to request, where it is not the key
    outcome TEXT,                        -- NULL if met only as an image or asset
    detail TEXT,
    lane INTEGER,                        -- see `Lane`
    depth INTEGER,                       -- from 1,000,000 up: no click path from a start page
    hops INTEGER NOT NULL DEFAULT 0,     -- redirects that led here
    revisits INTEGER NOT NULL DEFAULT 0, -- times asked again because redirects led back here
    taken INTEGER NOT NULL DEFAULT 0,    -- handed to the downloader
    links_spent INTEGER NOT NULL DEFAULT 0,
    target_id INTEGER,                   -- where a redirect leads, or what this is a duplicate of
    keeps_fragment INTEGER               -- 1 if a browser carries a #fragment over this redirect
);
CREATE INDEX url_queue ON url (lane, depth, id) WHERE outcome = 'queued' AND NOT taken;

-- The rule of a spider's own that a URL is fetched under, by its place in `rules`; -1 is none.
CREATE TABLE url_rule (url_id INTEGER PRIMARY KEY, rule INTEGER NOT NULL, link_text TEXT);

-- Requests that a spider's own code made, which are held in memory: see `held_requests`.
CREATE TABLE held_request (
    id INTEGER PRIMARY KEY,
    source_id INTEGER,                   -- the URL whose answer made it; NULL for `start()`
    url_id INTEGER UNIQUE                -- NULL if it does not go through the queue
);

-- The URLs that the site's own sitemaps list.
CREATE TABLE sitemap_entry (url_id INTEGER PRIMARY KEY, lastmod TEXT);

-- Each sitemap that was asked for. `fault` says why one that is there, or may be, was not read.
CREATE TABLE sitemap_file (
    url TEXT PRIMARY KEY,
    fault TEXT,
    hides_pages INTEGER                  -- 1 if the crawl may lack pages for that fault
) WITHOUT ROWID;

-- `body` is empty where there is none, and NULL where it could not be fetched.
CREATE TABLE robots_file (origin TEXT PRIMARY KEY, body BLOB);

-- See `Budgets`.
CREATE TABLE budget (name TEXT PRIMARY KEY, spent INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE query_value (address TEXT, value TEXT, PRIMARY KEY (address, value)) WITHOUT ROWID;

CREATE TABLE download (
    url_id INTEGER PRIMARY KEY,
    http_code INTEGER,                   -- NULL if no response came
    content_type TEXT,
    response_time REAL,                  -- milliseconds to the headers
    downloaded_at TEXT NOT NULL,
    downloaded INTEGER NOT NULL,         -- 1 if the answer was 2xx and its whole body was received
    size INTEGER,                        -- bytes of the body
    unchanged INTEGER,                   -- 1 if that is the last crawl's; NULL before format 9
    not_modified INTEGER                 -- 1 if a 304 said so, and no body came; NULL likewise
);

-- Where a page's records are in `pages.warc.gz`. A row can outlast its page, so join on `page`.
CREATE TABLE kept_html (
    page_id INTEGER PRIMARY KEY,
    start INTEGER NOT NULL,              -- offset of the response's gzip member
    response_size INTEGER NOT NULL,      -- bytes of that member
    rendered_size INTEGER NOT NULL       -- of the rendered DOM's, which comes next; 0 if none
);

CREATE TABLE page (
    url_id INTEGER PRIMARY KEY,
    type TEXT NOT NULL,
    confidence REAL NOT NULL,
    evidence TEXT NOT NULL,              -- JSON array
    title TEXT,
    description TEXT,
    canonical TEXT,
    language TEXT,
    noindex INTEGER NOT NULL,
    words INTEGER NOT NULL,
    script_shell INTEGER NOT NULL,
    price TEXT,
    currency TEXT,
    sku TEXT,
    brand TEXT,
    availability TEXT,
    author TEXT,
    published TEXT,
    last_modified TEXT,                  -- the Last-Modified header, as UTC ISO 8601
    canonical_id INTEGER,                -- NULL unless a search engine obeys the canonical
    h1_count INTEGER NOT NULL DEFAULT 0,
    has_product_data INTEGER NOT NULL DEFAULT 0,
    body_hash TEXT NOT NULL,
    folder TEXT NOT NULL,                -- relative to the output folder, with forward slashes
    folder_key TEXT NOT NULL,            -- equal for pages whose plain folder names collide
    -- Filled in by the analysis.
    pagerank REAL,
    inlinks INTEGER,
    parent_id INTEGER,                   -- the page before this one on a shortest click path
    template TEXT,                       -- NULL until the site is judged, or with no profile
    next_folder TEXT,                    -- set while its folder moves to that of its final type
    product_images INTEGER,              -- how many are the product's own; NULL if unknown
    not_indexable TEXT,                  -- see `analysis.indexable`
    -- As read. The first two are what all robots or Googlebot are told; NULL before format 5.
    search_noindex INTEGER,              -- 2 if only Googlebot is
    search_nofollow INTEGER,
    h1 TEXT                              -- the text of the first
);
CREATE INDEX page_folder ON page (folder_key);

-- Apart from `page`, which is scanned often and so is kept narrow.
CREATE TABLE page_text (
    page_id INTEGER PRIMARY KEY,
    text_hash TEXT,                      -- of the main text; NULL if there is none
    sketch BLOB,                         -- see `reader.fingerprint`
    picture TEXT,                        -- a saved image to show for it, relative to its folder
    anchors TEXT                         -- what a #fragment can name there, one a line
);

-- What a page is judged by among its kin.
CREATE TABLE page_profile (
    page_id INTEGER PRIMARY KEY,
    version BLOB NOT NULL,               -- the first bytes of `profile`
    first_verdict BLOB NOT NULL,         -- a `FirstVerdict`, as JSON
    profile BLOB NOT NULL                -- see `reader.profile`
);

-- Text and paragraphs, as JSON, of a page from whose `content.json` the theme's lines were taken.
CREATE TABLE text_as_read (page_id INTEGER PRIMARY KEY, text BLOB NOT NULL, hash TEXT);

-- What was seen to be wrong as a page was read: see `Flaw`.
CREATE TABLE flaw (
    page_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    url_id INTEGER,                      -- for a flaw of a link or frame, where it leads
    detail TEXT NOT NULL
);
CREATE INDEX flaw_page ON flaw (page_id);

-- A page's hreflang links, from its tags, its headers and the sitemaps.
CREATE TABLE alternate (
    page_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    language TEXT NOT NULL,
    PRIMARY KEY (page_id, url_id, language)
) WITHOUT ROWID;

-- The other pages that a page names in `<link>` tags or `Link` headers. These are no clicks.
CREATE TABLE head_link (
    page_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    PRIMARY KEY (page_id, url_id)
) WITHOUT ROWID;
CREATE INDEX head_link_url ON head_link (url_id);

-- One row for all the links from one document to one URL. It is written when the document is
-- read, so `from_id` may not (yet) be a stored page.
CREATE TABLE link (
    from_id INTEGER NOT NULL,
    to_id INTEGER NOT NULL,
    position INTEGER NOT NULL,           -- order in the page
    count INTEGER NOT NULL,
    nofollow INTEGER NOT NULL,           -- 1 only if each of them is nofollow
    text TEXT,
    region TEXT,                         -- 'footer', 'navigation' or 'frame', if all are in one
    fragments TEXT,                      -- those meant to name a place, as written, one a line
    followed INTEGER NOT NULL DEFAULT 1, -- 0 if no rule of the spider follows it
    placement INTEGER,                   -- the least `Placement` among them; NULL before format 8
    PRIMARY KEY (from_id, to_id)
) WITHOUT ROWID;

-- kind: image (one of the item's), picture (any other image that a browser loads), stylesheet,
-- script, font, media, icon, or social (the preview for sharing, which a browser does not load).
CREATE TABLE asset (
    page_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    lacks_alt INTEGER NOT NULL DEFAULT 0, -- an image with no alt attribute; an empty one is fine
    is_loaded INTEGER,                   -- 0 for an image of which a browser loads a smaller one
    PRIMARY KEY (page_id, url_id, kind)
) WITHOUT ROWID;

-- What came of asking for a URL as an image or asset, which says nothing of it as a page.
CREATE TABLE resource (
    url_id INTEGER PRIMARY KEY,
    outcome TEXT NOT NULL,
    detail TEXT,
    file TEXT,                           -- name in the image pool; NULL unless outcome is 'image'
    width INTEGER,
    height INTEGER,
    store_path TEXT,                     -- what a user's own `file_path` gave
    checksum TEXT                        -- MD5, as Scrapy's media pipelines give it
);

-- Filled in by the analysis: where each redirect or duplicate ends. One that loops has no row.
CREATE TABLE redirect_target (url_id INTEGER PRIMARY KEY, final_id INTEGER NOT NULL);

-- Filled in by the analysis: pages that an earlier crawl found behind a URL that was not read now.
CREATE TABLE unreached (behind TEXT, url TEXT, PRIMARY KEY (behind, url)) WITHOUT ROWID;

-- What each stylesheet pulls in, through its imports too. kind: stylesheet, font or image.
CREATE TABLE pulled_in (
    sheet_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (sheet_id, url_id)
) WITHOUT ROWID;

-- What came of `check_external` for a link to another site. outcome is 'file' if it works.
CREATE TABLE external_check (url_id INTEGER PRIMARY KEY, outcome TEXT NOT NULL, detail TEXT);

-- Filled in by the audit: a row for each rule, and one for each cause that it found.
CREATE TABLE rule_result (
    rule TEXT PRIMARY KEY,
    severity TEXT NOT NULL,
    position INTEGER NOT NULL,           -- order of importance, from 1
    findings INTEGER NOT NULL,
    pages INTEGER NOT NULL,              -- distinct pages that its findings touch
    pagerank REAL NOT NULL,              -- theirs, summed
    skipped TEXT,                        -- why it was not run
    checked INTEGER,                     -- pages, links or files that it judged
    unchecked TEXT                       -- what else it should have judged, in words
) WITHOUT ROWID;
CREATE TABLE finding (
    id INTEGER PRIMARY KEY,
    position INTEGER NOT NULL,           -- by severity, then pagerank, from 1
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    url TEXT NOT NULL,                   -- with the rule, this names the cause from crawl to crawl
    detail TEXT NOT NULL,
    pages INTEGER NOT NULL,
    pagerank REAL NOT NULL,
    region TEXT                          -- 'footer' or 'navigation', if most pages have it there
);
CREATE TABLE finding_page (
    finding_id INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    PRIMARY KEY (finding_id, page_id)
) WITHOUT ROWID;

-- Those that the option `ignore` took out of `finding`.
CREATE TABLE ignored_finding (
    rule TEXT NOT NULL,
    url TEXT NOT NULL,
    severity TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (rule, url)
) WITHOUT ROWID;

-- One thing that a person has to do, and the findings that it would end.
CREATE TABLE fix (
    id INTEGER PRIMARY KEY,              -- order of importance, from 1
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    template TEXT,
    url TEXT NOT NULL,
    scope TEXT NOT NULL,                 -- see `audit.grouping.Scope`
    extent TEXT NOT NULL,                -- how far it reaches, in words
    detail TEXT NOT NULL,
    pages INTEGER NOT NULL,
    pagerank REAL NOT NULL,
    why TEXT NOT NULL,
    fix TEXT NOT NULL
);
CREATE TABLE fix_finding (
    fix_id INTEGER NOT NULL,
    finding_id INTEGER NOT NULL,
    PRIMARY KEY (fix_id, finding_id)
) WITHOUT ROWID;

-- At most one row: a `Comparison` with the last crawl of this site, as JSON, its lists cut short.
CREATE TABLE comparison (changes TEXT NOT NULL);

-- Files beside the pages' folders that we wrote. place: 'reports' or 'output', the folder.
CREATE TABLE written_file (place TEXT, name TEXT, PRIMARY KEY (place, name)) WITHOUT ROWID;

-- The names that values are extracted under. `id` gives their order.
CREATE TABLE extraction (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, selector TEXT NOT NULL);
-- A page without a row here was not looked at for that name.
CREATE TABLE extraction_page (
    page_id INTEGER NOT NULL,
    extraction_id INTEGER NOT NULL,
    matches INTEGER,                     -- the values kept; NULL if the selector failed here
    problem TEXT,                        -- why it failed, or which limit cut its values
    PRIMARY KEY (page_id, extraction_id)
) WITHOUT ROWID;
CREATE TABLE extracted_value (
    page_id INTEGER NOT NULL,
    extraction_id INTEGER NOT NULL,
    place INTEGER NOT NULL,              -- in the page's order, from 0
    value TEXT NOT NULL,
    PRIMARY KEY (page_id, extraction_id, place)
) WITHOUT ROWID;

-- A JSON array of [name, value], from the last answer to a URL. None before format 7.
CREATE TABLE response_headers (url_id INTEGER PRIMARY KEY, pairs TEXT NOT NULL);

-- See `reader.entities`. A page stored before format 7 has no row.
CREATE TABLE page_entities (
    page_id INTEGER PRIMARY KEY,
    entities TEXT NOT NULL,
    is_whole INTEGER NOT NULL
);

-- Filled in by the audit: each custom rule that ran, with its query and the selectors behind it,
-- and the URLs for which the crawl lacks what it reads.
CREATE TABLE custom_rule (rule TEXT PRIMARY KEY, definition TEXT NOT NULL);
CREATE TABLE unjudged_page (rule TEXT, url_id INTEGER, PRIMARY KEY (rule, url_id)) WITHOUT ROWID;

-- Filled in by the analysis: links that most pages of a template have outside their prose.
CREATE TABLE repeated_link (
    template TEXT NOT NULL,
    to_id INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (template, to_id, text)
) WITHOUT ROWID;

CREATE TABLE link_suggestion (
    from_id INTEGER NOT NULL,
    to_id INTEGER NOT NULL,
    anchor TEXT NOT NULL,
    sentence TEXT NOT NULL,
    gain REAL NOT NULL,
    PRIMARY KEY (from_id, to_id)
) WITHOUT ROWID;
-- One row once links were to be suggested: why none could be, or how many pages went unread.
CREATE TABLE suggestion_run (obstacle TEXT, unread INTEGER NOT NULL);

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
