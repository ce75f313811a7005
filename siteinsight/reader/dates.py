"""Dates as pages write them, in ISO 8601."""

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero gennaio janeiro januari stycznia января",
    "february feb februar février févr febrero febbraio fevereiro februari lutego февраля",
    "march mar märz mars marzo março maart marts marca марта",
    "april apr avril abril aprile kwietnia апреля",
    "may mai mayo maggio maio mei maj maja мая",
    "june jun juni juin junio giugno junho czerwca июня",
    "july jul juli juillet julio luglio julho lipca июля",
    "august aug août agosto augustus augusti sierpnia августа",
    "september sep sept septembre septiembre settembre setembro września сентября",
    "october oct oktober okt octobre octubre ottobre outubro października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre déc diciembre dicembre dezembro desember grudnia декабря",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_MONTH_NAME = r"(?P<month>[^\W\d]{3,12})\.?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)",
        rf"{_DAY} (?:de |of )?{_MONTH_NAME},? (?:de )?{_YEAR}",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        # With slashes, only a number above twelve tells the day from the month.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_YEAR}",
    )
]
# Unset dates are printed as year 1 or as the Unix epoch.
_UNSET = ("000", "1970-01-01", "1969-12-31")
_MAX_CHARACTERS = 200


def iso_date(text: str | None) -> str | None:
    """The date in a short text, with its time and zone if it is a standard timestamp."""
    text = (text or "")[:_MAX_CHARACTERS]
    value = _timestamp(text) or _written_date(text.lower())
    return None if value is None or value.isoformat().startswith(_UNSET) else value.isoformat()


def _timestamp(text: str) -> date | None:
    for parse in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            return parse(text) if re.match(r"\d{4}-|\d{8}(?:T|$)", text) else None
    return None


def _written_date(text: str) -> date | None:
    if re.match(r"\w{3}, \d\d? \w{3} \d{4} \d\d:[\d:]+ [-+a-z]\w{2,4}$", text):
        with suppress(ValueError):
            return parsedate_to_datetime(text)
    for match in (match for form in _FORMS for match in form.finditer(text)):
        with suppress(ValueError):
            month = _MONTHS.get(match["month"]) or int(match["month"])
            return date(int(match["year"]), month, int(match["day"]))
    return None
