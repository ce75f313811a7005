"""JSON-LD, microdata, RDFa and Open Graph, brought to one shape."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
from selectolax.lexbor import LexborNode

from siteinsight.reader.document import Document
from siteinsight.reader.text import clean_text

Entity = dict[str, Any]

PRODUCT_TYPES = ("Product", "ProductGroup", "IndividualProduct", "ProductModel")

_MAX_JSON_CHARACTERS = 2_000_000
_MAX_ENTITIES = 2_000
_MAX_VALUE_CHARACTERS = 500
_MAX_SCOPE_DISTANCE = 50
# For a page's scripts together: at worst, the time of a repair grows with the square of these.
_MAX_REPAIRED_CHARACTERS = 60_000
_MAX_REPAIRED_OBJECTS = 1_000
_MAX_WRAPPERS = 6
_NAME_PARTS = ("givenName", "additionalName", "familyName")
_SPACELESS_NAME = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_ROLE_KEYS = ("roleName", "namedPosition", "startDate", "endDate", "name", "description", "url")
_PREFIXED_KEY = re.compile(r'"(?:schema:|https?:\\?/\\?/schema\.org\\?/)(\w+)"\s*:')
# Where an entity without a name keeps what it stands for.
_VALUE_KEYS = ("@value", "value", "legalName", "alternateName")
_TRAILING_COMMA = re.compile(r",\s*(?=[]}])")
_JSON_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")
# The attributes that open an entity, name its type and name a property.
_MICRODATA = ("itemscope", "itemtype", "itemprop")
_RDFA = ("typeof", "typeof", "property")


class MarkedUp(Entity):
    """An entity in microdata or RDFa, where each property has a list of values."""


@dataclass
class StructuredData:
    # What the page is about, as schema.org objects; what they merely mention is nested in them.
    entities: list[Entity]
    open_graph: dict[str, str]
    # Whether a JSON-LD script is not strict JSON, even if its data could be read.
    is_invalid: bool = False
    # Whether the page has more microdata or RDFa than is read.
    is_partial: bool = False

    def whole(self, entity: Entity) -> Entity:
        """With what other entities of the same `@id` add to it."""
        return self._by_id.get(str(entity["@id"]), entity) if "@id" in entity else entity

    def of_type(self, *names: str) -> list[Entity]:
        return [entity for entity in self.entities if not types_of(entity).isdisjoint(names)]

    def follow(self, value: object) -> object:
        """The first of a property's values, or the entity to which it refers by `@id`."""
        return next(self._values(value, _MAX_WRAPPERS), None)

    def values(self, value: object) -> list[object]:
        """A property's values, out of any list, set or role, and with references followed."""
        return list(self._values(value, _MAX_WRAPPERS))

    def children(self, entity: Entity, name: str) -> list[Entity]:
        """The entities that are a property's values."""
        return [value for value in self.values(entity.get(name)) if isinstance(value, dict)]

    def text(self, value: object) -> str | None:
        """A property as plain text; for an entity, its name."""
        value = self.follow(value)
        if not isinstance(value, dict):
            return _literal(value)
        if name := self._literal_of(value, "name"):
            return name
        if parts := [part for key in _NAME_PARTS if (part := self._literal_of(value, key))]:
            # Chinese, Japanese and Korean put the family name first.
            is_spaceless = _SPACELESS_NAME.fullmatch("".join(parts))
            return "".join(reversed(parts)) if is_spaceless else " ".join(parts)
        return next(filter(None, (self._literal_of(value, key) for key in _VALUE_KEYS)), None)

    def _literal_of(self, entity: Entity, key: str) -> str | None:
        value = self.follow(entity.get(key))
        return _literal(value.get("@value") if isinstance(value, dict) else value)

    def _values(self, value: object, depth: int) -> Iterator[object]:
        if value is None or value == "" or not depth:
            return
        if isinstance(value, list):
            for each in value:
                yield from self._values(each, depth - 1)
        elif isinstance(value, dict) and (wrapped := _wrapped(value)):
            yield from self._values(wrapped, depth - 1)
        elif isinstance(value, dict) and value.keys() <= {"@id", "@type", "url"}:
            yield self._by_id.get(str(value.get("@id")), value)
        else:
            yield value

    @cached_property
    def _by_id(self) -> dict[str, Entity]:
        """An entity may be described at any depth, and in parts."""
        found: dict[str, Entity] = {}
        pending: deque[object] = deque(self.entities)
        for _ in range(10 * _MAX_ENTITIES):
            if not pending:
                break
            value = pending.popleft()
            if isinstance(value, dict):
                if isinstance(identifier := value.get("@id"), str):
                    known = found.setdefault(identifier, {})
                    known.update({key: value[key] for key in value if key not in known})
                value = list(value.values())
            if isinstance(value, list):
                pending += [each for each in value if isinstance(each, dict | list)]
        return found


def _literal(value: object) -> str | None:
    # Templates escape JSON-LD as if it were HTML.
    return clean_text(_unescaped(str(value))) if type(value) in (str, int, float) else None


def _unescaped(text: str) -> str:
    if "&" not in text:
        return text
    # Imported on first need: it takes longer than reading several pages.
    from w3lib.html import replace_entities

    return replace_entities(text)


def _wrapped(value: Entity) -> object:
    """What a JSON-LD container or a schema.org role holds, if `value` is one."""
    if any(name.endswith("Role") for name in types_of(value)):
        # A role repeats the property that led to it.
        return [held for key, held in value.items() if key[:1] != "@" and key not in _ROLE_KEYS]
    return value.get("@list") or value.get("@set")


def read_structured_data(document: Document) -> StructuredData:
    open_graph = {
        name: contents[0]
        for name, contents in document.metas.items()
        if name.startswith(("og:", "product:", "article:"))
    }
    values, is_invalid = _json_ld(document)
    is_partial = False
    for keys in (_MICRODATA, _RDFA) if document.tree.css_first("[typeof]") else (_MICRODATA,):
        nodes = document.tree.css(f":is([{keys[0]}], [{keys[2]}])")
        values += _marked_up(nodes[:_MAX_ENTITIES], *keys)
        is_partial |= len(nodes) > _MAX_ENTITIES
    return StructuredData(_top_entities(values), open_graph, is_invalid, is_partial)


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


def _json_ld(document: Document) -> tuple[list[Any], bool]:
    return parse_json_ld(
        node.text()
        for node in document.elements.tagged("script")
        if "ld+json" in (node.attrs.get("type") or "").lower()
    )


def parse_json_ld(scripts: Iterable[str]) -> tuple[list[Any], bool]:
    """The scripts' values, and whether any of them is invalid."""
    values: list[Any] = []
    is_invalid = False
    repairable = _MAX_REPAIRED_CHARACTERS
    for source in map(str.strip, scripts):
        if not source or len(source) > _MAX_JSON_CHARACTERS:
            continue
        # A key may be spelt out in full, as `schema:name`.
        source = _PREFIXED_KEY.sub(r'"\1":', source)
        try:
            values.append(orjson.loads(source))
        except orjson.JSONDecodeError:
            is_invalid = True
            values.append(_parse_sloppy(source, may_repair=len(source) <= repairable))
            repairable -= len(source) * (len(source) <= repairable)
    return values, is_invalid


def _parse_sloppy(source: str, *, may_repair: bool) -> object:
    if '"' not in source:
        # Some templates escape the whole script.
        source = _unescaped(source)
    if not (start := _JSON_START.search(source)):
        return None
    source = source[start.start() :].replace("]]>", "")
    # The commonest faults are cheap to forgive at any size: raw line breaks and trailing commas.
    with suppress(ValueError, RecursionError):
        closed = source[: max(source.rfind("}"), source.rfind("]")) + 1]
        if values := json.loads(f"[{_TRAILING_COMMA.sub('', closed)}]", strict=False):
            return values
    if may_repair and source.count("{") <= _MAX_REPAIRED_OBJECTS:
        import json_repair

        # In brackets, since it takes a like object that follows another for a correction of it.
        with suppress(ValueError, RecursionError):
            return json_repair.loads(f"[{source}]", skip_json_loads=True)
    return None


def _marked_up(nodes: list[LexborNode], scope_key: str, type_key: str, name_key: str) -> list[Any]:
    scopes: dict[int, Entity] = {}
    top: list[Entity] = []
    for node in nodes:
        attributes = node.attributes
        names = [short_name(name) for name in (attributes.get(name_key) or "").split()]
        owner = _enclosing_scope(node, scopes) if names else None
        if scope_key in attributes:
            types = (attributes.get(type_key) or "").split()
            entity = scopes[node.mem_id] = MarkedUp({"@type": types})
            if identifier := attributes.get("itemid"):
                entity["@id"] = identifier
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
