"""Pieces of SpreadsheetML, the XML of a workbook."""

import re
from collections.abc import Iterable, Iterator, Sequence

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
NAMESPACES = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'

# Excel reads `_x000D_` as a character, but not if it is split between two runs.
_INSIDE_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")


def escaped(text: str) -> str:
    """For an element or an attribute. It must have been through `plain`."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = text.replace('"', "&quot;")
    # XML has no way to hold these two.
    return (
        text if text.isascii() else text.replace("\ufffe", "_xFFFE_").replace("\uffff", "_xFFFF_")
    )


def text_cell(name: str, look: int, text: str) -> str:
    if "_x" in text and len(runs := _INSIDE_AN_ESCAPE.split(text)) > 1:
        held = "".join(f'<r><t xml:space="preserve">{escaped(run)}</t></r>' for run in runs)
    elif text.strip() != text:
        held = f'<t xml:space="preserve">{escaped(text)}</t>'
    else:
        held = f"<t>{escaped(text)}</t>"
    return f'<c r="{name}" s="{look}" t="inlineStr"><is>{held}</is></c>'


def number_cell(name: str, look: int, number: float) -> str:
    return f'<c r="{name}" s="{look}"><v>{number:.16G}</v></c>'


def column_letters(place: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def counted_list(tag: str, elements: Sequence[str]) -> str:
    return f'<{tag} count="{len(elements)}">{"".join(elements)}</{tag}>' if elements else ""


def relationships(
    targets: Iterable[tuple[str, str]], *, are_external: bool = False
) -> Iterator[str]:
    """Of each type and target. Their ids are rId1, rId2 and so on."""
    mode = ' TargetMode="External"' if are_external else ""
    yield f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    for number, (kind, target) in enumerate(targets, 1):
        yield f'<Relationship Id="rId{number}" Type="{kind}" Target="{escaped(target)}"{mode}/>'
    yield "</Relationships>"
