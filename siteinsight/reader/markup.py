"""The marks that a page's template leaves: short paths of `tag.class` steps through its layout."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from siteinsight.reader.document import Document
from siteinsight.reader.strips import strips_in
from siteinsight.reader.text import tag_names

_STEPS = 4
# The fifth card of a list says nothing new.
_MOST_ALIKE = 4
_MOST_ELEMENTS = 1200
_LEAVES = tag_names("p pre a svg select h1 h2 h3 h4 h5 h6 button label code")
# Without a class, these are the author's and not the template's.
_PROSE = tag_names(
    "p pre a b i em strong code br img span ul ol li h2 h3 h4 h5 h6 table tbody thead tr td th"
    " blockquote hr sup sub u font dl dt dd figure figcaption"
)
_NUMBER = re.compile(r"\d+")


def read_markup(document: Document) -> list[str]:
    body = document.tree.body
    if body is None:
        return []
    paths: set[tuple[str, ...]] = set()
    strips = {node.mem_id for node in strips_in(document.elements)}
    # Level by level, so that what a long page loses to the limit is its detail.
    pending: list[tuple[LexborNode, tuple[str, ...]]] = [(body, ())]
    elements = 0
    for parent, above in pending:
        alike: dict[str, int] = {}
        for node in parent.iter():
            elements += 1
            tag = node.tag or ""
            classes = node.attributes.get("class")
            step = _step(tag, classes) if classes else tag
            alike[step] = times = alike.get(step, 0) + 1
            if times > _MOST_ALIKE or not tag[:1].isalpha() or (strips and node.mem_id in strips):
                continue
            path = (*above, step)
            if step not in _PROSE:
                paths.add(path)
            if tag not in _LEAVES:
                pending.append((node, path[1 - _STEPS :]))
        if elements > _MOST_ELEMENTS:
            break
    return [*map(" ".join, paths), *_NUMBER.sub("", body.attributes.get("class") or "").split()]


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str) -> str:
    """Later classes often name a post's tags or a state, and numbers name the post."""
    names = _NUMBER.sub("", classes).split()
    return f"{tag}.{names[0]}" if names else tag
