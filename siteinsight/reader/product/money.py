"""Amounts and currencies as shops write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Text from several elements is joined with these: both count as white space.
ELEMENT_EDGE = "\x1f"
BLOCK_EDGE = "\n"

_THREE_DECIMALS = ("BHD", "JOD", "KWD", "OMR", "TND")
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY"
    " KES KRW KZT LKR MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD"
    " UAH USD VND ZAR"
)
_MARKS_BY_CODE = {
    **{"EUR": "€ Euro euro euros Euros Eur", "GBP": "£ ￡", "USD": "$ ＄ US$ U$S"},
    **{"CHF": "Fr. SFr."},
    **{"CAD": "C$ CA$ CDN$", "AUD": "A$ AU$", "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "BRL": "R$"},
    **{"MXN": "MX$", "TWD": "NT$", "JPY": "¥ ￥ 円", "CNY": "元 RMB CN¥", "KRW": "₩ ￦ 원"},
    **{"INR": "₹ Rs Rs.", "PLN": "zł", "CZK": "Kč", "HUF": "Ft", "RON": "lei Lei", "BGN": "лв"},
    **{"RUB": "₽ руб р.", "UAH": "₴ грн", "TRY": "₺ TL", "ILS": "₪", "THB": "฿", "VND": "₫ đ"},
    **{"IDR": "Rp Rp.", "MYR": "RM", "PHP": "₱", "NGN": "₦", "KZT": "₸", "": "kr kr. Kr Kr."},
}
_CURRENCIES = {
    **{code: code for code in (*_CODES.split(), *_THREE_DECIMALS)},
    **{mark: code for code, marks in _MARKS_BY_CODE.items() for mark in marks.split()},
}
# A mark that several currencies share is read by the page's country or language.
_DOLLARS = {
    **{"ca": "CAD", "au": "AUD", "nz": "NZD", "mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP"},
    **{"sg": "SGD", "hk": "HKD", "tw": "TWD"},
}
_CROWNS = {
    **{"se": "SEK", "sv": "SEK", "dk": "DKK", "da": "DKK", "no": "NOK", "nb": "NOK", "nn": "NOK"},
    "is": "ISK",
}
_YUAN = {"cn": "CNY", "zh": "CNY"}
_LOCAL_CURRENCIES = {
    **{"$": _DOLLARS, "＄": _DOLLARS, "¥": _YUAN, "￥": _YUAN, "kr": _CROWNS, "Kr": _CROWNS},
    **{"元": {"tw": "TWD", "hk": "HKD"}, "Rs": {"pk": "PKR", "lk": "LKR", "np": "NPR"}},
}
_LEADING_MARKS = frozenset("$＄£￡¥￥₹₩")

_MARK = re.compile("|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True))))
_LETTER = re.compile("[A-Za-zÀ-žА-я]")
_NUMBER = (
    r"(?P<whole>\d{1,3}(?P<group>[.,'’ ])\x1f?\d{3}(?:(?P=group)\d{3}){0,3}"
    r"|\d{1,2}(?:,\d\d){1,3},\d{3}|\d{1,12})(?!\d)"
    r"(?:(?:\x1f ?| \x1f)?[.,](?:[\x1f\n]| \x1f|\x1f )?(?:(?P<cents>\d{1,2})(?!\d)|[-–—]{1,2})"
    r"|(?: ?\x1f ?)(?P<raised>\d\d)(?![\d%]|[.,]\d| %))?"
)
_ANY_NUMBER = re.compile(_NUMBER)
_NUMBER_BEFORE = re.compile(rf"(?<![\dA-Za-z])(?<!\d[.,]){_NUMBER}(?P<gap>\s{{0,3}})\Z")
_NUMBER_AFTER = re.compile(rf"(?P<gap>\s{{0,3}}){_NUMBER}")
_CENTS_AFTER_MARK = re.compile(r"\x1f?(\d\d)(?![\d%]|[.,]\d| ?[€%])")
_RAISED_DIGITS = re.compile("[.,]?([⁰¹²³⁴-⁹]{2})")
_PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹０１２３４５６７８９，．", "01234567890123456789,.")
_MACHINE_NUMBER = re.compile(r"[0-9]{1,12}(?:\.[0-9]+)?")
_GROUPED_BY_POINT = re.compile(r"[1-9][0-9]{0,2}\.(?!000)[0-9]{3}")
_THIRD_DECIMAL = re.compile(r"\d+[.,]\d{3}")
_MAX_NUMBER_CHARACTERS = 30


class Money(NamedTuple):
    amount: str
    mark: str
    start: int
    end: int


def with_plain_digits(text: str) -> str:
    """Full-width digits and superscript cents, rewritten as ordinary ones."""
    return text if text.isascii() else _RAISED_DIGITS.sub(r".\1", text).translate(_PLAIN_DIGITS)


def find_money(text: str) -> Iterator[Money]:
    """Each number that stands beside a currency mark, in text with plain digits."""
    taken = 0
    for found in _MARK.finditer(text):
        mark, (start, end) = found[0], found.span()
        if start < taken or _is_inside_word(text, start, end):
            continue
        before = _NUMBER_BEFORE.search(text, max(taken, start - _MAX_NUMBER_CHARACTERS), start)
        after = _NUMBER_AFTER.match(text, end)
        amount = _amount(before, mark) if before else ""
        # French shops write 19€99.
        is_tight = before and mark == "€" and "." not in amount and not before["gap"].strip("\x1f")
        if before and is_tight and (cents := _CENTS_AFTER_MARK.match(text, end)):
            taken = cents.end()
            yield Money(f"{amount}.{cents[1]}", mark, before.start(), taken)
        elif before and not (after and _leads(mark, before["gap"], after["gap"])):
            taken = end
            yield Money(amount, mark, before.start(), end)
        elif after:
            taken = after.end()
            yield Money(_amount(after, mark), mark, start, taken)


def stated_amount(text: str, currency: str | None = None) -> str | None:
    """The decimal in a field that holds only a price, where a point is meant to be decimal."""
    is_grouped = _GROUPED_BY_POINT.fullmatch(text) and currency not in _THREE_DECIMALS
    if _MACHINE_NUMBER.fullmatch(text) and not (is_grouped and not text.endswith("0")):
        return text
    # In such a field a space before two last digits can only be the edge of raised cents.
    text = re.sub(r" (?=[.,]|\d\d\b)", ELEMENT_EDGE, with_plain_digits(text))
    if money := next(find_money(text), None):
        return money.amount
    number = _ANY_NUMBER.search(text)
    return number and _amount(number, currency or "")


def currency_code(mark: str, locales: list[str]) -> str | None:
    """The ISO 4217 code for a mark; `locales` are lower-case country and language codes."""
    local = _LOCAL_CURRENCIES.get(mark.rstrip("."), {})
    code = next((local[name] for name in locales if name in local), _CURRENCIES.get(mark))
    return code or (mark.upper() if re.fullmatch("[A-Za-z]{3}", mark) else None)


def _is_inside_word(text: str, start: int, end: int) -> bool:
    return any(
        edge > 0 and _LETTER.match(text, edge - 1) and _LETTER.match(text, edge)
        for edge in (start, end)
    )


def _leads(mark: str, gap_before: str, gap_after: str) -> bool:
    """Whether a mark between two numbers belongs to the second."""
    before, after = (
        (BLOCK_EDGE in gap, ELEMENT_EDGE in gap, " " in gap) for gap in (gap_before, gap_after)
    )
    return after < before or (after == before and mark[-1] in _LEADING_MARKS)


def _amount(number: re.Match[str], mark: str) -> str:
    whole, cents = number["whole"], number["cents"] or number["raised"]
    is_fraction = mark in _THREE_DECIMALS or whole.startswith("0")
    if is_fraction and not cents and _THIRD_DECIMAL.fullmatch(whole):
        whole, cents = whole[:-4], whole[-3:]
    units = int(re.sub(r"\D", "", whole))
    return f"{units}.{int(cents):0{len(cents)}}" if cents else str(units)
