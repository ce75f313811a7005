"""What `crawl.db` knows of the crawl as a whole."""

import json
import sqlite3
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from siteinsight.outcomes import Ending

# In `folder_files`, beside the outcomes of the files that were not read.
READ, FOR_THE_HOST = "read", "for_the_host"


@dataclass
class CrawlFacts:
    start_urls: list[str]
    started_at: str
    # The options that say which crawl this is; a crawl resumes only under the same ones.
    identity: dict[str, Any] = field(default_factory=dict)
    # The limits in force, by option name; None is no limit.
    limits: dict[str, float | str | None] = field(default_factory=dict)
    # Other options that bear on what it fetches or finds, where they are not the defaults.
    departures: dict[str, Any] = field(default_factory=dict)
    # The sites in scope, once the start URLs' redirects have settled them.
    sites: list[str] = field(default_factory=list)
    # Time spent crawling, over all runs.
    seconds: float = 0.0
    ending: Ending | None = None
    # For `Ending.LIMIT`, the options that cut the crawl short.
    limits_hit: list[str] = field(default_factory=list)
    # For `Ending.FAILED`, the cause and the remedy.
    failure: str | None = None
    requests: int = 0
    # A page that differs when signed out, and its `Access` when signed in.
    witness_of_sign_in: list[str] | None = None
    # See `Locations`.
    output_dir: str = "."
    report_dir: str = "."
    # The options that shape the reports, so that they can be written again alike.
    report_options: dict[str, Any] = field(default_factory=dict)
    reported: bool = False
    # Set before the first file moves to `history/`, so that a broken move is carried on.
    history_name: str | None = None
    # For a crawl of a folder: how many of its HTML files met each fate.
    folder_files: dict[str, int] = field(default_factory=dict)
    # Whether a `#/route` of the site was met.
    has_routes: bool = False
    # Whether the pages' `content.json` may differ from the view `extracted`.
    has_unfiled_values: bool = False

    @property
    def is_of_folder(self) -> bool:
        return bool(self.identity.get("base_url"))

    @property
    def is_concluded(self) -> bool:
        """It went as far as it was asked to, and its reports were written."""
        return self.ending in {Ending.FINISHED, Ending.LIMIT} and self.reported

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Self:
        rows = db.execute("SELECT * FROM fact")
        try:
            facts = cls(**{name: json.loads(value) for name, value in rows})
            facts.ending = Ending(facts.ending) if facts.ending else None
        except (TypeError, ValueError) as cause:
            error = sqlite3.DatabaseError("its table `fact` is damaged")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error from cause
        return facts

    def save(self, db: sqlite3.Connection) -> None:
        rows = [(name, json.dumps(value)) for name, value in asdict(self).items()]
        db.executemany("REPLACE INTO fact VALUES (?, ?)", rows)


def add_note(db: sqlite3.Connection, text: str) -> bool:
    """True if it is new."""
    return db.execute("INSERT OR IGNORE INTO note VALUES (?)", (text,)).rowcount > 0


def forget_notes(db: sqlite3.Connection, like: str) -> None:
    db.execute("DELETE FROM note WHERE text LIKE ?", (like,))


def notes(db: sqlite3.Connection) -> list[str]:
    return [text for (text,) in db.execute("SELECT text FROM note ORDER BY text")]
