"""`report.html`: one file that holds the whole crawl.

The summary, the fixes and the changes are plain HTML, which is also what prints. The lists are
packed data, which `scripts/` unpacks and draws.
"""

import sqlite3
from base64 import b64encode
from functools import partial
from hashlib import sha256
from typing import Any, TextIO

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from siteinsight.analysis.home import home_prefix
from siteinsight.audit import title_of
from siteinsight.audit.comparison import recorded_comparison
from siteinsight.phrases import counted
from siteinsight.plain_text import clipped
from siteinsight.reports import changes
from siteinsight.reports.fixes import ranked_fixes
from siteinsight.reports.html import front_end, text
from siteinsight.reports.html.changed import change_lists
from siteinsight.reports.html.details import detail_blocks
from siteinsight.reports.html.extracted import extracted_blocks
from siteinsight.reports.html.findings import Findings
from siteinsight.reports.html.fix_examples import examples_of
from siteinsight.reports.html.links import link_blocks
from siteinsight.reports.html.overview import overview
from siteinsight.reports.html.packing import ROWS_A_BLOCK, pack, within
from siteinsight.reports.html.pictures import Pictures
from siteinsight.reports.html.rows import Rows
from siteinsight.reports.html.suggestions import suggestions_part
from siteinsight.reports.html.thumbnails import thumbnails
from siteinsight.reports.html.trend import trend_card
from siteinsight.reports.trend import ages_of_fixes
from siteinsight.store.db.extracted import selectors
from siteinsight.store.files.locations import Locations

# Every page, fix and finding goes in whatever its size. Details and links get what is left.
_BYTES_A_PAGE, _FEWEST_BYTES, _MOST_BYTES = 950, 950_000, 13_300_000
_SHARE_OF_DETAILS = 0.8
_THUMBNAIL_BYTES = 1_500_000
_EXTRACTED_BYTES = 2_000_000


def write_report_html(db: sqlite3.Connection, file: TextIO, where: Locations | None) -> None:
    """Needs the analysis and the audit. Without `where` it shows no pictures."""
    home = home_prefix(db)
    context = overview(db)
    rows, fixes = Rows(db, home), ranked_fixes(db)
    findings = Findings(db, rows, is_cut=len(rows.pages) < context["page_count"])
    comparison = recorded_comparison(db)
    changed = change_lists(comparison, home)
    suggestions = suggestions_part(db, rows)
    script = front_end.script()
    document = _environment(home).get_template("report.html")
    page = document.render(
        context,
        rows=rows,
        findings=findings,
        fixes=fixes,
        examples={fix.place: examples_of(db, fix) for fix in fixes},
        comparison=comparison,
        changed=changed,
        trend=trend_card(db),
        ages=ages_of_fixes(db),
        suggests_links=bool(suggestions["summary"]),
        style=Markup(front_end.style()),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    of_all_rows = {"home": home, "blockSize": ROWS_A_BLOCK, "extractedNames": list(selectors(db))}
    parts = {
        "rows": pack(of_all_rows | rows.columns()),
        "findings": pack(findings.part(fixes)),
        "changes": pack([found._asdict() for found in changed]),
        "suggestions": pack(suggestions),
    }
    budget = min(max(_BYTES_A_PAGE * len(rows.pages), _FEWEST_BYTES), _MOST_BYTES)
    budget -= len(page.encode()) + len(script) + sum(map(len, parts.values()))
    parts |= _optional_parts(db, rows, Pictures(db, where), budget)
    file.write(page)
    for name, packed in parts.items():
        file.write(f'<script type="application/gzip" id="part-{name}">{packed}</script>\n')
    file.write(f'<script type="module">{script}</script>\n</body>\n</html>\n')


def _optional_parts(
    db: sqlite3.Connection, rows: Rows, pictures: Pictures, budget: int
) -> dict[str, str]:
    details = within(int(_SHARE_OF_DETAILS * budget), detail_blocks(db, rows, pictures))
    links = within(budget - sum(map(len, details)), link_blocks(db, rows))
    extracted = within(_EXTRACTED_BYTES, extracted_blocks(db, rows))
    return {
        **{f"extracted-{number}": block for number, block in enumerate(extracted)},
        **{f"details-{number}": block for number, block in enumerate(details)},
        **{f"links-{number}": block for number, block in enumerate(links)},
        "thumbnails": pack(thumbnails(rows, pictures, _THUMBNAIL_BYTES)),
    }


def _environment(home: str) -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: front_end.source(f"templates/{name}")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "clipped": clipped,
        "counted": counted,
        "grouped": "{:,}".format,
        "page_address": text.page_address,
        "readable": text.readable,
        "short": partial(text.short_url, home=home),
        "titled": title_of,
        "worded": lambda words: text.readable(text.without_home(words, home)),
    }
    environment.filters.update(filters)
    environment.globals.update(caveats=changes.caveats, rank_lines=changes.rank_lines)
    return environment
