"""The reports, raw copies and kept HTML that are ours to replace, move and remove."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from siteinsight.atomic import remove
from siteinsight.errors import SiteInsightError

Place = Literal["reports", "output"]


def claim_reports(db: sqlite3.Connection, folder: Path, names: Iterable[str]) -> None:
    """Call before writing: it refuses a file of the user's, and commits the claim."""
    names = list(names)
    refuse_to_replace(folder, names, ours=written(db, "reports"))
    adopt_reports(db, names)


def adopt_reports(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Take these for ours, though they may be there already."""
    db.executemany("INSERT OR IGNORE INTO written_file VALUES ('reports', ?)", zip(names))
    db.commit()


def claim_output(db: sqlite3.Connection, name: str) -> bool:
    """Whether it was not ours before. The caller commits."""
    claim = "INSERT OR IGNORE INTO written_file VALUES ('output', ?)"
    return db.execute(claim, (name,)).rowcount > 0


def remove_report(db: sqlite3.Connection, folder: Path, name: str) -> None:
    """One that `written` lists."""
    if Path(name).name == name:  # The database may be someone else's.
        remove(folder / name)
    db.execute("DELETE FROM written_file WHERE place = 'reports' AND name = ?", (name,))
    db.commit()


def written(db: sqlite3.Connection, place: Place) -> list[str]:
    return [
        name for (name,) in db.execute("SELECT name FROM written_file WHERE place = ?", (place,))
    ]


def refuse_to_replace(folder: Path, names: Iterable[str], ours: Iterable[str]) -> None:
    for name in sorted(set(names).difference(ours)):
        if (folder / name).exists():
            raise SiteInsightError(
                f"{folder / name} is not from a crawl in this folder and would be replaced; "
                "move it, or choose another output_dir or report_dir."
            )
