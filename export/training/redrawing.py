"""Spare cores that keep replacing the bank's generated plates. A GPU would learn them by heart."""

import multiprocessing
import queue
from collections.abc import Sequence
from multiprocessing.queues import Queue
from pathlib import Path

import cv2
import numpy as np
import torch

from edge.arrays import Floats, Image
from export.synth.fonts import Fonts
from export.training.bank import PLATE, Bank
from export.training.entries import DRAWN_KINDS, drawn_entry

_SLAB = 20 * len(DRAWN_KINDS)


def _draw_slabs(slabs: "Queue[tuple[Image, Floats]]", folders: Sequence[Path]) -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng()
    fonts = Fonts(folders, rng)
    while True:
        made = [drawn_entry(rng, fonts, number) for number in range(_SLAB)]
        pictures = [PLATE.place(entry.image, entry.box_xyxy) for entry in made]
        slabs.put((np.stack(pictures), np.stack([entry.facts() for entry in made])))


class Redrawing:
    """When its drawings arrive depends on the clock, so a run that uses it is not repeatable."""

    def __init__(self, workers: int, fonts: Sequence[Path]) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
        self._slabs: Queue[tuple[Image, Floats]] = context.Queue(max(workers, 1))
        self._workers = [
            context.Process(target=_draw_slabs, args=(self._slabs, fonts), daemon=True)
            for _ in range(workers)
        ]
        for worker in self._workers:
            worker.start()

    def deliver(self, bank: Bank) -> int:
        """Put waiting drawings in place of others of their kinds, and say how many there were."""
        try:
            pictures, facts = self._slabs.get_nowait()
        except queue.Empty:
            return 0
        for kind in set(DRAWN_KINDS):
            rows = (bank.facts["kind"] == kind).nonzero()[:, 0]
            new = np.flatnonzero(facts["kind"] == kind)[: len(rows)]
            rows = rows[np.random.default_rng().choice(len(rows), len(new), replace=False)]
            bank.pictures[rows] = torch.from_numpy(pictures[new]).to(bank.device)
            for name, values in bank.facts.items():
                values[rows] = torch.from_numpy(facts[name][new]).to(bank.device)
        return len(facts)

    def close(self) -> None:
        for worker in self._workers:
            worker.terminate()
