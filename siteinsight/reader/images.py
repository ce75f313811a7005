"""The pictures that a page shows: each one once, at its best size."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from siteinsight.items import Image
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.text import clean_text, tag_names

FULL_SIZE = ("data-full", "data-full-src", "data-large_image", "data-zoom-image", "data-orig-file")
_LAZY_SRC = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo", "data-url"),
    *("data-lazyload", "data-lazy-load", "data-flickity-lazyload", "data-flickity-lazyload-src"),
    *("data-splide-lazy", "data-cfsrc", "data-ezsrc", "data-orig-src", "nitro-lazy-src"),
)
SRCSET = (
    *("data-srcset", "data-lazy-srcset", "data-flickity-lazyload-srcset"),
    *("data-splide-lazy-srcset", "nitro-lazy-srcset", "data-bgset", "srcset"),
)
_LAZY_BACKGROUND = (
    *("data-bg", "data-background", "data-background-image", "data-bg-image", "data-bg-src"),
    *("data-bg-multi", "data-flickity-bg-lazyload", "data-bgset", "data-src"),
)
_LAZY_BACKGROUND_NAME = re.compile(f"(?:{'|'.join(_LAZY_BACKGROUND)})(?==)")
# Their `data-src` or background is no picture in the page.
_NOT_PICTURES = tag_names("html body iframe video audio source input button")
_BACKGROUND = re.compile(r"(?:background|--)[\w-]{0,40}\s*:[^;:]{0,300}?(?=url\()", re.IGNORECASE)
_CSS_URL = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|([^()]*+))""", re.IGNORECASE)
# lazysizes and Imager.js put the width that they need into the address.
_WIDTH_FIELD = re.compile(r"(?:\{|%7B){1,2}width(?:\}|%7D){1,2}")
_DEFAULT_WIDTH = 1024
# HTML, "parse a srcset attribute": a URL runs to the next space, whatever commas it holds.
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*))")
_DESCRIPTOR = re.compile(r"\s*(\d*\.?\d{1,9})([wx])", re.ASCII)
_IMAGE_FILE = re.compile(r"[^?]*\.(?:jpe?g|png|gif|webp|avif|svg|bmp|tiff?)(?:\?|$)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"data:|lazy|placeholder|blank|spacer|loading|pixel|1x1")
_STAND_IN = re.compile("srcset|fallback|error|placeholder|default|hover|name")
_MAX_WRAPPERS = 4


class _Candidate(NamedTuple):
    size: float
    reference: str


class Placement(NamedTuple):
    """An element that shows an image."""

    node: LexborNode
    # Its copy in a `<noscript>`.
    fallback: LexborNode | None
    # The best that the element itself offers, and the one to save, which a link may lead to.
    largest: str | None
    url: str


class PageImages(NamedTuple):
    # The distinct ones, in page order.
    images: list[Image]
    # The thumbnail behind each linked full image.
    thumbnails: dict[str, str]
    placements: list[Placement]
    # The elements that are no `<img>`, and may have images in their style.
    styled: list[LexborNode]


def read_images(document: Document) -> PageImages:
    placements = []
    images: dict[str, Image] = {}
    thumbnails: dict[str, str] = {}
    fallbacks = _noscript_fallbacks(document)
    merged = {fallback.mem_id for fallback in fallbacks.values()}
    found = document.tree.css(f":is(img, {_background_selector(document)})")
    nodes = [
        node
        for node in found
        if node.mem_id not in merged and (node.tag == "img" or any(_backgrounds(node)))
    ]
    linked = _linked_images(document, nodes)
    for node in nodes:
        shown = _best_url(document, node, fallbacks.get(node.mem_id))
        url = linked.get(node.mem_id, shown)
        if url is None:
            continue
        placements.append(Placement(node, fallbacks.get(node.mem_id), shown, url))
        if shown and shown != url:
            thumbnails.setdefault(url, shown)
        image = images.setdefault(url, {"url": url, "alt": None})
        if not image["alt"]:
            image["alt"] = _alt(fallbacks.get(node.mem_id, node)) or _alt(node, image["alt"])
    styled = [node for node in found if node.tag != "img"]
    return PageImages(list(images.values()), thumbnails, placements, styled)


def plain_source(attributes: dict[str, str | None]) -> str | None:
    """An image's `src`, or what a lazy loader puts there; None if it has only a stand-in."""
    for name in filter(attributes.__contains__, _LAZY_SRC):
        if (reference := attributes[name]) and _is_lazy_source(name, reference):
            return reference
    src = attributes.get("src") or ""
    is_lazy = any(name in attributes for name in SRCSET if name != "srcset")
    return None if is_lazy or _looks_like_placeholder(src) else src


def srcset_entries(attributes: dict[str, str | None]) -> list[tuple[str, float, str]]:
    """Each candidate's reference, its size, and the unit of that: `w` or `x`."""
    srcset = next(filter(None, map(attributes.get, SRCSET)), "")
    entries = []
    for reference, descriptor in _SRCSET_ENTRY.findall(srcset):
        stated = _DESCRIPTOR.match(descriptor[:40])
        size, unit = (float(stated[1]), stated[2]) if stated else (1, "x")
        entries.append((reference.rstrip(","), size, unit))
    return entries


def background_pictures(document: Document, root: LexborNode) -> list[LexborNode]:
    """The elements under `root` that have a picture as their background."""
    nodes = root.css(f":is({_background_selector(document)})")
    return [node for node in nodes if node.tag != "img" and any(_backgrounds(node))]


def _background_selector(document: Document) -> str:
    # Each attribute named adds to the cost at every element.
    names = document.mentions(_LAZY_BACKGROUND_NAME)
    return ", ".join(['[style*="url(" i]', *(f"[{name}]" for name in names)])


def _backgrounds(node: LexborNode) -> Iterator[_Candidate]:
    if node.tag in _NOT_PICTURES:
        return
    attributes = node.attributes
    yield from _srcset_candidates(attributes, 1)
    for name in _LAZY_BACKGROUND:
        value = attributes.get(name) or ""
        reference = _css_url(value) or value
        # These also hold colours and, for data-src, the address of anything.
        is_address = "/" in reference and "(" not in reference and name != "data-src"
        if name not in SRCSET and (is_address or _IMAGE_FILE.match(reference)):
            yield _Candidate(1, reference)
    style = attributes.get("style") or ""
    if (found := _BACKGROUND.search(style)) and (shown := _css_url(style, found.end())):
        yield _Candidate(0, shown)


def _css_url(css: str, start: int = 0) -> str | None:
    found = _CSS_URL.search(css, start)
    reference = "".join(found.groups("")).strip() if found else ""
    return None if reference.startswith(("data:", "#")) else reference


def _alt(image: LexborNode, absent: str | None = None) -> str | None:
    attributes = image.attributes
    if image.tag != "img":
        # A background cannot have alt text, so it lacks none.
        return clean_text(attributes.get("aria-label") or attributes.get("title")) or ""
    return (clean_text(attributes["alt"]) or "") if "alt" in attributes else absent


def _best_url(document: Document, image: LexborNode, fallback: LexborNode | None) -> str | None:
    if image.tag == "img":
        candidates = list(_candidates(image, src_is_placeholder=fallback is not None))
    else:
        candidates = list(_backgrounds(image))
    if fallback:
        candidates += _candidates(fallback, src_is_placeholder=False)
    candidates.sort(key=lambda candidate: -candidate.size)
    urls = (document.resolve_resource(with_width(each.reference, image)) for each in candidates)
    return next(filter(None, urls), None)


def with_width(reference: str, image: LexborNode) -> str:
    if "width" not in reference or not _WIDTH_FIELD.search(reference):
        return reference
    widths = map(int, re.findall(r"\d{2,5}", attribute(image, "data-widths")))
    return _WIDTH_FIELD.sub(str(max(widths, default=_DEFAULT_WIDTH)), reference)


def _candidates(image: LexborNode, *, src_is_placeholder: bool) -> Iterator[_Candidate]:
    """Among those of equal size, the more trusted comes first."""
    attributes = image.attributes
    stated_width = attributes.get("width") or ""
    width = (float(stated_width) if stated_width.isdecimal() else 0) or 1
    for names, size in ((FULL_SIZE, math.inf), (_LAZY_SRC, width)):
        for name in filter(attributes.__contains__, names):
            reference = attributes[name]
            if reference and _is_lazy_source(name, reference):
                src_is_placeholder = True
                yield _Candidate(size, reference)
    yield from _srcset_candidates(attributes, width)
    parent = image.parent
    if parent and parent.tag == "picture":
        # A browser, too, reads only the sources before the <img>.
        sibling = _neighbour(image, "prev")
        while sibling and sibling.tag == "source":
            yield from _srcset_candidates(sibling.attributes, width)
            sibling = _neighbour(sibling, "prev")
    src = attributes.get("src") or ""
    if not src_is_placeholder and _looks_like_placeholder(src):
        # Every lazy-loading script has an attribute of its own.
        for name, value in attributes.items():
            if value and _is_unknown_source(name, value):
                yield _Candidate(width, value)
    is_last_resort = src_is_placeholder or "data-srcset" in attributes
    yield _Candidate(0 if is_last_resort else width, src)


def _is_lazy_source(name: str, value: str) -> bool:
    # These attributes also hold flags ("true") and, for data-url, the address of a page.
    return bool(_IMAGE_FILE.match(value)) if name == "data-url" else "/" in value or "." in value


def _looks_like_placeholder(src: str) -> bool:
    # The end alone, as searching whole addresses is slow.
    return not src or src.startswith("data:") or bool(_PLACEHOLDER.search(src[-40:].lower()))


def _is_unknown_source(name: str, value: str) -> bool:
    if name in ("src", "alt", "title") or _STAND_IN.search(name) or " " in value:
        return False
    return bool(_IMAGE_FILE.match(value)) or (name.endswith("src") and "/" in value)


def _srcset_candidates(attributes: dict[str, str | None], width: float) -> Iterator[_Candidate]:
    for reference, size, unit in srcset_entries(attributes):
        yield _Candidate(size * width if unit == "x" else size, reference)


def _noscript_fallbacks(document: Document) -> dict[int, LexborNode]:
    """Each lazy image's id -> the copy of it in the `<noscript>` beside it."""
    fallbacks: dict[int, LexborNode] = {}
    for noscript in document.elements.tagged("noscript"):
        copies = [node for node in noscript.iter() if node.tag == "img"]
        if len(copies) != 1:
            continue
        fallback = copies[0]
        for image in (_neighbour(noscript, "prev"), _neighbour(noscript, "next")):
            if image and image.mem_id not in fallbacks and _stands_in_for(image, fallback):
                fallbacks[image.mem_id] = fallback
                break
    return fallbacks


def _stands_in_for(image: LexborNode, fallback: LexborNode) -> bool:
    if image.tag != "img":
        return False
    if _alt(image) and _alt(fallback):
        return _alt(image) == _alt(fallback)
    return any(name in image.attributes for name in _LAZY_SRC) or bool(
        _PLACEHOLDER.search(f"{attribute(image, 'class')} {attribute(image, 'src')}".lower())
    )


def _neighbour(node: LexborNode, direction: str) -> LexborNode | None:
    sibling: LexborNode | None = getattr(node, direction)
    while sibling and not sibling.is_element_node:
        sibling = getattr(sibling, direction)
    return sibling


def _linked_images(document: Document, images: list[LexborNode]) -> dict[int, str]:
    """Each thumbnail's id -> the image file that its link leads to; a link has one thumbnail."""
    linked = {}
    used_links = set()
    # A link's <img> comes before any background around it.
    for image in sorted(images, key=lambda image: image.tag != "img"):
        link: LexborNode | None = image
        for _ in range(_MAX_WRAPPERS + 1):
            if link and link.tag != "a":
                link = link.parent
        if link and link.tag == "a" and link.mem_id not in used_links:
            used_links.add(link.mem_id)
            url = document.resolve_resource(attribute(link, "href"))
            if url and _IMAGE_FILE.match(url) and url != document.url:
                linked[image.mem_id] = url
    return linked
