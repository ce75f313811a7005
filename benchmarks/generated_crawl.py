"""Crawling a generated site to its end."""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.generated_site import Served, Site, serving
from benchmarks.measuring import Usage, crawl_command, measure


def crawl(site: Site, *flags: str) -> tuple[Usage, Served]:
    """Exits unless every page was stored and every image asked for."""
    with tempfile.TemporaryDirectory() as folder, serving(site) as served:
        usage = measure([*crawl_command(served.url), "-o", "output", *flags], Path(folder))
        with closing(sqlite3.connect(Path(folder, "output", "crawl.db"))) as db:
            (stored,) = db.execute("SELECT count(*) FROM pages").fetchone()
    if (stored, len(served.images)) != (site.pages, site.images):
        sys.exit(
            f"The crawl got {stored:,} of {site.pages:,} pages "
            f"and {len(served.images):,} of {site.images:,} images."
        )
    return usage, served
