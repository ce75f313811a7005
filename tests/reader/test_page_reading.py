import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteinsight.reader import PageTooComplex, is_html, may_be_html, read_document, read_page

URL = "http://site.test/dir/page"
DIR = "http://site.test/dir/"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю"


def read(html, **options):
    return read_document(URL, html.encode(), **options)


@pytest.mark.parametrize(
    ("prefix", "encoding", "header"),
    [
        ("", "utf-8", None),
        ("", "utf-16", "text/html; charset=latin-1"),
        ("<meta charset=utf-8>", "koi8-r", "text/html; charset=koi8-r"),
        ("<meta charset=koi8-r>", "koi8-r", "text/html"),
        ("", "cp1251", None),
    ],
)
def test_charsets(prefix, encoding, header):
    assert read_page(URL, f"{prefix}<p>{RUSSIAN}".encode(encoding), header).text == RUSSIAN


def test_query_is_in_the_page_encoding():
    item = read_page(URL, b'<a href="/\xe9?q=\xe9&#1078;">x</a>', "text/html; charset=latin1")
    assert item.links[0]["url"] == "http://site.test/%C3%A9?q=%E9%26%231078%3B"


def test_text_of_broken_markup():
    item = read(
        "<title> A\n title</title><nav><a href=/>Home</a></nav><h1>Head</h1><p>one <b>t</b>wo<br>3"
        "<p>four<script>x()</script><table><td>a<td>b</table></html><div>late</div><footer>f"
    ).item
    assert item.title == "A title"
    assert item.text == "Head\none two\n3\nfour\na b\nlate"
    assert item.headings == [{"level": 1, "text": "Head"}]
    assert item.paragraphs[0] == "one two 3"


def test_links():
    reading = read(
        '<a href=" a\n b#f" rel="NoFollow">x<br>y</a><a href="..\\up"><img alt=Up></a>'
        '<a href="http://[bad">bad</a><!-- <a href=c> --><template><a href=t></a></template>'
        '<map><area href=//www.site.test alt=Map></map><iframe src="//site.test:81/"></iframe>'
        '<a href="mailto:a@site.test" aria-label=Mail></a><a href=../up></a><base href="/b/c/">'
    )
    assert [tuple(link.values()) for link in reading.item.links] == [
        ("http://site.test/b/c/a%20b#f", "x y", "nofollow", True),
        ("http://site.test/b/up", "Up", None, True),
        ("http://www.site.test/", "Map", None, True),
        ("http://site.test:81/", None, None, False),
        ("mailto:a@site.test", "Mail", None, False),
        ("http://site.test/b/up", None, None, True),
    ]
    assert reading.invalid_urls == ["http://[bad"]
    assert read("<frameset><frame src=f></frameset>").item.links[0]["url"] == DIR + "f"


@pytest.mark.parametrize(
    ("rel", "expected"), [("x\tCANONICAL", [DIR + "c"]), ("canonical\xa0", []), ("canonicals", [])]
)
def test_only_ascii_spaces_part_a_links_relations(rel, expected):
    reading = read(f"<link rel='{rel}' href=c>")
    assert reading.canonicals == expected
    assert reading.item.canonical == next(iter(expected), None)


@pytest.mark.parametrize(("space", "count"), [(" ", 1), ("\n", 1), ("\xa0", 0), ("\u2003", 0)])
def test_the_same_spaces_part_the_relations_of_assets_and_pages(space, count):
    reading = read(f"<link rel='x{space}stylesheet' href=s><link rel='x{space}next' href=n>")
    assert sum(map(len, reading.item.assets.values())) == count
    assert len(reading.head_links) == count


def test_metadata_and_assets():
    item = read(
        "<html lang=de><meta name=ROBOTS content=None><meta name=siteinsight content=noarchive>"
        "<meta name=otherbot content=nosnippet><link rel=canonical href=c>"
        "<link rel=Stylesheet href=s.css><link rel='shortcut icon' href=i.ico>"
        "<style>@font-face{src:url('f.woff2')}</style><script src=j.js></script>"
        "<video><source src=v.mp4></video><svg><title>icon</title></svg>"
    ).item
    assert item.robots == ["noindex", "nofollow", "noarchive"]
    assert (item.canonical, item.language, item.title) == (DIR + "c", "de", None)
    names = ("s.css", "j.js", "f.woff2", "v.mp4", "i.ico")
    assert list(item.assets.values()) == [[DIR + name] for name in names]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='next'\">", DIR + "next"),
        ("<meta http-equiv=refresh content='1,next'>", DIR + "next"),
        ("<meta http-equiv=refresh content='5;url=next'>", None),
        ("<meta http-equiv=refresh content='0'>", None),
        ("<meta http-equiv=refresh content='0;url=page?utm_source=x'>", None),
        ("<meta http-equiv=refresh content='0;url=file:///x'>", None),
        ("<noscript><img src=p><meta http-equiv=refresh content='0;url=n'></noscript>", None),
    ],
)
def test_refresh(html, expected):
    assert read(html).refresh_url == expected


def test_script_shell():
    shell = "<div id=app></div><noscript>Enable scripts</noscript><script src=a.js></script>"
    assert read(shell).is_script_shell
    assert not read(shell + "<p>word " * 50).is_script_shell
    assert not read("<p>Short").is_script_shell
    menu = '<script src="/a.js"></script><nav><a href="/a">A</a><a href="/b">B</a></nav>'
    assert read(f'{menu}<div id="app"></div>').is_script_shell
    assert not read(f'{menu}<div id="app"><img src="/a.png"></div>').is_script_shell


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<img src=blank.gif data-src=a.jpg>", ["a.jpg"]),
        ("<img src=s.jpg srcset='w_1,h_1/a.jpg 100w,w_9,h_9/a.jpg 900w'>", ["w_9,h_9/a.jpg"]),
        ("<img srcset='a.jpg, b.jpg 2x'>", ["b.jpg"]),
        ("<picture><source srcset='b.webp 2x'><img src=a.jpg></picture>", ["b.webp"]),
        ("<img src=blank.gif><noscript><img src=a.jpg></noscript>", ["a.jpg"]),
        ("<img data-src=a.jpg><noscript><img src=small.jpg></noscript>", ["a.jpg"]),
        ("<img src=logo.png><noscript><img src=a.jpg></noscript>", ["logo.png", "a.jpg"]),
        ("<a href=big.jpg><span><img src=t.jpg></span></a>", ["big.jpg"]),
        ("<a href=big.jpg><img src=t.jpg><img src=zoom.png></a>", ["big.jpg", "zoom.png"]),
        ("<a href=page.html><img src=t.jpg></a><img src=t.jpg>", ["t.jpg"]),
        ("<img src=''><img src='data:image/gif,x'><img src='file:///x.png'><img>", []),
    ],
)
def test_images(html, expected):
    assert [image["url"] for image in read(html).item.images] == [DIR + n for n in expected]


def test_alt_thumbnails_and_invalid_images():
    reading = read("<img src=a><img src=b alt><a href=f.png><img src=t alt=T></a><img src=//[>")
    assert [image["alt"] for image in reading.item.images] == [None, "", "T"]
    assert reading.thumbnails == {DIR + "f.png": DIR + "t"}
    assert reading.invalid_urls == ["//["]


def json_ld(source):
    return f"<script type=application/ld+json>{source}</script>"


def test_product_from_json_ld_or_microdata():
    offer = {"price": 1299.5, "priceCurrency": "EUR", "availability": "http://schema.org/InStock"}
    product = {"@type": "Product", "name": "Lamp", "brand": {"name": "B"}, "offers": [offer]}
    microdata = (
        "<div itemscope itemtype=https://schema.org/Product><h1 itemprop=name>Lamp</h1>"
        "<i itemprop=brand>B</i><p itemprop=offers itemscope><b itemprop=price>1.299,5 €</b>"
        "<meta itemprop=priceCurrency content=EUR><link itemprop=availability href=/InStock>"
    )
    for html in (json_ld(json.dumps({"@graph": [product]})), microdata):
        assert list(read(html).item.product.values()) == [
            *("Lamp", "1299.5", "EUR", None, "B", "InStock", [])
        ]


def test_article_and_restricted_types():
    post = {"@type": "BlogPosting", "author": {"@id": "#a"}, "datePublished": "2024-05-01"}
    html = json_ld(json.dumps([post, {"@id": "#a", "name": "Staff"}]))
    assert read(html).item.article == {"author": "Staff", "published": "2024-05-01"}
    item = read(html, page_types=("product", "gallery")).item
    assert item.type in ("product", "gallery")
    assert item.evidence


@pytest.mark.parametrize("depth", [500, 100_000])
def test_deep_json_ld_is_harmless(depth):
    name = "[" * depth + "]" * depth
    assert read(json_ld(f'{{"@type":"Product","name":{name}}}') + "<p>ok").item.text == "ok"


@pytest.mark.parametrize(
    "unit",
    [
        *("<div>", "<div/>", "<b>", "<x-y>", "<ul><li>", "<dd><li>", "<table><td>", "<optgroup>"),
        *("<div><!--</div>-->", "<span><div></span></div>", "<p><b id={}>", "<a href={}>x</a>"),
    ],
)
def test_pages_that_would_stall_are_refused(unit):
    with pytest.raises(PageTooComplex):
        read("".join(unit.format(n) for n in range(100_001)))


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        ("", "<p><font size=2>x"),
        ("<ul>", "<li><span><a href=a>x"),
        ("<table>", "<tr><td><b>x<td><p>y"),
        ("<dl>", "<dt>x<dd>y"),
        ("<select>", "<option>x"),
        ("<svg>", "<path d='M0'/>"),
    ],
)
def test_omitted_end_tags_are_not_nesting(start, unit):
    assert read("<title>T</title>" + start + unit * 6_000).item.title == "T"


FRAGMENTS = st.sampled_from(
    [
        *(b"<a href='", b"<img srcset='", b"'>", b"<title>", b"<p>", b"<h1>", b"<noscript>", b"\0"),
        *(b"&#0;", b"&#xD800;", b"\xed\xa0\x80", b"<base href='", b"//", b"<svg>", b"<frameset>"),
        *(b"<meta charset=iso-2022-kr>", b"<nav>", b"<main>", b"<table>", b"<meta charset=gbk>"),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(FRAGMENTS | st.binary(max_size=6), max_size=25).map(b"".join))
def test_any_bytes_give_storable_text(body):
    reading = dataclasses.replace(read_document(URL, body), profile=None, sketch=None)
    stored = json.dumps(dataclasses.asdict(reading), ensure_ascii=False)
    assert b"\\u0000" not in stored.encode()


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("Text/HTML; charset=x", b"plain words", True),
        ("application/xhtml+xml", b"<html/>", True),
        ("text/html", b"%PDF-1.7", False),
        ("text/html", b"\x89PNG\r\n", False),
        ("text/plain", b"<html>", False),
        (None, b"\xef\xbb\xbf\n<!DOCTYPE html>", True),
        ("*/*", "<html>".encode("utf-16"), True),
        (None, b"<?xml version='1.0'?><rss>", False),
    ],
)
def test_is_html(content_type, body, expected):
    assert is_html(content_type, body) is expected
    assert may_be_html(content_type) is (content_type != "text/plain")
