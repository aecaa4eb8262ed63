"""The figures of a survey, as tables. Times are in the process's own zone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby, permutations

import numpy as np

from edge.arrays import Floats
from edge.config.service import StoreConfig
from edge.errors import InputError
from edge.passage import unix_time_of
from edge.store.database import Database
from edge.store.schema import SITE
from edge.store.search import UNKNOWN_REGION, Query, latest_by_site, matching
from edge.survey.journeys import key_note
from edge.survey.matching import find_journeys
from edge.survey.sightings import load_sightings
from edge.text.edit_costs import EditCosts

Table = list[Sequence[object]]
"""A header, then rows. `None` is a gap, which is not zero."""

_MOST_DAYS, _QUARTER_S = 400, 900


@dataclass
class SiteCounts:
    """`hours` goes by the Unix time at which each local hour starts."""

    hours: Counter[int] = field(default_factory=Counter)
    directions: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Route:
    """The local hour of the day at which each journey without a stop began, and its time."""

    start: str
    end: str
    journeys: int
    hours: Floats
    seconds: Floats

    def by_hour(self) -> Iterator[tuple[int, int, float, float]]:
        """The hour, its journeys, and their median and 85th percentile in seconds."""
        for hour in np.unique(self.hours).tolist():
            own = self.seconds[self.hours == hour]
            median_s, slow_s = np.percentile(own, [50, 85]).round(1).tolist()
            yield hour, len(own), median_s, slow_s


@dataclass(frozen=True)
class Survey:
    hours: list[int]
    sites: dict[str, SiteCounts]
    routes: list[Route]
    notes: list[str]

    def silences(self, site: str) -> Iterator[tuple[int, int]]:
        """The start and the end of each run of hours without a passage."""
        for is_silent, run in groupby(self.hours, lambda hour: hour not in self.sites[site].hours):
            if is_silent:
                hours = list(run)
                yield hours[0], hours[-1] + 3600

    def tables(self) -> dict[str, Table]:
        sites, counts = self.sites.items(), {(r.start, r.end): r.journeys for r in self.routes}
        return {
            "sites": [
                ("site", "vehicles", "unknown origin, %", "silent hours"),
                *(
                    (
                        name,
                        own.hours.total(),
                        _percent(own.origins[UNKNOWN_REGION], own),
                        len(self.hours) - len(own.hours),
                    )
                    for name, own in sites
                ),
            ],
            "hours": [
                ("site", "hour", "vehicles"),
                *((name, local(h), own.hours.get(h)) for name, own in sites for h in self.hours),
            ],
            "directions": [
                ("site", "direction", "vehicles", "%"),
                *(
                    (name, k, n, _percent(n, own))
                    for name, own in sites
                    for k, n in own.directions.most_common()
                ),
            ],
            "origins": [
                ("site", "origin", "vehicles", "%"),
                *(
                    (name, k, n, _percent(n, own))
                    for name, own in sites
                    for k, n in own.origins.most_common()
                ),
            ],
            "origin-destination": [
                ("from", *self.sites),
                *(
                    (a, *(None if a == b else counts.get((a, b), 0) for b in self.sites))
                    for a in self.sites
                ),
            ],
            "journey-times": [
                ("from", "to", "hour", "journeys", "median, s", "85th percentile, s"),
                *((r.start, r.end, *row) for r in self.routes for row in r.by_hour()),
            ],
            "silences": [
                ("site", "from", "until", "hours"),
                *(
                    (name, local(a), local(b), (b - a) // 3600)
                    for name in self.sites
                    for a, b in self.silences(name)
                ),
            ],
        }


def local(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s).astimezone().isoformat(" ", "minutes")


def _percent(count: int, site: SiteCounts) -> float | None:
    return round(100 * count / site.hours.total(), 1) if site.hours else None


def _hour_of(unix_s: float) -> int:
    return int(
        datetime.fromtimestamp(unix_s).replace(minute=0, second=0, microsecond=0).timestamp()
    )


def survey_of(database: Database, config: StoreConfig, period: Query, costs: EditCosts) -> Survey:
    sites = _counts(database, period)
    if not (seen := [hour for site in sites.values() for hour in site.hours]):
        raise InputError("there is no passage in that period")
    first = _hour_of(unix_time_of(period.since)) if period.since else min(seen)
    last = _hour_of(unix_time_of(period.until) - 0.01) if period.until else max(seen)
    if last - first > _MOST_DAYS * 86_400:
        raise InputError(
            f"{local(first)} to {local(last)} is over the limit of {_MOST_DAYS} days;"
            " give --since and --until"
        )
    hours = sorted({_hour_of(moment) for moment in range(first, last + 1, 1800)})
    sightings = [load_sightings(database, config, replace(period, site=site)) for site in sites]
    routes, notes = [], dict[str, None]()
    for start, end in permutations(sightings, 2):
        journeys = find_journeys(start, end, costs)
        if start.name < end.name and (note := key_note(start, end, journeys)):
            notes[note] = None
        if len(journeys.starts):
            direct = ~journeys.had_stop
            within = np.searchsorted(hours, journeys.starts["time_s"][direct], "right") - 1
            of_day = np.array([datetime.fromtimestamp(hour).hour for hour in hours])[within]
            routes.append(
                Route(start.name, end.name, len(direct), of_day, journeys.seconds[direct])
            )
    return Survey(hours, sites, sorted(routes, key=lambda route: -route.journeys), list(notes))


def _counts(database: Database, period: Query) -> dict[str, SiteCounts]:
    """Every site that the store knows, even one that was silent all through the period."""
    (where, values), sites = matching(period), defaultdict[str, SiteCounts](SiteCounts)
    sites.update((site, SiteCounts()) for site in latest_by_site(database))
    with database.faults():
        # Every zone is a whole number of quarter hours from UTC.
        for site, quarter, direction, region, count in database.sql.execute(
            f"SELECT {SITE}, strftime('%s', first_seen) / {_QUARTER_S},"
            " json_extract(record, '$.direction'), region, count(*)"
            f" FROM passages WHERE {where} GROUP BY 1, 2, 3, 4",
            values,
        ):
            sites[site].hours[_hour_of(quarter * _QUARTER_S)] += count
            sites[site].directions[direction or "unknown"] += count
            sites[site].origins[region or UNKNOWN_REGION] += count
    return dict(sites)
