"""JSON-LD, microdata, RDFa and Open Graph, brought to one shape."""

import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
from selectolax.lexbor import LexborNode
from w3lib.html import replace_entities

from siteinsight.reader.document import Document
from siteinsight.reader.text import clean_text

Entity = dict[str, Any]

PRODUCT_TYPES = ("Product", "ProductGroup", "IndividualProduct", "ProductModel")

_MAX_JSON_CHARACTERS = 2_000_000
_MAX_ENTITIES = 2_000
_MAX_VALUE_CHARACTERS = 500
_MAX_SCOPE_DISTANCE = 50
_LINE_BREAKS_TO_SPACES = str.maketrans("\r\n\t", "   ")
_TRAILING_COMMA = re.compile(r",\s*(?=[]}])")
_JSON_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")
# The attributes that open an entity, name its type and name a property.
_MICRODATA = ("itemscope", "itemtype", "itemprop")
_RDFA = ("typeof", "typeof", "property")


@dataclass
class StructuredData:
    # What the page is about, as schema.org objects; what they merely mention is nested in them.
    entities: list[Entity]
    open_graph: dict[str, str]

    @property
    def has_product(self) -> bool:
        """Whether schema.org markup describes a product; Open Graph alone does not count."""
        return bool(self.of_type(*PRODUCT_TYPES))

    def of_type(self, *names: str) -> list[Entity]:
        return [entity for entity in self.entities if not types_of(entity).isdisjoint(names)]

    def follow(self, value: object) -> object:
        """The first of a property's values, or the entity to which it refers by `@id`."""
        value = next(iter(as_list(value)), None)
        if isinstance(value, dict) and value.keys() <= {"@id", "@type"}:
            return self._by_id.get(str(value.get("@id")), value)
        return value

    def children(self, entity: Entity, name: str) -> list[Entity]:
        """The entities that are a property's values."""
        values = map(self.follow, as_list(entity.get(name)))
        return [value for value in values if isinstance(value, dict)]

    def text(self, value: object) -> str | None:
        """A property as plain text; for an entity, its name."""
        value = self.follow(value)
        if isinstance(value, dict):
            value = self.follow(value.get("name") or value.get("@value"))
        # Templates escape JSON-LD as if it were HTML.
        return (
            clean_text(replace_entities(str(value))) if type(value) in (str, int, float) else None
        )

    @cached_property
    def _by_id(self) -> dict[str, Entity]:
        return {e["@id"]: e for e in reversed(self.entities) if isinstance(e.get("@id"), str)}


def read_structured_data(document: Document) -> StructuredData:
    open_graph = {
        name: contents[0]
        for name, contents in document.metas.items()
        if name.startswith(("og:", "product:", "article:"))
    }
    values = _json_ld(document) + _marked_up(document, *_MICRODATA)
    if document.tree.css_first("[typeof]"):
        values += _marked_up(document, *_RDFA)
    return StructuredData(_top_entities(values), open_graph)


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def types_of(entity: Entity) -> set[str]:
    names = (short_name(name) for name in as_list(entity.get("@type")) if isinstance(name, str))
    return {name[:1].upper() + name[1:] for name in names}


def short_name(term: str) -> str:
    """`InStock` for `https://schema.org/InStock` or `schema:InStock`."""
    return term.rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2]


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
    sources = (node.text() for node in document.tree.css('script[type*="ld+json" i]'))
    return [_parse_json(source) for source in sources if len(source) <= _MAX_JSON_CHARACTERS]


def _parse_json(source: str) -> object:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(source)
    # Templates leave raw line breaks in strings, trailing commas, and CDATA or comments around.
    if start := _JSON_START.search(source):
        source = source[start.start() :].replace("]]>", "").translate(_LINE_BREAKS_TO_SPACES)
        source = source[: max(source.rfind("}"), source.rfind("]")) + 1]
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(f"[{_TRAILING_COMMA.sub('', source)}]")
    return None


def _marked_up(document: Document, scope_key: str, type_key: str, name_key: str) -> list[Any]:
    scopes: dict[int, Entity] = {}
    top: list[Entity] = []
    for node in document.tree.css(f":is([{scope_key}], [{name_key}])")[:_MAX_ENTITIES]:
        attributes = node.attributes
        names = [short_name(name) for name in (attributes.get(name_key) or "").split()]
        owner = _enclosing_scope(node, scopes) if names else None
        if scope_key in attributes:
            entity = scopes[node.mem_id] = {"@type": (attributes.get(type_key) or "").split()}
            if owner is None:
                top.append(entity)
        if owner is not None:
            value = scopes.get(node.mem_id) or _element_value(node, names)
            for name in names:
                owner.setdefault(name, []).append(value)
    return top


def _element_value(node: LexborNode, names: list[str]) -> str:
    attributes = node.attributes
    if stated := next(filter(None, map(attributes.get, ("content", "datetime", "value"))), None):
        return stated
    # Without a separator, raised cents would run into the units.
    text = node.text(separator=" " if "price" in names else "").strip()[:_MAX_VALUE_CHARACTERS]
    link = attributes.get("href") or attributes.get("resource") or ""
    # A link's text names an author or brand; its href does not.
    return (link or text) if "availability" in names else (text or link)


def _enclosing_scope(node: LexborNode, scopes: dict[int, Entity]) -> Entity | None:
    ancestor = node.parent
    for _ in range(_MAX_SCOPE_DISTANCE):
        if ancestor is None:
            break
        if ancestor.mem_id in scopes:
            return scopes[ancestor.mem_id]
        ancestor = ancestor.parent
    return None
