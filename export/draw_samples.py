"""Draw the pictures that ship with the package."""

from pathlib import Path

import numpy as np
import typer

from edge.sources.files import SAMPLES
from edge.sources.images import write_image
from export.synth.fonts import Fonts
from export.synth.layouts import specimen
from export.synth.scene import add_car, road


def main(out: Path = SAMPLES, seed: int = 0) -> None:
    """Write car.jpg and empty-road.jpg."""
    rng, frame = np.random.default_rng(seed), road()
    write_image(out / "empty-road.jpg", frame)
    add_car(frame, specimen(rng, Fonts([], rng), "B MW 555", "D"), (640, 460), width_px=210)
    write_image(out / "car.jpg", frame)


if __name__ == "__main__":
    typer.run(main)
