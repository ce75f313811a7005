"""A page decoded and parsed as a browser does it, and the URLs that its references name."""

import re
from collections import defaultdict
from urllib.parse import quote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from siteinsight import urls
from siteinsight.reader.complexity import PageTooComplex, check_complexity
from siteinsight.reader.composition import compose
from siteinsight.reader.text import clean_text

# Of what relative references take over from the base address, all together.
_MAX_INHERITED_CHARACTERS = 20_000_000
# The last branch is the tag; the others pass over text that only looks like it.
_BODY_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|noscript|template)\b.*?(?:</\1|\Z)|(?P<body>body[\s>]))",
    re.IGNORECASE | re.DOTALL,
)
_TOKEN = re.compile(r"[^ \t\n\f\r]+")


class Document:
    """A selector list yields a node once for each match; the slower `:is(a, b)` only once."""

    def __init__(self, url: str, body: bytes, content_type: str | None) -> None:
        self.given_url = url
        self.url = urls.resolve(url) or url
        self._encoding, self._html = html_to_unicode(content_type, body, url=self.url)
        self.length = len(self._html)
        source = self._html.encode(errors="ignore")
        check_complexity(source)
        self.tree = _parse(source, scripting=False)
        self.elements = compose(self.tree)
        # An ordered set of the references that `resolve` could not parse.
        self.invalid_urls: dict[str, None] = {}
        self._resolved: dict[str, str | None] = {}
        self._inherited_characters = 0
        self._mentions: dict[re.Pattern[str], set[str]] = {}
        self._base = self._read_base()
        self.metas = self._read_metas()

    def meta(self, name: str) -> str | None:
        """The first content of a `<meta>` with this lower-case name, property or http-equiv."""
        return next(iter(self.metas.get(name, ())), None)

    def mentions(self, pattern: re.Pattern[str]) -> set[str]:
        """Its matches in the source: a quick way to rule out a slow selector."""
        if pattern not in self._mentions:
            self._mentions[pattern] = set(pattern.findall(self._html))
        return self._mentions[pattern]

    def resolve(self, reference: str) -> str | None:
        if reference in self._resolved:
            url = self._resolved[reference]
        else:
            encoded = reference if reference.isascii() else self._encode_query(reference)
            url = self._resolved[reference] = urls.resolve(encoded, self._base)
        if url is None:
            self.invalid_urls[reference] = None
        elif (inherited := len(url) - len(reference)) > 0:
            self._inherited_characters += inherited
            if self._inherited_characters > _MAX_INHERITED_CHARACTERS:
                raise PageTooComplex(
                    "The page's many links each repeat a very long base address; shorten that."
                )
        return url

    def resolve_resource(self, reference: str | None) -> str | None:
        """The http(s) URL, without fragment, that a browser would fetch for this reference."""
        if not reference or reference.isspace() or reference.startswith(("data:", "#")):
            return None
        url = self.resolve(reference)
        return urls.without_fragment(url) if url and urls.is_web_url(url) else None

    def parse_without_noscript(self) -> LexborHTMLParser:
        """A second tree, as a browser that runs scripts builds it."""
        return _parse(self._html, scripting=True)

    def parse_up_to_body(self) -> LexborHTMLParser:
        """Likewise, of the source before its `<body>` tag: enough to tell what the head holds."""
        tags = (found.start() for found in _BODY_TAG.finditer(self._html) if found["body"])
        return _parse(self._html[: next(tags, None)], scripting=True)

    def _read_base(self) -> str:
        node = self.tree.css_first("base[href]") if self.elements.count("base") else None
        base = urls.resolve(attribute(node, "href"), self.url) if node else None
        return base if base and not base.startswith(("data:", "javascript:")) else self.url

    def _read_metas(self) -> dict[str, list[str]]:
        metas = defaultdict(list)
        for node in self.elements.tagged("meta"):
            attributes = node.attributes
            if content := clean_text(attributes.get("content")):
                for key in ("name", "property", "http-equiv"):
                    if name := attributes.get(key):
                        metas[name.strip().lower()].append(content)
        return dict(metas)

    def _encode_query(self, reference: str) -> str:
        # WHATWG URL, "query state": the query alone is sent in the page's own encoding.
        if self._encoding.startswith("utf"):
            return reference
        address, hash_sign, fragment = reference.partition("#")
        path, question_mark, query = address.partition("?")
        query = "".join(map(self._encode_character, query))
        return path + question_mark + query + hash_sign + fragment

    def _encode_character(self, character: str) -> str:
        try:
            return character if character.isascii() else quote(character, encoding=self._encoding)
        except (UnicodeError, LookupError):
            return f"%26%23{ord(character)}%3B"


def _parse(html: str | bytes, *, scripting: bool) -> LexborHTMLParser:
    # With mutation events, each <option> costs a pass over its <select>.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=scripting)


def attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def relations_of(link: LexborNode) -> list[str]:
    """`str.split` would also part them at a no-break space, which browsers do not."""
    return _TOKEN.findall((link.attrs.get("rel") or "").lower())
