"""Writing to the output folder while a crawl runs."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from siteinsight.crawl.stopper import Stopper
from siteinsight.errors import SiteInsightError, unforeseen
from siteinsight.options.definition import Options
from siteinsight.plain_text import plain
from siteinsight.store.db.facts import add_note
from siteinsight.store.db.records import Records
from siteinsight.store.db.urls import UrlTable
from siteinsight.store.errors import DatabaseBug, storage_error
from siteinsight.store.files import history
from siteinsight.store.files.cache_file import CacheWriter
from siteinsight.store.files.output import OutputFolder
from siteinsight.store.files.recovery import recover
from siteinsight.store.files.warc_file import start_warc

logger = logging.getLogger(__name__)


class Storage:
    def __init__(self, output: OutputFolder, stopper: Stopper) -> None:
        self.output = output
        self.db = output.db
        self.urls = UrlTable(output.db)
        self.records = Records(output.db, self.urls)
        self._stopper = stopper
        self._cache = CacheWriter(output.root, output.db)
        self._is_sound = True
        self._history_to_keep: int | None = None
        self._clock = monotonic()

    @property
    def seconds(self) -> float:
        """Spent crawling, over all runs."""
        return self.output.facts.seconds + monotonic() - self._clock

    def prepare(self, options: Options) -> bool:
        """Put the folder in order before any request. True if a crawl in it is resumed."""
        keep_html, self._history_to_keep = options.keep_html, options.keep_history
        with self.storing():
            if self.output.resumed:
                recover(self.output, keep_html=keep_html)
                self.records.recount()
            if keep_html:
                from siteinsight.store.files.warc_records import warcinfo  # Late: it needs warcio.

                start_warc(self.output.root, self.db, warcinfo())
        return self.output.resumed

    def add_to_cache(self, entry: bytes) -> None:
        with self.storing():
            self._cache.add(entry)

    def close_cache(self) -> None:
        self._cache.close()

    def conclude(self) -> None:
        """Once the reports are written and the gate is judged: till then, history is in use."""
        self.output.facts.reported = True
        self.output.commit()
        if self.output.facts.is_concluded and self._history_to_keep is not None:
            history.prune(self.output.root, self._history_to_keep)

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Stop the crawl, with the cause, if this step cannot be written. Bugs pass through."""
        try:
            yield
        except (OSError, sqlite3.Error) as cause:
            error = storage_error(cause, self.output.root)
            if isinstance(error, DatabaseBug) and self._is_sound:
                logger.debug("A statement failed", exc_info=True)
            self._stopper.fail(str(error))
            # The transaction may hold half of a step, so none of it may be kept.
            self._is_sound = False
        except MemoryError as error:
            self._stopper.fail(unforeseen(error, "The crawl could not go on"))
            self._is_sound = False
        except SiteInsightError as error:
            self._stopper.fail(str(error))

    def commit(self) -> None:
        self.output.facts.seconds, self._clock = self.seconds, monotonic()
        with self.storing():
            if not self._is_sound:
                self.db.rollback()
            self.output.commit()

    def note(self, text: str, level: int = logging.WARNING) -> None:
        """Tell the user now, and again in the report."""
        with self.storing():
            if add_note(self.db, text):
                logger.log(level, plain(text))
