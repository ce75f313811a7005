"""The zip file that a workbook is: its sheets, and the parts that bind them.

Written here, as XlsxWriter takes over three times as long, more than any other step of a close.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from siteinsight.reports.xlsx.markup import NAMESPACES, RELATIONS, SCHEMAS, escaped, relationships
from siteinsight.reports.xlsx.sheet import Sheet
from siteinsight.reports.xlsx.styles import style_sheet

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_MEDIA = "application/vnd.openxmlformats"
_OF_SPREADSHEET = f"{_MEDIA}-officedocument.spreadsheetml"
_ROOTS = (
    (f"{RELATIONS}/officeDocument", "xl/workbook.xml"),
    (f"{SCHEMAS}/package/2006/relationships/metadata/core-properties", "docProps/core.xml"),
)
# The last of zlib's quick levels.
_COMPRESSION = 3
# Well short of the 2 GiB from which a part needs Zip64, which not every program reads.
_LARGE_BYTES = 2**30


def write_package(
    path: Path, sheets: Sequence[Sheet], shown: Sheet, title: str, created: datetime
) -> None:
    """It holds no time but `created`, so one crawl always gives the same bytes."""
    files = [f"sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    of_book = [(f"{RELATIONS}/worksheet", f"worksheets/{file}") for file in files]
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as zipped:

        def add(name: str, pieces: Iterable[str], *, is_large: bool = False) -> None:
            with TextIOWrapper(
                zipped.open(name, "w", force_zip64=is_large), "utf-8", newline=""
            ) as part:
                part.write(_DECLARATION)
                part.writelines(pieces)

        add("[Content_Types].xml", _content_types(files))
        add("_rels/.rels", relationships(_ROOTS))
        add("docProps/core.xml", _properties(title, created))
        add("xl/workbook.xml", _workbook(sheets, shown))
        of_book.append((f"{RELATIONS}/styles", "styles.xml"))
        add("xl/_rels/workbook.xml.rels", relationships(of_book))
        add("xl/styles.xml", [f"<styleSheet {NAMESPACES}>{style_sheet()}</styleSheet>"])
        for file, sheet in zip(files, sheets, strict=True):
            pieces = sheet.xml(is_shown=sheet is shown)
            add(f"xl/worksheets/{file}", pieces, is_large=sheet.size > _LARGE_BYTES)
            if targets := [(f"{RELATIONS}/hyperlink", url) for url in sheet.link_targets()]:
                add(f"xl/worksheets/_rels/{file}.rels", relationships(targets, are_external=True))


def _content_types(sheet_files: Sequence[str]) -> Iterator[str]:
    types = {
        "docProps/core.xml": f"{_MEDIA}-package.core-properties",
        "xl/workbook.xml": f"{_OF_SPREADSHEET}.sheet.main",
        "xl/styles.xml": f"{_OF_SPREADSHEET}.styles",
        **{f"xl/worksheets/{file}": f"{_OF_SPREADSHEET}.worksheet" for file in sheet_files},
    }
    yield f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
    yield f'<Default Extension="rels" ContentType="{_MEDIA}-package.relationships+xml"/>'
    yield '<Default Extension="xml" ContentType="application/xml"/>'
    for name, kind in types.items():
        yield f'<Override PartName="/{name}" ContentType="{kind}+xml"/>'
    yield "</Types>"


def _properties(title: str, created: datetime) -> Iterator[str]:
    yield (
        f'<cp:coreProperties xmlns:cp="{SCHEMAS}/package/2006/metadata/core-properties"'
        ' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
        ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        f"<dc:title>{escaped(title)}</dc:title><dc:creator>SiteInsight</dc:creator>"
    )
    for tag in ("dcterms:created", "dcterms:modified"):
        yield f'<{tag} xsi:type="dcterms:W3CDTF">{created:%Y-%m-%dT%H:%M:%SZ}</{tag}>'
    yield "</cp:coreProperties>"


def _workbook(sheets: Sequence[Sheet], shown: Sheet) -> Iterator[str]:
    yield (
        f'<workbook {NAMESPACES}><bookViews><workbookView xWindow="240" yWindow="15"'
        f' windowWidth="16095" windowHeight="9660" activeTab="{sheets.index(shown)}"/>'
        "</bookViews><sheets>"
    )
    for number, sheet in enumerate(sheets, 1):
        yield f'<sheet name="{sheet.name}" sheetId="{number}" r:id="rId{number}"/>'
    yield "</sheets><definedNames>"
    for place, sheet in enumerate(sheets):
        yield (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{place}" hidden="1">'
            f"{sheet.filtered_range}</definedName>"
            f'<definedName name="_xlnm.Print_Titles" localSheetId="{place}">'
            f"{sheet.ranges_on_every_page}</definedName>"
        )
    yield "</definedNames></workbook>"
