"""Validators, the headers of a 304, and all that one could hide."""

import os
import time
from email.utils import formatdate

import pytest

from siteinsight.crawl.recrawl.answers import Answer
from siteinsight.crawl.recrawl.validators import conditions, updated
from tests.harness import Reply, page, png, redirect
from tests.harness.members_site import LOGIN, MembersSite, assert_no_secret
from tests.harness.programs import require_module, require_program
from tests.harness.validating_site import ValidatingSite, everything, unchanged
from tests.harness.web_servers import apache, nginx

pytestmark = pytest.mark.reads_inline
slow = pytest.mark.slow

NOON = 1_700_000_000
LONG = "<p>Long enough to be worth compressing.</p>" * 300


def date(seconds):
    return formatdate(NOON + seconds, usegmt=True)


def fields(headers):
    return {name: [value] for name, value in headers.items()}


def answer_with(headers, withheld=()):
    return Answer(1, fields(headers), list(withheld), "", "", "", 0, 0, NOON)


def findings(result, rule):
    return result.query("SELECT url FROM findings WHERE rule = ?", (rule,))


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Etag": 'W/"a"'}, {"If-None-Match": 'W/"a"'}),
        ({"Etag": '"a-gzip"'}, {"If-None-Match": '"a-gzip", "a"'}),
        ({"Etag": '"a"', "Cache-Control": "private, No-Store"}, {}),
        ({"Last-Modified": date(0), "Date": date(2)}, {"If-Modified-Since": date(0)}),
        ({"Last-Modified": date(-9)}, {"If-Modified-Since": date(-9)}),
        ({"Last-Modified": date(0), "Date": date(1)}, {}),
        ({"Last-Modified": date(99), "Date": date(0)}, {}),
        ({"Last-Modified": "yesterday"}, {}),
        ({"Last-Modified": date(0), "Date": date(0), "Etag": '"a"'}, {"If-None-Match": '"a"'}),
        ({"Last-Modified": date(0), "Date": date(0), "Etag": f'"{NOON:x}-1f"'}, {}),
    ],
)
def test_which_validators_are_sent(headers, expected):
    assert conditions(answer_with(headers), trusts_dates=True) == expected


@pytest.mark.parametrize(
    ("old", "news", "changes"),
    [
        ({"Etag": 'W/"a"'}, {"Etag": '"a"', "Link": "<a>"}, {"Link": "<a>"}),
        ({"Etag": '"a-gzip"'}, {"Etag": '"a"', "Content-Length": "0"}, {}),
        ({"Last-Modified": date(0)}, {"Etag": '"new"'}, {"Etag": '"new"'}),
        ({"Content-Type": "image/png"}, {"Content-Type": "text/html; charset=UTF-8"}, {}),
        ({"Content-Type": "text/html; charset=a"}, {"Content-Type": "text/html"}, {}),
        ({"Content-Type": "text/html; charset=a"}, {"Content-Type": "text/html; charset=b"}, None),
        ({"Etag": '"a"'}, {"Etag": '"b"'}, None),
        ({"Last-Modified": date(0)}, {"Last-Modified": date(-60)}, None),
        ({"X-Robots-Tag": "noindex"}, {}, None),
    ],
)
def test_how_a_304_updates_the_headers(old, news, changes):
    expected = None if changes is None else fields(old | changes)
    assert updated(answer_with(old), fields(news)) == expected


def test_headers_that_come_with_a_304_count(weekly):
    weekly.crawl()
    headers = {"X-Robots-Tag": "noindex", "Link": '</mug>; rel="canonical"', "X-Name": "Zoë"}
    weekly.routes["/about"] = Reply(weekly.routes["/about"], headers=headers)
    weekly.routes["/"] = Reply(weekly.routes["/"], headers={"Set-Cookie": "seen=1"})
    again = weekly.crawl_without_reading()

    assert weekly.in_full == []
    assert weekly.site.requests[weekly.site.paths.index("/mug")].headers["Cookie"] == "seen=1"
    about = again.pages["/about"]
    assert (about["noindex"], about["canonical"]) == (1, weekly.site.url("/mug"))
    weekly.assert_as_if_fresh(again)


def test_a_header_that_a_304_does_not_repeat_is_looked_for_in_the_full_answer(weekly):
    weekly.shop.repeats = []
    home, about = weekly.routes["/"], weekly.routes["/about"]
    weekly.routes["/"] = Reply(home, headers={"Set-Cookie": "seen=1"})
    weekly.routes["/about"] = Reply(about, headers={"X-Robots-Tag": "noindex"})
    assert weekly.crawl().pages["/about"]["noindex"]
    weekly.routes["/about"] = about

    assert not weekly.crawl().pages["/about"]["noindex"]
    assert weekly.in_full == ["/", "/about"]


@slow
def test_a_server_that_has_begun_to_compress_is_no_longer_blamed(weekly):
    weekly.routes |= {"/": page("/mug", body=LONG), "/mug": page(title="Mug", body=LONG)}
    assert findings(weekly.crawl(), "uncompressed_page")
    assert findings(weekly.crawl(), "uncompressed_page")
    assert len(weekly.in_full) == 1

    weekly.shop.compresses = True
    assert not findings(weekly.crawl(), "uncompressed_page")
    again = weekly.crawl()
    assert len(weekly.in_full) == 1
    weekly.assert_as_if_fresh(again)


@slow
def test_a_quick_304_does_not_make_a_slow_page_quick(weekly):
    about = weekly.routes["/about"]
    weekly.routes["/about"] = Reply(about, delay=0.6)
    weekly.crawl(slow_ms=60_000)
    ((time_kept,),) = weekly.crawl(slow_ms=60_000).query(
        "SELECT response_time FROM downloads WHERE url LIKE '%/about'"
    )
    assert "/about" in weekly.spared
    assert time_kept >= 600

    weekly.routes["/about"] = about
    weekly.crawl(slow_ms=590)
    assert "/about" in weekly.in_full


def test_a_304_that_was_not_asked_for_is_asked_again(serve, crawl):
    def confused(request):
        return page() if request.headers["Cache-Control"] == "no-cache" else Reply(status=304)

    assert list(crawl(serve({"/": confused}).url()).pages) == ["/"]


def test_validators_belong_to_their_own_hop(weekly):
    weekly.shop.validators = ["date"]  # The same for all.
    weekly.routes |= {"/mug.png": redirect("/1.png"), "/1.png": png(1, 1), "/2.png": png(2, 2)}
    weekly.routes |= {"/logo.png": redirect("/3.png"), "/3.png": png(3, 3)}
    weekly.crawl()
    weekly.routes |= {"/mug.png": redirect("/2.png"), "/about": redirect("/new"), "/new": page()}
    again = weekly.crawl()

    assert weekly.in_full == ["/2.png", "/new"]
    assert [image["width"] for image in again.content("/mug")["images"]] == [3, 2]


@slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"user_agent": "A"}, {"user_agent": "B"}),
        ({}, {"user_agent": "B"}),
        ({"auth": "ann:one"}, {"auth": "bob:two"}),
        ({"headers": {"Accept-Language": "de"}}, {"headers": {"Accept-Language": "fr"}}),
        ({"headers": {"Cookie": "plan=free"}}, {"headers": {"Cookie": "plan=paid"}}),
    ],
)
def test_another_visitor_sends_no_validators(weekly, before, after):
    weekly.crawl(**before)
    again = weekly.crawl(**after)
    assert weekly.spared == []
    assert "/mug" in unchanged(again)
    weekly.crawl(**after)
    assert weekly.in_full == []


def test_vary_no_store_and_cookies(weekly):
    def with_headers(path, headers):
        weekly.routes[path] = Reply(weekly.routes[path], headers=headers)

    with_headers("/about", {"Vary": "Accept-Encoding, Cookie"})
    with_headers("/index.html", {"Vary": "User-Agent"})
    weekly.routes["/a.js"].headers["Vary"] = "*"
    weekly.routes["/a.css"].headers["Cache-Control"] = "no-store"
    with_headers("/", {"Set-Cookie": "currency=EUR"})
    weekly.crawl()
    weekly.routes["/"].headers["Set-Cookie"] = "currency=USD"
    weekly.crawl()

    assert weekly.in_full == ["/a.css", "/a.js", "/about"]
    mug = weekly.site.requests[weekly.site.paths.index("/mug")].headers
    assert ("If-None-Match" in mug, "If-Modified-Since" in mug) == (True, False)


@slow
def test_a_page_with_masked_secrets_is_fetched_whole(serve, crawl):
    members = MembersSite(pages=2)
    members.extra["/plain"] = page("/account/abmelden", title="No secret")
    routes = dict.fromkeys(["/", "/p0", "/p1", "/p0.png", "/plain", "/door"], members)
    site = serve(shop := ValidatingSite(routes, ["etag"]))
    assert crawl(site.url(), login=LOGIN).status == 0
    again = crawl(site.url(), login=LOGIN)

    assert (again.status, shop.sent(304)) == (0, ["/p0.png", "/plain"])
    assert_no_secret(again)


@slow
def test_a_rendered_page_is_always_rendered(serve, crawl):
    require_module("playwright")
    require_program("chromium")
    script = "<script>fetch('/title').then(r => r.text()).then(t => document.title = t)</script>"
    routes = {"/": page(body=script), "/title": Reply("Monday", content_type="text/plain")}
    site = serve(shop := ValidatingSite(routes))
    assert crawl(site.url(), render=True).pages["/"]["title"] == "Monday"
    routes["/title"].body = "Friday"

    assert crawl(site.url(), render=True).pages["/"]["title"] == "Friday"
    assert shop.sent(304) == ["/"]


def test_through_a_proxy(weekly, proxy):
    expected = everything(weekly.crawl(proxy_url=proxy.url))
    assert everything(weekly.crawl(proxy_url=proxy.url)) == expected
    assert weekly.in_full == []


@slow
@pytest.mark.parametrize(
    ("server", "rules"),
    [
        (nginx, "gzip on; gzip_vary on;"),
        (
            apache,
            "\n".join(
                [
                    "LoadModule deflate_module /usr/lib/apache2/modules/mod_deflate.so",
                    "SetOutputFilter DEFLATE",
                ]
            ),
        ),
    ],
)
def test_real_servers_that_compress(crawl, tmp_path_factory, server, rules):
    root = tmp_path_factory.mktemp("public")
    for name, html in {
        "index": page("/a.html", "/b.html"),
        "a": page(),
        "b": page(body=LONG),
    }.items():
        (root / f"{name}.html").write_text(html)
        os.utime(root / f"{name}.html", (time.time() - 60,) * 2)
    with server(rules, root) as origin:
        expected = everything(crawl(origin))
        # In place of the same length and time, so that only a 304 can give the old title.
        before = (root / "a.html").stat()
        (root / "a.html").write_text(page(title="A fake"))
        os.utime(root / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
        again = everything(crawl(origin))

    for found in (expected, again):  # Apache counts a connection's requests there.
        found["headers"] = [row for row in found["headers"] if row[1] != "keep-alive"]
        found["kept"] = {key: body for key, (_, body) in found["kept"].items()}
    assert again == expected
