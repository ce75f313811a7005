"""What belongs to the site, and what the user is told when little or nothing does."""

import pytest

from tests.harness import Reply, page, redirect

pytestmark = pytest.mark.reads_inline

NAMES = ("site.test", "www.site.test", "blog.site.test", "a.b.site.test", "notsite.test")
HOSTS = dict.fromkeys((*NAMES, "else.test", "docs.else.test", "xn--bcher-kva.test"), "127.0.0.1")


def asked(site):
    """The URLs that a server was asked for, whatever name it went by."""
    return {
        f"{site.scheme}://{request.headers['Host']}{request.path}"
        for request in site.requests
        if request.path not in ("/robots.txt", "/sitemap.xml")
    }


def stored(result):
    return {url for (url,) in result.query("SELECT url FROM pages")}


def outcomes(result):
    return dict(result.query("SELECT url, outcome FROM urls"))


def test_start_urls_as_people_type_them(serve, crawl, trusting):
    plain, secure, shouted, unicode = (
        serve({"/": page("/a"), "/a": page()}, tls=tls) for tls in (False, True, False, False)
    )
    typed = [
        f" localhost:{plain.port}\n",
        f"site.test:{secure.port}",
        f"  HTTP://Else.Test:{shouted.port}/#top ",
        f"http://Bücher.test:{unicode.port}",
    ]
    result = crawl(None, start_url=typed, hosts=HOSTS, env=trusting)

    homes = [
        plain.url(host="localhost"),
        secure.url(host="site.test"),
        shouted.url(host="else.test"),
        unicode.url(host="xn--bcher-kva.test"),
    ]
    assert result.status == 0
    assert dict(result.query("SELECT url, depth FROM pages")) == {
        home + path: depth for home in homes for depth, path in enumerate(("", "a"))
    }
    assert "Found 0 broken URLs" in result.log


def test_the_scope_is_settled_where_each_start_url_lands(serve, crawl, trusting):
    secure = serve({"/": page("/a"), "/a": page()}, tls=True)
    upgrading = serve({"/": redirect(secure.url(host="www.site.test"), 301)})
    new = serve({})
    old = serve({"/": redirect(new.url("/hop", "else.test")), "/left": page()})
    new.routes.update(
        {
            "/hop": page(head='<meta http-equiv="refresh" content="0; url=/home">'),
            "/home": page("/b", old.url("/left", "notsite.test")),
            "/b": page(),
        }
    )
    starts = [upgrading.url(host="site.test"), old.url(host="notsite.test")]
    result = crawl(" ".join(starts), hosts=HOSTS, env=trusting)

    landings = [secure.url(host="www.site.test"), new.url("/home", "else.test")]
    assert dict(result.query("SELECT url, depth FROM pages")) == {
        landings[0]: 0,
        landings[1]: 0,
        secure.url("/a", "www.site.test"): 1,
        new.url("/b", "else.test"): 1,
    }
    assert outcomes(result)[old.url("/left", "notsite.test")] == "external"
    for start, landing in zip(starts, landings, strict=True):
        assert f"{start} leads to {landing}" in result.log
        assert f"{start} leads to {landing}" in result.text("report.txt")


@pytest.mark.parametrize("widened", [False, True])
def test_other_ports_and_subdomains_are_external_unless_asked_for(serve, crawl, widened):
    site, other_port = serve({"/x": page()}), serve({"/x": page()})
    own = {site.url("/x", "site.test"), site.url("/x", "www.site.test")}
    optional = {site.url("/x", "blog.site.test"), site.url("/x", "a.b.site.test")}
    optional |= {other_port.url("/x", "else.test"), other_port.url("/x", "docs.else.test")}
    foreign = {other_port.url("/x", "site.test"), other_port.url("/x", "blog.site.test")}
    foreign |= {site.url("/x", "notsite.test"), site.url("/x", "site.test.notsite.test")}
    disguised = f"http://site.test:{site.port}@notsite.test:{site.port}/x"
    site.routes["/deep/start"] = page(*own, *optional, *foreign, disguised)
    start = site.url("/deep/start", "site.test")
    options = {"subdomains": True, "allowed_domains": "Else.Test, unused.test"} if widened else {}
    result = crawl(start, hosts=HOSTS, **options)

    inside = own | optional if widened else own
    assert stored(result) == asked(site) | asked(other_port) == {start, *inside}
    external = {url for url, outcome in outcomes(result).items() if outcome == "external"}
    assert external == (optional | foreign) - inside
    links = result.content("/deep/start")["links"]
    assert {link["url"] for link in links if link["internal"]} == inside


def test_scope_and_robots_hold_at_every_hop(serve, crawl):
    outside = serve(lambda request: page())
    site = serve({})
    site.routes.update(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /no", content_type="text/plain"),
            "/sitemap.xml": Reply(
                f"<urlset><url><loc>{site.url('/listed')}</loc></url>"
                f"<url><loc>{outside.url('/0')}</loc></url></urlset>",
                content_type="application/xml",
            ),
            "/": page("/out", "/twice", "/refresh", "/in", "/in-refresh", images=["/i.png"]),
            "/out": redirect(outside.url("/1"), 301),
            "/twice": redirect("/again", 307),
            "/again": redirect(f"//127.0.0.1:{outside.port}/2", 308),
            "/refresh": page(head=f'<meta http-equiv=refresh content="0;{outside.url("/3")}">'),
            "/listed": redirect(outside.url("/4"), 303),
            "/in": redirect("/no/1"),
            "/in-refresh": page(head='<meta http-equiv=refresh content="0;url=/no/2">'),
            "/i.png": redirect("/no/3.png"),
        }
    )
    result = crawl(site.url())

    assert outside.paths == []
    assert not [path for path in site.paths if path.startswith("/no")]
    assert [result.outcomes[outside.url(f"/{n}")] for n in range(5)] == ["external"] * 5
    assert [result.outcomes[path] for path in ("/no/1", "/no/2", "/i.png")] == ["robots"] * 3
    assert set(result.pages) == {"/"}


def assert_failed(result, *said):
    assert result.status == 1
    for words in said:
        assert words in result.log.splitlines()[-1]


def test_a_host_that_does_not_resolve(crawl):
    assert_failed(crawl("nowhere.test"), "does not resolve", "check its spelling")


@pytest.mark.slow
def test_a_host_that_refuses(serve, crawl):
    site = serve({})
    site.stop()
    assert_failed(crawl(f"localhost:{site.port}"), "refused", "server is running")


def test_a_bad_certificate_is_refused_until_verification_is_off(serve, crawl):
    site = serve({"/": page()}, tls=True)
    assert_failed(crawl(site.url()), "certificate", "verify_certificates=false")
    assert site.paths == []
    assert set(crawl(site.url(), verify_certificates=False).pages) == {"/"}


def test_a_certificate_for_another_name(serve, crawl, trusting):
    site = serve({"/": page()}, tls=True)
    result = crawl(f"else.test:{site.port}", hosts=HOSTS, env=trusting)
    assert_failed(result, "certificate", "verify_certificates=false")
    assert site.paths == []


def test_robots_forbids_the_page_where_the_start_url_lands(serve, crawl):
    rules = Reply("User-agent: *\nDisallow: /home", content_type="text/plain")
    site = serve({"/robots.txt": rules, "/": redirect("/home"), "/home": page()})
    assert_failed(crawl(site.url()), "robots.txt forbids it", "allow the user agent SiteInsight")
    assert site.paths == ["/robots.txt", "/"]


def test_a_lone_page_is_explained_and_the_named_option_helps(serve, crawl):
    site = serve(
        {
            "/": page(body='<a rel="external NoFollow" href="/a">a</a>'),
            "/a": page("/b", head='<meta name="ROBOTS" content="none">'),
            "/b": Reply(page("/c"), headers={"X-Robots-Tag": "nofollow"}),
            "/c": page(),
        }
    )
    result = crawl(site.url())
    assert (result.status, result.outcomes) == (0, {"/": "page", "/a": "nofollow"})
    assert "follow_nofollow=true" in result.log

    result = crawl(site.url(), follow_nofollow=True)
    assert set(result.pages) == {"/", "/a", "/b", "/c"}
    assert "Only one page" not in result.log


def test_a_lone_page_made_by_script_is_explained(serve, crawl):
    site = serve({"/": '<!doctype html><div id="app"></div><script src="/app.js"></script>'})
    result = crawl(site.url())
    assert result.status == 0
    assert "Only one page was stored: its links are made by script" in result.log


def test_nofollow_is_a_whole_relation(serve, crawl):
    rels = {"/a": "ugc NOFOLLOW", "/b": "ugc,nofollow", "/c": "no-nofollow", "/d": "nofollowers"}
    links = "".join(f'<a href="{path}" rel="{rel}">It</a>' for path, rel in rels.items())
    site = serve({"/": page(body=links), **{path: page(title=path) for path in rels}})
    assert set(crawl(site.url()).pages) == {"/", "/c", "/d"}
