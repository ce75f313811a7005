"""What a release stored opens in every later one. The fixtures were written by commit b31365f."""

import csv
import json
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing

import pytest

import siteinsight
from siteinsight.analysis import analyse
from siteinsight.store.db.connection import open_database
from siteinsight.store.db.schema import FORMAT, create_schema, format_of
from tests.harness import PROJECT_ROOT
from tests.harness.sample_site import SAMPLE_ORIGIN, sample_site_routes

pytestmark = pytest.mark.reads_inline

PAGES = {"finished": 39, "interrupted": 27}
either_crawl = pytest.mark.parametrize("name", PAGES)


@pytest.fixture
def unpack(tmp_path):
    def unpacked(name, folder="output"):
        with tarfile.open(PROJECT_ROOT / f"tests/fixtures/format-1/{name}.tar.xz") as archive:
            archive.extractall(tmp_path / folder, filter="data")
        return tmp_path / folder

    return unpacked


@pytest.fixture
def sample(serve):
    return serve(sample_site_routes())


@pytest.fixture
def crawl_sample(crawl, sample):
    return lambda **options: crawl(f"{SAMPLE_ORIGIN}/", proxy_url=sample.url(""), **options)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def views_of(database, columns=None):
    """Each view's rows; with `columns`, only as many of its columns as that gives."""
    with closing(sqlite3.connect(database)) as db:
        names = [
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'view'")
        ]
        views = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    if columns:
        return {name: [row[: len(columns[name][0])] for row in views[name]] for name in columns}
    return views


def shape_of(db):
    parts = db.execute("SELECT type, name FROM sqlite_master WHERE sql NOTNULL").fetchall()
    pragmas = {"table": "table_info", "view": "table_info", "index": "index_info"}
    return {name: db.execute(f"PRAGMA {pragmas[kind]}({name})").fetchall() for kind, name in parts}


@either_crawl
def test_a_migrated_database_is_like_a_new_one(unpack, name):
    database = unpack(name) / "crawl.db"
    with closing(open_database(database)) as db, closing(sqlite3.connect(":memory:")) as new:
        create_schema(new)
        for either in (db, new):
            analyse(either)  # Which adds its own indexes.
        assert (format_of(db), shape_of(db)) == (FORMAT, shape_of(new))


@either_crawl
def test_a_migration_keeps_the_rows(unpack, name):
    database = unpack(name) / "crawl.db"
    before = views_of(database)
    open_database(database).close()
    assert views_of(database, before) == before


def test_a_users_own_view_outlives_the_migration(unpack):
    database = unpack("finished") / "crawl.db"
    with closing(sqlite3.connect(database)) as db:
        db.execute("CREATE VIEW mine AS SELECT count(*) FROM pages")
    with closing(open_database(database)) as db:
        assert db.execute("SELECT * FROM mine").fetchone() == (39,)


def test_what_a_kill_left_in_the_log_is_read(unpack, tmp_path):
    old, killed = unpack("interrupted"), tmp_path / "killed"
    with closing(sqlite3.connect(old / "crawl.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; UPDATE page SET title = 'In the log'")
        shutil.copytree(old, killed)
    with siteinsight.open_crawl(killed) as crawl:
        assert {page["title"] for page in crawl.pages()} == {"In the log"}


def test_a_kill_at_any_step_of_a_migration_loses_nothing(unpack, runner):
    database = unpack("interrupted") / "crawl.db"
    before = views_of(database)
    code = f"""
import itertools, os, sqlite3
from siteinsight.store.db.schema import migrate
for last in itertools.count():
    if os.fork() == 0:
        db, steps = sqlite3.connect({str(database)!r}), itertools.count()
        assert db.execute("SELECT count(*) FROM pages").fetchone() == (27,)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = 1")
        db.set_trace_callback(lambda sql: next(steps) == last and os.kill(os.getpid(), 9))
        migrate(db)
        os._exit(0)
    if os.wait()[1] != 9:
        print(last)
        break
"""
    assert int(runner.start([sys.executable, "-c", code]).wait().log) > 20
    assert views_of(database, before) == before


@either_crawl
def test_commands_that_only_read_change_nothing(unpack, cli, name):
    old, other = unpack(name), unpack("finished", "other")
    before = files_of(old) | files_of(other)
    counted = cli("sql", old, "SELECT count(*) AS n FROM pages", "--format", "json")
    assert json.loads(counted.log) == [{"n": PAGES[name]}]
    counts = json.loads(cli("diff", old, other, "--json").log)["counts"]
    pages_not_compared = counts["not_compared"] - counts["findings_not_compared"]
    assert (counts["removed"], pages_not_compared) == (0, 39 - PAGES[name])
    assert cli("report", old, "--report-dir", "elsewhere").status == 0
    with siteinsight.open_crawl(old) as crawl:
        assert len(crawl.pages()) == len(crawl.graph()) == PAGES[name]
        assert crawl.content(f"{SAMPLE_ORIGIN}/")["format_version"] == 1
    assert files_of(old) | files_of(other) == before


@either_crawl
def test_the_reports_are_written_again(unpack, cli, name):
    old = unpack(name)
    ranks, findings = (old / "pagerank.txt").read_text(), causes_in(old)
    (old / "pagerank.txt").unlink()
    result = cli("report", old)
    assert result.status == 0
    assert (result.text("pagerank.txt"), causes_in(old)) == (ranks, findings)
    assert result.query("SELECT DISTINCT h1 FROM pages") == [(None,)]
    assert result.query("SELECT 1 FROM pages WHERE indexable") == []
    assert result.query("SELECT status FROM checks WHERE rule = 'missing_viewport'") == [
        ("skipped",)
    ]


def test_a_page_that_became_noindex_since_is_told(unpack, cli):
    old, new = unpack("finished", "old"), unpack("finished", "new")
    assert cli("report", new).status == 0
    with closing(sqlite3.connect(new / "crawl.db")) as db, db:
        db.execute("UPDATE page SET search_noindex = 0")
        db.execute("UPDATE page SET search_noindex = 1, not_indexable = 'noindex' WHERE url_id = 1")
    assert cli("diff", old, new).log.startswith("Pages no longer indexable (1)")


def causes_in(folder):
    with (folder / "findings.csv").open(encoding="utf-8-sig") as file:
        return [row | {"detail": row["detail"].partition(";")[0]} for row in csv.DictReader(file)]


def test_it_is_a_baseline(unpack, crawl_sample, cli):
    baseline, partial = unpack("finished", "baseline"), unpack("interrupted", "partial")
    before = files_of(baseline) | files_of(partial)
    assert crawl_sample(fail_on="error", baseline=baseline).status == 0
    assert cli("report", "output", "--fail-on", "error", "--baseline", partial).status == 3
    assert files_of(baseline) | files_of(partial) == before


def test_an_interrupted_crawl_resumes(unpack, crawl_sample, sample):
    unpack("interrupted")
    resumed = crawl_sample()
    assert "which has 27 pages so far" in resumed.log
    assert f"{SAMPLE_ORIGIN}/" not in sample.paths
    whole = crawl_sample(output_dir="whole")
    for query in (
        "SELECT url, depth, inlinks, round(pagerank, 9) FROM pages ORDER BY url",
        "SELECT url, outcome FROM urls ORDER BY url",
        "SELECT rule, url FROM findings WHERE severity = 'error'",
    ):
        assert resumed.query(query) == whole.query(query)
    images = [(path, image) for path in resumed.pages for image in resumed.content(path)["images"]]
    assert all("error" in i or (resumed.folder(path) / i["path"]).is_file() for path, i in images)


def test_a_recrawl_moves_it_whole_into_history_and_compares(unpack, crawl_sample):
    old = unpack("finished")
    names = {path.relative_to(old) for path in files_of(old)}
    result = crawl_sample()
    (archived,) = (old / "history").iterdir()
    assert {str(name) for name in names if not (archived / name).exists()} == {".siteinsight-lock"}
    ((changes,),) = result.query("SELECT changes FROM comparison")
    assert (json.loads(changes)["old"]["pages"], json.loads(changes)["removed"]) == (39, [])
    with siteinsight.open_crawl(archived) as crawl:
        assert len(crawl.pages()) == 39
        assert crawl.query("SELECT DISTINCT unchanged FROM downloads") == [{"unchanged": None}]
    assert result.query("SELECT DISTINCT unchanged FROM downloads") == [(0,)]
