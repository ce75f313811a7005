"""The main content of a page, without navigation, banners or footers."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from siteinsight.items import Heading
from siteinsight.reader.document import Document
from siteinsight.reader.text import lines_of, remove_all, text_of

_HEADINGS = "h1, h2, h3, h4, h5, h6"
_MAIN = "main, [role=main]"
_NOT_PROSE = ":is(title, iframe, noframes, svg, select, textarea, audio, video, canvas)"
_FURNITURE = (
    ":is(nav, aside, footer, dialog, header:not(:is(main, article) *), [hidden],"
    " [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search],"
    " [role=dialog], [style*='display:none'], [style*='display: none'], .nav, .navbar, .menu,"
    " .navheader, .navfooter, .breadcrumb, .breadcrumbs, .sidebar, .footer, #nav, #menu,"
    " #sidebar, #footer, #comments)"
)
# A longer <noscript> is the page's content for crawlers, not a plea to enable scripts.
_MAX_NOTICE_CHARACTERS = 400


@dataclass
class MainContent:
    text: str | None = None
    paragraphs: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    image_count: int = 0
    link_count: int = 0
    link_characters: int = 0
    root: LexborNode | None = None


def read_main_content(document: Document) -> MainContent:
    whole = document.tree.body
    if whole is None:
        return MainContent()
    body = whole.clone()
    _remove_furniture(body)
    root = _main_element(body)
    lines = lines_of(root)
    headings = _headings(body)
    links = root.css("a[href]")
    return MainContent(
        text="\n".join(lines) or None,
        paragraphs=_paragraphs(root) or _lines_apart_from(headings, lines),
        headings=headings,
        image_count=len(root.css("img")),
        link_count=len(links),
        link_characters=sum(len(link.text().strip()) for link in links),
        root=_main_element(whole),
    )


def _remove_furniture(body: LexborNode) -> None:
    remove_all(body.css(_NOT_PROSE))
    remove_all([n for n in body.css("noscript") if len(n.text()) <= _MAX_NOTICE_CHARACTERS])
    # A wrapper of the content is not furniture, whatever it is called.
    wrappers = {body.mem_id}
    for landmark in body.css(f":is({_MAIN}, h1:not(nav *))"):
        node: LexborNode | None = landmark
        while node and node.mem_id not in wrappers:
            wrappers.add(node.mem_id)
            node = node.parent
    remove_all([node for node in body.css(_FURNITURE) if node.mem_id not in wrappers])


def _main_element(body: LexborNode) -> LexborNode:
    main = body.css_first(f":is({_MAIN})")
    if main and main.text().strip("\0 \t\n"):
        return main
    articles = body.css("article")
    if len(articles) == 1 and 2 * len(articles[0].text()) > len(body.text()):
        return articles[0]
    return body


def _headings(body: LexborNode) -> list[Heading]:
    return [
        {"level": int(str(node.tag)[1]), "text": text}
        for node in body.css(f":is({_HEADINGS}):not(:has({_HEADINGS}))")
        if (text := text_of(node))
    ]


def _paragraphs(root: LexborNode) -> list[str]:
    return [text for node in root.css("p:not(:has(p))") if (text := text_of(node))]


def _lines_apart_from(headings: list[Heading], lines: list[str]) -> list[str]:
    heading_texts = {heading["text"] for heading in headings}
    return [line for line in lines if line not in heading_texts]
