"""Generate plates with character boxes."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from tqdm import trange

from edge.sources.images import write_image
from export.annotations import Annotation, read_annotations, write_annotations
from export.data import FontFolders
from export.synth.fonts import Fonts
from export.synth.layouts import draw_plate

_SAVE_EVERY = 5000


def main(
    out: Annotated[Path, typer.Argument(help="Output folder. Plates found there are kept.")],
    fonts: FontFolders = None,
    count: int = 60_000,
    seed: int = 0,
) -> None:
    """Draw flat, sharp plates and write OUT/plates.jsonl. Training degrades them."""
    faces = Fonts(fonts or [], np.random.default_rng(seed))
    index = out / "plates.jsonl"
    plates = read_annotations(index) if index.exists() else []
    for number in trange(len(plates), count, desc="plates", mininterval=5):
        layout, canvas = draw_plate(np.random.default_rng([seed, number]), faces)
        path = out.absolute() / layout / f"{number:06}.jpg"
        write_image(path, canvas.image)
        plates.append(
            Annotation(
                path=path,
                set=layout,
                plate_xyxy=canvas.to_pixels((0, 0, canvas.width, canvas.height)),
                serial=tuple(canvas.glyphs["serial"]),
                code=tuple(canvas.glyphs["code"]),
                region=canvas.region,
            )
        )
        if len(plates) % _SAVE_EVERY == 0 or len(plates) == count:
            write_annotations(index, plates)


if __name__ == "__main__":
    typer.run(main)
