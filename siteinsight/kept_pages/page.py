"""A stored page, as a handle small enough to send to another process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from w3lib.encoding import html_to_unicode

from siteinsight.errors import SiteInsightError
from siteinsight.phrases import counted
from siteinsight.plain_text import plain
from siteinsight.store.errors import StorageError, storage_error
from siteinsight.store.files.content_fields import ContentFields
from siteinsight.store.files.kept_html import read_kept_page
from siteinsight.store.files.page_folders import CONTENT_FILE
from siteinsight.store.files.warc_records import KeptPage

_MOST_NAMED = 10


class StoredPage(NamedTuple):
    id: int
    url: str
    type: str
    template: str | None
    # The output folder.
    root: Path
    filed_in: str
    moving_to: str | None
    # Its row in `kept_html`: the offset, and the sizes of its records.
    kept_at: tuple[int, int, int] | None

    @property
    def folder(self) -> Path:
        # A crawl may have been killed while it moved the page to the folder of its final type.
        if self.moving_to and (moved := self.root / self.moving_to).exists():
            return moved
        return self.root / self.filed_in

    def content(self) -> dict[str, Any]:
        with self._reading() as stored:
            return dict(orjson.loads(stored))

    def fields(self, *names: str) -> list[Any]:
        """Of `content`, and several times as fast. One that it lacks is None."""
        with self._reading() as stored:
            return list(map(ContentFields(stored).get, names))

    @contextmanager
    def _reading(self) -> Iterator[bytes]:
        path = self.folder / CONTENT_FILE
        try:
            yield path.read_bytes()
        except OSError as error:
            raise storage_error(error, path, "read") from error
        except (ValueError, TypeError):
            raise StorageError(f"{path} is damaged; restore it, or crawl the site again.") from None

    def kept(self) -> KeptPage:
        if self.kept_at is None:
            raise SiteInsightError("Its HTML was not kept; crawl the site again with keep_html on.")
        return read_kept_page(self.root, self.url, *self.kept_at)

    def html(self) -> str:
        """What the crawl read: the DOM after its scripts ran, or else the source."""
        kept = self.kept()
        if kept.rendered is not None:
            return kept.rendered.decode(errors="replace")
        return html_to_unicode(kept.header("Content-Type"), kept.body, url=self.url)[1]


@dataclass(frozen=True)
class Unread:
    """In place of a page's result. Nothing is known of such a page."""

    reason: str
    was_too_slow: bool = False


def unread_message(pages: Sequence[tuple[str, Unread]], verb: str) -> str:
    """Names the first of them by URL. `verb` is what they were not, such as "searched"."""
    lines = [f"{counted(len(pages), 'page')} could not be {verb}:"]
    lines += [plain(f"  {url}: {unread.reason}") for url, unread in pages[:_MOST_NAMED]]
    if len(pages) > _MOST_NAMED:
        lines.append(f"  and {len(pages) - _MOST_NAMED:,} more")
    return "\n".join(lines)
