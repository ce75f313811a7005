"""The pages that a `<link>` names, other than as canonical or by hreflang."""

from siteinsight.reader.document import Document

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
        link["href"]
        for link in (node.attributes for node in document.elements.tagged("link"))
        if "href" in link
        and "hreflang" not in link
        and _names_a_page(link.get("rel") or "", link.get("type") or "")
    ]
    urls = map(document.resolve_resource, references[:_MAX_LINKS])
    return list(dict.fromkeys(filter(None, urls)))


def _names_a_page(rel: str, media_type: str) -> bool:
    """A feed, an API's answer and an `alternate stylesheet` are none."""
    relations = (rel := rel.lower()).split()
    if _PAGE_RELATIONS.isdisjoint(relations):
        return False
    is_other = "icon" in rel or "stylesheet" in relations or "nofollow" in relations
    return not is_other and (not media_type or "html" in media_type.lower())
