"""Single fields of a page's `content.json`, most of which is of no interest to one reader."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from siteinsight.store.files.page_folders import content_json

_OPENING, _CLOSING = b'{\n  "', b"\n}\n"
_ENDS_OF_BLOCKS = {b"[\n": b"\n  ]", b"{\n": b"\n  }"}


class ContentFields:
    """As `content_json` lays it out, a field is found by its indent, and no other is parsed.

    A field that was laid out otherwise takes parsing the whole. What is damaged raises
    `ValueError`.
    """

    def __init__(self, stored: bytes) -> None:
        if not (stored.startswith(_OPENING) and stored.endswith(_CLOSING)):
            if not isinstance(content := orjson.loads(stored), dict):
                raise ValueError("not an object")
            stored = content_json(content)
        self._stored = stored

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._stored

    def get(self, name: str) -> Any:
        with suppress(KeyError, ValueError):
            return orjson.loads(self._stored[self._span(name)])
        return orjson.loads(self._stored).get(name)

    def updated(self, fields: Mapping[str, object]) -> bytes:
        """The whole file, with these in it."""
        with suppress(KeyError, ValueError):
            return self._spliced(fields)
        return content_json(orjson.loads(self._stored) | fields)

    def _spliced(self, fields: Mapping[str, object]) -> bytes:
        pieces, done = [], 0
        for span, name in sorted((self._span(name), name) for name in fields):
            orjson.loads(self._stored[span])  # Raises unless that is one whole value.
            value = content_json({name: fields[name]})[1 + len(_key(name)) : -len(_CLOSING)]
            pieces += [self._stored[done : span.start], value]
            done = span.stop
        return b"".join([*pieces, self._stored[done:]])

    def _span(self, name: str) -> slice:
        stored, key = self._stored, _key(name)
        # The template is all that stands behind the long lists of links.
        at = stored.rfind(key) if name == "template" else stored.find(key)
        if at < 0:
            raise KeyError(name)
        start = at + len(key)
        if closing := _ENDS_OF_BLOCKS.get(stored[start : start + 2]):
            return slice(start, stored.index(closing, start) + len(closing))
        end = stored.index(b"\n", start)
        return slice(start, end - stored.endswith(b",", start, end))


def _key(name: str) -> bytes:
    return f'\n  "{name}": '.encode()
