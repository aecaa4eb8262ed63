"""Draw the pictures that ship with the package, and the one in the README."""

from pathlib import Path

import numpy as np
import typer

from edge.outputs.annotate import draw_plates
from edge.reader import PlateReader
from edge.sources.files import SAMPLES
from edge.sources.images import write_image
from export.synth.fonts import Fonts
from export.synth.layouts import specimen
from export.synth.national import national
from export.synth.scene import add_car, road


def main(out: Path = SAMPLES, readme: Path = Path("docs/example.jpg"), seed: int = 0) -> None:
    """Write car.jpg and empty-road.jpg, and three cars with the reader's own results on them."""
    rng, frame = np.random.default_rng(seed), road()
    write_image(out / "empty-road.jpg", frame)
    add_car(frame, specimen(rng, Fonts([], rng), "B MW 555", "D"), (640, 460), width_px=210)
    write_image(out / "car.jpg", frame)

    frame, fonts = road(), Fonts([], rng)
    for region, centre_xy in {"NL": (290, 520), "FR": (990, 520), "KZ": (640, 590)}.items():
        add_car(frame, national(rng, fonts, region), centre_xy, width_px=150)
    write_image(readme, draw_plates(frame, PlateReader().read(frame))[200:])


if __name__ == "__main__":
    typer.run(main)
