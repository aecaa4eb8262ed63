"""Why a plate has no origin, in plain words."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from edge.arrays import Floats
from edge.origin.method import COUNTRY_INDEX, RegionScores
from edge.regions import ALL_REGIONS, OTHER, REGION_NAMES

_SOURCES = {
    "country_code": "its country code",
    "design": "its design",
    "logo": "its logo",
    "state_name": "the name printed on it",
    "taught": "a taught design",
}
_FIRM = 0.7


def doubt_of(
    counted: Sequence[RegionScores], probabilities: Floats, names: Mapping[str, str], least: float
) -> str:
    """`names` has the regions that may be named, and `least` is how sure that must be."""
    if not counted:
        return "no method found anything to go by"
    firm = [
        (f.method, *_likeliest_country(f.probabilities)) for f in counted if f.method in _SOURCES
    ]
    for (one, first, chance), (other, second, rival) in combinations(firm, 2):
        if first != second and min(chance, rival) >= _FIRM:
            clash = f"{_SOURCES[other]} points to {_name(second)}"
            return f"{_SOURCES[one]} points to {_name(first)}, but {clash}"
    country, chance = _likeliest_country(probabilities)
    if country == OTHER:
        return f"it looks most like a plate from {_name(country)} ({chance:.0%})"
    if country not in names:
        return f"it looks like a plate from {_name(country)}, which cannot yet be told reliably"
    shown = min(chance, least - 0.01)
    return f"{_name(country)} is likeliest, but only at {shown:.0%}, and {least:.0%} is needed"


def _likeliest_country(probabilities: Floats) -> tuple[str, float]:
    countries = np.bincount(COUNTRY_INDEX, probabilities)
    return ALL_REGIONS[int(countries.argmax())], float(countries.max())


def _name(region: str) -> str:
    return REGION_NAMES.get(region, "a place that is not supported")
