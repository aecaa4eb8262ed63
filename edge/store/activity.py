"""The log of what people did: changes to lists and to who is inside, and openings by hand."""

import time
from dataclasses import dataclass

from edge.passage import timestamp
from edge.store.database import Database

OPENED, LISTS_LOST = "opened", "lists lost"
# What an operator says of a passage, for who is inside.
CAME_IN, STAYED_OUT, LEFT = "came in", "stayed out", "left"
# The age clock is saved at least this often.
_CLOCK_LAG_S = 3600


@dataclass(frozen=True)
class Action:
    """`subject` is a list, a gate or a passage's id, and `client` the address that asked."""

    time: str
    action: str
    subject: str
    detail: str
    client: str


class Activity:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, action: str, subject: str, detail: str, client: str) -> None:
        with self._database.transaction() as sql:
            sql.execute(
                "INSERT INTO activity (time, action, subject, detail, client, stored_s)"
                " SELECT ?, ?, ?, ?, ?, ifnull(now_s, ?) + ? FROM age_clock",
                [
                    timestamp(time.time()),
                    action,
                    subject,
                    detail,
                    client,
                    time.time(),
                    _CLOCK_LAG_S,
                ],
            )

    def latest(self, limit: int) -> list[Action]:
        query = (
            "SELECT time, action, subject, detail, client FROM activity ORDER BY seq DESC LIMIT ?"
        )
        with self._database.faults():
            return [Action(*row) for row in self._database.sql.execute(query, [limit])]

    def marks(self) -> dict[str, tuple[str, str]]:
        """For each passage, the last that was said of whether its vehicle is inside, and when."""
        query = "SELECT subject, action, time FROM activity WHERE action IN (?, ?, ?) ORDER BY seq"
        with self._database.faults():
            rows = self._database.sql.execute(query, [CAME_IN, STAYED_OUT, LEFT])
            return {subject: (action, time) for subject, action, time in rows}

    def lost_lists(self) -> bool:
        """Whether list entries were ever lost to a damaged file."""
        with self._database.faults():
            query = "SELECT 1 FROM activity WHERE action = ?"
            return bool(self._database.sql.execute(query, [LISTS_LOST]).fetchone())
