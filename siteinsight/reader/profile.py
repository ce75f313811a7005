"""What is kept of a page so that it can be judged again among its kin: hashes and counts.

The main process needs this at the close, so it imports nothing that reads a page.
"""

from enum import IntFlag
from functools import cache
from importlib import resources
from itertools import accumulate
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import orjson
from numpy.typing import NDArray

Numbers = NDArray[np.uint32]

# Raise it with any change here, in `profiling` or to the page model's signals; older profiles are
# passed over.
_VERSION = 1
PROFILE_PREFIX = np.uint32(_VERSION).tobytes()
# The version, and the size of each part.
_HEAD = 8


class Mark(IntFlag):
    """Of a line or a link."""

    MAIN_TEXT = 1
    HEADING = 2
    PRICE = 4
    DATE = 8
    NAVIGATION = 16
    INTERNAL = 32


class Profile(NamedTuple):
    # The page model's five scores, then its signals.
    signals: NDArray[np.float32]
    # The page's heading, and its title's first part.
    names: Numbers
    # See `markup`.
    markup: Numbers
    # A row a line: its hash, that of its opening, its characters, those in links, and marks.
    lines: Numbers
    # A row a link: the hash of its target, that of its text, and marks.
    links: Numbers
    images: Numbers
    # Each as `place:word`.
    words: Numbers

    def to_bytes(self) -> bytes:
        head = np.array([_VERSION, *(part.size for part in self)], np.uint32)
        return b"".join(part.tobytes() for part in (head, *self))

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        numbers = np.frombuffer(stored, np.uint32)
        sizes = numbers[1:_HEAD].tolist()
        ends = list(accumulate(sizes, initial=_HEAD))
        signals, names, markup, lines, links, images, words = map(
            numbers.__getitem__, map(slice, ends, ends[1:])
        )
        return cls(
            signals.view(np.float32),
            names,
            markup,
            lines.reshape(-1, 5),
            links.reshape(-1, 3),
            images,
            words,
        )


def hash_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@cache
def signal_names() -> tuple[str, ...]:
    """The page model's, in the order of a profile."""
    weights = resources.files(__package__) / "classifier" / "weights.json"
    return tuple(orjson.loads(weights.read_bytes())["steps"])
