"""Train the plate networks, or a teacher for them."""

from collections.abc import Sequence
from contextlib import closing
from typing import Annotated

import torch
import typer

from export.data import FontFolders
from export.training import loop, options
from export.training.bank import Bank
from export.training.devices import best_device
from export.training.networks import PlateNet, WidePlateNet
from export.training.plate_views import PlateViews
from export.training.redrawing import Redrawing
from export.training.replay import Batch
from export.training.teachers import PlateTeacher
from export.training.weights import load_weights


def main(
    run: options.RunFolder,
    bank: options.BankFolder,
    start_from: options.StartFrom = None,
    teacher: options.Teacher = None,
    imagenet: options.ImageNet = None,
    minutes: options.Minutes = 120,
    steps: options.Steps = None,
    batch_size: int = 64,
    learning_rate: float = 2e-4,
    threads: int = 1,
    redraw_workers: Annotated[
        int, typer.Option(min=0, help="Processes that keep drawing new plates, for a GPU.")
    ] = 0,
    fonts: FontFolders = None,
    seed: int = 0,
) -> None:
    """Write RUN/NAME.pt for each network, and print figures for the validation crops."""
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    pictures = Bank(bank, best_device())
    views = PlateViews(pictures)
    parts = [part for part in views.held_out.split(batch_size) if len(part)]
    checks: dict[str, Sequence[Batch]] = {
        "plain": [views.plain(part) for part in parts],
        "degraded": [views.photograph(part, is_code=part < 0) for part in parts],
    }

    def draw(count: int) -> Batch:
        nonlocal views
        if redrawing.deliver(pictures):
            views = PlateViews(pictures)
        return views.draw(count)

    with closing(Redrawing(redraw_workers, fonts or [])) as redrawing:
        loop.train(
            options.first_networks(start_from, imagenet, [PlateNet, WidePlateNet], PlateTeacher),
            draw,
            checks,
            run,
            loop.Schedule(minutes, steps, batch_size, learning_rate, seed),
            load_weights(teacher) if teacher else None,
        )


if __name__ == "__main__":
    typer.run(main)
