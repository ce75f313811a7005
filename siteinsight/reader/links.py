"""Every link on a page, in page order."""

import re
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from siteinsight.items import Link
from siteinsight.reader.complexity import PageTooComplex
from siteinsight.reader.document import Document
from siteinsight.reader.text import clean_text
from siteinsight.urls import host_of, is_web_url, site_of

MAX_LINKS = 100_000
# Links inside links each repeat the text of all those within.
_MAX_LINK_CHARACTERS = 40_000_000
_MAX_LABEL_ELEMENTS = 50
_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
# Each attribute is asked for once, which spares most elements the rest.
_REGIONS = (
    ":is(nav, footer, header:is(body > *, body > * > *), [id]:is(#header, #footer),"
    " [role]:is([role=navigation], [role=banner], [role=contentinfo]),"
    " [class]:is(.footer, .site-footer))"
)
_MAX_REGIONS = 40
# In attributes' names, with a space before each.
_SCRIPT_HOOK = re.compile(" (?:data-|on|aria-controls|aria-expanded|role)")


class PageLinks(NamedTuple):
    """See `Reading` for `regions`, `frames` and `scripted`."""

    links: list[Link]
    regions: dict[int, str]
    frames: list[int]
    scripted: list[int]
    # The element and URL of each frame, and of each link with no text.
    textless: list[tuple[LexborNode, str]]
    node_ids: list[int]


def read_links(document: Document) -> PageLinks:
    nodes = document.elements.tagged(*_TARGETS)
    nodes = [node for node in nodes if _TARGETS[node.tag or ""] in node.attrs]
    if len(nodes) > MAX_LINKS:
        raise PageTooComplex(f"The page has over {MAX_LINKS:,} links; split it into smaller pages.")
    own_prefixes = _site_prefixes(document.url)
    links: list[Link] = []
    regions, frames, scripted, textless, node_ids = {}, [], [], [], []
    region_of = _regions_of_links(document)
    characters = 0
    for node in nodes:
        attributes = node.attributes
        if is_frame := node.tag in ("frame", "iframe"):
            reference, text = (attributes.get("src") or "").strip(), None
            if not reference:
                continue
        else:
            reference = attributes.get("href") or attributes.get("xlink:href") or ""
            raw_text = node.text()
            characters += len(raw_text)
            if characters > _MAX_LINK_CHARACTERS:
                raise PageTooComplex("The page's links are nested in each other; close them.")
            text = clean_text(raw_text) or _image_label(node)
        if url := document.resolve(reference):
            rel = attributes.get("rel")
            node_ids.append(node_id := node.mem_id)
            if region := region_of.get(node_id):
                regions[len(links)] = region
            if is_frame:
                frames.append(len(links))
            if "#" in reference and _SCRIPT_HOOK.search(" " + " ".join(attributes)):
                scripted.append(len(links))
            if not text:
                textless.append((node, url))
            links.append(
                {
                    "url": url,
                    "text": text or _own_label(attributes),
                    "rel": clean_text(rel.lower()) if rel else None,
                    "internal": url.startswith(own_prefixes),
                }
            )
    return PageLinks(links, regions, frames, scripted, textless, node_ids)


def read_anchors(document: Document) -> list[str]:
    """HTML, "find a potential indicated element": any id, or the name of an `<a>`."""
    names = [node.id for node in document.tree.css("[id]")]
    names += [node.attrs.get("name") for node in document.tree.css("a[name]")]
    return [name for name in dict.fromkeys(names) if name and "\n" not in name]


def _regions_of_links(document: Document) -> dict[int, str]:
    regions: dict[int, str] = {}
    for node in document.tree.css(_REGIONS)[:_MAX_REGIONS]:
        names = f"{node.tag} {node.attributes}"
        region = "footer" if "footer" in names or "contentinfo" in names else "navigation"
        for link in node.css("a"):
            regions.setdefault(link.mem_id, region)
    return regions


def _site_prefixes(page_url: str) -> tuple[str, ...]:
    """How every URL with the same `site_of` begins: one prefix test a link is far quicker."""
    if not is_web_url(page_url):
        return ()
    hosts = {host_of(page_url), site_of(page_url), f"www.{site_of(page_url)}"}
    return tuple(f"{scheme}://{host}/" for scheme in ("http", "https") for host in hosts)


def _image_label(link: LexborNode) -> str | None:
    # A selector would be compiled anew for each link, which costs more than this walk.
    for node in islice(link.traverse(), _MAX_LABEL_ELEMENTS):
        attributes = node.attributes
        if label := attributes.get("aria-label") or (node.tag == "img" and attributes.get("alt")):
            return clean_text(label)
    return None


def _own_label(attributes: dict[str, str | None]) -> str | None:
    return clean_text(attributes.get("alt") or attributes.get("title"))
