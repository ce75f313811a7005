"""The running text of the pages that can give or get a link."""

import re
from typing import NamedTuple

from siteinsight.kept_pages import ChosenPages, StoredPage
from siteinsight.store.errors import StorageError

_MOST_HELD = 10_000_000
# Of each page. A large site has many to link from, so the ends of long ones are not worth the time.
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 8_000, 50_000
_SHORTEST_LINE = 20
# From the phrase to either end of its sentence.
_FURTHEST = 300
# A full stop after an initial or a word such as "Dr" ends nothing.
_SENTENCE_END = re.compile(
    r"[.!?\n\u3002\uff01\uff1f\u0964\u061f](?:(?<=\n)|(?<![.!?])[」』”]*\s*"
    r"|(?<!\b[^\W\d]\.)(?<!\b[A-Z][a-z]\.)[\"'”\u2019»)]*\s+(?![a-z]))"
)


class Text(NamedTuple):
    # The lines of the main text, less headings and labels.
    running: str
    # One a line.
    headings: str


class Prose:
    """Each page is asked for several times, so as many texts are held as there is room for."""

    def __init__(self, pages: ChosenPages) -> None:
        self._pages = pages
        self.unread: set[int] = set()
        self._held: dict[int, Text] = {}
        self._room = _MOST_HELD
        share = _MOST_HELD // max(len(pages), 1)
        self._characters = min(max(share, _FEWEST_CHARACTERS), _MOST_CHARACTERS)

    def page(self, page_id: int) -> StoredPage:
        return next(iter(self._pages.where("u.id = ?", page_id)))

    def of(self, page_id: int) -> str:
        """Empty if it cannot be read."""
        return self._text(page_id).running

    def headings_of(self, page_id: int) -> list[str]:
        return self._text(page_id).headings.split("\n")

    def _text(self, page_id: int) -> Text:
        if (text := self._held.get(page_id)) is None:
            text = self._read(page_id)
            if (size := sum(map(len, text))) <= self._room:
                self._held[page_id] = text
                self._room -= size
        return text

    def _read(self, page_id: int) -> Text:
        try:
            text, outline = self.page(page_id).fields("text", "headings")
            text, headings = text or "", {heading["text"] for heading in outline or ()}
            lines = text[: self._characters].split("\n")
        except (StorageError, TypeError, KeyError, AttributeError):
            # A pipeline may have put anything there.
            self.unread.add(page_id)
            return Text("", "")
        if len(text) > self._characters:
            lines[-1] += "…"  # As a blurb is, so that its last sentence is passed over.
        running = [line for line in lines if len(line) >= _SHORTEST_LINE and line not in headings]
        return Text("\n".join(running), "\n".join(headings))


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the sentence begins and ends. A very long one is cut, between words if it has any."""
    first, last = max(start - _FURTHEST, 0), min(end + _FURTHEST, len(text))
    begins = max(text.find(" ", first, start) + 1, first) if first else 0
    ends = last if last == len(text) else end + len(text[end:last].rsplit(" ", 1)[0])
    for stop in _SENTENCE_END.finditer(text, first, last):
        if stop.end() <= start:
            begins = stop.end()
        elif stop.end() >= end and stop.start() >= end - 1:
            return begins, stop.start() + len(stop[0].rstrip())
    return begins, ends
