"""`report.xlsx`, read back by openpyxl and by LibreOffice."""

import csv
import errno
import gc
import subprocess
import zipfile
from datetime import datetime

import openpyxl
import pytest
from built_crawl import SITE, BuiltCrawl

from siteinsight.audit import RULES
from siteinsight.outcomes import Ending
from siteinsight.reports.all_reports import write_reports
from siteinsight.reports.xlsx import cells, sheet, write_report_xlsx
from tests.harness import page
from tests.harness.programs import require_program

SHEETS = ["Fixes", "Findings", "Pages", "Redirects", "Products", "Link suggestions", "Checks"]
AS_THEY_ARE = [
    *("=1+1", "{=1+1}", "+1", "@SUM(A1)", "'a", "00123", "1e5", "TRUE", "#N/A", "2024-01-01"),
    *("_x000D_", "a_x000D_x000A_ & <b>", "<r><t>a</t></r>", "<r>_x0041_</r>", "Café 東京 🙂"),
    *("http://a.test/", "external:c:/a.exe"),
]
TITLES = {text: text for text in AS_THEY_ARE} | {"a\x00\x1b\r\nb\u202e": r"a\x00\x1b b"}
PRODUCTS = {
    "/free": ("0", "00123"),
    "/book": ("1299.50", "9781234567897"),
    "/unpriced": (None, "1E5"),
    "/vast": ("12345678901234567.89", None),
    "/odd": ("NaN", None),
}
DATES = {"/free": "2024-05-01T23:30:00-08:00", "/book": "1850-01-01", "/odd": "spring"}


def update(built, path, **values):
    for column, value in values.items():
        built.db.execute(f"UPDATE page SET {column} = ? WHERE url_id = ?", (value, built.id(path)))


def workbook_of(built):
    write_reports(built.db, built.folder)
    return openpyxl.load_workbook(built.folder / "report.xlsx")


def records(worksheet):
    header, *rows = worksheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def by_path(worksheet, key="URL"):
    return {row[key].removeprefix(SITE): row for row in records(worksheet)}


def prompt(worksheet):
    rules = worksheet.data_validations.dataValidation
    return next((rule.prompt for rule in rules if rule.sqref == "A1"), None)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with BuiltCrawl(tmp_path_factory.mktemp("shop")) as built:
        texts = [f"/text/{number}" for number in range(len(TITLES))]
        built.page("/", 0, [*texts, *PRODUCTS, "/gone", "/ping", "/away", "/to-copy"], "Home")
        for path, title in zip(texts, TITLES, strict=True):
            built.page(path, 1, ["/"], title)
        for path, (price, sku) in PRODUCTS.items():
            built.page(path, 1, page_type="product")
            update(built, path, price=price, sku=sku, published=DATES.get(path))
        built.link("/", "/old", count=3)
        built.url("/gone", "http_error", "HTTP 404", status=404)
        built.url("http://other.test/", "external")
        built.url("/copy", "duplicate", target="/book", status=200)
        hops = {"/old": "/older", "/older": "/gone", "/ping": "/pong", "/pong": "/ping"}
        for path, target in (hops | {"/away": "http://other.test/", "/to-copy": "/copy"}).items():
            built.url(path, "redirect", target=target, status=301)
        yield built, workbook_of(built)


def test_each_sheet_is_a_table_with_a_frozen_header(shop):
    _, book = shop
    assert (book.sheetnames, book.active.title) == (SHEETS, "Fixes")
    for worksheet in book:
        assert worksheet.sheet_view.pane.ySplit == 1
        is_empty = worksheet.title == "Link suggestions"
        assert is_empty or worksheet.auto_filter.ref == worksheet.dimensions
        assert prompt(worksheet) is None


def test_a_fix_is_a_ticket_and_its_findings_name_it(shop):
    built, book = shop
    tickets = records(book["Fixes"])
    stored = built.db.execute("SELECT rule, severity, pages, why, fix, url FROM fixes").fetchall()
    columns = ("rule", "severity", "pages", "why", "how", "example URL")
    assert [tuple(map(ticket.get, columns)) for ticket in tickets] == stored
    assert {(ticket["owner"], ticket["status"]) for ticket in tickets} == {(None, None)}
    assert all(0 < ticket["share of rank"] <= 1.000001 for ticket in tickets)
    (broken,) = [ticket for ticket in tickets if ticket["example URL"] == f"{SITE}/gone"]
    assert broken["examples"].splitlines()[0].endswith(f", on {SITE}/")
    (choice,) = book["Fixes"].data_validations.dataValidation
    assert (choice.sqref, "done" in choice.formula1) == (f"N2:N{len(tickets) + 1}", True)
    assert [(row["fix"], row["rule"], row["URL"]) for row in records(book["Findings"])] == list(
        built.db.execute("SELECT place, rule, url FROM fix_findings")
    )
    assert built.db.execute("SELECT count(*) + 1 FROM findings").fetchone() == (
        book["Findings"].max_row,
    )


def test_numbers_are_numbers_and_codes_are_text(shop):
    _, book = shop
    assert {
        path: (row["price"], row["SKU"]) for path, row in by_path(book["Products"]).items()
    } == (PRODUCTS | {"/free": (0, "00123"), "/book": (1299.5, "9781234567897")})
    pages = by_path(book["Pages"])
    assert [pages[path]["published"] for path in DATES] == [
        *(datetime(2024, 5, 1), "1850-01-01", "spring")
    ]
    assert sum(row["share of rank"] for row in pages.values()) == pytest.approx(1)
    assert (pages["/"]["depth"], pages["/"]["status"]) == (0, 200)


def test_a_sites_text_stays_text_and_only_urls_are_links(shop):
    _, book = shop
    pages = by_path(book["Pages"])
    assert [pages[f"/text/{n}"]["title"] for n in range(len(TITLES))] == list(TITLES.values())
    for url, title, *_ in book["Pages"].iter_rows(min_row=2):
        assert url.hyperlink.target == url.value
        assert title.hyperlink is None
        assert title.value is None or title.data_type == "s"


def test_redirects(shop):
    _, book = shop
    rows = by_path(book["Redirects"], "from")
    assert {path: tuple(row.values())[1:] for path, row in rows.items()} == {
        "/old": (301, f"{SITE}/older", f"{SITE}/gone", 2, 404, "http_error", 3),
        "/older": (301, f"{SITE}/gone", f"{SITE}/gone", 1, 404, "http_error", 0),
        "/ping": (301, f"{SITE}/pong", None, None, None, "redirect_loop", 1),
        "/pong": (301, f"{SITE}/ping", None, None, None, "redirect_loop", 0),
        "/away": (301, "http://other.test/", "http://other.test/", 1, None, "external", 1),
        "/to-copy": (301, f"{SITE}/copy", f"{SITE}/copy", 1, 200, "duplicate", 1),
    }


def test_checks_has_the_crawl_and_every_rule(shop):
    _, book = shop
    first, *rules = records(book["Checks"])
    assert (first["check"], first["status"]) == ("The crawl", "complete")
    assert {row["rule"] for row in rules} - {None} == set(RULES)
    assert {row["findings"] for row in rules if row["status"] == "skipped"} == {None}


def test_one_crawl_gives_the_same_bytes(shop, tmp_path):
    built, book = shop
    write_report_xlsx(built.db, tmp_path / "again.xlsx")
    assert (tmp_path / "again.xlsx").read_bytes() == (built.folder / "report.xlsx").read_bytes()
    assert book.properties.modified == datetime(2025, 1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["again.xlsx"]


def test_a_full_disk_is_told_as_such_and_leaves_nothing(shop, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", fail)
    with pytest.raises(OSError, match="No space"):
        write_report_xlsx(shop[0].db, tmp_path / "report.xlsx")
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_partial_crawl_says_so_everywhere(tmp_path):
    with BuiltCrawl(tmp_path, Ending.FAILED, failure="Cannot write to \udcff.") as built:
        book = workbook_of(built)
    assert book.active.title == "Checks"
    assert book["Checks"]["B2"].value == "partial"
    assert book["Checks"]["C2"].value.startswith(
        r"The crawl is partial: it failed. Cannot write to \udcff."
    )
    assert book["Fixes"]["A2"].value == "No page was stored, so nothing was checked."
    for worksheet in book:
        assert "partial" in prompt(worksheet)
        assert "partial" in worksheet.oddHeader.right.text


def test_what_is_past_excels_limits_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_ROWS", 100)
    monkeypatch.setattr(sheet, "MOST_LINKS", 90)
    fits = "/" + "a" * (cells.LONGEST_LINK - len(SITE) - 1)
    with BuiltCrawl(tmp_path) as built:
        built.page("/", 0, [fits, f"{fits}a", "/" + "[" * 1000], "🙂" * 20_000)
        for path in (fits, f"{fits}a", "/" + "[" * 1000):
            built.page(path, 1, ["/"], "a" * cells.LONGEST_CELL)
        for number in range(100):
            built.page(f"/{number}", 1)
        book = workbook_of(built)
    pages = book["Pages"]
    lacks_rows = "Left out for Excel's limit on rows: the last 6 rows; pages.csv has them all."
    assert [row[2] for row in book["Checks"].values if row[:2] == ("The sheet Pages", "cut")] == [
        lacks_rows,
        "Not clickable, for Excel's limit on links in a sheet: the last 6 URLs.",
        "Not clickable, for having over 2,079 characters: 2 URLs.",
        "Cut at 32,767 characters, and marked so: 1 cell; pages.csv has the whole text.",
    ]
    assert (book.sheetnames, book.active.title) == (SHEETS, "Checks")
    assert (pages["A1"].value, pages["A100"].value, pages.max_row) == ("URL", lacks_rows, 100)
    assert pages.auto_filter.ref.endswith("99")
    assert prompt(pages).startswith(lacks_rows)
    assert sum(bool(cell.hyperlink) for cell in pages["A"]) == 90
    assert pages["B2"].value.endswith(f"🙂{cells.CUT_MARK}")
    assert cells.length(pages["B2"].value) <= cells.LONGEST_CELL


@pytest.mark.reads_inline
def test_it_moves_to_history_and_can_be_turned_off(serve, crawl):
    site = serve({"/": page()})
    first = (crawl(site.url()).output / "report.xlsx").read_bytes()
    output = crawl(site.url(), xlsx=False).output
    (only,) = output.rglob("*.xlsx")
    assert (only.parent.parent.name, only.read_bytes()) == ("history", first)


@pytest.mark.slow
def test_libreoffice_opens_it(shop, tmp_path):
    built, book = shop
    # UTF-8, values as they are shown, and a file for each sheet.
    as_csv = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    office = [require_program("soffice"), f"-env:UserInstallation={tmp_path.as_uri()}/profile"]
    words = ["--headless", "--convert-to", as_csv, built.folder / "report.xlsx"]
    subprocess.run([*office, *words], cwd=tmp_path, check=True, capture_output=True, timeout=120)
    shown = {}
    for name in SHEETS:
        with (tmp_path / f"report-{name}.csv").open(encoding="utf-8", newline="") as file:
            shown[name] = list(csv.DictReader(file))
        assert len(shown[name]) == book[name].max_row - 1
    assert set(TITLES.values()) <= {row["title"] for row in shown["Pages"]}
    assert "2024-05-01" in {row["published"] for row in shown["Pages"]}
    products = {(row["price"], row["SKU"]) for row in shown["Products"]}
    assert {("0.00", "00123"), ("1,299.50", "9781234567897")} <= products
