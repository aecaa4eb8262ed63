"""Train the character model on generated plates and, once they are aligned, on real ones."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from export.annotations import read_annotations
from export.data import DataFolder, fitting_labels
from export.training.loop import Schedule, train
from export.training.networks import character_network, load_weights, locator_network
from export.training.plate_free import plate_free_pictures
from export.training.plate_views import PlateViews


def main(
    run: Annotated[Path, typer.Argument(help="Output folder. A run found there is resumed.")],
    data: DataFolder,
    synthetic: Annotated[Path, typer.Option(exists=True, help="The generator's plates.jsonl.")],
    real: Annotated[Path | None, typer.Option(exists=True, help="Output of export.align.")] = None,
    start_from: Annotated[Path | None, typer.Option(help="Weights to fine-tune.")] = None,
    locator: Annotated[
        Path | None, typer.Option(help="Locator weights. Its mistakes become plate-free pictures.")
    ] = None,
    real_share: float = 0.6,
    steps: int = 20_000,
    batch_size: int = 32,
    learning_rate: float = 4e-3,
    seed: int = 0,
    threads: int = 1,
) -> None:
    """Train the character model, and write RUN/weights.pt."""
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    network = character_network()
    if start_from:
        load_weights(network, start_from)
    plate_free = plate_free_pictures(
        fitting_labels(data, "frames"),
        load_weights(locator_network(), locator) if locator else None,
        np.random.default_rng(seed),
    )
    views = PlateViews(
        read_annotations(synthetic), read_annotations(real) if real else [], plate_free, real_share
    )
    schedule = Schedule(steps, learning_rate, seed, threads)
    train(network, lambda rng: views.draw(rng, batch_size), run, schedule)


if __name__ == "__main__":
    typer.run(main)
