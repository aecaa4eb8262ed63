"""CSV files as spreadsheets save them, and plates as people type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from edge.errors import InputError

T = TypeVar("T")

# Russian and Greek serials use only the letters that look Latin. NFKD does not split Ø or Đ.
_AS_LATIN = str.maketrans("АВЕКМНОРСТУХІΑΒΕΖΗΙΚΜΝΟΡΤΥΧØĐŁ", "ABEKMHOPCTYXIABEZHIKMNOPTYXODL")


def plate_words(typed: str) -> list[str]:
    """The runs of A-Z and 0-9 in a plate, whatever its case, accents and separators."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", typed):
        raise ValueError(f"{typed!r} was turned into a number; format the column as text")
    letters = unicodedata.normalize("NFKD", typed).upper().translate(_AS_LATIN)
    letters = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    if any(c.isalnum() and not c.isascii() for c in letters):
        raise ValueError(f"{typed!r} has a letter that cannot be read from a plate")
    return re.findall("[A-Z0-9]+", letters)


def as_text_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula, a number or a date."""
    month = "(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)"
    date = rf"[\d -]*{month}[\d -]+|[\d -]+{month}"
    risky = rf"[=+\-@\t\r].*|[\d -]+(E\d+|[AP]M?)?|{date}|TRUE|FALSE"
    return f"'{text}" if re.fullmatch(risky, text, re.IGNORECASE | re.DOTALL) else text


def read_table(
    path: Path,
    key: str,
    parse: Callable[[dict[str, str]], T],
    aliases: Mapping[str, str] | None = None,
) -> list[T]:
    """Parse each row under the header that has the column `key`. Titles above it are skipped."""
    try:
        content = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error

    def columns(cells: list[str]) -> list[str]:
        names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        return [(aliases or {}).get(name, name) for name in names]

    line, parsed = 0, []
    try:
        headers = [
            (rows[index:], columns(cells))
            for rows in (_rows(content, delimiter) for delimiter in ",;\t|")
            for index, (_, cells) in enumerate(rows[:50])
            if key in columns(cells)
        ]
        if not headers:
            raise InputError(f"{path}: no header row with a '{key}' column")
        rows, header = max(headers, key=lambda found: sum(map(bool, found[1])))
        for line, cells in rows:  # noqa: B007
            if repeated := [name for name in header if name and header.count(name) > 1]:
                raise ValueError(f"the column '{repeated[0]}' appears twice")
            if any(cells[len(header) :]):
                raise ValueError("more cells than columns; put quotes around a cell with commas")
            if any(cells) and columns(cells) != header:
                parsed.append(
                    parse(dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
                )
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {f'line {line}: ' if line else ''}{error}") from error
    return parsed


def _rows(content: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True)
    return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
