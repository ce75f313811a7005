"""An article's author and date."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from siteinsight.items import Article
from siteinsight.reader.bylines import has_label, name_in, without_label
from siteinsight.reader.dates import iso_date
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.metadata import read_language
from siteinsight.reader.structured_data import Entity, StructuredData
from siteinsight.reader.text import clean_text

ARTICLE_TYPES = (
    *("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle"),
    *("ReportageNewsArticle", "AnalysisNewsArticle", "OpinionNewsArticle", "LiveBlogPosting"),
)
_PAGE_TYPES = ("WebPage", "MedicalWebPage", "Recipe", "HowTo", "Report", "Blog")
_AUTHOR_KEYS = ("author", "creator")
_DATE_KEYS = ("datePublished", "dateCreated")
_AUTHOR_METAS = ("author", "article:author", "parsely-author", "citation_author", "dc.creator")
_DATE_METAS = (
    *("article:published_time", "og:published_time", "datepublished", "parsely-pub-date"),
    *("citation_publication_date", "dc.date.issued", "dcterms.issued", "pubdate", "publishdate"),
    *("publish-date", "publish_date", "dc.date", "date"),
)
_BYLINES = ":is([rel~=author], [class*=author i], [class*=byline i], [class*=autor])"
_DATELINES = ":is(time, [class*=date], [class*=publish], [class*=byline], [class*=meta])"
_MAX_CANDIDATES = 12
_MAX_AUTHORS = 10
_MAX_ANCESTORS = 7
_MAX_LINE_CHARACTERS = 120
_BLOCKS_AFTER_HEADING = 3

_NOT_THIS_ARTICLE = re.compile(
    r"^(?:aside|nav|blockquote|figure) |comment(?!ary|s-open)|related|recommend|testimonial|quote"
    r"|card|teaser|popular|recent|menu|(?<![a-z-])sidebar|reviewer|credit"
)
_PLACEHOLDER = re.compile(
    r"https?:|www\.|[@{}]|^/|^\W*\d*$|^(?:admin\w*|unknown|null|author)$", re.I
)
_UPDATE = re.compile(
    r"updat|modif|aktuali[sz]|mise? à jour|a[ct]+ualiz|aggiorna|bijgewerkt|uppdater|opdater|päivit"
    r"|güncelle|diperbarui|cập nhật|reviewed|обновл|оновл|ενημερ|تحديث|עודכן|अपडेट|更新|수정",
    re.IGNORECASE,
)
# A dot may also end an initial or an abbreviation, as it does after a Russian year.
_SENTENCE_END = re.compile(r"(?:[^\W\d]{2}|[^\d\s] \d{4})\.$|。$")


def read_article(document: Document, data: StructuredData) -> Article:
    entities = data.of_type(*ARTICLE_TYPES)[:1] + data.of_type(*_PAGE_TYPES)[:1]
    language = read_language(document)
    stated_dates = [data.text(entity.get(key)) for key in _DATE_KEYS for entity in entities]
    stated_dates += map(document.meta, _DATE_METAS)
    author = _stated_author(document, data, entities)
    published = next(filter(None, (iso_date(text, language) for text in stated_dates)), None)
    opening = [] if author and published else _lines_under_heading(document)
    return Article(
        author=author or _byline_author(document, opening),
        published=published or _shown_date(document, opening, language),
    )


def _stated_author(document: Document, data: StructuredData, entities: list[Entity]) -> str | None:
    groups = [
        list(map(data.text, data.values(entity.get(key))[:_MAX_AUTHORS]))
        for key in _AUTHOR_KEYS
        for entity in entities
    ]
    # Templates fill the author tag with the name of the site.
    site = (document.meta("og:site_name") or "").lower()
    groups += [
        [name] for name in map(document.meta, _AUTHOR_METAS) if name and name.lower() != site
    ]
    for group in groups:
        names = [
            without_label(name)
            for name in group
            if name and len(name) <= _MAX_LINE_CHARACTERS and not _PLACEHOLDER.search(name)
        ]
        if names:
            return ", ".join(dict.fromkeys(names))
    return None


def _byline_author(document: Document, opening: list[str]) -> str | None:
    for node, line in _own_lines(document, _BYLINES):
        if name := name_in(line, is_marked=_names_the_author(node)):
            return name
    return next(filter(None, map(name_in, filter(has_label, opening))), None)


def _names_the_author(node: LexborNode) -> bool:
    """Whether the markup says that this very element is the name, and not something near it."""
    names = f"{attribute(node, 'rel')} {attribute(node, 'class')}".lower().split()
    return any(name.endswith(("author", "author-name", "author_name", "byline")) for name in names)


def _shown_date(document: Document, opening: list[str], language: str | None) -> str | None:
    for node, line in _own_lines(document, _DATELINES):
        time = node.css_first("time[datetime]") or node
        published = iso_date(attribute(time, "datetime"), language) or iso_date(line, language)
        if published and not _is_update(node, line):
            return published
    dates = (iso_date(line, language) for line in opening if not _UPDATE.search(line))
    return next(filter(None, dates), None)


def _is_update(node: LexborNode, line: str) -> bool:
    classes = attribute(node, "class")
    around = clean_text(node.parent.text()) if node.parent else None
    label = (around or "").partition(line)[0][-20:] if line else ""
    return bool(_UPDATE.search(f"{classes} {label} {line}")) and "publish" not in classes


def _own_lines(document: Document, selector: str) -> Iterator[tuple[LexborNode, str]]:
    """Short matching elements and their text, outside comments and teasers of other articles."""
    for node in document.tree.css(selector)[:_MAX_CANDIDATES]:
        if node.tag not in ("html", "body") and _belongs_to_article(node):
            line = _line(node)
            if len(line) <= _MAX_LINE_CHARACTERS:
                yield node, line


def _line(node: LexborNode) -> str:
    """Its text, cut off where that is already too long for a line: it may be the whole page's."""
    words = node.text(separator=" ").replace("\0", " ").split(None, _MAX_LINE_CHARACTERS)
    return clean_text(" ".join(words[:_MAX_LINE_CHARACTERS])) or ""


def _belongs_to_article(node: LexborNode) -> bool:
    for _ in range(_MAX_ANCESTORS):
        if node.tag in ("body", "main") or node.parent is None:
            break
        names = f"{node.tag} {attribute(node, 'class')} {attribute(node, 'id')}"
        if _NOT_THIS_ARTICLE.search(names.lower()):
            return False
        node = node.parent
    return True


def _lines_under_heading(document: Document) -> list[str]:
    """Short lines right after the heading, where a plain page puts its byline and date."""
    node = next(iter(document.elements.tagged("h1")), None)
    lines: list[str] = []
    for _ in range(_MAX_CANDIDATES):
        if node is None or (node := node.next) is None or len(lines) == _BLOCKS_AFTER_HEADING:
            break
        if (line := _line(node)) and _belongs_to_article(node):
            lines.append(line)
    # A line that ends as a sentence does is the article's own prose.
    short = (line for line in lines if len(line) <= _MAX_LINE_CHARACTERS)
    return [line for line in short if not _SENTENCE_END.search(line)]
