-- The public views. Every migration ends by making them anew. New columns go at the end.

CREATE VIEW urls AS
SELECT u.url,
       coalesce(u.outcome, i.outcome, 'unchecked') AS outcome,
       CASE WHEN u.outcome IS NOT NULL THEN u.detail
            WHEN i.outcome IS NOT NULL THEN i.detail
            ELSE 'an image or asset that was not requested' END AS detail,
       CASE WHEN u.depth < 1000000 THEN u.depth END AS depth,
       u.id
FROM url u LEFT JOIN resource i ON i.url_id = u.id;

CREATE VIEW pages AS
SELECT u.url, p.type, p.title, CASE WHEN u.depth < 1000000 THEN u.depth END AS depth,
       p.pagerank, p.inlinks, p.folder, p.confidence, p.description, p.canonical, p.language,
       p.noindex, p.words, p.price, p.currency, p.sku, p.brand, p.availability, p.author,
       p.published, u.id, p.template,
       (SELECT http_code FROM download WHERE url_id = u.id) AS status, p.h1,
       CASE WHEN p.not_indexable IS NOT NULL THEN 0
            WHEN p.pagerank IS NOT NULL AND p.search_noindex IS NOT NULL THEN 1 END AS indexable,
       p.not_indexable
FROM page p JOIN url u ON u.id = p.url_id;

-- `analysis.link_positions` has the same `position`, in words.
CREATE VIEW links AS
SELECT f.url AS url_from, t.url AS url_to, l.text, l.count, l.nofollow,
       CASE WHEN l.placement = 0 THEN 'content'
            WHEN l.placement = 2 THEN 'navigation'
            WHEN l.placement = 3 THEN 'footer'
            WHEN EXISTS (SELECT 1 FROM page p CROSS JOIN repeated_link r ON r.template = p.template
                         WHERE p.url_id = l.from_id AND r.to_id = l.to_id
                         AND r.text = coalesce(l.text, ''))
            THEN iif(l.placement = 1, 'navigation', nullif(l.region, 'frame'))
            WHEN l.placement = 1 THEN 'content' END AS position
FROM link l JOIN url f ON f.id = l.from_id JOIN url t ON t.id = l.to_id
WHERE f.outcome IN ('page', 'file');

CREATE VIEW downloads AS
SELECT u.url, d.http_code, d.content_type, d.response_time, d.downloaded_at, d.downloaded, d.size,
       d.unchanged, d.not_modified
FROM download d JOIN url u ON u.id = d.url_id;

CREATE VIEW assets AS
SELECT p.url AS page_url, u.url, iif(a.kind = 'picture', 'image', a.kind) AS kind, NULL AS via
FROM asset a JOIN url p ON p.id = a.page_id JOIN url u ON u.id = a.url_id WHERE a.kind != 'social'
UNION ALL
SELECT p.url, u.url, c.kind, s.url
FROM asset a JOIN pulled_in c ON c.sheet_id = a.url_id AND a.kind = 'stylesheet'
JOIN url p ON p.id = a.page_id JOIN url u ON u.id = c.url_id JOIN url s ON s.id = a.url_id;

CREATE VIEW findings AS
SELECT rule, severity, url, detail, pages, pagerank FROM finding ORDER BY position;

CREATE VIEW finding_pages AS
SELECT f.rule, f.severity, f.url, u.url AS page_url
FROM finding f JOIN finding_page p ON p.finding_id = f.id JOIN url u ON u.id = p.page_id;

CREATE VIEW ignored_findings AS SELECT rule, severity, url, detail FROM ignored_finding;

CREATE VIEW fixes AS
SELECT rule, severity, template, url, detail, pages, pagerank, why, fix FROM fix ORDER BY id;

CREATE VIEW fix_findings AS
SELECT x.fix_id AS place, f.rule, f.severity, f.url, f.detail, f.pages, f.pagerank
FROM fix_finding x JOIN finding f ON f.id = x.finding_id ORDER BY x.fix_id, f.position;

-- Before format 5, a rule that found nothing did not record what it had to go on.
CREATE VIEW checks AS
SELECT rule,
       CASE WHEN skipped IS NOT NULL THEN 'skipped'
            WHEN findings OR ignored THEN 'found'
            WHEN unchecked IS NOT NULL OR checked IS NULL THEN 'partial' ELSE 'clean' END AS status,
       checked,
       coalesce(skipped, unchecked || '; ' || ignored, unchecked, ignored,
                iif(checked IS NULL, 'an older release did not record what it checked', NULL))
           AS reason
FROM (SELECT *, (SELECT count(*) || ' ignored' FROM ignored_finding WHERE rule = r.rule
                 GROUP BY rule) AS ignored FROM rule_result r)
ORDER BY position;

-- A template's name begins with its commonest type.
CREATE VIEW templates AS
SELECT template, substr(template, 1, instr(template, ':') - 1) AS type, count(*) AS pages,
       round(sum(pagerank), 9) AS pagerank, max(iif(place = 1, url, NULL)) AS example_url
FROM (SELECT template, pagerank, url, row_number() OVER (
          PARTITION BY template ORDER BY instr(template, type) != 1, pagerank DESC, url) AS place
      FROM pages WHERE template IS NOT NULL)
GROUP BY template ORDER BY pages DESC, template;

CREATE VIEW extracted AS
SELECT u.url, e.name, v.value
FROM extracted_value v JOIN url u ON u.id = v.page_id JOIN extraction e ON e.id = v.extraction_id
ORDER BY v.page_id, v.extraction_id, v.place;

-- The headers of an earlier answer stay behind when a later request gets none.
CREATE VIEW headers AS
SELECT u.url, json_extract(pair.value, '$[0]') AS name, json_extract(pair.value, '$[1]') AS value
FROM response_headers h JOIN url u ON u.id = h.url_id
JOIN download d ON d.url_id = h.url_id AND d.http_code IS NOT NULL, json_each(h.pairs) pair;

CREATE VIEW structured_data AS
SELECT u.url, kind.value AS type, json_extract(entity.value, '$[1]') AS data
FROM page_entities p JOIN url u ON u.id = p.page_id,
     json_each(p.entities) entity, json_each(entity.value, '$[0]') kind;

CREATE VIEW link_suggestions AS
SELECT f.url AS url_from, t.url AS url_to, s.anchor, s.sentence, s.gain
FROM link_suggestion s JOIN url f ON f.id = s.from_id JOIN url t ON t.id = s.to_id
ORDER BY s.gain DESC, t.url, f.url;

CREATE VIEW trend AS
SELECT started_at, pages, indexable, errors, warnings, complete FROM trend_point ORDER BY crawl;

CREATE VIEW fix_ages AS
SELECT f.id AS place, f.rule, f.url, t.started_at AS open_since, a.new_findings
FROM fix f JOIN fix_age a ON a.fix_id = f.id JOIN trend_point t USING (crawl) ORDER BY f.id;
