"""Amounts and currencies as shops write them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from siteinsight.reader.product.scales import COMPOUND_SCALE, SCALE, scale_factor

# Text from several elements is joined with these: both count as white space.
ELEMENT_EDGE = "\x1f"
BLOCK_EDGE = "\n"

_THREE_DECIMALS = ("BHD", "JOD", "KWD", "OMR", "TND")
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY"
    " KES KRW KZT LKR MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD"
    " UAH USD VND ZAR BYN DZD GEL GHS HRK IQD IRR MAD MDL NPR TZS UGX UYU UZS"
)
_MARKS_BY_CODE = {
    **{"EUR": "€ Euro euro euros Euros Eur", "GBP": "£ ￡", "USD": "$ ＄ US$ U$S"},
    **{"CHF": "Fr. SFr."},
    **{"CAD": "C$ CA$ CDN$", "AUD": "A$ AU$", "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "BRL": "R$"},
    **{"MXN": "MX$", "TWD": "NT$", "JPY": "¥ ￥ 円", "CNY": "元 RMB CN¥", "KRW": "₩ ￦ 원"},
    **{
        "INR": "₹ Rs Rs. रु रु.",
        "PLN": "zł",
        "CZK": "Kč",
        "HUF": "Ft",
        "RON": "lei Lei",
        "BGN": "лв",
    },
    **{"RUB": "₽ руб р.", "UAH": "₴ грн", "TRY": "₺ TL", "ILS": "₪", "THB": "฿ บาท"},
    **{"IDR": "Rp Rp.", "MYR": "RM", "PHP": "₱", "NGN": "₦", "KZT": "₸", "": "kr kr. Kr Kr. تومان"},
    **{"AED": "د.إ درهم Dhs", "SAR": "ر.س ريال ریال ﷼", "QAR": "ر.ق", "KWD": "د.ك", "BHD": "د.ب"},
    **{"OMR": "ر.ع", "JOD": "د.أ د.ا", "EGP": "ج.م جنيه E£", "MAD": "د.م", "DZD": "د.ج"},
    **{"TND": "د.ت", "IQD": "د.ع", "BDT": "৳ টাকা", "PKR": "₨", "GEL": "₾", "AMD": "֏"},
    **{"AZN": "₼", "VND": "₫ đ VNĐ", "RSD": "дин", "GHS": "GH₵", "KES": "KSh Ksh"},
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
_RIALS = {"ir": "IRR", "fa": "IRR", "qa": "QAR", "om": "OMR", "ye": "YER"}
_LOCAL_CURRENCIES = {
    **{"$": _DOLLARS, "＄": _DOLLARS, "¥": _YUAN, "￥": _YUAN, "kr": _CROWNS, "Kr": _CROWNS},
    **{"元": {"tw": "TWD", "hk": "HKD"}, "Rs": {"pk": "PKR", "lk": "LKR", "np": "NPR"}},
    **{"रु": {"np": "NPR", "ne": "NPR"}, "руб": {"by": "BYN"}, "درهم": {"ma": "MAD"}},
    **dict.fromkeys(("ريال", "ریال", "﷼"), _RIALS),
}
_LEADING_MARKS = frozenset("$＄£￡¥￥₹₩")

_MARK = re.compile("|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True))))
_LETTER = re.compile("[A-Za-zÀ-žА-яء-يऀ-ॿ]")
_NUMBER = (
    r"(?P<whole>\d{1,3}(?P<group>[.,'’ ])\x1f?\d{3}(?:(?P=group)\d{3}){0,3}"
    r"|\d{1,2}(?:,\d\d){1,3},\d{3}|\d{1,12})(?!\d)"
    r"(?:(?:\x1f ?| \x1f)?[.,](?:[\x1f\n]| \x1f|\x1f )?(?:(?P<cents>\d{1,2})(?!\d)|[-–—]{1,2})"
    r"|(?: ?\x1f ?)(?P<raised>\d\d)(?![\d%]|[.,]\d| %))?"
    rf"(?:(?P<scale>{SCALE})"
    rf"(?P<rest>(?<={COMPOUND_SCALE})(?:[0-9],?[0-9]{{0,3}}{COMPOUND_SCALE}?){{1,3}})?)?"
)
_SCALED_PART = re.compile(rf"([0-9][0-9,]*)({COMPOUND_SCALE})?")
_NUMBER_BEFORE = re.compile(rf"(?<![\dA-Za-z])(?<!\d[.,]){_NUMBER}(?P<gap>\s{{0,3}})\Z")
_NUMBER_AFTER = re.compile(rf"(?P<gap>\s{{0,3}}){_NUMBER}")
_CENTS_AFTER_MARK = re.compile(r"\x1f?(\d\d)(?![\d%]|[.,]\d| ?[€%])")
_RAISED_DIGITS = re.compile("[.,]?([⁰¹²³⁴-⁹]{2})")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
# Marks of writing direction stand unseen between an Arabic or Hebrew price and its currency.
_PLAIN_SIGNS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹，．٫٬", "0123456789,..,", "\u200e\u200f\u061c")
_NOT_PLAIN = re.compile(rf"[\d{''.join(map(chr, _PLAIN_SIGNS))}](?<![0-9])")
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
    """The digits and separators of every script, and superscript cents, as ordinary ones."""
    if text.isascii() or not _NOT_PLAIN.search(text):
        return text
    text = _RAISED_DIGITS.sub(r".\1", text).translate(_PLAIN_SIGNS)
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def find_money(text: str) -> Iterator[Money]:
    """Each number that stands beside a currency mark, in text with plain digits."""
    # price-parser reads the figures, but is not left to find them: it takes a text's first number,
    # gives no position, and knows no scales or raised cents. Finding them with it, block by block,
    # gave a price F1 of 0.870 on 92 labelled pages, against 0.902 this way.
    taken = 0
    # So that the end of the text is not taken for a currency mark: see `SCALE`.
    text += BLOCK_EDGE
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
    if number := _NUMBER_AFTER.match(text):
        return _amount(number, currency or "")
    amount = _parse(text[:_MAX_NUMBER_CHARACTERS])
    return None if amount is None else f"{amount:f}"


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
    figure = re.sub(r"[\s'’]", "", number["whole"])
    factor = scale_factor(number["scale"]) if number["scale"] else 1
    separator = None
    if cents := number["cents"] or number["raised"]:
        figure += f"{',' if '.' in figure else '.'}{cents}"
    elif _THIRD_DECIMAL.fullmatch(figure) and (
        _CURRENCIES.get(mark) in _THREE_DECIMALS
        or figure.startswith("0")
        or (factor >= 10**6 and "." in figure)
    ):
        # price-parser takes three last digits for thousands, unless it is told.
        separator = figure[-4]
    amount = _parse(figure, separator) or Decimal(0)
    if factor == 1:
        return f"{amount:f}"
    # 1億2000万 is a sum.
    parts = _SCALED_PART.findall(number["rest"] or "")
    rest = sum(int(n.replace(",", "")) * (scale_factor(s) if s else 1) for n, s in parts)
    return f"{(amount * factor + rest).normalize():f}"


def _parse(text: str, decimal_separator: str | None = None) -> Decimal | None:
    # Imported on first need: it takes longer than reading several pages.
    from price_parser import Price

    return Price.fromstring(text, decimal_separator=decimal_separator).amount
