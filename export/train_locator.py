"""Train the plate locator on real frames."""

from pathlib import Path
from typing import Annotated

import torch
import typer
from tqdm import tqdm

from export.data import DataFolder, fitting_labels
from export.training.frame_patches import FramePatches
from export.training.loop import Schedule, train
from export.training.mining import false_boxes
from export.training.networks import CenterNet, load_weights, locator_network


def mine_hard_negatives(network: CenterNet, patches: FramePatches) -> None:
    """Record where the network fires on frames that are known to have no plate there."""
    for frame in tqdm(patches.complete, "hard negatives"):
        for box, scale in false_boxes(network, patches.images[frame], patches.boxes_xyxy[frame]):
            x, y = (box[:2] + box[2:]) / 2
            patches.hard_negatives.append((frame, x, y, scale))


def main(
    run: Annotated[Path, typer.Argument(help="Output folder. A run found there is resumed.")],
    data: DataFolder,
    start_from: Annotated[
        Path | None, typer.Option(help="Weights to fine-tune. Their mistakes are shown more often.")
    ] = None,
    loose_set: Annotated[
        list[str] | None,
        typer.Option(help="A set whose boxes teach where plates are, but not their size."),
    ] = None,
    steps: int = 20_000,
    batch_size: int = 48,
    learning_rate: float = 4e-3,
    seed: int = 0,
    threads: int = 1,
) -> None:
    """Train the plate locator, and write RUN/weights.pt."""
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    network = locator_network()
    patches = FramePatches(
        fitting_labels(data, "frames"), fitting_labels(data, "crops"), loose_set or ()
    )
    if start_from:
        mine_hard_negatives(load_weights(network, start_from), patches)
    schedule = Schedule(steps, learning_rate, seed, threads)
    train(network, lambda rng: patches.draw(rng, batch_size), run, schedule)


if __name__ == "__main__":
    typer.run(main)
