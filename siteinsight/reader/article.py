"""An article's author and date."""

from siteinsight.items import Article
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.structured_data import StructuredData
from siteinsight.reader.text import clean_text

ARTICLE_TYPES = ("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle")


def read_article(document: Document, data: StructuredData) -> Article:
    article = next(iter(data.of_type(*ARTICLE_TYPES)), {})
    return Article(
        author=data.text(article.get("author")) or document.meta("author"),
        published=data.text(article.get("datePublished"))
        or data.open_graph.get("article:published_time")
        or _first_time(document),
    )


def _first_time(document: Document) -> str | None:
    node = document.tree.css_first("time[datetime]")
    return clean_text(attribute(node, "datetime")) if node else None
