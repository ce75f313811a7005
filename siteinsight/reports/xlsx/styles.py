"""How each kind of cell looks, and the part of the workbook that says so."""

from collections.abc import Iterable
from typing import NamedTuple

from siteinsight.reports.xlsx.markup import counted_list, escaped
from siteinsight.reports.xlsx.table import Kind


class _Look(NamedTuple):
    # A look without one is for text.
    number_format: str | None = None
    font_style: str = ""
    colour: str | None = None
    background: str | None = None
    is_wrapped: bool = False
    is_ruled: bool = True
    vertical: str = "top"


_TEXT = _Look()
_OF_KIND = {
    Kind.TEXT: _TEXT,
    Kind.PROSE: _Look(is_wrapped=True),
    Kind.VERDICT: _TEXT,
    Kind.LINK: _Look(font_style="<u/>", colour="0B57D0"),
    Kind.COUNT: _Look("#,##0"),
    Kind.CODE: _Look("0"),
    Kind.SHARE: _Look("[<0.001]0.0000%;0.0%"),
    Kind.RANK: _Look("0.0000%"),
    Kind.PRICE: _Look("#,##0.00######"),
    Kind.DATE: _Look("yyyy-mm-dd"),
}
_RED = _Look(colour="9C1C12", background="FDE3E0")
_AMBER = _Look(colour="7A4B00", background="FFF0CC")
_BLUE = _Look(colour="1B4A85", background="E3EEFB")
_GREEN = _Look(colour="1B5E2B", background="E2F3E5")
_OF_VERDICT = {
    **dict.fromkeys(("error", "found"), _RED),
    **dict.fromkeys(("warning", "partial", "skipped", "cut"), _AMBER),
    **dict.fromkeys(("notice", "note"), _BLUE),
    **dict.fromkeys(("clean", "complete"), _GREEN),
}
_HEADER = _Look(None, "<b/>", "FFFFFF", "1F3550", is_ruled=False, vertical="center")
_REMARK = _Look(font_style="<i/>", is_ruled=False, vertical="bottom")
_LOOKS = dict.fromkeys([*_OF_KIND.values(), *_OF_VERDICT.values(), _HEADER, _REMARK])
# A cell names its look by number, and 0 is Excel's own.
_NUMBERS = {look: number for number, look in enumerate(_LOOKS, 1)}

OF_KIND = {kind: _NUMBERS[look] for kind, look in _OF_KIND.items()}
OF_VERDICT = {word: _NUMBERS[look] for word, look in _OF_VERDICT.items()}
HEADER, REMARK = _NUMBERS[_HEADER], _NUMBERS[_REMARK]

_FIRST_OWN_FORMAT = 164
# Excel takes the first two to be these, whatever the file says.
_RESERVED_FILLS = [
    f'<fill><patternFill patternType="{name}"/></fill>' for name in ("none", "gray125")
]
_BORDERS = [
    f"<border><left/><right/><top/>{bottom}<diagonal/></border>"
    for bottom in ("<bottom/>", '<bottom style="thin"><color rgb="FFD9DEE5"/></bottom>')
]
_UNSTYLED = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"'


def style_sheet() -> str:
    """What stands within the root of `styles.xml`."""
    codes = [look.number_format for look in _LOOKS if look.number_format]
    formats = {code: number for number, code in enumerate(codes, _FIRST_OWN_FORMAT)}
    fonts = list(dict.fromkeys(map(_font, _LOOKS)))
    fills = list(dict.fromkeys([*_RESERVED_FILLS, *map(_fill, _LOOKS)]))

    def cell_format(look: _Look) -> str:
        if look.number_format:
            number, prefix, side = formats[look.number_format], 0, 'horizontal="right"'
        else:  # With the prefix, text stays text when someone edits the cell.
            number, prefix, side = 0, 1, 'horizontal="left" indent="1"'
        return (
            f'<xf numFmtId="{number}" fontId="{fonts.index(_font(look))}"'
            f' fillId="{fills.index(_fill(look))}" borderId="{look.is_ruled:d}" xfId="0"'
            f' quotePrefix="{prefix}" applyNumberFormat="1" applyFont="1" applyFill="1"'
            f' applyBorder="1" applyAlignment="1"><alignment {side} vertical="{look.vertical}"'
            f' wrapText="{look.is_wrapped:d}"/></xf>'
        )

    lists: dict[str, Iterable[str]] = {
        "numFmts": (
            f'<numFmt numFmtId="{number}" formatCode="{escaped(code)}"/>'
            for code, number in formats.items()
        ),
        "fonts": fonts,
        "fills": fills,
        "borders": _BORDERS,
        "cellStyleXfs": [f"{_UNSTYLED}/>"],
        "cellXfs": [f'{_UNSTYLED} xfId="0"/>', *map(cell_format, _LOOKS)],
        "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
    }
    return "".join(counted_list(tag, list(elements)) for tag, elements in lists.items())


def _font(look: _Look) -> str:
    colour = f'<color rgb="FF{look.colour}"/>' if look.colour else ""
    face = '<name val="Calibri"/><family val="2"/>'
    return f'<font>{look.font_style}<sz val="11"/>{colour}{face}</font>'


def _fill(look: _Look) -> str:
    if not look.background:
        return _RESERVED_FILLS[0]
    colours = f'<fgColor rgb="FF{look.background}"/><bgColor indexed="64"/>'
    return f'<fill><patternFill patternType="solid">{colours}</patternFill></fill>'
