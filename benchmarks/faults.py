"""The service under kill -9, outages, a stalled stream and a full disk."""

import json
import os
import random
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer
from tqdm import trange

from benchmarks.rig.camera import RtspCamera, encode, traffic
from benchmarks.rig.process import RunningService, wait_for, write_config
from benchmarks.rig.receivers import Broker, Receiver
from edge.cli.common import print_table
from edge.store.database import Database
from edge.store.outbox import Outbox

_LARGEST_DISK_BYTES = 64_000_000


class _Trial:
    def __init__(self, config: Path, rng: random.Random) -> None:
        self.config, self.rng = config, rng
        self.runs: list[RunningService] = []

    def start(self) -> RunningService:
        self.runs.append(RunningService(self.config))
        return self.runs[-1]

    def close(self) -> None:
        for run in self.runs:
            run.close()

    def kill_soon(self) -> None:
        """Mostly just after a passage, when its deliveries are under way; else at any moment."""
        service = self.start()
        if self.rng.random() < 0.6:
            wait_for(lambda: service.passages)
            time.sleep(self.rng.choice([0.01, 1.0]) * self.rng.random())
        else:
            time.sleep(self.rng.uniform(0.1, 4))
        if service.stop(signal.SIGKILL) != -signal.SIGKILL:
            raise SystemExit(f"the service ended by itself:\n{service.log}")

    def survive(self, begin: Callable[[], object], symptom: str, end: Callable[[], object]) -> None:
        """The running service must report the fault, and go on storing once it is over."""
        service = self.runs[-1]
        seen = len(service.log)
        begin()
        wait_for(lambda: symptom in service.log[seen:])
        end()
        count = len(service.passages)
        wait_for(lambda: len(service.passages) > count + 1)


def _fill(path: Path) -> None:
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while file.write(os.urandom(4096)):
            pass


def main(
    disk: Annotated[
        Path, typer.Argument(exists=True, help="A file system of at most 64 MB, to fill.")
    ],
    kills: int = 50,
    seed: int = 0,
) -> None:
    """Every passage that was printed must be stored and, in the end, delivered in order."""
    if shutil.disk_usage(disk).total > _LARGEST_DISK_BYTES:
        raise typer.BadParameter("it is too large to fill; mount -t tmpfs -o size=8m tmpfs FOLDER")
    with ExitStack() as stack:
        folder, small = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(dir=d))) for d in (None, disk)
        )
        clip = encode(
            folder / "road.mp4", traffic(["B MW 555", "KT 4728", "HH X 93"], frames=4, gap=4)
        )
        camera = stack.enter_context(closing(RtspCamera(clip)))
        broker, hook = (
            stack.enter_context(closing(Broker(folder))),
            stack.enter_context(closing(Receiver())),
        )
        config = write_config(
            folder,
            cameras={"gate": {"source": camera.url, "timeout_s": 3, "max_backoff_s": 1}},
            tracking={"lost_s": 0.3},
            store={"path": small / "passages.db", "min_free_mb": 1},
            outputs={
                "mqtt": broker.settings,
                "webhooks": {"office": hook.settings},
                "max_backoff_s": 1,
            },
        )
        trial = _Trial(config, random.Random(seed))
        stack.callback(trial.close)
        events = {1: broker.server.close, 2: hook.close, 3: broker.server.start, 4: hook.start}
        for number in trange(kills, desc="kills", mininterval=5):
            trial.kill_soon()
            for step in range(number * 20 // kills, (number + 1) * 20 // kills):
                events.get(step % 10, lambda: None)()

        service, stream = trial.start(), camera.server.process
        wait_for(lambda: service.passages)
        trial.survive(
            lambda: stream.send_signal(signal.SIGSTOP),
            "away",
            lambda: stream.send_signal(signal.SIGCONT),
        )
        trial.survive(broker.server.close, "mqtt: ", broker.server.start)
        trial.survive(hook.close, "webhook:office: ", hook.start)
        trial.survive(
            lambda: _fill(small / "filler"), "passages wait in memory", (small / "filler").unlink
        )
        database = stack.enter_context(closing(Database(small / "passages.db")))
        wait_for(lambda: not Outbox(database).backlogs())
        status = service.stop()
        time.sleep(3)  # The subscriber may still be catching up.

        intact = database.sql.execute("PRAGMA integrity_check").fetchone()[0]
        stored = [
            json.loads(r)["id"]
            for (r,) in database.sql.execute("SELECT record FROM passages ORDER BY seq")
        ]
        printed = {passage["id"] for run in trial.runs for passage in run.passages}
        rows = [["", "passages", "missing", "repeats", "in order"]]
        rows.append(["printed as finished", str(len(printed)), "", "", ""])
        rows.append(["stored", str(len(stored)), str(len(printed - set(stored))), "", ""])
        sound = status == 0 and intact == "ok" and printed <= set(stored)
        for name, output in {"mqtt": broker, "webhook": hook}.items():
            ids = [record["id"] for record in output.received("passage")]  # type: ignore[attr-defined]
            firsts = list(dict.fromkeys(ids))
            counts = len(firsts), len(set(stored) - set(ids)), len(ids) - len(firsts)
            rows.append([name, *map(str, counts), "yes" if firsts == stored else "no"])
            sound = sound and firsts == stored
        print_table(rows)
        print(f"{kills} kills; integrity check: {intact}; exit status on SIGTERM: {status}")
    raise typer.Exit(0 if sound else 1)


if __name__ == "__main__":
    typer.run(main)
