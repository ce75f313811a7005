"""A site of any size, made up as it is asked for, and served from a process of its own."""

import asyncio
import multiprocessing
import random
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import cast

LINKS_A_PAGE = 40
# So every one of three million pages is within five clicks.
_CHILDREN = 20
_MENU = 8
_SYLLABLES = [consonant + vowel for consonant in "bdfglmnprst" for vowel in "aeiou"]
_WORDS = [a + b + end for a in _SYLLABLES for b in _SYLLABLES for end in ("", "n")]


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, k=count)).capitalize()


def page_path(number: int) -> str:
    if number == 0:
        return "/"
    return f"/{_WORDS[number % 30 * 97]}/{_WORDS[number % len(_WORDS)]}-notes-{number}"


def linked_pages(chance: random.Random, number: int, pages: int) -> list[int]:
    """The menu, the page's children in a tree of all pages, then others at random."""
    first_child = number * _CHILDREN + 1
    linked = dict.fromkeys([*range(_MENU), *range(first_child, first_child + _CHILDREN)])
    linked = {other: None for other in linked if other < pages}
    while len(linked) < min(LINKS_A_PAGE, pages):
        linked[chance.randrange(pages)] = None
    return list(linked)


def link_text(number: int) -> str:
    return f"Notes on {_WORDS[number % len(_WORDS)]} {number}"


@dataclass(frozen=True)
class Site:
    pages: int
    # The first pages each have an image of their own.
    images: int = 0
    delay: float = 0
    delay_by_path: dict[str, float] = field(default_factory=dict)

    def answer(self, path: str) -> tuple[str, str, bytes]:
        """Status, content type and body."""
        if path == "/style.css":
            return "200 OK", "text/css", b"body { margin: 0 }"
        if path.endswith(".png"):
            return "200 OK", "image/png", _png(path)
        number = path.rpartition("-")[2]
        if path == "/" or number.isdigit():
            return "200 OK", "text/html; charset=utf-8", self._page(int(number.strip("/") or 0))
        return "404 Not Found", "text/plain", b"Not found"

    def _page(self, number: int) -> bytes:
        chance = random.Random(number)
        links = [
            f'<li><a href="{page_path(other)}">{link_text(other)}</a></li>'
            for other in linked_pages(chance, number, self.pages)
        ]
        title = words(chance, 5)
        image = f'<img src="{image_path(number)}" alt="{title}">' if number < self.images else ""
        text = "".join(f"<p>{words(chance, 25)}. {words(chance, 25)}.</p>" for _ in range(6))
        return (
            f'<!doctype html><html lang="en"><head><title>{title} | Example</title>'
            f'<meta name="description" content="{words(chance, 18)}.">'
            '<link rel="stylesheet" href="/style.css"></head><body><header>'
            f'<img src="/logo.png" alt="Example"><nav><ul>{"".join(links[:_MENU])}</ul></nav>'
            f"</header><main><article><h1>{title}</h1>{image}{text}</article></main>"
            f"<aside><h2>Related</h2><ul>{''.join(links[_MENU:])}</ul></aside>"
            "<footer>Example, all rights reserved</footer></body></html>"
        ).encode()


def image_path(number: int) -> str:
    return f"/images/{number}.png"


def _png(path: str) -> bytes:
    """160 by 120 grey pixels, in stripes that no other path has."""
    row = b"\0" + random.Random(path).randbytes(160)
    header = struct.pack(">IIBBBBB", 160, 120, 8, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(row * 120, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@dataclass
class Served:
    url: str
    # When each page and image was first answered, by path; filled once the server has stopped.
    pages: dict[str, float] = field(default_factory=dict)
    images: dict[str, float] = field(default_factory=dict)


@contextmanager
def serving(site: Site) -> Iterator[Served]:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=_run_server, args=(site, theirs), daemon=True)
    server.start()
    served = Served(ours.recv())
    yield served
    ours.send("stop")
    served.pages, served.images = ours.recv()
    server.join()


def _run_server(site: Site, pipe: Connection) -> None:
    pages: dict[str, float] = {}
    images: dict[str, float] = {}
    loop = asyncio.new_event_loop()

    class Http(asyncio.Protocol):
        received = b""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self.transport = cast(asyncio.Transport, transport)

        def data_received(self, data: bytes) -> None:
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in requests:
                method, path, _ = request.decode().split(" ", 2)
                loop.call_later(site.delay_by_path.get(path, site.delay), self.send, method, path)

        def send(self, method: str, path: str) -> None:
            status, kind, body = site.answer(path)
            head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}"
            self.transport.write(f"{head}\r\n\r\n".encode() + (b"" if method == "HEAD" else body))
            if kind.startswith("text/html"):
                pages.setdefault(path, time.monotonic())
            elif path.startswith("/images/"):
                images.setdefault(path, time.monotonic())

    server = loop.run_until_complete(loop.create_server(Http, "127.0.0.1", 0))
    pipe.send(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")
    loop.add_reader(pipe.fileno(), loop.stop)
    loop.run_forever()
    pipe.recv()
    pipe.send((pages, images))
