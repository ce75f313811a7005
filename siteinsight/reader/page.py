"""Reading one page: the order in which the parts use the single parsed tree."""

from collections.abc import Sequence

from siteinsight.items import PAGE_TYPES, PageItem, PageType, Reading
from siteinsight.reader import fingerprint, metadata
from siteinsight.reader.article import read_article
from siteinsight.reader.assets import read_assets
from siteinsight.reader.classifier import classify
from siteinsight.reader.directives import OUR_NAME, SEARCH_ENGINE
from siteinsight.reader.document import Document
from siteinsight.reader.entities import stored_entities
from siteinsight.reader.head import read_head
from siteinsight.reader.head_links import read_head_links
from siteinsight.reader.images import read_images
from siteinsight.reader.link_flaws import link_flaws
from siteinsight.reader.link_placements import read_placements
from siteinsight.reader.links import read_anchors, read_links
from siteinsight.reader.loaded_images import read_loaded_images, read_social_images
from siteinsight.reader.main_text import read_main_content
from siteinsight.reader.placeholders import placeholder_flaw
from siteinsight.reader.product import check_price, locate_product, read_product
from siteinsight.reader.profile import signal_names
from siteinsight.reader.profiling import profile_of
from siteinsight.reader.required_data import has_product_data, structured_data_flaw
from siteinsight.reader.structured_data import read_structured_data
from siteinsight.reader.text import mark_block_edges, remove_code, text_of

_SHELL_MAX_CHARACTERS = 120
_SHELL_MAX_LINKS = 1
# No product of the labelled sites seemed less likely than this beside the likeliest type.
_LOG_ODDS_IN_REACH = 3
_MOST_OWN_PRICES = 8
_SIGNS_OF_AN_OFFER = {"buy_offers", "declared_products", "shared_product"}
_MOUNTS = ":is(#root, #app, #__next, #__nuxt, app-root, main)"


def read_page(url: str, body: bytes, content_type: str | None = None) -> PageItem:
    """What the page says and what it is. The only refusal is `PageTooComplex`."""
    return _read(Document(url, body, content_type), PAGE_TYPES, for_crawl=False).item


def read_document(
    url: str,
    body: bytes,
    content_type: str | None = None,
    page_types: Sequence[PageType] = PAGE_TYPES,
) -> Reading:
    """`read_page`, with what a crawl needs besides; the type is one of `page_types`."""
    document = Document(url, body, content_type)
    anchors, head, h1s = read_anchors(document), read_head(document), document.elements.tagged("h1")
    reading = _read(document, page_types, for_crawl=True)
    reading.anchors, reading.h1_count = anchors, len(h1s)
    reading.h1 = metadata.heading_text(h1s[0]) if h1s else None
    reading.canonicals, reading.alternates = head.canonicals, head.alternates
    reading.head_links = read_head_links(document)
    reading.search_robots = metadata.read_robots(document, SEARCH_ENGINE)
    reading.flaws += head.flaws
    reading.text_hash = fingerprint.text_hash(reading.item.text)
    reading.sketch = fingerprint.sketch(reading.item.text)
    return reading


def _read(document: Document, page_types: Sequence[PageType], *, for_crawl: bool) -> Reading:
    data = read_structured_data(document)
    assets, other_pictures = read_assets(document, with_pictures=for_crawl)
    item = PageItem(
        url=document.given_url,
        title=metadata.read_title(document),
        description=document.meta("description"),
        canonical=metadata.read_canonical(document),
        language=metadata.read_language(document),
        robots=metadata.read_robots(document, OUR_NAME),
        assets=assets,
    )
    refresh_url = metadata.read_refresh_url(document)
    has_scripts = metadata.has_scripts(document)

    # From here on the tree holds no scripts or styles.
    remove_code(document.elements)
    # Before the edges are marked, as they would only lengthen its walk.
    content = read_main_content(document)
    mark_block_edges(document.elements)
    links, images = read_links(document), read_images(document)
    item.links, item.images = links.links, images.images
    item.text, item.paragraphs, item.headings = content.text, content.paragraphs, content.headings

    item.type, item.confidence, item.evidence, measures, words = classify(
        document, item, data, content, page_types
    )
    # The site may yet show the page to be of another type, which then needs its fields.
    may_change = for_crawl and len(page_types) > 1
    is_product, is_article = item.type == "product", item.type == "article"
    may_be_product = may_change and "product" in page_types and _may_be_product(measures)
    place = locate_product(document, item, data) if is_product or may_be_product else None
    product = read_product(document, item, data, place) if place else None
    article = read_article(document, data) if is_article or may_change else None
    item.product, item.article = product if is_product else None, article if is_article else None
    if not for_crawl:
        return Reading(item=item)

    # Taken first: a malformed address of a preview or in CSS is no link of the page's.
    invalid_urls = list(document.invalid_urls)
    loaded = read_loaded_images(document, images, other_pictures)
    flaws = (
        structured_data_flaw(document, data, item.type),
        check_price(document, data, place) if place else None,
        placeholder_flaw(document, item, content),
        *link_flaws(document, links),
    )
    profile = profile_of(document, item, content, links.regions, measures, words)
    entities, has_every_entity = stored_entities(data)
    return Reading(
        item=item,
        invalid_urls=invalid_urls,
        refresh_url=refresh_url,
        thumbnails=images.thumbnails,
        is_script_shell=has_scripts and _is_nearly_empty(document, item),
        link_regions=links.regions,
        link_placements=read_placements(document.url, links.links, links.node_ids, content),
        frames=links.frames,
        scripted_links=links.scripted,
        flaws=list(filter(None, flaws)),
        has_product_data=has_product_data(data),
        entities=entities,
        has_every_entity=has_every_entity,
        pictures=loaded.pictures,
        unloaded_images=loaded.unloaded,
        images_needing_no_alt=loaded.needing_no_alt,
        social_images=read_social_images(document),
        profile=profile.to_bytes(),
        possible_types=[kind for kind in page_types if kind != "product" or product],
        product=product,
        article=article,
    )


def _may_be_product(measures: list[float]) -> bool:
    """Reading a product is too dear to do for every page."""
    scores, signals = measures[: len(PAGE_TYPES)], measures[len(PAGE_TYPES) :]
    named = dict(zip(signal_names(), signals, strict=True))
    # What is sold out, or only a choice of variants, has a price and no button.
    if named["lead_prices"] and named["opening_prices"] <= _MOST_OWN_PRICES:
        return True
    is_offered = any(named[name] for name in _SIGNS_OF_AN_OFFER)
    reach = 2 * _LOG_ODDS_IN_REACH if is_offered else _LOG_ODDS_IN_REACH
    return max(scores) - scores[PAGE_TYPES.index("product")] < reach


def _is_nearly_empty(document: Document, item: PageItem) -> bool:
    """A menu that the server sent does not count, if the place for the content is left empty."""
    if len(item.text or "") > _SHELL_MAX_CHARACTERS:
        return False
    return sum(link["internal"] for link in item.links) <= _SHELL_MAX_LINKS or any(
        not text_of(node) and not node.css_first("img") for node in document.tree.css(_MOUNTS)[:3]
    )
