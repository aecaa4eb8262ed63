"""The entries in one row of a list file."""

from collections.abc import Mapping

from edge.regions import country_of
from edge.watchlists.entries import BARRED, Entry, is_yes, parse_entry, parse_place

Cells = list[tuple[str, str]]
"""The meaning and the text of each cell that is used and not blank."""

_NO_PLATE = ("-", "--", "\u2013", "\u2014", "n/a")


def row_entries(cells: Cells, regions: Mapping[str, str], *, is_deny: bool) -> list[Entry]:
    """One for each plate. Every limit in the row applies to all of them."""
    plates = [text for m, text in cells if m == "plate" and text.lower() not in _NO_PLATE]
    if not plates:
        return []
    typed = dict(cells)
    for meaning in ("state", "valid_from", "valid_until") if len(typed) < len(cells) else ():
        if len({text for m, text in cells if m == meaning}) > 1:
            raise ValueError(f"it gives {meaning} twice")
    typed["label"] = typed.get("label") or typed.get("name", "")
    typed["active"] = "yes" if _is_active(cells, is_deny) else "no"
    if len(places := [text for meaning, text in cells if meaning == "region"]) > 1:
        typed["region"] = _narrowest(places, regions)
    return [parse_entry(typed | {"plate": plate}, regions) for plate in plates]


def _is_active(cells: Cells, is_deny: bool) -> bool:
    """A word such as `blocked` ends a permit, but on a deny list it is the reason for the ban."""
    answers = [
        is_deny if text.lower() in BARRED else is_yes(text) == (meaning == "active")
        for meaning, text in cells
        if meaning == "active" or (meaning == "inactive" and text != "-")
    ]
    return all(answers)


def _narrowest(places: list[str], regions: Mapping[str, str]) -> str:
    """A region may stand beside its country."""
    *wider, narrow = sorted((parse_place(place, "", regions) for place in places), key=len)
    for wide in wider:
        if wide not in (narrow, country_of(narrow)):
            raise ValueError(f"it names two regions, {wide} and {narrow}")
    return narrow
