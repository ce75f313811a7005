"""What a page declares about itself: title, canonical URL, language, robots rules, refresh."""

from selectolax.lexbor import LexborNode

from siteinsight.reader.directives import directives_in
from siteinsight.reader.document import Document, attribute, relations_of
from siteinsight.reader.refresh import prompt_target
from siteinsight.reader.text import clean_text, text_of
from siteinsight.urls import url_key

_MAX_HEADING = 300
_SCRIPTS = 'script:is(:not([type]), [type=""], [type="module" i], [type*="javascript" i])'


def read_title(document: Document) -> str | None:
    node = document.tree.css_first("title:not(svg *)")
    return text_of(node) if node else None


def read_canonical(document: Document) -> str | None:
    for link in document.elements.tagged("link"):
        if "canonical" in relations_of(link) and "href" in link.attrs:
            href = attribute(link, "href").strip()
            return document.resolve(href) if href else None
    return None


def read_language(document: Document) -> str | None:
    root = document.tree.root
    declared = root and clean_text(attribute(root, "lang") or attribute(root, "xml:lang"))
    return declared or document.meta("content-language")


def read_robots(document: Document, robot: str) -> list[str]:
    """The directives for every robot, and for this one."""
    return directives_in(document.metas.get("robots", []) + document.metas.get(robot, []))


def has_scripts(document: Document) -> bool:
    return any(node.css_matches(_SCRIPTS) for node in document.elements.tagged("script"))


def read_refresh_url(document: Document) -> str | None:
    """Where a prompt refresh leads, if to another page."""
    if "refresh" not in document.metas:
        return None
    # An <img> in the head's <noscript> ends it early, and spills what follows out of it.
    has_noscript = document.tree.css_first("noscript") is not None
    tree = document.parse_without_noscript() if has_noscript else document.tree
    values = (attribute(node, "content") for node in tree.css('meta[http-equiv="refresh" i]'))
    url = document.resolve_resource(prompt_target(values))
    return url if url and url_key(url) != url_key(document.url) else None


def heading_text(heading: LexborNode) -> str | None:
    """A heading that is a logo has the picture's alt text."""
    alts = (clean_text(attribute(image, "alt")) for image in heading.css("img"))
    text = text_of(heading) or next(filter(None, alts), None)
    return text and text[:_MAX_HEADING]
