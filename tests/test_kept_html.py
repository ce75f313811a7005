"""`pages.warc.gz`: what it holds, what it never holds, and that it outlasts every kind of stop."""

import gzip
import os
import random
import sys
import tarfile
from contextlib import closing

import pytest
from warcio import ArchiveIterator
from warcio.cli import main as warcio

from siteinsight.errors import SiteInsightError
from siteinsight.kept_pages import ChosenPages
from siteinsight.store.db.connection import open_read_only
from tests.harness import PROJECT_ROOT, Reply, page, png, redirect
from tests.harness.killing import crawl_with_kills, tangled_site
from tests.harness.programs import require_module, require_program
from tests.harness.sample_site import SAMPLE_ORIGIN, sample_site_routes
from tests.harness.scripted_site import PROSE, scripted_shop

pytestmark = pytest.mark.reads_inline

WARC = "pages.warc.gz"
CHAIN = {"/": page("/1"), "/1": page("/2", title="1"), "/2": page("/3", title="2"), "/3": page()}


def kept(result, folder=None):
    """By path, as our own function reads them."""
    folder = folder or result.output
    with closing(open_read_only(folder / "crawl.db")) as db:
        pages = ChosenPages(db, folder)
        return {
            page.url.removeprefix(result.origin): page.kept_at and page.kept() for page in pages
        }


def records(result):
    """As another tool reads them: (WARC headers, HTTP headers, content), once its checks pass."""
    path = result.output / WARC
    gzip.decompress(path.read_bytes())
    with pytest.raises(SystemExit, match=r"^0$"):
        warcio(["check", str(path)])
    with path.open("rb") as file:
        info, *rest = (
            (record.rec_headers, record.http_headers, record.content_stream().read())
            for record in ArchiveIterator(file)
        )
    assert info[0]["WARC-Type"] == "warcinfo"
    return rest


def paths_in(result):
    return sorted(r[0]["WARC-Target-URI"].removeprefix(result.origin) for r in records(result))


def assert_all_kept(result, routes):
    assert result.status == 0, result.log
    bodies = {path: page.body.decode() for path, page in kept(result).items()}
    assert bodies == {path: routes[path] for path in result.pages}


def test_each_page_is_kept_with_headers_that_fit_its_body(serve, crawl, capsys):
    large, latin = page(body="<p>word</p>" * 9000).encode(), page(title="Café").encode("latin-1")
    routes = {
        "/": page("/packed", "/chunked", "/latin", "/old", "/missing", "/i.png"),
        "/packed": Reply(gzip.compress(large), headers={"Content-Encoding": "gzip"}),
        "/chunked": Reply(iter([large[:99], large[99:200]])),
        "/latin": Reply(
            latin, 203, [("X-Note", "é; a=é"), ("X-Note", "b")], "text/html; charset=latin-1"
        ),
        "/old": redirect("/latin"),
        "/i.png": png(),
    }
    result = crawl(serve(routes).url())

    bodies = {"/": routes["/"].encode(), "/packed": large, "/chunked": large[:200], "/latin": latin}
    pages = kept(result)
    assert {path: page.body for path, page in pages.items()} == bodies
    assert (pages["/latin"].status, pages["/latin"].rendered) == (203, None)
    assert pages["/latin"].header("content-type") == "text/html; charset=latin-1"
    assert [value for name, value in pages["/latin"].headers if name == "X-Note"] == ["é; a=é", "b"]
    assert paths_in(result) == sorted(bodies)
    for warc, http, body in records(result):
        assert body == bodies[warc["WARC-Target-URI"].removeprefix(result.origin)]
        assert http["Content-Length"] == str(len(body))
        assert http["Content-Encoding"] is http["Transfer-Encoding"] is None
    capsys.readouterr()
    warcio(["index", str(result.output / WARC)])
    assert len(capsys.readouterr().out.splitlines()) == 5


def test_no_cookie_or_credential_is_kept(serve, crawl):
    secret = ["Set-Cookie", "Authentication-Info", "X-CSRF-Token", "X-Api-Key", "X-Session-Id"]
    headers = dict.fromkeys([*secret, "WWW-Authenticate", "Authorization", "X-Door"], "a=s3cret")
    headers |= {"Link": "<http://ann:s3cret@site.test/a@b>; rel=next", "X-Author": "Ann"}
    site = serve({"/": Reply(page("/a"), headers=headers), "/a": page()})
    result = crawl(site.url().replace("//", "//ann:s3cret@"), headers={"X-Door": "a=s3cret"})

    whole = gzip.decompress((result.output / WARC).read_bytes())
    assert whole.count(b"WARC-Type: response") == 2
    assert b"s3cret" not in whole
    assert b"Basic" not in whole
    assert b"Link: <http://site.test/a@b>; rel=next\r\nX-Author: Ann\r\n" in whole


def test_a_dropped_or_duplicate_page_is_not_kept(serve, crawl, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Drop:\n"
        "    def process_item(self, item):\n"
        "        if item.title == 'drop':\n"
        "            raise DropItem('no')\n"
        "        return item\n"
    )
    home = page("/index.html", "/drop")
    site = serve({"/": home, "/index.html": home, "/drop": page(title="drop")})
    result = crawl(
        site.url(),
        *("-s", 'ITEM_PIPELINES={"mine.Drop": 1}'),
    )
    assert (result.outcomes["/index.html"], result.outcomes["/drop"]) == ("duplicate", "excluded")
    assert paths_in(result) == ["/"]


def test_a_page_that_gives_way_to_its_twin_is_no_longer_given(serve, crawl):
    twin = page("/a/")
    result = crawl(serve({"/": page("/a/index.html"), "/a/index.html": twin, "/a/": twin}).url())
    assert result.outcomes["/a/index.html"] == "duplicate"
    assert kept(result).keys() == {"/", "/a/"}
    assert kept(result)["/a/"].body == twin.encode()


def test_turned_off_it_imports_and_writes_nothing(serve, runner):
    code = "import sys; from siteinsight.cli import main; sys.modules['warcio'] = None; main()"
    argv = ["crawl", serve(CHAIN).url(), "--no-keep-html", "--reader-processes", "0"]
    result = runner.start([sys.executable, "-c", code, *argv]).wait()
    assert list(kept(result).values()) == [None] * 4
    assert not (result.output / WARC).exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "again"),
    [
        (lambda whole: whole + whole[:99], []),
        (lambda whole: whole[:-9], ["/2"]),
        (lambda whole: whole[:-99] + bytes(99), ["/2"]),
        (lambda whole: whole[:5], ["/", "/1", "/2"]),
        (lambda whole: bytes(len(whole)), ["/", "/1", "/2"]),
        (None, ["/", "/1", "/2"]),
    ],
    ids=["half a record more", "short", "zeros at the end", "a stub", "all zeros", "deleted"],
)
def test_a_resume_mends_the_file_and_fetches_what_it_lost(serve, crawl, spoil, again):
    site = serve(CHAIN)
    path = crawl(site.url(), max_depth=2).output / WARC
    if spoil:
        path.write_bytes(spoil(path.read_bytes()))
    else:
        path.unlink()
    result = crawl(site.url())
    assert_all_kept(result, CHAIN)
    assert paths_in(result) == list(CHAIN)
    assert [path for path in CHAIN if site.paths.count(path) > 1] == again


def test_a_resume_with_it_off_fetches_nothing_again(serve, crawl):
    site = serve(CHAIN)
    path = crawl(site.url(), max_depth=2).output / WARC
    os.truncate(path, path.stat().st_size - 9)
    result = crawl(site.url(), keep_html=False)
    assert sorted(path for path, page in kept(result).items() if page) == ["/", "/1"]
    assert (paths_in(result), site.paths.count("/2")) == (["/", "/1"], 1)


@pytest.mark.slow
def test_a_resumed_crawl_of_format_1_keeps_only_its_new_pages(serve, crawl, tmp_path):
    with tarfile.open(PROJECT_ROOT / "tests/fixtures/format-1/interrupted.tar.xz") as archive:
        archive.extractall(tmp_path / "output", filter="data")
    result = crawl(f"{SAMPLE_ORIGIN}/", proxy_url=serve(sample_site_routes()).url(""))
    assert list(kept(result).values()).count(None) == 27
    assert len(records(result)) == len(result.pages) - 27


def test_it_moves_into_history_and_is_pruned_there(serve, crawl):
    site = serve({"/": page(title="old")})
    crawl(site.url())
    site.routes["/"] = page(title="new")
    result = crawl(site.url())
    (earlier,) = (result.output / "history").iterdir()
    assert b"old" in kept(result, earlier)["/"].body
    assert b"new" in kept(result)["/"].body
    crawl(site.url(), keep_history=0)
    assert not list((result.output / "history").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("before", [None, {"keep_html": False}, {"max_depth": 1}])
def test_a_file_of_the_users_own_is_left_alone(serve, crawl, tmp_path, before):
    site, path, mine = serve(CHAIN), tmp_path / "output" / WARC, gzip.compress(b"mine", mtime=1)
    path.parent.mkdir()
    if before:
        crawl(site.url(), **before)
    path.write_bytes(mine)
    refused = crawl(site.url())
    assert (refused.status, path.read_bytes()) == (1, mine)
    assert "would be replaced" in refused.log
    assert not (path.parent / "history").exists()
    assert crawl(site.url(), keep_html=False, fresh=True, keep_history=0).status == 0
    assert path.read_bytes() == mine


def test_reading_a_damaged_or_missing_file_says_so(serve, crawl):
    result = crawl(serve({"/": page()}).url())
    path = result.output / WARC
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    with pytest.raises(SiteInsightError, match="is damaged"):
        kept(result)
    path.unlink()
    with pytest.raises(SiteInsightError, match="is missing"):
        kept(result)


@pytest.mark.slow
def test_a_full_disk_is_told_and_the_crawl_resumes(serve, runner, crawl):
    noise = random.Random(1).randbytes(3_000_000).hex()
    routes = CHAIN | {"/2": page("/3", body=f"<!--{noise}-->")}
    site = serve(routes)
    # A cap on file size fails writes as a full disk does, and only this file reaches it.
    capped = (
        "import resource, sys; from siteinsight.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)); sys.exit(main())"
    )
    stopped = runner.start(
        [sys.executable, "-c", capped, "crawl", site.url()], url=site.url()
    ).wait()
    assert stopped.status == 1
    assert "Cannot write to the output folder" in stopped.log.splitlines()[-1]
    assert paths_in(stopped) == ["/", "/1"]
    result = crawl(site.url())
    assert_all_kept(result, routes)
    assert paths_in(result) == list(CHAIN)


@pytest.mark.slow
def test_a_crawl_killed_again_and_again_keeps_each_page_once(serve, runner):
    routes = tangled_site(120, seed=5)
    result = crawl_with_kills(runner, serve(routes), 120, kills=4, seed=5)
    assert_all_kept(result, routes)
    assert paths_in(result) == sorted(result.pages)


@pytest.mark.slow
def test_the_rendered_dom_is_kept_beside_the_response(serve, crawl):
    require_module("playwright")
    require_program("chromium")
    result = crawl(serve(scripted_shop()).url("/blog/firing"), render=True, max_depth=0)
    post = kept(result)["/blog/firing"]
    assert PROSE.strip() in post.rendered.decode()
    assert PROSE.strip() not in post.body.decode()
    (response, _, _), (conversion, _, dom) = records(result)
    assert (conversion["WARC-Type"], dom) == ("conversion", post.rendered)
    assert conversion["WARC-Refers-To"] == response["WARC-Record-ID"]
