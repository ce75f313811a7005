"""The format of `crawl.db`, and bringing an older file up to it."""

import sqlite3
from importlib.resources import files

# The step at index n leads from format n + 1 to the next. A released step never changes.
_STEPS = (
    "002_spider_rules.sql",
    "003_kept_html.sql",
    "004_templates.sql",
    "005_fixes.sql",
    "006_getting_in.sql",
    "007_extraction.sql",
    "008_link_suggestions.sql",
    "009_recrawl.sql",
)
FORMAT = len(_STEPS) + 1


def create_schema(db: sqlite3.Connection) -> None:
    db.executescript(f"{_sql('schema.sql')}{_sql('views.sql')}PRAGMA user_version = {FORMAT};")


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """In one transaction, so a kill at any step leaves the file whole and in its old format."""
    steps = _STEPS[format_of(db) - 1 :]
    if not steps:
        return
    views = db.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall()
    current = _sql("views.sql")
    script = [
        "BEGIN IMMEDIATE;",
        # A view that a user has added is theirs to keep.
        *(f'DROP VIEW "{name}";' for (name,) in views if f"CREATE VIEW {name} AS" in current),
        # Or SQLite would refuse a rename while any view of theirs lacks one of ours.
        "PRAGMA legacy_alter_table = ON;",
        *(_sql(f"migrations/{step}") for step in steps),
        "PRAGMA legacy_alter_table = OFF;",
        current,
        f"PRAGMA user_version = {FORMAT};",
    ]
    with db:
        db.executescript("\n".join(script))


def _sql(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
