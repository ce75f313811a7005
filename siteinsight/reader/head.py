"""What a page's `<head>` holds as a browser builds it, which is all that a search engine obeys."""

import re
from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from siteinsight.items import Flaw
from siteinsight.reader.directives import ignored_canonical
from siteinsight.reader.document import Document, attribute, relations_of
from siteinsight.reader.elements import Elements

_MAX_ALTERNATES = 1_000
_CANONICAL, _HREFLANG = "canonical link", "hreflang links"
_TITLE, _DESCRIPTION = "title", "description"
# React sends these late, in the body, and a search engine finds them once it has rendered.
_STREAMED = (_TITLE, _DESCRIPTION)
_REACT_STREAM = re.compile(r"self\.__next_f|<!--\$\??-->")

_Tags = dict[str, list[LexborNode]]


class Head(NamedTuple):
    canonicals: list[str]
    # URL and language of each hreflang link.
    alternates: list[tuple[str, str]]
    flaws: list[Flaw]


def read_head(document: Document) -> Head:
    declared = in_head = _tags(document.elements)
    flaws = []
    if not all(_parent(node) == "head" for nodes in declared.values() for node in nodes):
        # The first tree is built without scripts, and there `<noscript><img>` ends the head.
        opening = document.parse_up_to_body()
        in_head = _tags(Elements(opening.head))
        if document.mentions(_REACT_STREAM):
            declared = {name: declared[name] for name in declared if name not in _STREAMED}
        if lost := sorted(declared.keys() - in_head.keys()):
            flaws.append(Flaw("broken_head", _where_lost(lost, opening)))
    # One that lies deeper is nearly always an icon's, which a slip has left outside its <svg>.
    if (titles := sum(_parent(node) in ("head", "body") for node in declared.get(_TITLE, ()))) > 1:
        flaws.append(Flaw("multiple_titles", f"has {titles} <title> elements"))
    if "viewport" not in document.metas:
        flaws.append(Flaw("missing_viewport", 'has no <meta name="viewport">'))
    canonicals = []
    for node in in_head.get(_CANONICAL, ()):
        if flaw := ignored_canonical(node.attributes):
            flaws.append(flaw)
        else:
            canonicals.append(document.resolve(_href(node)))
    alternates = [
        (url, attribute(node, "hreflang").strip().lower())
        for node in in_head.get(_HREFLANG, [])[:_MAX_ALTERNATES]
        if (url := document.resolve_resource(_href(node)))
    ]
    return Head(list(filter(None, canonicals)), alternates, flaws)


def _tags(elements: Elements) -> _Tags:
    tags = defaultdict(list)
    for node in elements.tagged("title", "link", "meta"):
        if name := _name_of(node):
            tags[name].append(node)
    return dict(tags)


def _name_of(node: LexborNode) -> str | None:
    if node.tag == "title":
        return _TITLE if node.css_matches("title:not(svg *)") else None
    if node.tag == "meta":
        is_description = (node.attrs.get("name") or "").lower() == "description"
        return _DESCRIPTION if is_description and attribute(node, "content").strip() else None
    relations = relations_of(node)
    is_translation = "alternate" in relations and "hreflang" in node.attrs
    if not (is_translation or "canonical" in relations) or not _href(node):
        return None
    if "canonical" in relations:
        return _CANONICAL
    # A feed may carry hreflang too.
    return _HREFLANG if "html" in (attribute(node, "type") or "html") else None


def _href(node: LexborNode) -> str:
    return attribute(node, "href").strip()


def _parent(node: LexborNode) -> str | None:
    return node.parent.tag if node.parent else None


def _where_lost(lost: list[str], opening: LexborHTMLParser) -> str:
    """`opening` ends where the source opens its body, so its own body is what the head lost."""
    cut_off = sorted(_tags(Elements(opening.body)).keys() & lost)
    if not cut_off or opening.body is None:
        verb = "stands" if len(lost) == 1 and lost != [_HREFLANG] else "stand"
        return f"the {_listed(lost)} {verb} in <body>, not in <head>"
    first = opening.body.first_child
    cause = f"<{first.tag}>" if first and first.is_element_node else "stray text"
    return f"{cause} ends <head> early, above the {_listed(cut_off)}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
