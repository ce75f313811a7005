"""Whether a link can be put around a phrase, which only the page's HTML shows."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from siteinsight.reader.text import BLOCK_TAGS, clean_text, tag_names

_NO_PLACE = tag_names(
    "a code pre kbd samp tt var button label option summary th dt caption blockquote q"
    " script style textarea noscript template nav aside footer head h1 h2 h3 h4 h5 h6"
)
# Readers' words, and blurbs of other pages, are not the editor's to link from.
_NOT_OWN = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|reviews?|testimonials?|excerpt|teaser|related)(?:$|\s)"
    r"|(?:^|\s)(?:comment|review|related)[_-](?:body|content|text|list|posts|products)"
)
_BLOCKS = BLOCK_TAGS | {"td", "body"}
_PLAIN_RUN = re.compile(r"\w+")
_MOST_TRIED = 50


def parsed(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def can_link(tree: LexborHTMLParser, anchor: str, sentence: str) -> bool:
    """Wherever that sentence has it, it is plain text."""
    # The source may break its lines within the anchor, but not within a word.
    word = max(_PLAIN_RUN.findall(anchor), key=len)
    anchor, sentence = _squeezed(anchor), _squeezed(sentence)
    blocks = map(_block_around, tree.css(f':lexbor-contains("{word}")')[:_MOST_TRIED])
    for block in {block.mem_id: block for block in blocks if block}.values():
        if (start := _squeezed(block.text()).find(sentence)) >= 0:
            free = _free_text(block)[start : start + len(sentence)]
            return free.count(anchor) == sentence.count(anchor) and _is_own(block)
    return False


def _block_around(node: LexborNode | None) -> LexborNode | None:
    while node and node.tag not in _BLOCKS:
        node = node.parent
    return node


def _is_own(node: LexborNode | None) -> bool:
    while node and node.tag != "body":
        if node.tag in _NO_PLACE or _NOT_OWN.search(node.attributes.get("class") or ""):
            return False
        node = node.parent
    return True


def _free_text(block: LexborNode) -> str:
    """Its squeezed text, with a space for each character that no link can be put around."""
    pieces, waiting = [], [block]
    while waiting:
        node = waiting.pop()
        if node.is_text_node:
            pieces.append(_squeezed(node.text_content or ""))
        elif node.tag in _NO_PLACE:
            pieces.append(" " * len(_squeezed(node.text())))
        else:
            waiting += reversed([*node.iter(include_text=True)])
    return "".join(pieces)


def _squeezed(text: str) -> str:
    return (clean_text(text) or "").replace(" ", "")
