"""Resolving URLs, and their identity."""

import json
import re

import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from siteinsight.urls import is_web_url, origin_of, resolve, twins_of, url_key
from tests.harness import PROJECT_ROOT

SITE = "http://site.test"
STANDARD_CASES = PROJECT_ROOT.parent / "shared" / "standards" / "urltestdata.json"
PIECES = [
    *"/?&=#;%.aA1~+ é\\",
    *("%2F", "%2f", "%7E", "%25", "%2e", "%41", "%34", "41", "..", "index.html"),
    *("utm_source=x", "gclid", ";jsessionid=1", "id=1"),
]
URLS = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda p: resolve(f"{SITE}/{''.join(p)}"))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@pytest.mark.skipif(not STANDARD_CASES.exists(), reason="the WHATWG cases are not in the project")
def test_resolution_agrees_with_the_whatwg_cases():
    def is_web_case(case):
        if not case.get("failure"):
            return is_web_url(case["href"])
        written = case["input"].strip().lower()
        return written.startswith("http") or is_web_url(case["base"] or "")

    def expected(case):
        if case.get("failure"):
            return None
        # Credentials are dropped on purpose: no link may put a password into the output.
        return re.sub(r"^(https?://)[^/]*@", r"\1", case["href"])

    entries = json.loads(STANDARD_CASES.read_bytes())
    cases = [case for case in entries if isinstance(case, dict) and is_web_case(case)]
    assert len(cases) > 400
    assert [case for case in cases if resolve(case["input"], case["base"]) != expected(case)] == []


@settings(seeded, max_examples=1500)
@given(
    st.lists(st.sampled_from([*PIECES, *":\t\0`", "//", "http:", "https://", "../"]), max_size=6),
    st.one_of(URLS, st.sampled_from(["HTTPS://Site.Test", f"{SITE}/a/..", "file:///a", "data:,a"])),
)
def test_the_short_cut_gives_what_the_parser_gives(pieces, base):
    reference = "".join(pieces)
    try:
        expected = join_url(base, reference)
    except ValueError:
        expected = None
    assert resolve(reference, base) == expected


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("HTTP://Site.Test:80/p#a", "/p"),
        ("http://ann:pw@site.test/@p?a@b", "/@p?a@b"),
        ("/%7euser/%41%2f%c3%a9", "/~user/A%2F%C3%A9"),
        ("/p?", "/p"),
        ("/p?utm_source=a&id=1&&fbclid=b", "/p?id=1"),
        ("/p;jsessionid=A1/q?PHPSESSID=1", "/p/q"),
        ("/p?sid=0123456789abcdef", "/p"),
    ],
)
def test_spellings_share_a_key(written, key):
    assert url_key(resolve(written, SITE)) == SITE + key


@pytest.mark.parametrize(
    "path",
    [
        "/A",
        "/a%2Fb",
        "/a//b",
        "/%2541",
        "/%",
        "/p?b=1&a=2",
        "/p?sid=7",
        "/p?q=utm_x",
        "/p?gclids=1",
    ],
)
def test_what_may_matter_to_a_server_is_kept(path):
    assert url_key(SITE + path) == SITE + path


@pytest.mark.parametrize("path", ["/%%341", "/%4%31", "/a/..;jsessionid=1/b", "/%4;jsessionid=1"])
def test_a_key_is_a_resolved_url_and_its_own_key(path):
    key = url_key(SITE + path)
    assert resolve(key) == url_key(key) == key


@seeded
@given(URLS)
def test_a_key_is_stable_and_stays_on_its_site(url):
    key = url_key(url)
    assert resolve(key) == url_key(key) == key
    assert origin_of(key) == SITE


@seeded
@given(URLS)
def test_tracking_and_fragments_never_change_a_key(url):
    address = url.partition("#")[0]
    tracked = f"{address}{'&' if '?' in address else '?'}utm_medium=mail#part"
    assert url_key(tracked) == url_key(url)


def test_twins_keep_their_query():
    twins = twins_of(f"{SITE}/a/index.html?p=/1")
    assert twins[:3] == [f"{SITE}/a{ending}?p=/1" for ending in ("/", "", "/index.html")]


@seeded
@given(URLS.map(url_key))
def test_a_url_is_among_its_twins_once_and_the_best_name_agrees(key):
    twins = twins_of(key)
    assert twins.count(key) == 1
    assert twins_of(twins[0]) == twins


@seeded
@given(st.text() | st.text("htps:/\\@[]%.\ud800\0 1a"))
def test_any_text_resolves_to_ascii_or_to_nothing(text):
    url = resolve(text, SITE)
    assert url is None or url.isascii()
