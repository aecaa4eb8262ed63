"""List files: CSV, workbooks and YAML."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edge.config.yaml_text import read_yaml
from edge.errors import ConfigError
from edge.tables import MOST_TABLE_BYTES, Row, open_table
from edge.watchlists.columns import meaning_of, meanings, settled
from edge.watchlists.entries import MOST_ENTRIES, Entry, ListContent
from edge.watchlists.rows import Cells, row_entries

_MOST_FAULTS = 20
_TICKS = ("x", "✓", "✔")
_TOO_LONG = f"is over the limit of {MOST_ENTRIES:,} rows"
_UNKNOWN_KEYS = f"expected a plate, or text under the keys {', '.join(Entry._fields)}"


class _Rows(NamedTuple):
    """Each row has its place in the file, and no cells if it has an unknown key."""

    rows: Iterable[tuple[str, Cells | None]]
    used: list[tuple[str, str]]
    unused: list[str]


def read_list(path: Path, regions: Mapping[str, str], *, is_deny: bool = False) -> ListContent:
    """It never raises. A row that cannot be read is left out, and so is a whole such file.

    `regions` holds the names of all regions that can be recognized.
    """
    try:
        read = _read_yaml if path.suffix.lower() in (".yaml", ".yml") else _read_table
        rows, used, unused = read(path, is_deny)
        entries, faults = _entries(rows, regions, is_deny)
    except ConfigError as error:
        return ListContent(faults=[str(error)])
    except ValueError as error:
        return ListContent(faults=[f"{path}: {error}"])
    return ListContent(entries, [f"{path}: {fault}" for fault in faults], used, unused)


def _read_table(path: Path, is_deny: bool) -> _Rows:
    table = open_table(path, lambda title: meaning_of(title) == "plate", "plate")
    if len(rows := list(islice(table.rows, MOST_ENTRIES + 1))) > MOST_ENTRIES:
        raise ValueError(_TOO_LONG)
    found, used, unused = meanings(table.header, rows, is_deny=is_deny), [], []
    for column, (title, meaning) in enumerate(zip(table.header, found, strict=True)):
        if meaning:
            used.append((title, meaning))
        elif title or any(cells[column] for _, cells in rows):
            unused.append(title or f"column {column + 1}")
        if meaning in ("active", "inactive"):
            _spell_out_ticks(rows, column)
    cells = (
        (f"line {line}", [(m, cell) for m, cell in zip(found, row, strict=True) if m and cell])
        for line, row in rows
    )
    return _Rows(cells, used, unused + [f"the sheet {name}" for name in table.other_sheets])


def _spell_out_ticks(rows: Sequence[Row], column: int) -> None:
    """In a column of ticks, a blank means no."""
    if any(cells[column].lower() in _TICKS for _, cells in rows):
        for _, cells in rows:
            cells[column] = "yes" if cells[column].lower() in _TICKS else cells[column] or "no"


def _read_yaml(path: Path, is_deny: bool) -> _Rows:
    items = read_yaml(path, most_bytes=MOST_TABLE_BYTES)
    if not isinstance(items, list):
        raise ValueError("expected a list, with '- ' before each plate, or []")
    if len(items) > MOST_ENTRIES:
        raise ValueError(_TOO_LONG)
    mappings = [item if isinstance(item, dict) else {"plate": item} for item in items]
    keys = {key for mapping in mappings for key in mapping}
    used = {key: m for key in keys if (m := settled(meaning_of(key), is_deny=is_deny))}

    def rows() -> Iterator[tuple[str, Cells | None]]:
        for number, mapping in enumerate(mappings, 1):
            # A misspelt `region` must not widen the entry to every country.
            if all(key in used and isinstance(text, str) for key, text in mapping.items()):
                yield f"entry {number}", [(used[k], t.strip()) for k, t in mapping.items() if t]
            else:
                yield f"entry {number}", None

    return _Rows(rows(), sorted(used.items()), [])


def _entries(
    rows: Iterable[tuple[str, Cells | None]], regions: Mapping[str, str], is_deny: bool
) -> tuple[list[Entry], list[str]]:
    entries, faults, faulty = [], [], 0
    for where, cells in rows:
        try:
            if cells is None:
                raise ValueError(_UNKNOWN_KEYS)
            entries += row_entries(cells, regions, is_deny=is_deny)
        except ValueError as error:
            faulty += 1
            faults += [f"{where}: {error}"] if faulty <= _MOST_FAULTS else []
    more = [f"{faulty - _MOST_FAULTS} more rows cannot be read"] if faulty > _MOST_FAULTS else []
    return entries, faults + more
