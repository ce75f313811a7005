"""The trend over `history/`, and since when each fix has been open."""

import sqlite3
from contextlib import closing

import pytest

from tests.harness import Reply, page

pytestmark = pytest.mark.reads_inline


def site_routes(*dead):
    return {"/": page("/a", "/b", *dead), "/a": page("/", title="A"), "/b": page("/", title="B")}


def age_of(result, rule):
    """The number of the crawl that first found it, from 1."""
    (age,) = result.query(
        "SELECT crawl FROM fix_age JOIN fix ON id = fix_id WHERE rule = ?", (rule,)
    )
    return age[0]


@pytest.mark.parametrize("keep_history", [None, 0, 1])
def test_the_trend_has_every_crawl_however_many_are_kept(serve, crawl, cli, keep_history):
    kept = {} if keep_history is None else {"keep_history": keep_history}
    site = serve(site_routes("/dead"))
    first = crawl(site.url(), **kept)
    assert "Trend" not in first.text("report.txt")
    assert "Open since" not in first.text("report.txt")
    site.routes |= site_routes("/dead", "/gone")
    site.routes["/b"] = page("/c", title="B", head='<meta name="robots" content="noindex">')
    site.routes["/c"] = page("/", title="C")
    crawl(site.url(), **kept)
    site.routes |= site_routes("/gone", "/lost")
    result = crawl(site.url(), **kept)

    for _ in range(2):
        trend = result.query("SELECT pages, indexable, errors, complete FROM trend")
        assert trend == [(3, 3, 1, 1), (4, 3, 2, 1), (3, 3, 2, 1)]
        assert age_of(result, "broken_link") == 2
        for name in ("report.txt", "report.html"):
            assert "Trend over 3 crawls" in result.text(name)
            assert "Its oldest finding is open since " in result.text(name)
            assert ", 1 crawl ago; 1 of its findings only since this one." in result.text(name)
        assert cli("report", result.output).status == 0
    started = [when for (when,) in result.query("SELECT started_at FROM trend")]
    assert result.query(
        "SELECT open_since, new_findings FROM fix_ages WHERE rule = 'broken_link'"
    ) == [(started[1], 1)]


def test_a_fix_of_one_finding_has_that_findings_age(serve, crawl):
    site = serve(site_routes("/dead"))
    crawl(site.url())
    result = crawl(site.url())
    (started,) = result.query("SELECT min(started_at) FROM trend")[0]
    assert f"Open since {started[:10]}, the first crawl." in result.text("report.txt")


def test_a_fault_that_was_fixed_and_came_back_is_new(serve, crawl):
    site = serve(site_routes("/dead"))
    for dead in (["/dead"], [], ["/dead"]):
        site.routes |= site_routes(*dead)
        result = crawl(site.url())
    assert age_of(result, "broken_link") == 3
    assert "Open since this crawl." in result.text("report.txt")


@pytest.mark.parametrize(
    ("options", "reply", "remark"),
    [
        ({"max_pages": 1}, None, "partial"),
        ({"disable_rules": "broken_link"}, None, "rules or thresholds changed"),
        ({"ignore": '{"broken_link": ["dead"]}'}, None, "rules or thresholds changed"),
        ({}, Reply(status=403), ""),
    ],
)
def test_a_crawl_that_did_not_look_ends_no_fault(serve, crawl, options, reply, remark):
    site = serve(site_routes("/dead"))
    crawl(site.url())
    site.routes["/dead"] = reply
    crawl(site.url(), **options)
    site.routes["/dead"] = None
    result = crawl(site.url(), fresh=True)
    assert age_of(result, "broken_link") == 1
    second_row = result.text("report.txt").split("Trend over 3 crawls")[1].splitlines()[3]
    assert second_row[62:].strip() == remark
    assert "<b>1</b> error</p>" in result.text("report.html")


@pytest.mark.parametrize("options", [{"exclude": "/a$"}, {"download_images": False}])
def test_a_crawl_that_fetched_less_is_marked_and_ends_no_fault(serve, crawl, options):
    site = serve(site_routes() | {"/a": page("/", title="A", images=["/lost.png"])})
    for these in ({}, options, {}):
        result = crawl(site.url(), **these)
    assert result.query("SELECT errors FROM trend") == [(1,), (0,), (1,)]
    assert result.text("report.txt").count("scope or options changed") == 2
    assert age_of(result, "broken_image") == 1


def test_the_charts_say_that_their_last_figures_are_of_a_partial_crawl(serve, crawl):
    site = serve(site_routes())
    crawl(site.url())
    assert "<b>1</b> page, in a partial crawl" in crawl(site.url(), max_pages=1).text("report.html")


def test_a_group_keeps_its_age_when_its_first_page_leaves(serve, crawl):
    def twin(name):
        return page("/", title="The same title", body=f"<p>Page {name}.</p>")

    site = serve({"/": page("/a", "/b", "/c")} | {f"/{name}": twin(name) for name in "abc"})
    crawl(site.url())
    site.routes["/a"] = page("/", title="Another title")
    assert age_of(crawl(site.url()), "duplicate_title") == 1


def test_crawls_without_a_trend_of_their_own_join_it(serve, crawl):
    site = serve(site_routes("/dead"))
    for _ in range(2):
        output = crawl(site.url()).output
    for database in output.glob("**/crawl.db"):
        with closing(sqlite3.connect(database)) as db:
            db.executescript("DELETE FROM trend_point; DELETE FROM earlier_fault")
    result = crawl(site.url(), keep_history=1)
    assert result.query("SELECT pages, errors FROM trend") == [(3, 1)] * 3
    assert age_of(result, "broken_link") == 1


def test_a_damaged_earlier_crawl_is_left_out_and_named(serve, crawl):
    site = serve(site_routes("/dead"))
    for _ in range(2):
        output = crawl(site.url()).output
    with closing(sqlite3.connect(output / "crawl.db")) as db:
        db.execute("DROP TABLE earlier_fault")
        db.execute("DROP TABLE ignored_finding")
    result = crawl(site.url())
    assert len(result.query("SELECT * FROM trend")) == 2
    assert "the trend lacks it" in result.text("report.txt")
