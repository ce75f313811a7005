"""Markup whose cost grows faster than its size is refused; its harmless look-alikes are read."""

import pytest

from siteinsight.reader import PageTooComplex, read_page


def numbered(unit, times):
    return "".join(unit.format(n) for n in range(times))


def read(html):
    return read_page("http://site.test/", f"<title>T</title>{html}".encode())


COSTLY = {
    **{f"nested {name}": f"<{name}>x" * 20_000 for name in ("b", "span", "svg", "table><td")},
    "attributes": f"<p{numbered(' a{}=1', 300_000)}>",
    "attributes after a quoted bracket": f"<p x='>'{numbered('/a{}', 50_000)}>",
    "attributes on many tags": f"<p{numbered(' a{}', 5_000)}>" * 50,
    "attributes merged into the body": numbered("<body a{0} b{0} c{0}>", 20_000),
    "attributes copied into each block": f"<p><b{numbered(' a{}', 5_000)}>" + "<p>x" * 5_000,
    "attributes in an SVG script": f"<svg><script><g{numbered(' a{}', 50_000)}></script></svg>",
    "attributes after a quote in a script": f"<script><a b='</script><p{numbered(' a{}', 50_000)}>",
    "formatting copied into each block": f"<p>{numbered('<b id={}>', 2_000)}" + "<p>x" * 2_000,
    "links in SVG": "<svg>" + "<a href=x>x" * 20_000,
    "links around a long text": "<a href=x><object>" * 900 + "x" * 1_000_000,
    "nesting in an SVG style": "<svg><style>" + "<g>" * 20_000,
    "nesting after a quoted comment": "<p x='><!--'>" + "<div>" * 20_000,
    "nesting after a comment in raw text": "<textarea><!--</textarea>" + "<div>" * 20_000,
}
HARMLESS = {
    "unclosed links": "<a href=x>x" * 6_000,
    "unclosed links after an unclosed SVG": "<svg><p>" + "<a href=x>x" * 6_000,
    "a long attribute": f"<svg><path d='{numbered(' L{0} {0}', 50_000)}'/></svg>",
    "markup in an attribute": f"<p data-template='{'<div a b>' * 20_000}'>",
    "markup in a script": f"<script>'{'<div a b>' * 20_000}'</script>",
}


@pytest.mark.parametrize("name", COSTLY)
def test_costly_markup_is_refused(name):
    with pytest.raises(PageTooComplex):
        read(COSTLY[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_markup_is_read(name):
    assert read(HARMLESS[name]).title == "T"
