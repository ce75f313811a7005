"""The main content of a page, without navigation, banners or footers."""

from dataclasses import dataclass, field

from siteinsight.items import Heading
from siteinsight.reader.complexity import PageTooComplex
from siteinsight.reader.document import Document
from siteinsight.reader.main_text.layout import HEADING_TAGS, Box, Layout
from siteinsight.reader.main_text.scorer import trained_scorer
from siteinsight.reader.main_text.selection import select_lines

# Reading takes some 30 bytes of memory for a character of text, and 1,500 for a line.
_MAX_CHARACTERS = 8_000_000
_MAX_LINES = 200_000


@dataclass
class MainContent:
    text: str | None = None
    paragraphs: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    layout: Layout | None = None
    # For each of the layout's lines, whether it is in `text`.
    kept: list[bool] = field(default_factory=list)


def read_main_content(document: Document) -> MainContent:
    body = document.tree.body
    if body is None:
        return MainContent()
    if document.length > _MAX_CHARACTERS and len(body.text(strip=True)) > _MAX_CHARACTERS:
        raise _too_long(f"{_MAX_CHARACTERS:,} characters")
    layout = Layout(body, document.elements)
    if len(layout.lines) > _MAX_LINES:
        raise _too_long(f"{_MAX_LINES:,} lines")
    kept = select_lines(layout, trained_scorer())
    lines = [line for line, is_kept in zip(layout.lines, kept, strict=True) if is_kept]
    return MainContent(
        text="\n".join([line.text for line in lines]) or None,
        paragraphs=_paragraphs(layout, kept)
        or [line.text for line in lines if layout.boxes[line.box].tag not in HEADING_TAGS],
        headings=[
            {"level": int(box.tag[1]), "text": _text(layout, box)}
            for box in _innermost(layout, HEADING_TAGS)
        ],
        layout=layout,
        kept=kept,
    )


def _too_long(limit: str) -> PageTooComplex:
    return PageTooComplex(f"The page has over {limit} of text; split it into smaller pages.")


def _paragraphs(layout: Layout, kept: list[bool]) -> list[str]:
    boxes = _innermost(layout, frozenset("p"))
    return [_text(layout, box) for box in boxes if any(kept[box.start : box.end])]


def _innermost(layout: Layout, tags: frozenset[str]) -> list[Box]:
    boxes: list[Box] = []
    for box in layout.boxes:
        if box.tag in tags:
            if boxes and box.start < boxes[-1].end:
                boxes.pop()
            boxes.append(box)
    return boxes


def _text(layout: Layout, box: Box) -> str:
    return " ".join([line.text for line in layout.lines[box.start : box.end]])
