"""One listed plate, with whatever limits it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from edge.regions import REGION_OF_CODE, country_of, has_states, parse_region
from edge.tables import plate_words
from edge.watchlists.dates import parse_limit, unix_time

LONGEST_PLATE, MOST_ENTRIES = 12, 500_000
YES = frozenset(
    "yes y true 1 on active enabled valid current approved ja j wahr aktiv oui vrai actif si sí"
    " waar tak".split()
)
NO = frozenset(
    "no n false 0 off inactive disabled nein falsch inaktiv non faux inactif nee onwaar nie".split()
)
BARRED = frozenset(
    "expired suspended blocked revoked cancelled canceled denied banned gesperrt abgelaufen".split()
)
# Wildcards, several plates, a remark, a row that is commented out, or a spreadsheet's error.
_NOT_ONE_PLATE = re.compile(r"[*?%,;/(\n]| [&+] |^#")
_GERMAN = re.compile(r"([A-Z]{1,3}) [A-Z]{1,2} ?\d{1,4} ?[EH]?")
_OTHER_NAMES = {
    "USA": "US",
    "DEUTSCHLAND": "DE",
    "ÖSTERREICH": "AT",
    "SCHWEIZ": "CH",
    "NEDERLAND": "NL",
}
Lapse = Literal["inactive", "not_yet_valid", "expired"]


class Entry(NamedTuple):
    """`plate` keeps its gaps. The two limits are ISO 8601, or empty."""

    plate: str
    region: str = ""
    label: str = ""
    valid_from: str = ""
    valid_until: str = ""
    active: bool = True

    @property
    def text(self) -> str:
        return self.plate.replace(" ", "")

    @property
    def district(self) -> str:
        """The first word of a plate that may be German and was written with gaps."""
        german = _GERMAN.fullmatch(self.plate) if self.region in ("", "DE") else None
        return german[1] if german else ""

    @property
    def has_dates(self) -> bool:
        return bool(self.valid_from or self.valid_until)

    def lapse(self, unix_s: float) -> Lapse | None:
        """Why it does not hold at that time."""
        if not self.active:
            return "inactive"
        if self.valid_from and unix_s < unix_time(self.valid_from, is_end=False):
            return "not_yet_valid"
        is_over = self.valid_until and unix_s >= unix_time(self.valid_until, is_end=True)
        return "expired" if is_over else None


@dataclass(frozen=True)
class ListContent:
    """`faults` says what could not be read. `used` gives each used column's title its meaning."""

    entries: list[Entry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    used: list[tuple[str, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)

    @cached_property
    def has_dates(self) -> bool:
        return any(entry.has_dates for entry in self.entries)


def parse_entry(typed: Mapping[str, str], regions: Mapping[str, str]) -> Entry:
    """From the keys of `Entry`, and `state`. `regions` names all that can be recognized."""
    plate = typed.get("plate", "")
    words = plate_words(plate)
    if not 0 < sum(map(len, words)) <= LONGEST_PLATE or _NOT_ONE_PLATE.search(plate):
        raise ValueError(
            f"expected one plate of 1 to {LONGEST_PLATE} letters and digits,"
            " with no wildcard or remark"
        )
    if typed.get("valid_from", "").lower() == "never":
        raise ValueError("'never' is not a date to begin on; set active to no")
    start, end = parse_limit(typed.get("valid_from", "")), parse_limit(typed.get("valid_until", ""))
    if start and end and unix_time(start, is_end=False) >= unix_time(end, is_end=True):
        raise ValueError(f"it ends on {end}, before it begins on {start}")
    region = parse_place(typed.get("region", ""), typed.get("state", ""), regions)
    active = is_yes(typed.get("active") or "yes")
    return Entry(" ".join(words), region, typed.get("label", ""), start, end, active)


def is_yes(typed: str) -> bool:
    if (word := typed.lower()) not in YES and word not in NO:
        raise ValueError(f"{typed!r} does not say whether it is active; write yes or no")
    return word in YES


def parse_place(place: str, state: str, regions: Mapping[str, str]) -> str:
    """The ISO code for a country or a region, and a state. Either may be empty."""
    if (place := place.upper()) and place not in regions:
        place = parse_region(REGION_OF_CODE.get(place) or _OTHER_NAMES.get(place, place), regions)
    if not state or (place and not has_states(country_of(place))):
        return place
    # No US state shares its two letters or its name with a Canadian province.
    state = next(
        (code for code in (f"US-{state}".upper(), f"CA-{state}".upper()) if code in regions), state
    )
    if state not in regions or "-" not in state:
        state = parse_region(state, {code: name for code, name in regions.items() if "-" in code})
    if place not in ("", state, country_of(state)):
        raise ValueError(f"the state {state} is not in {place}")
    return state
