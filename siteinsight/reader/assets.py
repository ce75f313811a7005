"""The files other than pictures that a page loads."""

import re
from collections.abc import Iterable

from siteinsight.items import Assets
from siteinsight.reader.document import Document, attribute

_CSS_IMPORT = re.compile(r"""@(?i:import\s*+(?:url\(\s*+)?)["']?([^"'()\s;]+)""")
_FONT_FACE = re.compile(r"@(?i:font-face)[^}]*")
_CSS_URL = re.compile(r"""url\(\s*+["']?([^"'()\s]+)""", re.IGNORECASE)
_FONT_FILE = re.compile(r"\.(?:woff2?|[ot]tf|eot)(?:[?#]|$)", re.IGNORECASE)
_RELATION_KINDS = {"stylesheet": "style", "modulepreload": "script"}


def read_assets(document: Document) -> Assets:
    references: dict[str, list[str]] = {
        kind: [] for kind in ("style", "script", "font", "media", "icon")
    }
    selector = (
        ":is(link[href], style, script[src], video[src], audio[src], source[src], track[src],"
        " embed[src], object[data])"
    )
    for node in document.tree.css(selector):
        if node.tag == "link":
            kind = _link_kind(attribute(node, "rel").lower(), attribute(node, "as").lower())
            if kind in references:
                references[kind].append(attribute(node, "href"))
        elif node.tag == "style":
            css = node.text()
            references["style"] += _CSS_IMPORT.findall(css)
            font_faces = "".join(_FONT_FACE.findall(css))
            references["font"] += filter(_FONT_FILE.search, _CSS_URL.findall(font_faces))
        else:
            kind = "script" if node.tag == "script" else "media"
            references[kind].append(attribute(node, "data" if node.tag == "object" else "src"))
    return Assets(
        stylesheets=_distinct_urls(document, references["style"]),
        scripts=_distinct_urls(document, references["script"]),
        fonts=_distinct_urls(document, references["font"]),
        media=_distinct_urls(document, references["media"]),
        icons=_distinct_urls(document, references["icon"]),
    )


def _link_kind(rel: str, destination: str) -> str:
    for relation in rel.split():
        if relation in _RELATION_KINDS:
            return _RELATION_KINDS[relation]
        if "icon" in relation:
            return "icon"
        if relation == "preload":
            return "media" if destination in ("audio", "video") else destination
    return ""


def _distinct_urls(document: Document, references: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(document.resolve_resource, references))))
