"""Reading one page: the order in which the parts use the single parsed tree."""

from collections.abc import Sequence

from siteinsight.items import PAGE_TYPES, PageItem, PageType, Reading
from siteinsight.reader import fingerprint, metadata
from siteinsight.reader.article import read_article
from siteinsight.reader.assets import read_assets
from siteinsight.reader.classifier import classify
from siteinsight.reader.document import Document
from siteinsight.reader.images import read_images
from siteinsight.reader.links import read_anchors, read_links
from siteinsight.reader.main_text import read_main_content
from siteinsight.reader.product import read_product
from siteinsight.reader.structured_data import read_structured_data
from siteinsight.reader.text import mark_block_edges, remove_code, text_of

_SHELL_MAX_CHARACTERS = 120
_SHELL_MAX_LINKS = 1
_MOUNTS = ":is(#root, #app, #__next, #__nuxt, app-root, main)"


def read_page(url: str, body: bytes, content_type: str | None = None) -> PageItem:
    """What the page says and what it is. The only refusal is `PageTooComplex`."""
    return _read(Document(url, body, content_type), PAGE_TYPES).item


def read_document(
    url: str,
    body: bytes,
    content_type: str | None = None,
    page_types: Sequence[PageType] = PAGE_TYPES,
) -> Reading:
    """`read_page`, with what a crawl needs besides; the type is one of `page_types`."""
    document = Document(url, body, content_type)
    anchors, alternates = read_anchors(document), metadata.read_alternates(document)
    h1_count = len(document.tree.tags("h1"))
    reading = _read(document, page_types)
    reading.anchors, reading.alternates, reading.h1_count = anchors, alternates, h1_count
    reading.text_hash = fingerprint.text_hash(reading.item.text)
    reading.sketch = fingerprint.sketch(reading.item.text)
    return reading


def _read(document: Document, page_types: Sequence[PageType]) -> Reading:
    data = read_structured_data(document)
    item = PageItem(
        url=document.given_url,
        title=metadata.read_title(document),
        description=document.meta("description"),
        canonical=metadata.read_canonical(document),
        language=metadata.read_language(document),
        robots=metadata.read_robots(document),
        assets=read_assets(document),
    )
    refresh_url = metadata.read_refresh_url(document)
    has_scripts = metadata.has_scripts(document)

    # From here on the tree holds no scripts or styles.
    remove_code(document.tree)
    # Before the edges are marked, as they would only lengthen its walk.
    content = read_main_content(document)
    mark_block_edges(document.tree)
    item.links, link_regions, scripted_links = read_links(document)
    item.images, thumbnails = read_images(document)
    item.text, item.paragraphs, item.headings = content.text, content.paragraphs, content.headings

    item.type, item.confidence, item.evidence = classify(document, item, data, content, page_types)
    if item.type == "product":
        item.product = read_product(document, item, data)
    elif item.type == "article":
        item.article = read_article(document, data)
    return Reading(
        item=item,
        invalid_urls=list(document.invalid_urls),
        refresh_url=refresh_url,
        thumbnails=thumbnails,
        is_script_shell=has_scripts and _is_nearly_empty(document, item),
        link_regions=link_regions,
        scripted_links=scripted_links,
        has_product_data=data.has_product,
    )


def _is_nearly_empty(document: Document, item: PageItem) -> bool:
    """A menu that the server sent does not count, if the place for the content is left empty."""
    if len(item.text or "") > _SHELL_MAX_CHARACTERS:
        return False
    return sum(link["internal"] for link in item.links) <= _SHELL_MAX_LINKS or any(
        not text_of(node) and not node.css_first("img") for node in document.tree.css(_MOUNTS)[:3]
    )
