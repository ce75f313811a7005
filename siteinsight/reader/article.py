"""An article's author and date: from structured data, then meta tags, then the byline."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from siteinsight.items import Article
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.structured_data import StructuredData, as_list
from siteinsight.reader.text import text_of

ARTICLE_TYPES = ("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle")

_AUTHOR_METAS = ("author", "article:author", "citation_author", "dc.creator", "parsely-author")
_DATE_METAS = ("article:published_time", "citation_publication_date", "dc.date", "date", "pubdate")
_NOT_THE_ARTICLES = ":not(:is(aside, nav, body > footer, #comments, .comments, .comment) *)"
_BYLINES = ("[rel~=author]", ":is(.author-name, .byline .author)", ":is(.author, .byline)")
_BY = re.compile(r"(?:(?:written|posted) )?(?:by|von|par|por|door|author:)\s+", re.IGNORECASE)
_AFTER_NAME = re.compile(r"\s*(?:[|·•\d]| - | on |, (?=\w+ \d))")
_MAX_NAME_WORDS = 6
_NUMERIC_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_WORDED_DATES = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")


def read_article(document: Document, data: StructuredData) -> Article:
    entities = data.of_type(*ARTICLE_TYPES) or data.of_type("WebPage")
    entity = next(iter(entities), {})
    stated = (_name(data.text(author)) for author in as_list(entity.get("author")))
    dates = (data.text(entity.get("datePublished")), *map(document.meta, _DATE_METAS))
    return Article(
        author=", ".join(dict.fromkeys(filter(None, stated)))
        or next(filter(None, map(_name, _shown_authors(document))), None),
        published=next(filter(None, map(_iso_date, dates)), None) or _shown_date(document),
    )


def _shown_authors(document: Document) -> Iterator[str | None]:
    yield from map(document.meta, _AUTHOR_METAS)
    for selector in _BYLINES:
        if node := document.tree.css_first(selector + _NOT_THE_ARTICLES):
            yield _AFTER_NAME.split(text_of(node) or "")[0]


def _name(text: str | None) -> str | None:
    """None for what stands in a name's place: a profile's address, or a whole biography."""
    name = text[by.end() :] if text and (by := _BY.match(text)) else text
    return name if name and "://" not in name and len(name.split()) <= _MAX_NAME_WORDS else None


def _shown_date(document: Document) -> str | None:
    node = document.tree.css_first(f"time:not(.updated:not(.published)){_NOT_THE_ARTICLES}")
    return _iso_date(attribute(node, "datetime") or text_of(node)) if node else None


def _iso_date(text: str | None) -> str | None:
    if not text:
        return None
    if numeric := _NUMERIC_DATE.match(text):
        with suppress(ValueError):
            datetime.fromisoformat(text)
            return text.replace(" ", "T", 1)
        with suppress(ValueError):
            return date(*map(int, numeric.groups())).isoformat()
    for layout in _WORDED_DATES:
        with suppress(ValueError):
            return datetime.strptime(text, layout).date().isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).isoformat()
    return None
