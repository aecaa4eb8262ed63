"""Dates as people write them in a list."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

_NO_LIMIT = ("", "-", "never", "none", "always", "unlimited", "permanent", "n/a", "unbefristet")
_LAST_YEAR = 3000
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# dateutil would ignore a name such as EST, and read UTC+2 as two hours behind UTC.
_NAMED_ZONE = re.compile(r":\d\d.*?\b(?!(UTC|GMT)$)(?![AP]M\b)[A-Z]{2,5}([+-][\d:]+)?$")


@lru_cache(4096)
def parse_limit(typed: str) -> str:
    """ISO 8601, as a bare date if no time of day is given, or empty for no limit."""
    if (typed := typed.strip()).lower() in _NO_LIMIT:
        return ""
    if _ISO_DAY.fullmatch(typed):  # This is the usual form, and dateutil is a hundred times slower.
        with suppress(ValueError):
            return date.fromisoformat(typed).isoformat()
    from dateutil import parser

    if _NAMED_ZONE.search(typed):
        raise ValueError(f"{typed!r} names a time zone; leave it out, or write it like +02:00")
    if re.match(r"\d{4}[-/.]|\d{8}$", typed):
        day_first = [False]
    elif re.match(r"\d\d?\. ?\d\d?\.", typed):  # Wherever dots are used, the day comes first.
        day_first = [True]
    else:
        day_first = [True, False]
    try:
        # Whatever is left out is taken from the default, so two defaults show what was.
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
        each = [
            {parser.parse(typed, default=d, dayfirst=first) for d in defaults}
            for first in day_first
        ]
    except (ValueError, OverflowError):
        each = []
    if not each or len(each[0]) > 1 or (typed.isdecimal() and len(typed) != 8):
        raise ValueError(f"{typed!r} is not a date; write it like 2030-05-17")
    moment, *others = sorted(each[0] | each[-1])
    if others:
        raise ValueError(
            f"{typed!r} is ambiguous; write it as {moment.date()} or as {others[0].date()}"
        )
    # A spreadsheet writes a bare date as its midnight.
    is_day = moment.time() == datetime.min.time() and moment.tzinfo is None
    return moment.date().isoformat() if is_day else moment.isoformat()


@lru_cache(4096)
def unix_time(limit: str, *, is_end: bool) -> float:
    """Without an offset it is local. A day that ends something lasts through its last second."""
    moment = datetime.fromisoformat(limit)
    if not 1971 <= moment.year < _LAST_YEAR:
        return float("inf") if moment.year >= _LAST_YEAR else float("-inf")
    return (moment + timedelta(days=is_end and "T" not in limit)).timestamp()
