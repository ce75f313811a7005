"""One walk that turns a page into lines of text and the boxes around them, less its furniture."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from siteinsight.reader.elements import Elements
from siteinsight.reader.text import BLOCK_TAGS, SPACED_TAGS, clean_text, tag_names

HEADING_TAGS = tag_names("h1 h2 h3 h4 h5 h6")
_MAIN = "main, [role=main]"
_HIDDEN = "[hidden], [style*='display:none'], [style*='display: none']"
NOT_PROSE = tag_names("title iframe noframes svg select textarea audio video canvas -comment")
_BREAKS = tag_names("br hr")
_BOXES = BLOCK_TAGS - _BREAKS | {"dialog"}
# What is more than the text within it.
_NOTABLE = _BOXES | _BREAKS | SPACED_TAGS | (NOT_PROSE - {"-comment"}) | {"a", "img", "noscript"}
_FURNITURE_TAGS = tag_names("nav aside footer dialog")
_FURNITURE_ROLES = tag_names("navigation banner contentinfo complementary search dialog")
_FURNITURE_NAMES = tag_names(
    "nav navbar menu navheader navfooter breadcrumb breadcrumbs sidebar footer"
)
_ASIDES_OF_THE_TEXT = ("note", "doc-footnote")
# A longer <noscript> is the page's content for crawlers, not a plea to enable scripts.
_MAX_NOTICE_CHARACTERS = 400
_MAX_NAME_CHARACTERS = 200
_COMMENT = re.compile(r"[ck]omm?ent(?!ary)|respond|reply", re.IGNORECASE)
_MAX_FORM_CHARACTERS = 5_000
_POSTS = ":is(article, time, .comment, .post, .entry-content)"
_MAX_FORMS = 20
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")

# What is to be done at the end of an element.
_Close = Callable[[], None] | None


@dataclass(slots=True)
class Box:
    """A block element with text. Its lines are `lines[start:end]`."""

    tag: str
    words: tuple[str, ...]
    parent: int
    start: int
    node_id: int
    end: int = 0
    # Within an `<article>` or the main landmark.
    is_in_content: bool = False
    # Unlike `parent`, also one that has no text and so is not listed.
    around: "Box | None" = None


@dataclass(slots=True)
class Line:
    text: str
    box: int
    link_characters: int
    # Counted since the line before.
    links: int
    images: int
    # Its first text node, or an element around that.
    opening: LexborNode

    @property
    def node_id(self) -> int:
        """Of its first text node."""
        nodes = self.opening.traverse(include_text=True, skip_empty=True)
        return next((node for node in nodes if node.is_text_node), self.opening).mem_id


class Layout:
    """Boxes come in page order, the body first, so a box always follows its parent."""

    def __init__(self, body: LexborNode, elements: Elements) -> None:
        self.boxes = [Box("body", (), parent=0, start=0, node_id=body.mem_id)]
        self.lines: list[Line] = []
        self.main = _main_element(body)
        self.main_lines = range(0)
        # Each link that was read: its node, the line that it begins in, and the box around it.
        self.links: list[tuple[int, int, Box]] = []
        # Each element that is plainly furniture, and the box that it would have been.
        self.furniture: list[tuple[LexborNode, Box]] = []
        self.wrappers = _content_wrappers(body)
        hidden = body.css(_HIDDEN)
        # The elements that are hidden, and those that the walk finds to be furniture.
        self.left_out = {node.mem_id for node in hidden} - self.wrappers
        has_fields = elements.count("textarea")
        self._comment_forms = _comment_forms(body, self.wrappers) if has_fields else set()
        # How many lines come before the first comment form, which itself gives none.
        self.comment_form_line: int | None = None
        self._pieces: list[str] = []
        self._box = self._links = self._images = self._link_characters = 0
        self._open_links = self._open_articles = 0
        self._opening = body
        self._main_id = self.main.mem_id
        self._in_main = self._main_id == body.mem_id
        self._has_landmark = not self._in_main
        self._walk(body, _ancestors([*elements.tagged(*_NOTABLE), *hidden, self.main]))
        self._end_line()
        self.boxes[0].end = len(self.lines)
        self.main_lines = self.main_lines or range(len(self.lines))

    def _walk(self, body: LexborNode, branching: set[int]) -> None:
        """Only what is `branching` is entered: Lexbor gives the text of the rest at once."""
        pieces, hidden, main_id = self._pieces, self.left_out, self._main_id
        stack: list[tuple[Iterator[LexborNode], _Close]] = [(body.iter(True), None)]
        while stack:
            for node in stack[-1][0]:
                close: _Close = None
                if (text := node.text_content) is None:
                    tag, node_id = node.tag, node.mem_id
                    if not tag or tag in NOT_PROSE or node_id in hidden:
                        continue
                    if tag in _BOXES or node_id == main_id or (tag == "td" and _holds_blocks(node)):
                        if not self._open_box(node, tag, node_id):
                            continue
                        close = self._close_box
                    elif tag == "a":
                        close = self._open_link(node, node_id)
                    elif tag in SPACED_TAGS:
                        close = self._add_space
                    elif tag in _NOTABLE and self._passes_over(node, tag):
                        continue
                    if node_id in branching:
                        stack.append((node.iter(True), close))
                        break
                    text = node.text_lexbor()
                if text and (pieces or not text.isspace()):
                    if not pieces:
                        self._opening = node
                    pieces.append(text)
                    if self._open_links:
                        self._link_characters += len(node.text(strip=True))
                if close:
                    close()
            else:
                if close := stack.pop()[1]:
                    close()

    def _open_link(self, node: LexborNode, node_id: int) -> _Close:
        if "href" not in node.attrs:
            return None
        self._open_links += 1
        self._links += 1
        self.links.append((node_id, len(self.lines), self.boxes[self._box]))
        return self._close_link

    def _close_link(self) -> None:
        self._open_links -= 1

    def _add_space(self) -> None:
        if self._pieces:
            self._pieces.append(" ")

    def _passes_over(self, node: LexborNode, tag: str) -> bool:
        """Take note of a picture, a break or a `<noscript>`, and tell if that is all there is."""
        if tag == "img":
            self._images += 1
        elif tag in _BREAKS:
            self._end_line()
        elif len(node.text()) <= _MAX_NOTICE_CHARACTERS:
            self.left_out.add(node.mem_id)
        else:
            return False
        return True

    def _open_box(self, node: LexborNode, tag: str, node_id: int) -> bool:
        """False if it is left out."""
        if self._pieces:
            self._end_line()
        boxes, start = self.boxes, len(self.lines)
        if node_id in self._comment_forms and start:
            self.comment_form_line = self.comment_form_line or start
            self.left_out.add(node_id)
            return False
        if attributes := node.attributes:
            get = attributes.get
            names = f"{get('class') or ''} {get('id') or ''} {get('itemprop') or ''}"
            words, is_furniture = _describe(tag, names[:_MAX_NAME_CHARACTERS], get("role"))
        else:
            words, is_furniture = _describe(tag, "", None)
        is_in_content = self._open_articles > 0 or (self._in_main and self._has_landmark)
        box = Box(tag, words, self._box, start, node_id, 0, is_in_content, boxes[self._box])
        if tag == "header" and not is_in_content:
            is_furniture = True
        if is_furniture and node_id not in self.wrappers:
            self.left_out.add(node_id)
            self.furniture.append((node, box))
            return False
        self._box = len(boxes)
        boxes.append(box)
        if tag == "article":
            self._open_articles += 1
        if node_id == self._main_id:
            self._in_main = True
        return True

    def _close_box(self) -> None:
        if self._pieces:
            self._end_line()
        box = self.boxes[self._box]
        box.end = len(self.lines)
        self._box = box.parent
        if box.tag == "article":
            self._open_articles -= 1
        if box.node_id == self._main_id:
            self._in_main = False
            self.main_lines = range(box.start, box.end)
        if box.start == box.end:
            self.boxes.pop()

    def _end_line(self) -> None:
        if text := clean_text("".join(self._pieces)):
            linked = self._link_characters and min(self._link_characters, len(text))
            line = Line(text, self._box, linked, self._links, self._images, self._opening)
            self.lines.append(line)
            self._links = self._images = 0
        self._pieces.clear()
        self._link_characters = 0


@lru_cache(maxsize=4096)
def _describe(tag: str, names: str, role: str | None) -> tuple[tuple[str, ...], bool]:
    """The words that name an element, and whether it is plainly furniture."""
    words = dict.fromkeys([f"<{tag}>", *map(str.lower, _NAME_WORD.findall(names))])
    is_furniture = role not in _ASIDES_OF_THE_TEXT and (
        tag in _FURNITURE_TAGS
        or role in _FURNITURE_ROLES
        or not _FURNITURE_NAMES.isdisjoint(names.split())
    )
    return tuple(words), is_furniture


def _holds_blocks(cell: LexborNode) -> bool:
    """Whether a cell lays the page out, as against holding a value of its row."""
    return not BLOCK_TAGS.isdisjoint([child.tag for child in cell.iter()])


def _ancestors(nodes: Iterable[LexborNode]) -> set[int]:
    found = set()
    for node in nodes:
        parent = node.parent
        while parent is not None and (node_id := parent.mem_id) not in found:
            found.add(node_id)
            parent = parent.parent
    return found


def _content_wrappers(body: LexborNode) -> set[int]:
    """What lies around the content is not furniture, whatever it is called."""
    landmarks = body.css(f"{_MAIN}, h1:not(nav *)")
    return {body.mem_id, *(node.mem_id for node in landmarks), *_ancestors(landmarks)}


def _comment_forms(body: LexborNode, wrappers: set[int]) -> set[int]:
    """Each form for a comment, and the boxes that hold it with its heading and its notes."""
    found = set()
    for field in body.css("form textarea")[:_MAX_FORMS]:
        form = field
        while form.tag != "form" and form.parent:
            form = form.parent
        # With no telling name, a form is for comments if it is in or after the page's one article.
        is_named = any(map(_is_named_for_comments, (field, form, form.parent or form)))
        if not is_named and len(body.css("article h1")) != 1:
            continue
        node: LexborNode | None = form
        while (
            node
            and node.mem_id not in wrappers
            and len(node.text(strip=True)) <= _MAX_FORM_CHARACTERS
        ):
            found.add(node.mem_id)
            node = node.parent
            if not node or not _is_named_for_comments(node) or node.css_first(_POSTS):
                break
    return found


def _is_named_for_comments(node: LexborNode) -> bool:
    get = node.attributes.get
    return bool(_COMMENT.search(f"{get('id')} {get('class')} {get('name')} {get('action')}"))


def _main_element(body: LexborNode) -> LexborNode:
    main = body.css_first(_MAIN)
    if main and any((node.text_content or "").strip() for node in main.traverse(True, True)):
        return main
    articles = body.css("article")
    if len(articles) == 1 and 2 * len(articles[0].text()) > len(body.text()):
        return articles[0]
    return body
