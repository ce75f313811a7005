"""A recrawl fetches and reads only what has changed, and stores what a full crawl would."""

import json
import shutil
import sqlite3
from base64 import b64encode
from contextlib import closing

import pytest

from siteinsight.reports.wording import byte_size
from siteinsight.store.files.cache_file import unpack_entry
from tests.harness import PROJECT_ROOT, Reply, page, png, redirect
from tests.harness.faults import failing
from tests.harness.validating_site import everything, files_in, kept_pages, small_shop, unchanged

pytestmark = pytest.mark.reads_inline
slow = pytest.mark.slow

ALL = sorted(small_shop())
PAGES = ["/", "/about", "/index.html", "/mug"]


def history_of(result):
    return sorted((result.output / "history").iterdir())


def mug_picture(result):
    return result.folder("/mug") / "images" / "mug.png"


@pytest.mark.parametrize("validators", [["etag"], ["date"]])
def test_what_has_not_changed_is_neither_fetched_nor_read(weekly, validators):
    weekly.shop.validators = validators
    first = weekly.crawl(store_types="pdf")
    expected, inode = everything(first), mug_picture(first).stat().st_ino
    assert unchanged(first) == []
    assert "Unchanged" not in first.log + first.text("report.txt")
    again = weekly.crawl_without_reading(store_types="pdf")

    assert (weekly.in_full, weekly.spared, unchanged(again)) == ([], ALL, ALL)
    assert everything(again) == expected
    assert mug_picture(again).stat().st_ino == inode
    (copy,) = again.output.glob("raw/*")
    assert copy.samefile(history_of(again)[0] / "raw" / copy.name)
    assert "Unchanged since the last crawl: 3 pages and 2 images." in again.log
    assert "Unchanged:    3 pages and 2 images" in again.text("report.txt")
    # Of the font only the size is ever taken, so a 304 spares none of it.
    sizes = dict(
        again.query("SELECT not_modified, sum(size * downloaded) FROM downloads GROUP BY 1")
    )
    (received,) = again.query("SELECT sum(size) FROM downloads WHERE http_code = 404")[0]
    spared = f"{byte_size(sizes[1])}, by {len(ALL)} answers of 304"
    assert f"Downloaded:   {byte_size(received)}\n  Spared:       {spared}" in again.text(
        "report.txt"
    )
    assert f"Spared {spared}." in again.log


def test_without_validators_the_same_body_is_not_read_again(weekly):
    weekly.shop.validators = []
    inode = mug_picture(weekly.crawl()).stat().st_ino
    again = weekly.crawl_without_reading()

    assert weekly.in_full == ALL
    assert unchanged(again) == [path for path in ALL if path != "/a.woff2"]  # Never received.
    assert "Spared no download" in again.log
    assert "Spared" not in again.text("report.txt")
    assert mug_picture(again).stat().st_ino == inode


@slow
def test_what_has_changed_is_fetched_and_history_keeps_the_old(weekly):
    weekly.crawl()
    second = weekly.crawl()
    old = mug_picture(second).relative_to(second.output)
    weekly.routes |= {"/mug.png": png(9, 9), "/about": page("/new"), "/new": redirect("/mug")}
    third = weekly.crawl()

    assert weekly.in_full == ["/about", "/mug.png"]
    assert third.content("/mug")["images"][1]["width"] == 9
    assert [(crawl / old).read_bytes() for crawl in history_of(third)] == [png(seed=2)] * 2
    weekly.assert_as_if_fresh(third)


def test_revalidate_false_fetches_and_reads_everything(weekly):
    inode = mug_picture(weekly.crawl()).stat().st_ino
    again = weekly.crawl(revalidate=False)
    assert (weekly.in_full, unchanged(again)) == (ALL, [])
    assert mug_picture(again).stat().st_ino != inode

    weekly.crawl(fresh=True)
    assert weekly.spared == ALL


@pytest.mark.parametrize(
    "options",
    [
        {"type_overrides": {"/mug": "gallery"}},
        pytest.param({"page_types": "product"}, marks=slow),
        pytest.param({"extract": "name=css:h1"}, marks=slow),
    ],
)
def test_another_option_has_the_kept_html_read_again(weekly, options):
    weekly.crawl()
    again = weekly.crawl(**options)
    assert weekly.spared == ALL
    weekly.assert_as_if_fresh(again, **options)


@slow
def test_another_reader_reads_the_kept_html_again(weekly, runner, tmp_path):
    weekly.crawl()
    copy = shutil.copytree(PROJECT_ROOT / "siteinsight", tmp_path / "next" / "siteinsight")
    with (copy / "reader" / "page.py").open("a") as code:
        code.write(
            "\n_as_before = read_document\n"
            "def read_document(*page, **how):\n"
            "    reading = _as_before(*page, **how)\n"
            "    reading.item.title = 'By the next reader'\n"
            "    return reading\n"
        )
    sandbox = PROJECT_ROOT / "tests" / "harness" / "sandbox"
    again = weekly.crawl(env={"PYTHONPATH": f"{sandbox}:{copy.parent}"})

    assert weekly.spared == ALL
    assert {row["title"] for row in again.pages.values()} == {"By the next reader"}


@slow
def test_without_kept_html_a_reading_serves_for_as_long_as_it_holds(weekly):
    weekly.routes["/about"] = page(body="<p>Long enough to be worth compressing.</p>" * 300)
    expected = everything(weekly.crawl(keep_html=False))
    assert everything(weekly.crawl(keep_html=False)) == expected
    assert (weekly.spared, weekly.in_full) == (ALL, ["/about"])  # That one, to check the server.

    weekly.crawl(keep_html=False, page_types="product")
    assert weekly.in_full == PAGES
    with_html = weekly.crawl(page_types="product")
    assert weekly.in_full == PAGES
    assert (
        len({url for _, url in kept_pages(with_html.output)} - {weekly.site.url("/index.html")})
        == 3
    )


def _edit_pictures(crawl):
    for path in crawl.glob("*/*/images/mug.png"):
        path.write_bytes(path.read_bytes()[::-1])


def _spoil(name):
    def spoil(crawl):
        content = (crawl / name).read_bytes()
        (crawl / name).write_bytes(bytes(b ^ (n % 50 == 49) for n, b in enumerate(content)))

    return spoil


def _drop_table(crawl):
    with closing(sqlite3.connect(crawl / "crawl.db")) as db:
        db.execute("DROP TABLE cache_entry")


@pytest.mark.parametrize(
    ("damage", "fetched"),
    [
        (_edit_pictures, ["/mug.png"]),
        (_spoil("pages.warc.gz"), PAGES),
        *(
            pytest.param(*case, marks=slow)
            for case in [
                (lambda crawl: (crawl / "pages.warc.gz").unlink(), PAGES),
                (lambda crawl: next(crawl.glob("*/*/images/mug.png")).unlink(), ["/mug.png"]),
                (_spoil(".siteinsight-cache"), ALL),
                (lambda crawl: (crawl / ".siteinsight-cache").write_bytes(b""), ALL),
                (lambda crawl: (crawl / ".siteinsight-cache").unlink(), ALL),
                (_drop_table, ALL),
            ]
        ),
    ],
)
def test_what_is_lost_or_damaged_is_fetched_again(weekly, damage, fetched):
    first = weekly.crawl()
    expected = everything(first)
    damage(first.output)
    assert everything(weekly.crawl()) == expected
    assert weekly.in_full == fetched


@slow
def test_a_crawl_that_was_cut_short_or_of_another_site_hides_no_earlier_one(weekly, serve, crawl):
    expected = everything(weekly.crawl())
    weekly.crawl(max_pages=1)
    assert crawl(serve({"/": page()}).url()).status == 0
    assert everything(weekly.crawl_without_reading()) == expected
    assert weekly.spared == ALL


@slow
@pytest.mark.parametrize("keep", [0, 1])
def test_each_crawl_stays_whole_when_others_are_pruned(weekly, keep):
    first = weekly.crawl()
    expected, pages = everything(first), kept_pages(first.output)
    for _ in range(2):
        again = weekly.crawl(keep_history=keep)
        assert weekly.spared == ALL
        assert everything(again) == expected

    assert len(history_of(again)) == keep
    for crawl in history_of(again):
        assert kept_pages(crawl).keys() >= pages.keys() - {
            ("response", weekly.site.url("/index.html"))
        }
        (content,) = crawl.glob("*/*mug/content.json")
        images = json.loads(content.read_bytes())["images"]
        assert [(content.parent / i["path"]).read_bytes() for i in images] == [
            png(seed=1),
            png(seed=2),
        ]


def test_without_hard_links_files_are_copied(weekly, tmp_path):
    (tmp_path / "no_links.py").write_text(
        "import errno, os\n"
        "def link(*paths): raise OSError(errno.EPERM, 'no hard links here')\n"
        "class Addon:\n"
        "    def update_settings(self, settings): os.link = link\n"
    )
    expected = everything(weekly.crawl())
    again = weekly.crawl("-s", 'ADDONS={"no_links.Addon": 0}')

    assert (everything(again), weekly.spared) == (expected, ALL)
    assert mug_picture(again).stat().st_nlink == 1


@slow
def test_an_image_that_changes_after_a_kill_is_not_written_into_history(weekly, crawl):
    weekly.crawl()
    failure = failing("siteinsight.store.db.records.Records.add_resource", "SQLITE_FULL")
    stopped = crawl(weekly.site.url(), *failure)
    assert stopped.status == 1
    assert list(stopped.output.glob(".siteinsight-work/images/*"))
    before = files_in(stopped.output / "history")
    weekly.routes |= {"/logo.png": png(seed=8), "/mug.png": png(seed=9)}
    weekly.assert_as_if_fresh(weekly.crawl())
    assert before.items() <= files_in(stopped.output / "history").items()


@slow
def test_lower_limits_and_new_image_settings_apply_to_what_has_not_changed(weekly):
    weekly.routes |= {"/about": page(body="x" * 9000), "/mug.png": png(10, 10)}
    weekly.crawl()
    settings = ["-s", "IMAGES_MIN_WIDTH=20", "-s", 'IMAGES_THUMBS={"s": [5, 5]}']
    again = weekly.crawl(*settings, "-s", "IMAGES_STORE=store", max_size=8000)

    assert {"/logo.png", "/mug.png"} <= set(weekly.spared)
    assert again.outcomes["/about"] == "too_large"
    assert len(list(again.output.parent.glob("store/*/**/*.*"))) == 2
    weekly.assert_as_if_fresh(again, *settings, max_size=8000)


@slow
def test_a_body_that_is_wanted_only_now_is_fetched(weekly):
    weekly.routes["/list.pdf"] = Reply(weekly.site.url("/hidden"), content_type="text/plain")
    weekly.routes["/hidden"] = page(title="Hidden")
    weekly.crawl()
    options = {"extract_types": "text/plain", "store_types": "javascript"}
    weekly.crawl(**options)
    assert weekly.in_full == ["/a.js", "/hidden", "/list.pdf"]
    again = weekly.crawl(**options)
    assert weekly.in_full == []
    weekly.assert_as_if_fresh(again, **options)


def test_a_folder_is_read_again_only_where_it_differs(crawl, tmp_path):
    (site := tmp_path / "public").mkdir()
    (site / "index.html").write_text(page("/a.html", images=["/i.png"]))
    (site / "a.html").write_text(page(title="Before"))
    (site / "i.png").write_bytes(png())
    assert crawl("public", base_url="https://site.test/").status == 0
    (site / "a.html").write_text(page(title="After!"))
    again = crawl("public", base_url="https://site.test/")

    assert again.pages["https://site.test/a.html"]["title"] == "After!"
    rows = again.query("SELECT url FROM downloads WHERE unchanged ORDER BY url")
    assert rows == [("https://site.test/",), ("https://site.test/i.png",)]


def test_the_users_code_sees_whole_answers_and_no_validators(weekly, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Watcher:\n"
        "    def process_response(self, request, response):\n"
        "        asked = [name for name in request.headers if name.startswith(b'If-')]\n"
        "        if request.url.endswith(('mug', 'png', 'css')):\n"
        "            with open('seen', 'a') as seen:\n"
        "                print(response.status, type(response), asked, response.body, file=seen)\n"
        "        if request.url.endswith('about'):\n"
        "            return response.replace(body=response.body.replace(b'uns', b'uns!'))\n"
        "        return response\n"
    )
    mine, seen = ["-s", 'DOWNLOADER_MIDDLEWARES={"mine.Watcher": 950}'], tmp_path / "seen"
    weekly.crawl(*mine)
    expected = sorted(seen.read_text().splitlines())
    seen.unlink()
    again = weekly.crawl(*mine)

    assert sorted(seen.read_text().splitlines()) == expected
    assert weekly.in_full == ["/about"]  # What is kept of it is not what was served.
    assert again.pages["/about"]["title"] == "Über uns!"


@slow
@pytest.mark.parametrize("limits", [{}, {"max_depth": 1}])
def test_a_lost_cache_does_not_make_an_older_crawl_the_last(weekly, limits):
    about = weekly.routes["/about"]
    weekly.crawl()
    weekly.routes["/about"] = page("/gone", title="Another")
    (weekly.crawl(**limits).output / ".siteinsight-cache").unlink()
    weekly.routes["/about"] = about
    assert "/about" not in unchanged(weekly.crawl(fresh=True))


@slow
def test_commands_and_other_options_leave_history_as_it_was(weekly, cli):
    weekly.crawl(store_types="pdf")
    result = weekly.crawl(store_types="pdf", download_images=False)
    before = files_in(result.output / "history")
    for command, *arguments in (["extract", "name=css:title"], ["report"]):
        assert cli(command, result.output, *arguments).status == 0
    assert files_in(result.output / "history") == before
    options = {"store_types": "pdf", "type_overrides": '{"mug": "product"}'}
    weekly.assert_as_if_fresh(weekly.crawl(**options), **options)
    assert before.items() <= files_in(result.output / "history").items()


def test_the_cache_holds_no_password_or_cookie(weekly):
    headers = {"Set-Cookie": "sessionid=hush-1-0123456789abcdef", "X-Key": "hush-2"}
    weekly.routes["/about"] = Reply(page(title="About"), headers=headers)
    result = weekly.crawl(auth="ann:hush-3", headers='{"X-Key": "hush-2"}')
    packed = (result.output / ".siteinsight-cache").read_bytes()
    places = result.query("SELECT start, size FROM cache_entry")
    held = b"".join(unpack_entry(packed[start : start + size]) for start, size in places)
    assert b"Etag" in held
    assert b"hush" not in held
    assert b64encode(b"ann:hush-3") not in held
