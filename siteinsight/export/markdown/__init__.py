"""A page's main content as Markdown: CommonMark, with GitHub's tables and strikethrough."""

import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from siteinsight.export.markdown import inline
from siteinsight.export.markdown.blocks import heading
from siteinsight.export.markdown.code import LINE_NUMBERS
from siteinsight.export.markdown.pictures import Pictures
from siteinsight.export.markdown.product import show_tabs
from siteinsight.export.markdown.selection import Selection
from siteinsight.export.markdown.writer import Writer
from siteinsight.plain_text import clipped
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.main_text.layout import Layout
from siteinsight.reader.text import remove_code

# A `<title>` that is not closed runs to the end of the page.
LONGEST_TITLE = 300
# The writer takes a few frames for each level, and unclosed tags make a page thousands deep.
_FRAMES = 50_000
_HEADING = re.compile("#+ ")


def to_markdown(document: Document, content: Mapping[str, Any]) -> str:
    """`content` is the page's `content.json`, whose `text` says what the main content is."""
    remove_code(document.elements)
    body = document.tree.body
    if body is None:
        return ""
    # Sphinx wraps its footnotes in an aside, which would be taken for furniture.
    for aside in document.tree.tags("aside"):
        if "footnote" in attribute(aside, "class"):
            aside.attrs["role"] = "note"
    if product := content.get("product") or {}:
        show_tabs(document)
    selection = Selection(document, Layout(body, document.elements), content)
    pictures = Pictures(document, product.get("images") or (), has_any=bool(content["images"]))
    if body.css_first("pre"):
        for node in body.css(LINE_NUMBERS):
            node.decompose(recursive=False)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _FRAMES)
    try:
        blocks = list(_unrepeated(Writer(document, selection, pictures).blocks_of(body)))
    finally:
        sys.setrecursionlimit(limit)
    # It headed other products, or a form.
    while product and blocks[1:] and _HEADING.match(blocks[-1]):
        blocks.pop()
    name = clipped(product.get("name") or content["title"] or "", LONGEST_TITLE)
    if name and not selection.has_title:
        blocks.insert(0, heading(1, inline.plain_line(name)))
    # A product's own pictures are mostly in a slider, apart from its text.
    place = next((n + 1 for n, block in enumerate(blocks) if _HEADING.match(block)), 0)
    blocks[place:place] = pictures.not_yet_shown(name)
    return "\n\n".join(blocks)


def _unrepeated(blocks: list[str]) -> Iterator[str]:
    """A responsive theme has its title twice, with at most pictures between."""
    last = ""
    for block in blocks:
        if block != last or not _HEADING.match(block):
            yield block
        if not block.startswith(("![", "[![")):
            last = block
