"""The files other than pictures that a page loads."""

import re
from collections.abc import Iterable
from functools import lru_cache

from siteinsight.items import Assets
from siteinsight.reader.css import Kind, css_references
from siteinsight.reader.document import Document, relations_of

_IMPORT_OR_FONT = re.compile("@(?i:import|font-face)")
_ADDRESS = re.compile(r"\((?:(?<=url\()|(?<=URL\()|(?<=image-set\())")
_LONGEST_REMEMBERED_STYLE = 200_000
_SOURCE_ATTRIBUTES = {
    **dict.fromkeys(("script", "video", "audio", "source", "track", "embed"), "src"),
    "object": "data",
}
_RELATION_KINDS = {"stylesheet": "stylesheet", "modulepreload": "script"}
_PRELOADED_KINDS = {
    "style": "stylesheet",
    "script": "script",
    "font": "font",
    "audio": "media",
    "video": "media",
}


def read_assets(document: Document, *, with_pictures: bool) -> tuple[Assets, list[str]]:
    """With `with_pictures`, also the references of posters and of the images in `<style>`."""
    references: dict[str, list[str | None]] = {
        kind: [] for kind in ("stylesheet", "script", "font", "media", "icon", "image")
    }
    for node in document.elements.tagged("link", "style", *_SOURCE_ATTRIBUTES):
        tag, get = node.tag or "", node.attributes.get
        if tag == "link":
            if kind := _link_kind(relations_of(node), (get("as") or "").lower()):
                references[kind].append(get("href"))
        elif tag == "style":
            if (get("type") or "").lower() in ("", "text/css"):
                css = node.text()
                read = _remembered_loads if len(css) <= _LONGEST_REMEMBERED_STYLE else _loads
                for reference, kind in read(css, with_pictures):
                    references[kind].append(reference)
        else:
            references["script" if tag == "script" else "media"].append(
                get(_SOURCE_ATTRIBUTES[tag])
            )
            if tag == "video":
                references["image"].append(get("poster"))
    assets = Assets(
        stylesheets=_distinct_urls(document, references["stylesheet"]),
        scripts=_distinct_urls(document, references["script"]),
        fonts=_distinct_urls(document, references["font"]),
        media=_distinct_urls(document, references["media"]),
        icons=_distinct_urls(document, references["icon"]),
    )
    return assets, list(filter(None, references["image"])) if with_pictures else []


def _loads(css: str, with_pictures: bool) -> tuple[tuple[str, Kind], ...]:
    may_load = _IMPORT_OR_FONT.search(css) or (with_pictures and _ADDRESS.search(css))
    return tuple(css_references(css)) if may_load else ()


# A theme puts the same styles into every page.
_remembered_loads = lru_cache(maxsize=32)(_loads)


def _link_kind(relations: list[str], destination: str) -> str:
    for relation in relations:
        if relation in _RELATION_KINDS:
            return _RELATION_KINDS[relation]
        if "icon" in relation:
            return "icon"
        if relation == "preload":
            return _PRELOADED_KINDS.get(destination, "")
    return ""


def _distinct_urls(document: Document, references: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(document.resolve_resource, references))))
