"""An article's author and date."""

# Bylines use typographic dashes and apostrophes.
# ruff: noqa: RUF001
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from siteinsight.items import Article
from siteinsight.reader.dates import iso_date
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.structured_data import Entity, StructuredData, as_list
from siteinsight.reader.text import clean_text

ARTICLE_TYPES = (
    *("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle"),
    *("ReportageNewsArticle", "AnalysisNewsArticle", "OpinionNewsArticle", "LiveBlogPosting"),
)
_PAGE_TYPES = ("WebPage", "MedicalWebPage", "Recipe", "HowTo", "Report", "Blog")
_AUTHOR_METAS = ("author", "article:author", "parsely-author", "citation_author", "dc.creator")
_DATE_METAS = (
    *("article:published_time", "og:published_time", "datepublished", "parsely-pub-date"),
    *("citation_publication_date", "dc.date.issued", "dcterms.issued", "pubdate", "publishdate"),
    *("publish-date", "publish_date", "dc.date", "date"),
)
_BYLINES = ":is([rel~=author], [class*=author i], [class*=byline i])"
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
_BY = re.compile(
    r"(?:(?:written|posted|words|story) )?(?:by|von|par|por|door)\b:? |(?:author|autor|auteur): ?",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r" (?:on|am|le|in|[-–—/]) |[|·•,(\d]| (?:Published|Updated|Posted|Last)\b")
_NAME_WORD = r"[A-ZÀ-ÞĀ-žА-Я][\w.'’-]*"
_NAME = re.compile(
    rf"{_NAME_WORD}(?: (?:(?:and|&|und|et|de|van|von|der|da) ){{0,2}}{_NAME_WORD}){{1,5}}"
)
_NOT_A_NAME = re.compile(
    r"\b(?:about|authors?|the|posts?|more|view|all|read|share|follow|by|bio|profile|our|us|min"
    r"|updated|published|reviewed|written|editor|writer|manager|director|contributor)\b",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"https?:|www\.|[@{}]|^/|^\W*\d*$|^(?:admin\w*|unknown|null|author)$", re.I
)
_UPDATE = re.compile(r"updat|modif|aktualis|mis à jour|actualiz|reviewed|更新", re.IGNORECASE)


def read_article(document: Document, data: StructuredData) -> Article:
    entities = data.of_type(*ARTICLE_TYPES)[:1] + data.of_type(*_PAGE_TYPES)[:1]
    stated_dates = [data.text(entity.get("datePublished")) for entity in entities]
    stated_dates += map(document.meta, _DATE_METAS)
    return Article(
        author=_stated_author(document, data, entities) or _byline_author(document),
        published=next(filter(None, map(iso_date, stated_dates)), None) or _shown_date(document),
    )


def _stated_author(document: Document, data: StructuredData, entities: list[Entity]) -> str | None:
    groups = [list(map(data.text, as_list(e.get("author"))[:_MAX_AUTHORS])) for e in entities]
    # Templates fill the author tag with the name of the site.
    site = (document.meta("og:site_name") or "").lower()
    groups += [
        [name] for name in map(document.meta, _AUTHOR_METAS) if name and name.lower() != site
    ]
    for group in groups:
        names = [
            _without_by(name)
            for name in group
            if name and len(name) <= _MAX_LINE_CHARACTERS and not _PLACEHOLDER.search(name)
        ]
        if names:
            return ", ".join(dict.fromkeys(names))
    return None


def _byline_author(document: Document) -> str | None:
    lines = [_without_by(line) for _, line in _own_lines(document, _BYLINES)]
    lines += [_without_by(line) for line in _lines_under_heading(document) if _BY.match(line)]
    for line in lines:
        name = _AFTER_NAME.split(line)[0].strip()
        if (
            _NAME.fullmatch(name)
            and not _NOT_A_NAME.search(name)
            and not iso_date(f"{name} 1 2000")
        ):
            return name
    return None


def _shown_date(document: Document) -> str | None:
    for node, line in _own_lines(document, _DATELINES):
        classes = attribute(node, "class")
        around = clean_text(node.parent.text()) if node.parent else None
        label = (around or "").partition(line)[0][-20:] if line else ""
        is_update = _UPDATE.search(f"{classes} {label} {line}") and "publish" not in classes
        if not is_update:
            time = node.css_first("time[datetime]") or node
            if published := iso_date(attribute(time, "datetime")) or iso_date(line):
                return published
    lines = (line for line in _lines_under_heading(document) if not _UPDATE.search(line))
    return next(filter(None, map(iso_date, lines)), None)


def _without_by(line: str) -> str:
    return line[by.end() :] if (by := _BY.match(line)) else line


def _own_lines(document: Document, selector: str) -> Iterator[tuple[LexborNode, str]]:
    """Short matching elements and their text, outside comments and teasers of other articles."""
    for node in document.tree.css(selector)[:_MAX_CANDIDATES]:
        if node.tag not in ("html", "body") and _belongs_to_article(node):
            line = clean_text(node.text(separator=" ")) or ""
            if len(line) <= _MAX_LINE_CHARACTERS:
                yield node, line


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
    node = document.tree.css_first("h1")
    lines: list[str] = []
    for _ in range(_MAX_CANDIDATES):
        if node is None or (node := node.next) is None or len(lines) == _BLOCKS_AFTER_HEADING:
            break
        if (line := clean_text(node.text(separator=" "))) and _belongs_to_article(node):
            lines.append(line)
    # A line that ends as a sentence does is the article's own prose.
    return [line for line in lines if len(line) <= _MAX_LINE_CHARACTERS and line[-1] != "."]
