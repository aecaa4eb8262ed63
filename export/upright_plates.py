"""Redraw crops upright, clean and as a road would show them, for the logo and name steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
import typer
from numpy.random import Generator
from pydantic import BaseModel, TypeAdapter
from tqdm import tqdm

from edge.arrays import Floats, Image
from edge.cli.common import ConfigFile, Overrides, settings
from edge.evaluation.labels import read_labels
from edge.origin.regions import is_us
from edge.reader import PlateReader
from edge.sources.images import read_image
from edge.vision.upright import CANVAS_WH, make_upright
from export.annotations import Annotation, Glyph
from export.data import DataFolder, is_validation
from export.synth import decor
from export.synth.canvas import Canvas
from export.synth.fonts import Fonts
from export.synth.layouts import american, brazilian, draw_plate
from export.synth.photo import photograph

View = Literal["clean", "small", "mild", "road"]
NOT_US = "other"


class Sample(BaseModel, frozen=True):
    """`region` is a state, a US territory, or `other`."""

    region: str
    group: str
    view: View
    validation: bool
    could_be_us: bool
    spans_x: list[tuple[float, float]]


@dataclass(frozen=True)
class UprightPlates:
    canvases_bgr: Image
    samples: list[Sample]

    @classmethod
    def open(cls, folder: Path) -> "UprightPlates":
        samples = TypeAdapter(list[Sample]).validate_json((folder / "samples.json").read_bytes())
        shape = len(samples), *CANVAS_WH[::-1], 3
        return cls(np.memmap(folder / "canvases.raw", np.uint8, "r", shape=shape), samples)

    def column(self, name: str) -> Floats:
        return np.array([getattr(sample, name) for sample in self.samples])


def _mounted(rng: Generator, fonts: Fonts, crop_bgr: Image, view: View) -> Canvas:
    """A real US plate on a car, now and then behind a dealer's frame."""
    canvas = Canvas(rng, 305, 152)
    decor.blank(canvas, decor.WHITE, decor.BLACK)
    left, top, right, bottom = canvas.to_pixels((0, 0, 305, 152))
    size_wh = right - left, bottom - top
    canvas.image[top:bottom, left:right] = cv2.resize(
        crop_bgr, size_wh, interpolation=cv2.INTER_AREA
    )
    if view == "road" and rng.random() < 0.45:
        decor.dealer_frame(canvas, fonts, overlap=rng.uniform(6, 24))
    return canvas


def _on_the_road(
    rng: Generator, image: Image, plate_xyxy: Floats, view: View
) -> tuple[Image, Floats]:
    """The plate photographed small and blurred, and a loose box around it."""
    height = plate_xyxy[3] - plate_xyxy[1]
    serial = (Glyph(text="", box_xyxy=(0, 0, 1, height / 2)),)
    plate = Annotation(path=Path(), set="", plate_xyxy=tuple(plate_xyxy), serial=serial, code=None)
    severity, heights_px, looseness = (
        (0.25, (24, 48), 0.012) if view == "mild" else (0.7, (17, 40), 0.03)
    )
    photo = photograph(rng, plate, image, rng.uniform(*heights_px), severity)
    size = photo.plate_xyxy[2:] - photo.plate_xyxy[:2]
    grow = rng.normal(looseness - 0.012, looseness, 4) * np.concatenate([-size, size])
    return photo.image, photo.plate_xyxy + grow


Shot = tuple[str, str, View, bool, Image, Floats | None]


def _shots(data: Path, fonts: Fonts, generated: int, rng: Generator) -> Iterator[Shot]:
    labels = [x for x in read_labels(data / "train/crops.csv") if x.region not in ("", "US")]
    for label in tqdm(labels, "real", mininterval=5):
        image, held = read_image(label.path), is_validation(label)
        size = np.array(image.shape[1::-1])
        border = size * label.margin / (1 + 2 * label.margin)
        plate_xyxy = np.concatenate([border, size - border])
        if not is_us(label.region):
            yield NOT_US, label.group, "clean", held, image, None
            yield NOT_US, label.group, "road", held, *_on_the_road(rng, image, plate_xyxy, "road")
            continue
        region = label.region
        yield region, label.group, "clean", held, image, plate_xyxy if label.margin else None
        left, top, right, bottom = plate_xyxy.round().astype(int)
        crop = image[top:bottom, left:right]
        if held:
            yield region, label.group, "small", held, small_crop(crop), None
        views: tuple[View, ...] = ("road",) if held else ("mild", "road")
        for view in views:
            canvas = _mounted(rng, fonts, crop, view)
            yield (
                region,
                label.group,
                view,
                held,
                *_on_the_road(rng, canvas.image, _plate_of(canvas), view),
            )
    # The data has no Brazilian plates, nor US-like ones from elsewhere, such as Canada's.
    for number in tqdm(range(generated), "generated", mininterval=5):
        layout = (brazilian, american, None)[number % 3]
        canvas = layout(rng, fonts) if layout else draw_plate(rng, fonts)[1]
        shot = _on_the_road(rng, canvas.image, _plate_of(canvas), "road")
        yield NOT_US, f"generated-{number}", "road", number % 10 == 0, *shot


def _plate_of(canvas: Canvas) -> Floats:
    return np.array(canvas.to_pixels((0, 0, canvas.width, canvas.height)))


def small_crop(crop_bgr: Image) -> Image:
    """The size of the paper's low-definition set."""
    return cv2.resize(crop_bgr, (120, 60), interpolation=cv2.INTER_AREA)


def main(
    out: Annotated[Path, typer.Argument(help="Output folder. A finished one is left alone.")],
    data: DataFolder,
    fonts: Annotated[list[Path] | None, typer.Option(exists=True, help="Font folder.")] = None,
    generated: Annotated[int, typer.Option(help="Generated plates of no state.")] = 3600,
    seed: int = 0,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Straighten every crop that has a region, with the device's own code."""
    if (out / "samples.json").exists():
        return
    reader = PlateReader(settings(config, [*(overrides or ()), "origin.methods=[]"]))
    rng, samples, rules = np.random.default_rng(seed), [], reader.config.origin.upright
    out.mkdir(parents=True, exist_ok=True)
    with (out / "canvases.raw").open("wb") as canvases:
        for region, group, view, held, image, box in _shots(
            data, Fonts(fonts or [], rng), generated, rng
        ):
            reading = reader.text.read(image, box)
            if reading is None or reading.serial.rows > 1:
                continue
            upright = make_upright(reading, rules)
            canvases.write(upright.canvas_bgr.tobytes())
            samples.append(
                Sample(
                    region=region,
                    group=group,
                    view=view,
                    validation=held,
                    could_be_us=upright.width_in_character_heights <= rules.max_us_width,
                    spans_x=upright.characters_xyxy[:, ::2].round(1).tolist(),
                )
            )
    (out / "samples.json").write_bytes(TypeAdapter(list[Sample]).dump_json(samples))


if __name__ == "__main__":
    typer.run(main)
