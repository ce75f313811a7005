"""One true crawl of a small blog and shop, in which each page puts one case."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from html import escape

import networkx
import openpyxl
import pytest

from siteinsight import suggestions
from siteinsight.cli import main
from tests.harness import Runner, Site, redirect
from tests.harness.browser import chromium, opened, serious_faults

COFFEE = "Coarse grounds steep overnight, then the concentrate is strained and diluted."
TEA = "茶葉を急須に入れて、少し冷ましたお湯を注ぎ、一分ほど待ってから湯呑みに注ぎます。"
JA = {"language": "ja", "about": TEA}
MORNING = "毎朝わたしは深蒸し煎茶を一杯飲んでから仕事に出かけます。"
POURING = "=1+1 is how simple a Hario Buono makes <b> the job."
NAMED = "For a hot afternoon nothing beats {} over plenty of ice."
SHARED = "Subscribe today and get our cold brew coffee guide in your inbox."
MENU = '<div><a href="/">Start</a> <a href="/sale">Sale</a> <a href="/stockists">Shops</a></div>'


def post(title, *blocks, language="en", head="", about=COFFEE):
    body = "".join(block if block[0] == "<" else f"<p>{block}</p>" for block in (*blocks, about))
    return (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8">'
        f"<title>{title} | Roastery</title>{head}<body>{MENU}<main><article><h1>{title}</h1>"
        f'{body}<footer><a href="/tags/{language}">Tagged</a></footer></article></main>'
        '<div class="site-footer"><a href="/terms">Terms</a></div></body></html>'
    )


def naming(number, markup="cold brew coffee", around="<p>{}</p>", **others):
    """Each has its own words around the phrase, or it would be repeated text."""
    sentence = NAMED.format(f"{markup} (batch {number})")
    return post(f"Diary {number}", around.format(sentence), **others)


REFUSED = {
    "/linked": naming(1, '<a href="/cold-brew" rel="nofollow">that</a> jug of cold brew coffee'),
    "/linked-by-redirect": naming(2, '<a href="/old">that</a> jug of cold brew coffee'),
    "/linked-to-a-copy": naming(3, '<a href="/copy">that</a> jug of cold brew coffee'),
    "/inside-a-link": naming(4, '<a href="/terms">cold brew coffee</a>'),
    "/partly-a-link": naming(5, 'cold brew <a href="/terms">coffee</a>'),
    "/code": naming(6, "<code>cold brew coffee</code>"),
    "/heading": naming(7, around="<h2>{}</h2>"),
    "/comment": naming(8, around='<div class="comment-body"><p>{}</p></div>'),
    "/noindex": naming(9, head='<meta name="robots" content="noindex">'),
    "/french": naming(10, language="fr"),
    "/unrelated": post("Ships", "Our parrot answers to cold brew coffee, oddly.", about="Ahoy."),
    "/longer-name": naming(12, "Cold Brew Coffee Deluxe"),
    "/repeated-1": post("Spring", SHARED),
    "/repeated-2": post("Autumn", SHARED),
    "/listing": naming(13),
    "/generic": post("Winter", "Read the introduction before you buy a single bean."),
    "/ambiguous": post("Gear", "We always recommend a burr grinder for this kind of work."),
}
PAGES = {
    "/cold-brew": post("Cold brew coffee", "Making cold brew coffee takes patience."),
    "/copy": post("A copy", "Printed.", head='<link rel="canonical" href="/cold-brew">'),
    "/summer": post("Summer", f"It was July. {NAMED.format('cold <em>brew</em>  coffee')} Try it."),
    "/shop/kettle": post("Hario Buono Kettle", "A Hario Buono pours as a Hario Buono should."),
    "/pouring": post("Pouring", escape(POURING)),
    "/introduction": post("Introduction", "This introduction is a short introduction."),
    "/grinder-1": post("Burr grinder", "A burr grinder crushes beans evenly."),
    "/grinder-2": post("Burr grinder", "Clean your burr grinder once a month."),
    "/sencha": post("深蒸し煎茶", "深蒸し煎茶は長く蒸して作る緑茶で、色も味も濃くなります。", **JA),
    "/asa": post("朝の習慣", f"今日は晴れ。{MORNING}", **JA),
    **REFUSED,
    **{
        f"/other-{n}": post(f"Aside {n}", about=f"For a day the weather is grey, and then {n}.")
        for n in range(50)
    },
}
EXPECTED = {
    ("/summer", "/cold-brew", "cold brew coffee", NAMED.format("cold brew coffee")),
    ("/pouring", "/shop/kettle", "Hario Buono", POURING),
    ("/asa", "/sencha", "深蒸し煎茶", MORNING),
}
TYPES = {"/shop/": "product", "/listing|/$": "listing", ".": "article"}


def routes():
    index = "".join(f'<li><a href="{path}">{path}</a></li>' for path in PAGES)
    return {"/": post("Home", f"<ul>{index}</ul>"), "/old": redirect("/cold-brew", 301), **PAGES}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site = Site(routes())
    runner = Runner(tmp_path_factory.mktemp("crawl"), tmp_path_factory.mktemp("logs"))
    try:
        result = runner.start_crawl(site.url(), type_overrides=TYPES).wait()
        assert result.status == 0, result.log
        yield result
    finally:
        runner.close()
        site.stop()


@pytest.fixture
def copy(crawled, tmp_path):
    return shutil.copytree(crawled.output, tmp_path / "copy")


def path_of(url):
    return "/" + url.split("/", 3)[3]


def query(folder, sql):
    with closing(sqlite3.connect(folder / "crawl.db")) as db, db:
        return db.execute(sql).fetchall()


def suggested(folder):
    rows = query(folder, "SELECT url_from, url_to, anchor, sentence FROM link_suggestions")
    return {(path_of(url_from), path_of(url_to), *words) for url_from, url_to, *words in rows}


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_only_fitting_phrases_are_suggested(crawled):
    assert crawled.pages.keys() >= PAGES.keys()
    assert suggested(crawled.output) == EXPECTED


@pytest.mark.parametrize("fate", ["works", "cannot start", "is cut off"])
def test_another_process_gives_the_same(copy, monkeypatch, fate):
    def start_and_cut_off(*args, start=suggestions.start_child, **streams):
        child = start(*args, **streams)
        lines = child.stdout
        child.stdout = cut_short(lines)
        return child

    def cut_short(lines):
        with lines:
            yield next(lines)
            yield next(lines)[:10]

    rows = "SELECT * FROM link_suggestion, suggestion_run ORDER BY 1, 2"
    alone = query(copy, rows)
    query(copy, "DELETE FROM link_suggestion")
    monkeypatch.setattr(suggestions, "FEWEST_PAGES_TO_SHARE", 0)
    if fate == "works":
        monkeypatch.setattr("siteinsight.suggestions.site_links.choose_site_links", None)
    elif fate == "cannot start":
        monkeypatch.setenv("PYTHONHOME", "nowhere")
    else:
        monkeypatch.setattr(suggestions, "start_child", start_and_cut_off)
    assert main(["report", str(copy)]) == 0
    assert query(copy, rows) == alone


def test_a_rule_of_the_users_reads_this_runs_suggestions(copy, monkeypatch):
    query(copy, "DELETE FROM link_suggestion")
    monkeypatch.setattr(suggestions, "FEWEST_PAGES_TO_SHARE", 0)
    rule = {
        "query": "SELECT url_to AS url, anchor AS detail FROM link_suggestions",
        "severity": "notice",
        "why": "Few link to it.",
        "fix": "Link it.",
    }
    assert main(["report", str(copy), "--custom-rules", json.dumps({"underlinked": rule})]) == 0
    assert len(query(copy, "SELECT url FROM findings WHERE rule = 'underlinked'")) == len(EXPECTED)


def test_gain_is_near_the_true_rise(crawled):
    ranks = dict(crawled.query("SELECT url, pagerank FROM pages"))
    links = crawled.query(
        "SELECT url_from, replace(url_to, '/old', '/cold-brew') FROM links WHERE NOT nofollow"
    )
    graph = networkx.DiGraph((a, b) for a, b in links if a != b and b in ranks)
    for source, target, gain in crawled.query(
        "SELECT url_from, url_to, gain FROM link_suggestions"
    ):
        linked = networkx.DiGraph([*graph.edges, (source, target)])
        after = networkx.pagerank(linked, tol=1e-12, max_iter=500)
        assert gain == pytest.approx(after[target] - ranks[target], rel=0.05)


def test_positions(crawled):
    rows = crawled.query("SELECT url_to, position FROM links WHERE url_from LIKE '%/french'")
    assert {path_of(url): position for url, position in rows} == {
        "/": "navigation",
        "/sale": "navigation",
        "/stockists": "navigation",
        "/tags/fr": "content",
        "/terms": "footer",
    }
    in_csv = csv_rows(crawled.output / "links.csv")
    assert {(row["url_from"], row["url_to"], row["position"]) for row in in_csv} == set(
        crawled.query("SELECT url_from, url_to, position FROM links")
    )


def test_an_older_crawl_has_only_the_positions_that_it_proves(copy, cli):
    query(copy, "UPDATE link SET placement = NULL")
    assert cli("report", copy).status == 0
    rows = query(copy, "SELECT url_to, position FROM links WHERE url_from LIKE '%/french'")
    assert [(path_of(url), position) for url, position in rows if position] == [
        ("/terms", "footer")
    ]
    assert {row["position"] for row in csv_rows(copy / "links.csv")} == {"", "footer"}
    assert suggested(copy) == EXPECTED


def test_the_reports_have_them(crawled):
    rows = csv_rows(crawled.output / "link_suggestions.csv")
    assert list(rows[0]) == ["url_from", "url_to", "anchor", "sentence", "gain"]
    assert sum(row["sentence"].startswith("'=1+1") for row in rows) == 1
    assert "3 links could be added to 3 pages" in crawled.text("report.txt")
    assert "inlinks may be missing" not in crawled.text("report.txt")
    sheet = openpyxl.load_workbook(crawled.output / "report.xlsx")["Link suggestions"]
    cells = {row[2:4] for row in sheet.iter_rows(min_row=2, values_only=True)}
    assert cells == {row[2:] for row in EXPECTED}


def test_turned_off_and_on_again(copy, cli):
    assert cli("report", copy, "--no-suggest-links").status == 0
    assert not suggested(copy)
    assert not (copy / "link_suggestions.csv").exists()
    assert "Link suggestions" not in (copy / "report.txt").read_text(encoding="utf-8")
    assert cli("report", copy, "--suggest-links").status == 0
    assert suggested(copy) == EXPECTED


def test_a_lone_database_keeps_its_suggestions(crawled, cli, tmp_path):
    (lone := tmp_path / "lone").mkdir()
    shutil.copy(crawled.output / "crawl.db", lone)
    assert cli("report", lone / "crawl.db").status == 0
    assert len(csv_rows(lone / "link_suggestions.csv")) == len(EXPECTED)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("kept_html", "No links could be suggested: the crawl has no kept HTML"),
        ("fact WHERE name = 'ending'", "inlinks may be missing"),
    ],
)
def test_it_says_what_it_lacked(copy, cli, change, said):
    for rows in (change, "link_suggestion", "suggestion_run"):
        query(copy, f"DELETE FROM {rows}")
    assert cli("report", copy).status == 0
    assert said in (copy / "report.txt").read_text(encoding="utf-8")


def test_a_damaged_page_costs_only_its_own(crawled, copy, cli):
    (copy / crawled.pages["/summer"]["folder"] / "content.json").write_text("{")
    assert cli("report", copy).status == 0
    assert suggested(copy) == {row for row in EXPECTED if row[0] != "/summer"}
    assert "of 1 page are missing or damaged" in (copy / "report.txt").read_text(encoding="utf-8")


@pytest.mark.slow
def test_in_a_browser(crawled):
    with chromium() as browser, opened(browser, crawled.output / "report.html") as tab:
        tab.click("nav >> text=Link suggestions")
        tab.wait_for_selector("tbody mark")
        assert set(tab.locator("tbody mark").all_inner_texts()) == {row[2] for row in EXPECTED}
        assert not serious_faults(tab)
        tab.fill("#search", "kettle")
        tab.wait_for_selector("#matches >> text=1 suggestion")
        tab.click("tbody >> text=Hario Buono Kettle")
        card = tab.locator(".card", has_text="Link suggestions").inner_text()
        assert f"To here from Pouring: {POURING}" in card
