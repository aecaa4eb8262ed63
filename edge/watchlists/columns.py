"""What each column of a list means, from its title as people spell it."""

import re
from collections.abc import Sequence

from edge.tables import Row, column_name
from edge.watchlists.entries import BARRED, NO, YES

_PLATE = re.compile(
    r"((first|second|third|other|car|vehicle|amtliches|\d+(st|nd|rd|th)?)_?)*"
    r"(text|plates?|(licen[cs]e|number|reg|registration)_?plates?|registration|reg|rego|vrm|vrn"
    r"|(kfz_?|auto)?kennzeichen|nummernschild|kenteken|nummerplaat"
    r"|(plaque_d_)?immatriculation|plaque|matricula|targa)(_?(no|nr|num|number|mark))?(_?\d+)?"
)
_TITLES = {
    "label": "label",
    "name": "name",
    "region": "region region_code origin country country_code country_region country_or_region"
    " plate_country plate_region country_of_registration land landeskennzeichen landerkennzeichen"
    " pays pais paese kraj nationality",
    "state": "plate_state plate_province issuing_state license_state licence_state tag_state"
    " license_plate_state licence_plate_state",
    "address_or_state": "state province state_province",
    "valid_from": "valid_from valid_since active_from from start starts begin begins effective"
    " effective_from not_before arrival check_in gultig_ab gueltig_ab gultig_von ab von beginn"
    " geldig_vanaf geldig_van valable_du debut valido_desde desde",
    "valid_until": "valid_until valid_to valid_till valid_through valid_thru active_until until"
    " till to end ends expires expiry expire expiration exp not_after departure check_out"
    " gultig_bis gueltig_bis bis ende ablauf ablaufdatum enddatum geldig_tot valable_jusqu_au fin"
    " valido_hasta hasta scadenza",
    "active": "active is_active enabled aktiv actif actief activo attivo",
    "allowed": "valid allowed gultig",
    "inactive": "inactive disabled",
    "barred": "suspended revoked blocked banned denied gesperrt",
    "status": "status",
}
_MEANINGS = {
    title.replace("_", ""): meaning
    for meaning, titles in _TITLES.items()
    for title in titles.split()
}
# `Permit expiry date` means what `Expiry` does.
_FILLER = re.compile(
    r"^((permit|pass|access|parking|visit|ban|date|de|d|of)_)+|(_?(date|time)|_on|_at)+$"
)
_ADDRESS = re.compile(r"(.*_)?(addr|street|city|town|suburb|zip|postal|post_?code).*")


def meaning_of(title: str) -> str | None:
    """From the title alone. A remark in brackets does not count."""
    name = column_name(re.sub(r"\(.*\)", "", title))
    if _PLATE.fullmatch(name):
        return "plate"
    spellings = (spelling.replace("_", "") for spelling in (name, _FILLER.sub("", name)))
    return next((_MEANINGS[spelling] for spelling in spellings if spelling in _MEANINGS), None)


def meanings(header: Sequence[str], rows: Sequence[Row], *, is_deny: bool) -> list[str | None]:
    """For each column, a key of `parse_entry`, `name`, `inactive`, or `None` if it is not used."""
    names, found = list(map(column_name, header)), list(map(meaning_of, header))
    has_address = any(_ADDRESS.fullmatch(name) and "mail_" not in name for name in names)
    for column, meaning in enumerate(found):
        is_postal = meaning == "address_or_state" and (has_address or "state" in found)
        is_a_note = names[column] == "text" and found.count("plate") > 1
        is_a_kind = meaning == "status" and not any(  # Such as owner or tenant.
            cells[column].lower() in words for _, cells in rows for words in (YES, NO, BARRED)
        )
        is_used = not (is_postal or is_a_note or is_a_kind)
        found[column] = settled(meaning, is_deny=is_deny) if is_used else None
    for meaning, most in {"region": 2, "state": 1, "valid_from": 1, "valid_until": 1}.items():
        if found.count(meaning) > most:
            titles = (repr(title) for title, m in zip(header, found, strict=True) if m == meaning)
            raise ValueError(f"the columns {' and '.join(titles)} mean the same; rename one")
    return found


def settled(meaning: str | None, *, is_deny: bool) -> str | None:
    """On a deny list, `Blocked: yes` and `Allowed: no` state the ban, and must not lift it."""
    if is_deny and meaning in ("allowed", "barred"):
        return None
    usual = {
        "address_or_state": "state",
        "status": "active",
        "allowed": "active",
        "barred": "inactive",
    }
    return meaning and usual.get(meaning, meaning)
