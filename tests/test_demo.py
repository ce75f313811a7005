"""The sample site, and the command that crawls it."""

import re
import signal
from html import unescape
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from siteinsight.demo import serve_sample_site
from siteinsight.demo.pictures import draw_still_life
from siteinsight.errors import SiteInsightError
from tests.harness import free_port, wait_until

ORPHAN = "/winter-open-studio"


def fetch(base, path, method="GET"):
    connection = HTTPConnection(urlsplit(base).netloc)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


@pytest.fixture(scope="module")
def sample():
    with serve_sample_site() as base:
        yield base


@pytest.fixture(scope="module")
def html(sample):
    """Each page in the site's own sitemap, by path."""
    urls = re.findall("<loc>(.*?)</loc>", fetch(sample, "/sitemap.xml")[1].decode())
    paths = [urlsplit(url).path for url in urls]
    return {path: fetch(sample, path)[1].decode() for path in paths}


def test_titles_and_descriptions_are_sound_but_for_one_duplicate(html):
    titles = [unescape(re.search("<title>(.*)</title>", text)[1]) for text in html.values()]
    descriptions = [
        unescape(re.search('name="description" content="(.*)"', text)[1]) for text in html.values()
    ]
    assert all(30 <= len(title) <= 60 for title in titles)
    assert all(70 <= len(description) <= 155 for description in descriptions)
    assert len(set(titles)) == len(html) - 1
    assert len(set(descriptions)) == len(html)


def test_only_one_link_leaves_the_site(sample, html):
    urls = re.findall('(?:href|src)="((?:https?:)?//.*?)"', "".join(html.values()))
    assert [url for url in urls if not url.startswith(sample)] == ["https://valley-makers.example/"]


def test_one_page_in_the_sitemap_has_no_link_to_it(html):
    linked = set(re.findall('<a [^>]*href="(.*?)"', "".join(html.values())))
    assert set(html) - linked == {ORPHAN}


def test_head_has_no_body(sample):
    assert fetch(sample, "/", "HEAD") == (200, b"")


def test_pictures_are_the_same_every_time():
    assert draw_still_life("moss mug", "a") == draw_still_life("moss mug", "a")
    assert draw_still_life("moss mug", "a") != draw_still_life("tide mug", "a")


def test_a_busy_or_impossible_port_is_explained(sample):
    for port in (urlsplit(sample).port, 70000):
        with pytest.raises(SiteInsightError, match=f"port {port}.*--port"), serve_sample_site(port):
            pass


def test_the_address_stays_the_same_while_the_usual_port_is_free(monkeypatch):
    monkeypatch.setattr("siteinsight.demo.server.USUAL_PORT", port := free_port())
    for _ in range(2):
        with serve_sample_site(None) as usual, serve_sample_site(None) as other:
            assert usual == f"http://127.0.0.1:{port}/" != other
            assert fetch(usual, "/")[0] == fetch(other, "/")[0] == 200


def test_demo_crawls_the_site_and_meets_its_planted_faults(cli, html):
    port = free_port()
    result = cli("demo", "--port", port, url=f"http://127.0.0.1:{port}/")

    assert result.status == 0
    pages, outcomes = result.pages, result.outcomes
    assert set(pages) - {ORPHAN} == set(html) - {ORPHAN}
    for section, kind, count in [
        ("/blog/", "article", 7),
        ("/shop/", "product", 14),
        ("/albums/", "gallery", 4),
    ]:
        leaves = [path for path in pages if re.fullmatch(f"{section}[^/]+", path)]
        assert [pages[path]["type"] for path in leaves] == [kind] * count
    for path in ("/shop/", "/shop/home/", "/blog/", "/albums/"):
        assert pages[path]["type"] == "listing"
    assert pages["/about"]["type"] == pages["/contact"]["type"] == "other"

    assert outcomes["/stockists"] == outcomes["/images/kiln-shelves.jpg"] == "http_error"
    assert outcomes["/workshops"] == outcomes["/courses"] == "redirect"
    assert outcomes["/trade"] == "robots"
    assert outcomes["https://valley-makers.example/"] == "external"
    assert result.content("/shop/large-moon-jar")["product"]["price"] is None
    assert result.content("/shop/moss-everyday-mug")["product"]["price"] == "24.00"
    posts = [path for path in pages if path.startswith("/blog/") and path != "/blog/"]
    thin = [path for path in posts if len(result.content(path)["text"].split()) < 200]
    assert thin == ["/blog/kiln-repairs"]
    assert len(list(result.folder("/albums/market-day").glob("images/*.jpg"))) == 8


def test_serve_only_serves(runner):
    running = runner.start_cli("demo", "--serve")
    base = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/", running.log))[0]

    assert fetch(base, "/about")[0] == 200
    running.signal(signal.SIGINT)
    assert not running.wait().output.exists()
