"""Bringing a parsed page to what a reader sees: parts moved into place, annotations left out."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from siteinsight.reader.elements import Elements

_SHADOW_ROOTS = "template:is([shadowrootmode], [shadowroot])"
_MAX_MOVES = 2_000
_MAX_FALLBACK_NODES = 200
# React's boundaries and placeholders; the part for either has an `S` in that place.
_REACT_PLACE = re.compile(r"(.*)([BP]):([0-9a-f]+)")
_ANNOTATIONS = (
    ":is(rt, rp, rtc, annotation, annotation-xml, mphantom, .MathJax_Preview,"
    # These draw a formula that the MathML beside them also gives.
    " .katex-mathml + .katex-html, .MathJax > nobr[aria-hidden])"
)


def compose(tree: LexborHTMLParser) -> Elements:
    """Change the tree in place, and give its elements as they then are."""
    elements = Elements(tree.root)
    tags = {tag for tag in ("template", "ruby", "math") if elements.count(tag)}
    if not tags:
        return elements
    if "template" in tags and tree.body:
        _place_streamed_parts(tree.body)
        _attach_shadow_roots(tree.body)
    for node in tree.css(_ANNOTATIONS):
        node.decompose(recursive=False)
    if "math" in tags:
        # MediaWiki hides a formula and shows a picture of it.
        for node in tree.css(".mwe-math-mathml-a11y[style]"):
            del node.attrs["style"]
    return Elements(tree.root)


def _place_streamed_parts(body: LexborNode) -> None:
    """A slow part is sent at the page's end, with a script that swaps it for its fallback."""
    places = body.css("template[id]")[:_MAX_MOVES]
    if not places:
        return
    parts = {node.id: node for node in body.css(':is([id*="S:"], template[id])')}
    for place in places:
        name = place.id or ""
        if found := _REACT_PLACE.fullmatch(name):
            part = parts.pop(f"{found[1]}S:{found[3]}", None)
            if part and not _is_within(place, part):
                _fill(place, part, "/$" if found[2] == "B" else None)
                part.decompose(recursive=False)
        # Solid sends the part as a template.
        elif name.startswith("pl-") and (part := parts.pop(name[3:], None)):
            for content in part.template_fragments()[:1]:
                _fill(place, content, name)


def _is_within(node: LexborNode | None, ancestor: LexborNode) -> bool:
    while node and node.mem_id != ancestor.mem_id:
        node = node.parent
    return node is not None


def _fill(place: LexborNode, part: LexborNode, closing_comment: str | None) -> None:
    if place.parent is None:
        return
    for node in _fallback(place, closing_comment) if closing_comment else ():
        node.decompose(recursive=False)
    for node in _children(part):
        place.insert_before(node, move=True)


def _fallback(place: LexborNode, closing_comment: str) -> list[LexborNode]:
    """Up to the closing comment. React's boundaries nest, and open with `$`, `$?` or `$!`."""
    nodes: list[LexborNode] = []
    depth = 0
    node = place.next
    while node and len(nodes) < _MAX_FALLBACK_NODES:
        comment = (node.comment_content or "") if node.is_comment_node else ""
        if comment == closing_comment and not depth:
            return nodes
        depth += (closing_comment == "/$" and comment.startswith("$")) - (comment == "/$")
        nodes.append(node)
        node = node.next
    return []


def _attach_shadow_roots(body: LexborNode) -> None:
    """A host shows its shadow tree, and its own children only in that tree's slots."""
    templates = body.css(_SHADOW_ROOTS)
    # The list grows, as a selector does not see into a template.
    for template in islice(templates, _MAX_MOVES):
        host, fragments = template.parent, template.template_fragments()
        if host and fragments:
            shadow = fragments[0]
            templates += shadow.css(_SHADOW_ROOTS)
            template.decompose(recursive=False)
            _fill_slots(host, shadow)
            for node in _children(shadow):
                host.insert_child(node, move=True)


def _fill_slots(host: LexborNode, shadow: LexborNode) -> None:
    slots = {slot.attributes.get("name") or "": slot for slot in reversed(shadow.css("slot"))}
    filled = set()
    for node in _children(host):
        name = (node.attributes.get("slot") or "") if node.is_element_node else ""
        if slot := slots.get(name):
            if name not in filled and not node.is_comment_node:
                filled.add(name)
                for fallback in _children(slot):
                    fallback.decompose(recursive=False)
            slot.insert_child(node, move=True)
        elif node.is_element_node:
            # Not shown, but its links and data still count.
            node.attrs["hidden"] = ""
        else:
            node.decompose(recursive=False)


def _children(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))
