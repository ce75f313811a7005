"""Skipping, inside one regular expression, the markup that cannot make parsing slow."""

import re
from collections.abc import Iterator

from siteinsight.reader.text import tag_names

RAW_TEXT = tag_names("iframe noembed noframes script style textarea title xmp")
FORMATTING = tag_names("b big code em font i nobr s small strike strong tt u")


def _any_of(names: frozenset[str]) -> str:
    initials = "".join(sorted({name[0] for name in names}))
    return rf"(?i:(?=[{initials}])(?:{'|'.join(sorted(names))}))(?=[\s/>])"


# At most some hundreds of attributes, whatever the length of their values.
_FEW_ATTRIBUTES = (
    r"""(?:[^>=]{0,60}+=(?:"[^"]*+"|'[^']*+'|(?![\s"'])[^\s>]*+)){0,30}+[^>=]{0,80}+>"""
)
_COMMENT = r"!--(?:-?>|.*?(?:--!?>|\Z))"
_FOREIGN = tag_names("svg math foreignobject")
_PLAIN_TAG = (
    rf"(?:/[a-z1-6]++>|(?!{_any_of(RAW_TEXT | FORMATTING | _FOREIGN | {'html', 'body'})})"
    rf"[a-zA-Z][^\s/>]*+{_FEW_ATTRIBUTES})"
)
_RAW_ELEMENT = "|".join(
    rf"(?i:{name})(?=[\s/>]){_FEW_ATTRIBUTES}(?:[^<]*+<(?!/(?i:{name})))*+"
    for name in sorted(RAW_TEXT)
)
_CLOSED_FORMATTING = "|".join(
    rf"{name}(?=[\s>]){_FEW_ATTRIBUTES}[^<]*+</{name}>" for name in sorted(FORMATTING)
)
# In SVG no tag holds raw text, so one that seems to must read the same either way.
_DRAWING = (
    rf"svg(?=[\s>]){_FEW_ATTRIBUTES}(?:[^<]*+<(?!/svg>)"
    rf"(?:{_PLAIN_TAG}|{_COMMENT}|/[a-zA-Z]++>|(?:title|style)(?=[\s>]){_FEW_ATTRIBUTES}(?=[^<]*+</)))*+"
    r"[^<]*+</svg>"
)
_UP_TO_UNUSUAL_TAG = re.compile(
    rf"(?:[^<]*+<(?:{_PLAIN_TAG}|{_RAW_ELEMENT}|{_CLOSED_FORMATTING}|{_DRAWING}|{_COMMENT}"
    r"|(?!/?[a-zA-Z])))*+[^<]*+"
    r"""(?:</?(?P<name>[^\s/>]++)(?P<rest>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+))?""",
    re.DOTALL | re.ASCII,
)


def unusual_tags(html: str) -> Iterator[tuple[str, str]]:
    """The name and attribute text of each tag that might be costly, or that this cannot follow."""
    for found in _UP_TO_UNUSUAL_TAG.finditer(html):
        if name := found["name"]:
            yield name.lower(), found["rest"]
