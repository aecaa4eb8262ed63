"""Train the design classifier on real crops that have a region, and on generated plates."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from export.annotations import read_annotations
from export.data import DataFolder, FontFolders, fitting_labels
from export.synth.fonts import Fonts
from export.synth.road import DealerFrames
from export.training.design_views import DesignViews
from export.training.loop import Schedule, train
from export.training.networks import design_network, load_weights
from export.training.plate_free import plate_free_pictures


def main(
    run: Annotated[Path, typer.Argument(help="Output folder. A run found there is resumed.")],
    data: DataFolder,
    synthetic: Annotated[Path, typer.Option(exists=True, help="The generator's plates.jsonl.")],
    start_from: Annotated[Path | None, typer.Option(help="Weights to fine-tune.")] = None,
    fonts: FontFolders = None,
    steps: int = 16_000,
    batch_size: int = 64,
    learning_rate: float = 4e-3,
    seed: int = 0,
    threads: int = 1,
) -> None:
    """Train the design classifier, and write RUN/weights.pt."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), design_network()
    if start_from:
        load_weights(network, start_from)
    views = DesignViews(
        fitting_labels(data, "crops"),
        read_annotations(synthetic),
        plate_free_pictures(fitting_labels(data, "frames"), None, rng),
        DealerFrames(rng, Fonts(fonts or [], rng)),
    )
    schedule = Schedule(steps, learning_rate, seed, threads)
    train(network, lambda rng: views.draw(rng, batch_size), run, schedule)


if __name__ == "__main__":
    typer.run(main)
