"""The pages that a `<link>` names, other than as canonical or by hreflang."""

from selectolax.lexbor import LexborNode

from siteinsight.reader.document import Document, attribute, relations_of

_MAX_LINKS = 1_000
# Not `shortlink`, `pingback`, `EditURI` and the like, which name an alias or a service.
_PAGE_RELATIONS = frozenset(
    {
        *("next", "prev", "previous", "first", "last", "start", "up", "top", "home"),
        *("alternate", "amphtml", "prerender", "index", "contents", "toc", "archives", "search"),
        *("chapter", "section", "subsection", "appendix", "glossary", "help"),
        *("author", "copyright", "license", "privacy-policy", "terms-of-service"),
    }
)


def read_head_links(document: Document) -> list[str]:
    references = [
        link.attrs["href"]
        for link in document.elements.tagged("link")
        if "href" in link.attrs and "hreflang" not in link.attrs and _names_a_page(link)
    ]
    urls = map(document.resolve_resource, references[:_MAX_LINKS])
    return list(dict.fromkeys(filter(None, urls)))


def _names_a_page(link: LexborNode) -> bool:
    """A feed, an API's answer and an `alternate stylesheet` are none."""
    relations = relations_of(link)
    if _PAGE_RELATIONS.isdisjoint(relations):
        return False
    is_other = any("icon" in name or name in ("stylesheet", "nofollow") for name in relations)
    media_type = attribute(link, "type")
    return not is_other and (not media_type or "html" in media_type.lower())
