"""Text as a browser lays it out: code is not text, and blocks do not run together."""

import re

from selectolax.lexbor import LexborNode

from siteinsight.reader.elements import Elements


def tag_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The parser never leaves a NUL in a text node, so it can mark the edges of blocks.
_BLOCK_EDGE = "\0"
BLOCK_TAGS = tag_names(
    "address article aside blockquote br caption center dd details div dl dt fieldset figcaption"
    " figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary"
    " table tr ul"
)
SPACED_TAGS = tag_names("td th button")
_NEVER_RENDERED = tag_names("script style template noembed datalist")
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff"
    # Hints on where a line may break.
    "\xad\u2060\ufeff]"
)


def clean_text(text: str | None) -> str | None:
    """One line, with single spaces and no control characters; None if nothing is left."""
    if not text:
        return None
    # Most text needs nothing but trimming, and splitting it into words is slow.
    text = text.replace(_BLOCK_EDGE, " ").replace("\n", " ").strip()
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(_UNPRINTABLE.sub("", text).split())
    return text or None


def remove_code(elements: Elements) -> None:
    elements.remove(*_NEVER_RENDERED)


def mark_block_edges(elements: Elements) -> None:
    """Mark where blocks part words, for `text_of`."""
    for node in elements.tagged(*BLOCK_TAGS):
        node.insert_before(_BLOCK_EDGE)
        node.insert_after(_BLOCK_EDGE)
    for node in elements.tagged(*SPACED_TAGS):
        node.insert_after(" ")


def text_of(node: LexborNode) -> str | None:
    return clean_text(node.text())
