"""What kind of page this is, and why."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from siteinsight.items import PageItem, PageType
from siteinsight.reader.article import ARTICLE_TYPES
from siteinsight.reader.main_text import MainContent
from siteinsight.reader.product import PRODUCT_TYPES
from siteinsight.reader.structured_data import StructuredData

_MAX_REASONS = 5
_SAMPLED_CHARACTERS = 20_000
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£]|USD|EUR|GBP)")
_BUY_WORDS = re.compile(r"add to (?:cart|basket|bag)|buy now")
_ADDRESS_WORDS: dict[PageType, re.Pattern[str]] = {
    "article": re.compile(r"/(blog|news|articles?|posts?|docs)/[^?]"),
    "product": re.compile(r"/(products?|items?)[/-][^?]"),
    "gallery": re.compile(r"/(gallery|galleries|albums?|photos|portfolio)\b"),
    "listing": re.compile(r"/(category|categories|collections?|tags?|archives?|search)\b"),
    "other": re.compile(r"/(about|contact|privacy|terms|login|cart|forums?|services?)\b"),
}


class Classification(NamedTuple):
    type: PageType
    confidence: float
    evidence: list[str]


class _Clue(NamedTuple):
    type: PageType
    weight: float
    reason: str


def classify(
    item: PageItem, data: StructuredData, content: MainContent, page_types: Sequence[PageType]
) -> Classification:
    clues = [
        *_declared_clues(data),
        *_address_clues(item.url),
        *_content_clues(content),
        _Clue("other", 1.2, "nothing marks it strongly as another type"),
    ]
    scores = {kind: sum(clue.weight for clue in clues if clue.type == kind) for kind in page_types}
    best = max(page_types, key=scores.__getitem__)
    confidence = math.exp(scores[best]) / sum(map(math.exp, scores.values()))
    clues.sort(key=lambda clue: -clue.weight)
    reasons = [clue.reason for clue in clues if clue.type == best][:_MAX_REASONS]
    return Classification(
        best, round(confidence, 2), reasons or ["none of the allowed types fits better"]
    )


def _declared_clues(data: StructuredData) -> Iterator[_Clue]:
    products = len(data.of_type(*PRODUCT_TYPES))
    if products > 3:
        yield _Clue("listing", 3, f"its structured data describes {products} products")
    elif products:
        yield _Clue("product", 4, "its structured data describes a product")
    if data.of_type(*ARTICLE_TYPES):
        yield _Clue("article", 3, "its structured data describes an article")
    if data.of_type("ImageGallery", "MediaGallery"):
        yield _Clue("gallery", 4, "its structured data describes a gallery")
    if data.of_type("CollectionPage", "SearchResultsPage", "ItemList"):
        yield _Clue("listing", 2, "its structured data describes a list of things")
    if data.of_type("DiscussionForumPosting", "QAPage", "ContactPage", "AboutPage"):
        yield _Clue("other", 3, "its structured data describes a discussion or company page")
    shared_as = data.open_graph.get("og:type", "").lower()
    if shared_as == "product":
        yield _Clue("product", 2.5, "its sharing tags call it a product")
    elif shared_as == "article":
        yield _Clue("article", 1, "its sharing tags call it an article")


def _address_clues(url: str) -> Iterator[_Clue]:
    path = "/" + url.lower().split("/", 3)[-1]
    for kind, words in _ADDRESS_WORDS.items():
        if word := words.search(path):
            yield _Clue(kind, 1, f'its address contains "{word[1]}"')


def _content_clues(content: MainContent) -> Iterator[_Clue]:
    text = content.text or ""
    words = sum(paragraph.count(" ") + 1 for paragraph in content.paragraphs)
    is_mostly_links = content.link_count >= 5 and content.link_characters > 0.4 * len(text)
    prices = len(_PRICE.findall(text, 0, _SAMPLED_CHARACTERS))
    is_priced_grid = prices >= 4 and content.link_count >= 4 and words < 40 * prices
    if is_priced_grid:
        yield _Clue("listing", 3, f"it shows {prices} prices among links, with little prose")
    elif prices and _BUY_WORDS.search(text[:_SAMPLED_CHARACTERS].lower()):
        yield _Clue("product", 3, "it shows a price and a buy button")
    if is_mostly_links:
        yield _Clue("listing", 2, f"much of its text is in {content.link_count} links")
    elif words >= 120:
        yield _Clue("article", 2, f"it has {words:,} words of running text")
    if content.image_count >= 6 and len(text) < 60 * content.image_count and not is_priced_grid:
        yield _Clue("gallery", 2.5, f"it shows {content.image_count} pictures with little text")
