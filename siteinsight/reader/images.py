"""The pictures that a page shows: each one once, at its best size."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from siteinsight.items import Image
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.text import clean_text

_FULL_SIZE = ("data-full", "data-full-src", "data-large_image", "data-zoom-image", "data-orig-file")
_LAZY_SRC = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo", "data-url")
_SRCSET = ("data-srcset", "data-lazy-srcset", "srcset")
# HTML, "parse a srcset attribute": a URL runs to the next space, whatever commas it holds.
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*))")
_DESCRIPTOR = re.compile(r"\s*(\d*\.?\d{1,9})([wx])", re.ASCII)
_IMAGE_FILE = re.compile(r"[^?]*\.(?:jpe?g|png|gif|webp|avif|svg|bmp|tiff?)(?:\?|$)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"data:|lazy|placeholder|blank|spacer|loading|pixel|1x1", re.IGNORECASE)
_MAX_WRAPPERS = 4


class _Candidate(NamedTuple):
    size: float
    reference: str


def read_images(document: Document) -> tuple[list[Image], dict[str, str]]:
    """The distinct images in page order, and the thumbnail behind each linked full image."""
    images: dict[str, Image] = {}
    thumbnails: dict[str, str] = {}
    fallbacks = _noscript_fallbacks(document)
    merged = {fallback.mem_id for fallback in fallbacks.values()}
    nodes = [node for node in document.tree.css("img") if node.mem_id not in merged]
    linked = _linked_images(document, nodes)
    for node in nodes:
        shown = _best_url(document, node, fallbacks.get(node.mem_id))
        url = linked.get(node.mem_id, shown)
        if url is None:
            continue
        if shown and shown != url:
            thumbnails.setdefault(url, shown)
        image = images.setdefault(url, {"url": url, "alt": None})
        if not image["alt"]:
            image["alt"] = _alt(fallbacks.get(node.mem_id, node)) or _alt(node, image["alt"])
    return list(images.values()), thumbnails


def _alt(image: LexborNode, absent: str | None = None) -> str | None:
    attributes = image.attributes
    return (clean_text(attributes["alt"]) or "") if "alt" in attributes else absent


def _best_url(document: Document, image: LexborNode, fallback: LexborNode | None) -> str | None:
    candidates = list(_candidates(image, src_is_placeholder=fallback is not None))
    if fallback:
        candidates += _candidates(fallback, src_is_placeholder=False)
    candidates.sort(key=lambda candidate: -candidate.size)
    urls = (document.resolve_resource(candidate.reference) for candidate in candidates)
    return next(filter(None, urls), None)


def _candidates(image: LexborNode, *, src_is_placeholder: bool) -> Iterator[_Candidate]:
    """Among those of equal size, the more trusted comes first."""
    attributes = image.attributes
    stated_width = attributes.get("width") or ""
    width = (float(stated_width) if stated_width.isdecimal() else 0) or 1
    for names, size in ((_FULL_SIZE, math.inf), (_LAZY_SRC, width)):
        for name in names:
            reference = attributes.get(name)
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
    is_last_resort = src_is_placeholder or "data-srcset" in attributes
    yield _Candidate(0 if is_last_resort else width, src)


def _is_lazy_source(name: str, value: str) -> bool:
    # These attributes also hold flags ("true") and, for data-url, the address of a page.
    return bool(_IMAGE_FILE.match(value)) if name == "data-url" else "/" in value or "." in value


def _srcset_candidates(attributes: dict[str, str | None], width: float) -> Iterator[_Candidate]:
    srcset = next(filter(None, map(attributes.get, _SRCSET)), "")
    for reference, descriptor in _SRCSET_ENTRY.findall(srcset):
        size = width
        if stated := _DESCRIPTOR.match(descriptor[:40]):
            size = float(stated[1]) * (width if stated[2] == "x" else 1)
        yield _Candidate(size, reference.rstrip(","))


def _noscript_fallbacks(document: Document) -> dict[int, LexborNode]:
    """Each lazy image's id -> the copy of it in the `<noscript>` beside it."""
    fallbacks: dict[int, LexborNode] = {}
    for fallback in document.tree.css("noscript > img:only-of-type"):
        noscript = fallback.parent or fallback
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
        _PLACEHOLDER.search(f"{attribute(image, 'class')} {attribute(image, 'src')}")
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
    for image in images:
        link = image.parent
        for _ in range(_MAX_WRAPPERS):
            if link and link.tag != "a":
                link = link.parent
        if link and link.tag == "a" and link.mem_id not in used_links:
            used_links.add(link.mem_id)
            url = document.resolve_resource(attribute(link, "href"))
            if url and _IMAGE_FILE.match(url) and url != document.url:
                linked[image.mem_id] = url
    return linked
