"""What a page declares about itself: title, canonical URL, language, robots rules, refresh."""

import re

from selectolax.lexbor import LexborHTMLParser

from siteinsight.reader.document import Document, attribute
from siteinsight.reader.text import clean_text, text_of
from siteinsight.urls import url_key

_PROMPT_SECONDS = 1
_MAX_ALTERNATES = 1_000
_REFRESH = re.compile(
    r"\s*(\d+\.?\d*|\.\d+)[\d.]*(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.I | re.S
)
_DIRECTIVE = re.compile(r"unavailable_after\s*:[^,]*|[\w-]+(?:\s*:\s*[\w-]+)?")
_SCRIPTS = 'script:is(:not([type]), [type=""], [type="module" i], [type*="javascript" i])'


def read_title(document: Document) -> str | None:
    node = document.tree.css_first("title:not(svg *)")
    return text_of(node) if node else None


def read_canonical(document: Document) -> str | None:
    node = document.tree.css_first('link[rel~="canonical" i][href]')
    href = attribute(node, "href").strip() if node else None
    return document.resolve(href) if href else None


def read_language(document: Document) -> str | None:
    root = document.tree.root
    declared = root and clean_text(attribute(root, "lang") or attribute(root, "xml:lang"))
    return declared or document.meta("content-language")


def read_robots(document: Document) -> list[str]:
    contents = document.metas.get("robots", []) + document.metas.get("siteinsight", [])
    directives: list[str] = []
    for directive in _DIRECTIVE.findall(",".join(contents).lower()):
        directives += ["noindex", "nofollow"] if directive == "none" else [directive]
    return list(dict.fromkeys(directives))


def has_scripts(document: Document) -> bool:
    return document.tree.css_first(_SCRIPTS) is not None


def read_refresh_url(document: Document) -> str | None:
    """Where a prompt refresh leads, if to another page."""
    if "refresh" not in document.metas:
        return None
    # An <img> in the head's <noscript> ends it early, and spills what follows out of it.
    has_noscript = document.tree.css_first("noscript") is not None
    target = _prompt_target(document.parse_without_noscript() if has_noscript else document.tree)
    url = document.resolve_resource(target)
    return url if url and url_key(url) != url_key(document.url) else None


def _prompt_target(tree: LexborHTMLParser) -> str | None:
    for node in tree.css('meta[http-equiv="refresh" i]'):
        if refresh := _REFRESH.match(attribute(node, "content")):
            seconds, target = refresh.groups()
            if target.startswith(("'", '"')):
                target = target[1:].partition(target[0])[0]
            return target if float(seconds) <= _PROMPT_SECONDS else None
    return None


def read_alternates(document: Document) -> list[tuple[str, str]]:
    nodes = document.tree.css('link[rel~="alternate" i][hreflang][href]')[:_MAX_ALTERNATES]
    return [
        (url, attribute(node, "hreflang").strip().lower())
        for node in nodes
        # A feed may carry hreflang too.
        if "html" in (attribute(node, "type") or "html")
        and (url := document.resolve_resource(attribute(node, "href")))
    ]
