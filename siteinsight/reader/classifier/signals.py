"""What the classifier sees of a page: measurements, and the words in a few telling places."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from siteinsight.items import PageItem
from siteinsight.reader.article import ARTICLE_TYPES
from siteinsight.reader.classifier import wording
from siteinsight.reader.classifier.layout import Layout, plain_text, read_layout, without_furniture
from siteinsight.reader.document import Document, attribute
from siteinsight.reader.images import background_pictures
from siteinsight.reader.main_text import MainContent
from siteinsight.reader.product import PRODUCT_TYPES
from siteinsight.reader.structured_data import StructuredData, types_of

Signals = dict[str, float]

SHORT_PAGE_CHARACTERS = 1_500
_SAMPLED_CHARACTERS = 5_000
_SAMPLED_NODES = 80
_BOX_TAGS = ("div", "li", "article", "section", "form")
_SENTENCE_BYTES = 60
_MANY_PICTURES = 6
_CAPTION_CHARACTERS = 50
# Too few sites in the corpus have galleries for these to be learned one by one.
_GALLERY_CLASSES = ("gallery", "album", "lightbox", "masonry", "photos")
_LONG_PARAGRAPH = 120
_LEAD_CHARACTERS = 300
_WORD = re.compile(r"[^\W\d_]{2,}")
_DECLARED = {
    "declared_products": PRODUCT_TYPES,
    "declared_article": ARTICLE_TYPES,
    "declared_gallery": ("ImageGallery", "MediaGallery"),
    "declared_list": ("CollectionPage", "SearchResultsPage", "ItemList", "OfferCatalog"),
    "declared_discussion": ("DiscussionForumPosting", "QAPage", "Question"),
    "declared_business": ("Service", "LocalBusiness", "ContactPage", "AboutPage"),
}
_HEADING_LINKS = ":is(:is(h2, h3, h4) a, a :is(h2, h3, h4))"


class Observation(NamedTuple):
    """A signal that is left out is zero. Words are keyed by where they were found."""

    signals: Signals
    words: dict[str, set[str]]


def observe(
    document: Document, item: PageItem, data: StructuredData, content: MainContent
) -> Observation:
    path = unquote(urlsplit(document.url).path).lower()
    title = (item.title or "").lower()
    signals = _address_signals(path) | _declared_signals(data) | _prose_signals(content)
    signals["author_named"] = "author" in document.metas or "article:author" in document.metas
    words = {
        "address": _words(path),
        "title": _words(title),
        "headings": _words(" ".join(heading["text"] for heading in content.headings[:30]).lower()),
    }
    if (body := document.tree.body) is None:
        return Observation(signals, words)
    with without_furniture(document, body) as (region, elements):
        layout = read_layout(region, elements)
        heading = plain_text(layout.heading) if layout.heading else title
        controls = _controls(region)
        signals |= _shape_signals(document, layout) | _wording_signals(layout, controls)
    signals |= _heading_signals(heading, title)
    signals["main_share"] = min(signals["main_characters"] / (len(layout.text) + 1), 1)
    words["classes"] = _words(" ".join([attribute(body, "class"), *_classes(layout)]).lower())
    signals["gallery_markup"] = not words["classes"].isdisjoint(_GALLERY_CLASSES)
    words["targets"] = _words(" ".join(layout.targets).lower())
    # On a short page, a few chance words would outweigh its shape.
    words["text"] = _words(layout.text) if len(layout.text) >= SHORT_PAGE_CHARACTERS else set()
    words["buttons"] = _words(" ".join(controls))
    return Observation(signals, words)


def _words(text: str) -> set[str]:
    words = set(text[:_SAMPLED_CHARACTERS].split())
    # Most are words already, and need no search.
    others = [word for word in words if len(word) < 2 or not word.isalpha()]
    words.difference_update(others)
    words.update(_WORD.findall(" ".join(others)))
    return words


def _classes(layout: Layout) -> list[str]:
    boxes = (node.attrs for node in layout.elements.tagged(*_BOX_TAGS))
    classes = (box["class"] or "" for box in boxes if "class" in box)
    return sorted(set(islice(classes, 3 * _SAMPLED_NODES)))


def _address_signals(path: str) -> Signals:
    steps = [step for step in path.split("/") if step and not step.startswith("index.")]
    return {
        "address_home": not steps,
        "address_slug": len(re.findall(r"[^\W\d_]+", steps[-1].split(".")[0])) if steps else 0,
        "address_pictures": bool(wording.PICTURES.search(path)),
        "address_year": bool(re.search(r"/(?:19|20)\d\d[/-].*[a-z]", path)),
    }


def _declared_signals(data: StructuredData) -> Signals:
    found = Counter(name for entity in data.entities for name in types_of(entity))
    shared_as = data.open_graph.get("og:type", "").lower()
    signals: Signals = {key: sum(found[name] for name in names) for key, names in _DECLARED.items()}
    return signals | {
        "shared_product": "product" in shared_as and "group" not in shared_as,
        "shared_article": shared_as == "article",
        "shared_website": shared_as == "website",
        "shared_price": any(key.endswith("price:amount") for key in data.open_graph),
        "shared_date": "article:published_time" in data.open_graph,
    }


def _prose_signals(content: MainContent) -> Signals:
    lengths = [len(paragraph) for paragraph in content.paragraphs]
    long = [length for length in lengths if length >= _LONG_PARAGRAPH]
    return {
        "main_characters": len(content.text or ""),
        "long_paragraphs": len(long),
        "longest_paragraph": max(lengths, default=0),
        "mean_paragraph": sum(lengths) / max(len(lengths), 1),
        "prose_share": min(sum(long) / (len(content.text or "") + 1), 1),
    }


def _shape_signals(document: Document, layout: Layout) -> Signals:
    count = layout.elements.count
    tiles = _tiles(document, layout.region)
    pictures = count("img") + len(tiles)
    pictured_links = layout.pictured_links + sum(map(_is_linked, tiles))
    size = len(layout.text) + 1
    series = layout.series
    # Paragraphs that share a parent are running text; a card or a post wraps each of its own.
    runs: Counter[int] = Counter()
    sentences = []
    for node in layout.elements.tagged("p")[:_SAMPLED_NODES]:
        text = node.text().strip()
        runs[node.parent.mem_id if node.parent else 0] += len(text)
        # In bytes, since scripts without spaces say more in fewer characters.
        if len(text.encode()) >= _SENTENCE_BYTES:
            sentences.append(text)
    priced_sentences = wording.count_prices(" ".join(sentences)[: _SAMPLED_CHARACTERS // 4].lower())
    inputs = (attribute(node, "type").lower() for node in layout.elements.tagged("input"))
    longest_run = max(runs.values(), default=0)
    return {
        "characters": size - 1,
        "sentences": len(sentences),
        "priced_sentences": priced_sentences,
        "prose_run": longest_run,
        "prose_run_share": min(longest_run / size, 1),
        "prose_blocks": len(runs),
        "pictures": pictures,
        "picture_density": 1000 * pictures / (size + 200),
        "mostly_pictures": pictures >= _MANY_PICTURES and size < _CAPTION_CHARACTERS * pictures,
        "bare_pictures": max(pictures - pictured_links, 0) / (size / 100 + 5),
        "picture_links": layout.picture_links,
        "pictured_links": max(pictured_links, 0),
        "links": layout.links,
        "link_share": min(layout.link_characters / size, 1),
        "heading_links": count("h2", "h3", "h4") and len(layout.region.css(_HEADING_LINKS)),
        "subheadings": count("h2", "h3"),
        "heading_density": 1000 * count("h2", "h3") / (size + 200),
        "code": count("pre", "code"),
        "times": count("time"),
        "article_elements": count("article"),
        "list_items": count("li"),
        "table_rows": count("tr"),
        "buttons": count("button"),
        "series": series.count,
        "series_share": min(len(series.text) / size, 1),
        "series_spacing": len(series.text) / max(series.count, 1),
        "series_label": series.label_characters,
        "series_pictures": series.pictures,
        "series_prices": wording.count_prices(series.text[:_SAMPLED_CHARACTERS]),
        "outside_series": max(size - 1 - len(series.text), 0),
        "before_series": max(layout.text.find(series.text[:80]), 0),
        "form_fields": count("textarea") + sum(kind in ("password", "email") for kind in inputs),
    }


def _tiles(document: Document, region: LexborNode) -> list[LexborNode]:
    """Backgrounds that are shown as pictures, unlike those behind a text or another picture."""
    return [
        node
        for node in background_pictures(document, region)[:_SAMPLED_NODES]
        if not node.css_first("img") and len(node.text(strip=True)) < _CAPTION_CHARACTERS
    ]


def _is_linked(tile: LexborNode) -> bool:
    return bool(tile.css_first("a[href]") or (tile.parent and tile.parent.tag == "a"))


def _controls(region: LexborNode) -> list[str]:
    nodes = region.css(":is(button, [type=submit], [type=button], a.btn, a.button)")
    return [
        (plain_text(node) or attribute(node, "value").lower())[:60]
        for node in nodes[:_SAMPLED_NODES]
    ]


def _wording_signals(layout: Layout, controls: list[str]) -> Signals:
    text, opening = layout.text[:_SAMPLED_CHARACTERS], layout.opening
    prices, opening_prices = wording.count_prices(text), wording.count_prices(opening)
    buy_buttons = sum(bool(wording.BUY_LABEL.search(label)) for label in controls)
    offers = buy_buttons or _offers_outside_sentences(layout)
    per_thousand = 1000 / (len(text) + 500)
    return {
        "prices": prices,
        "price_density": prices * per_thousand,
        "opening_prices": opening_prices,
        "lead_prices": wording.count_prices(opening[:_LEAD_CHARACTERS]),
        "buy_offers": offers,
        "single_offer": 1 <= offers <= 2 and 1 <= (opening_prices or prices) <= 4,
        "price_without_offer": bool(prices) and not offers and not controls,
        "repeated_offers": 3 <= offers <= prices,
        "priced_button": prices == 1 and len(controls) == 1,
        "stock_words": wording.STOCK.count(opening),
        "sorting_words": wording.SORTING.count(opening),
        "read_more": wording.READ_MORE.count(text),
        "discussion_words": wording.DISCUSSION.count(text),
        "sales_talk": len(wording.SALES_TALK.findall(text)) * per_thousand,
        "calls_to_action": wording.CALL_TO_ACTION.count(text),
        "dates": len(wording.DATE.findall(text)),
        "lead_date": bool(wording.DATE.search(opening, 0, _LEAD_CHARACTERS)),
    }


def _offers_outside_sentences(layout: Layout) -> int:
    """Many buy buttons are plain links or boxes; "buy now" within a sentence is none."""
    offers = wording.BUY.count(layout.opening)
    if offers:
        texts = map(plain_text, layout.elements.tagged("p")[:_SAMPLED_NODES])
        offers -= sum(wording.BUY.count(t) for t in texts if len(t) >= _SENTENCE_BYTES)
    return max(offers, 0)


def _heading_signals(heading: str, title: str) -> Signals:
    names = (heading, re.split(r" [-|·\u2013—] ", title)[0])
    return {
        "heading_characters": len(heading),
        "site_matter": any(len(name) < 32 and wording.SITE_MATTER.match(name) for name in names),
        "picture_heading": any(wording.PICTURES.search(name) for name in names),
    }
