"""What is kept of a 200 answer, so that a 304 can be turned back into it."""

import hashlib
from dataclasses import dataclass
from typing import Self

import orjson
from scrapy.http import Headers

from siteinsight.download.headers import as_headers

# By their names as Scrapy spells them, such as `Etag`. Each character is one byte as it was sent.
Fields = dict[str, list[str]]


@dataclass
class Answer:
    # The row of `url` under which its crawl recorded it, and so kept its body.
    url_id: int
    # As they came, so with the Content-Encoding and Content-Length of the wire.
    headers: Fields
    # The names of those that may not be stored.
    withheld: list[str]
    # Digests of who asked: see `Visitors`. None if the answer is not to be revalidated.
    visitor: str | None
    cookies: str
    # Of the unpacked body. None if that was not received.
    body_hash: str | None
    size: int | None
    # Seconds to the headers of the last full answer.
    latency: float | None
    received_at: float
    # Only one that the crawl keeps nowhere else, such as a stylesheet's.
    body: bytes | None = None

    def encode(self) -> bytes:
        facts = orjson.dumps({**vars(self), "body": self.body is not None})
        return b"\n".join((facts, self.body or b""))

    @classmethod
    def decode(cls, value: bytes) -> Self:
        line, _, body = value.partition(b"\n")
        facts = orjson.loads(line)
        return cls(**{**facts, "body": body if facts["body"] else None})


def hash_of(body: bytes) -> str:
    return hashlib.sha1(body).hexdigest()


def fields_of(headers: Headers) -> Fields:
    return {
        name.decode("latin-1"): [value.decode("latin-1") for value in values]
        for name, values in dict.items(headers)
    }


def headers_of(fields: Fields) -> Headers:
    return as_headers(
        {
            name.encode("latin-1"): [value.encode("latin-1") for value in values]
            for name, values in fields.items()
        }
    )


def last(fields: Fields, name: str) -> str:
    return (fields.get(name) or [""])[-1]
