"""Records that each output has yet to take."""

from dataclasses import dataclass

from edge.store.database import Database
from edge.store.images import read_jpeg


@dataclass(frozen=True)
class Letter:
    """A stored passage on its way out. `record` is its JSON."""

    seq: int
    id: str
    camera: str
    record: str


@dataclass(frozen=True)
class Backlog:
    output: str
    waiting: int
    failed: int
    failure: str | None


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def oldest(self, output: str) -> Letter | None:
        with self._database.faults():
            row = self._database.sql.execute(
                "SELECT seq, id, camera, record FROM outbox JOIN passages USING (seq)"
                " WHERE output = ? AND failure IS NULL ORDER BY seq LIMIT 1",
                [output],
            ).fetchone()
        return Letter(*row) if row else None

    def image(self, letter: Letter) -> bytes | None:
        return read_jpeg(self._database.path, letter.id)

    def settle(self, output: str, letter: Letter, failure: str | None) -> None:
        """Strike a delivered record off, or keep a refused one aside with the reason."""
        which = "WHERE output = :output AND seq = :seq"
        change = "UPDATE outbox SET failure = :failure" if failure else "DELETE FROM outbox"
        with self._database.transaction() as sql:
            sql.execute(
                f"{change} {which}", {"output": output, "seq": letter.seq, "failure": failure}
            )

    def retry_failed(self) -> int:
        with self._database.transaction() as sql:
            return sql.execute(
                "UPDATE outbox SET failure = NULL WHERE failure IS NOT NULL"
            ).rowcount

    def backlogs(self) -> list[Backlog]:
        with self._database.faults():
            rows = self._database.sql.execute(
                "SELECT output, count(*) - count(failure), count(failure), max(failure)"
                " FROM outbox GROUP BY output"
            )
            return [Backlog(*row) for row in rows]
