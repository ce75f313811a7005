"""JSON-LD, microdata and Open Graph, brought to one shape."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import orjson
from selectolax.lexbor import LexborNode

from siteinsight.reader.document import Document
from siteinsight.reader.text import clean_text

Entity = dict[str, Any]

_MAX_JSON_CHARACTERS = 2_000_000
_MAX_ENTITIES = 2_000
_MAX_VALUE_CHARACTERS = 500
_MAX_SCOPE_DISTANCE = 50
_LINE_BREAKS_TO_SPACES = str.maketrans("\r\n\t", "   ")


@dataclass
class StructuredData:
    # What the page is about, as schema.org objects; what they merely mention is nested in them.
    entities: list[Entity]
    open_graph: dict[str, str]

    def of_type(self, *names: str) -> list[Entity]:
        return [entity for entity in self.entities if not types_of(entity).isdisjoint(names)]

    def follow(self, value: object) -> object:
        """The first of a property's values, or the entity to which it refers by `@id`."""
        value = next(iter(as_list(value)), None)
        if isinstance(value, dict) and value.keys() == {"@id"}:
            return next((e for e in self.entities if e.get("@id") == value["@id"]), None)
        return value

    def text(self, value: object) -> str | None:
        """A property as plain text; for an entity, its name."""
        value = self.follow(value)
        if isinstance(value, dict):
            value = self.follow(value.get("name") or value.get("@value"))
        return clean_text(str(value)) if type(value) in (str, int, float) else None


def read_structured_data(document: Document) -> StructuredData:
    open_graph = {
        name: contents[0]
        for name, contents in document.metas.items()
        if name.startswith(("og:", "product:", "article:"))
    }
    return StructuredData(_top_entities(_json_ld(document) + _microdata(document)), open_graph)


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def types_of(entity: Entity) -> set[str]:
    return {short_name(name) for name in as_list(entity.get("@type")) if isinstance(name, str)}


def short_name(term: str) -> str:
    """`InStock` for `https://schema.org/InStock` or `schema:InStock`."""
    return term.rstrip("/").rpartition("/")[2].rpartition(":")[2]


def _top_entities(values: list[Any]) -> list[Entity]:
    entities: list[Entity] = []
    pending = deque(values)
    while pending and len(entities) < _MAX_ENTITIES:
        value = pending.popleft()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            entities.append(value)
            pending += (value.get("@graph"), value.get("mainEntity"))
    return entities


def _json_ld(document: Document) -> list[Any]:
    values = []
    for node in document.tree.css('script[type*="ld+json" i]'):
        source = node.text()
        if len(source) > _MAX_JSON_CHARACTERS:
            continue
        try:
            # Templates often leave raw line breaks inside strings.
            values.append(orjson.loads(source.translate(_LINE_BREAKS_TO_SPACES)))
        except orjson.JSONDecodeError:
            continue
    return values


def _microdata(document: Document) -> list[Any]:
    scopes: dict[int, Entity] = {}
    top: list[Entity] = []
    for node in document.tree.css(":is([itemscope], [itemprop])")[:_MAX_ENTITIES]:
        attributes = node.attributes
        names = (attributes.get("itemprop") or "").split()
        owner = _enclosing_scope(node, scopes) if names else None
        value: Entity | str
        if "itemscope" in attributes:
            value = scopes[node.mem_id] = {"@type": (attributes.get("itemtype") or "").split()}
            if owner is None:
                top.append(value)
        else:
            stated = map(attributes.get, ("content", "datetime", "value"))
            value = next(filter(None, stated), None) or _element_value(node)
        if owner is not None:
            for name in names:
                owner.setdefault(name, []).append(value)
    return top


def _element_value(node: LexborNode) -> str:
    # A link's text names an author or brand; its href does not.
    text = node.text().strip()[:_MAX_VALUE_CHARACTERS]
    return text or node.attributes.get("href") or ""


def _enclosing_scope(node: LexborNode, scopes: dict[int, Entity]) -> Entity | None:
    ancestor = node.parent
    for _ in range(_MAX_SCOPE_DISTANCE):
        if ancestor is None:
            break
        if ancestor.mem_id in scopes:
            return scopes[ancestor.mem_id]
        ancestor = ancestor.parent
    return None
