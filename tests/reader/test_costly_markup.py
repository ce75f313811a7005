"""Markup whose cost grows faster than its size is refused; its harmless look-alikes are read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from siteinsight.reader import PageTooComplex, read_page
from siteinsight.reader.worst_case import worst_case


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
    "attributes that hold brackets": "<p" + numbered(' a{}=">"', 50_000) + ">",
    "attributes with spaced brackets": "<p" + numbered(" a{} = '>'", 50_000) + ">",
    "formatting that is closed too late": f"<p>{numbered('<b id={}>', 2_000)}"
    + "<p>x</p>" * 2_000
    + "</b>" * 2_000,
    "nesting that is closed at last": "<div>" * 20_000 + "</div>" * 20_000,
    "end tags in attributes": "<div title='</div>'>" * 20_000,
    "end tags of another name": "<div></divx>" * 20_000,
    "end tags of another long name": "<custom-one></custom-two>" * 20_000,
    "end tags in scripts": "<div><script></div></script>" * 20_000,
    "links in SVG": "<svg>" + "<a href=x>x" * 20_000,
    "void elements in SVG": "<svg>" + "<input>" * 20_000,
    "void elements in MathML": "<math>" + "<link>" * 20_000,
    "links around a long text": "<a href=x><object>" * 900 + "x" * 1_000_000,
    "nesting in an SVG style": "<svg><style>" + "<g>" * 20_000,
    "nesting after a quoted comment": "<p x='><!--'>" + "<div>" * 20_000,
    "nesting after a comment in raw text": "<textarea><!--</textarea>" + "<div>" * 20_000,
}
HARMLESS = {
    "unclosed links": "<a href=x>x" * 6_000,
    "unclosed links after an unclosed SVG": "<svg><p>" + "<a href=x>x" * 6_000,
    "void elements": "<svg></svg>" + "<input>" * 6_000,
    "void elements after an unclosed SVG": "<svg><p>" + "<input>" * 6_000,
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


PIECES = [
    *("<div>", "</div>", "<DIV >", "<span>", "</span>", "<span></span>", "<div>x</div>", "<div/>"),
    *("<!--", "-->", "<xmp>", "</xmp>", "<div a='", '<div a = "', "'", '"', ">", "<", "</", " b c"),
    *("<svg>", "</svg>", "<wbr>"),
]


def depth_of(node):
    return 1 + max(map(depth_of, (n for n in node.iter() if n.is_element_node)), default=0)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=5, max_size=30).map("".join))
def test_the_parser_never_does_worse_than_the_worst_case(html):
    html = f"x{html * 3}".encode()
    body, worst = LexborHTMLParser(html).body, worst_case(html)
    assert depth_of(body) - 1 <= worst.depth
    assert sum(len(node.attributes) ** 2 for node in body.traverse()) <= worst.attribute_comparisons


def test_closed_elements_do_not_add_up():
    row = "<li class='a '><a href=x><code><span>x</span></code><br></a></li>"
    assert worst_case(f"<ul>{row * 5_000}</ul>".encode()).depth == 5
