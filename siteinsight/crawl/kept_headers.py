"""The response headers that may be kept: no secrets, and none that the stored body belies."""

import re
from collections.abc import Mapping

from scrapy.http import Headers, Response

from siteinsight.store.header_names import may_be_kept

# These describe the bytes on the wire. Scrapy itself takes off each Content-Encoding it undoes.
_OF_THE_TRANSFER = {
    *("content-length", "transfer-encoding", "trailer"),
    *("content-md5", "digest", "content-digest", "repr-digest"),
}
_USER_AND_PASSWORD = re.compile(r"(?<=//)[^/?#\s<>\"]*@")
# Request headers whose values, such as an address or a type, an answer may well hold by right.
_NO_SECRET = re.compile(r"accept|content-type|user-agent|referer|origin|host|forwarded|cache")
_SHORTEST_TOKEN = 12
_LINE_BREAKS = re.compile(r"[\r\n]+")


def kept_headers(response: Response, sent: Mapping[str, str]) -> list[tuple[str, str]]:
    """Those that are true of its body as it is stored."""
    public = public_headers(response.headers, sent)
    kept = [(name, value) for name, value in public if name.lower() not in _OF_THE_TRANSFER]
    return [*kept, ("Content-Length", str(len(response.body)))]


def public_headers(headers: Headers, sent: Mapping[str, str]) -> list[tuple[str, str]]:
    """`sent` is the option `headers`, which is secret also when a server echoes it."""
    echoes = {(name.lower(), value.encode()) for name, value in sent.items()}
    tokens = _tokens_in(sent) if sent else []
    return [
        (name, _text(raw, tokens))
        for raw_name, values in dict.items(headers)  # Its own `items` looks each name up again.
        if may_be_kept(lower := (name := raw_name.decode("latin-1")).lower())
        for raw in values
        if (lower, raw) not in echoes
    ]


def _tokens_in(sent: Mapping[str, str]) -> list[bytes]:
    """A server may quote one in a header of any name, and without the `Bearer` before it."""
    secrets = (value for name, value in sent.items() if not _NO_SECRET.search(name.lower()))
    words = (word for value in secrets for word in re.split(r"[\s;,=]+", value))
    return [word.encode() for word in words if len(word) >= _SHORTEST_TOKEN]


def _text(value: bytes, tokens: list[bytes]) -> str:
    for token in tokens:
        value = value.replace(token, b"***")
    text = value.decode("latin-1")
    if not text.isprintable():
        text = _LINE_BREAKS.sub(" ", text)
    return _USER_AND_PASSWORD.sub("", text) if "@" in text else text
