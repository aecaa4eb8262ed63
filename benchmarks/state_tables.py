"""The state paper's Tables 1 and 2 on our data, and our correlation beside OpenCV's."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Annotated

import cv2
import typer

from edge.arrays import Image
from edge.cli.common import print_table, progress, settings
from edge.evaluation.labels import Label, read_labels
from edge.origin.logo import Logo
from edge.origin.regions import STATE_CENTRES, is_us, states_by_distance
from edge.origin.subject import Subject
from edge.origin.template_bank import TemplateBank, prepare
from edge.origin.templates import LOGOS_NAME, Template, TemplateFile, search_strip
from edge.reader import PlateReader
from edge.sources.images import read_image
from export.data import is_validation
from export.upright_plates import small_crop

_BOTH = "origin.methods=[logo,state_name]"
_VARIANTS = {
    "logo alone": ["origin.methods=[logo]"],
    "logo alone, in grey": ["origin.methods=[logo]", "origin.logo.colour=false"],
    "name alone": ["origin.methods=[state_name]"],
    "both, as the paper's cascade": [_BOTH, "origin.decision=cascade"],
    "both, combined": [_BOTH],
    "both, on component boxes": [_BOTH, "origin.upright.boxes=components"],
    "both, with no shear search": [_BOTH, "origin.upright.shear_search=false"],
}


def _regions(reader: PlateReader, images: Sequence[Image]) -> list[str]:
    plates = map(reader.read_crop, progress(images, "crop"))
    return [plate.origin.region if plate and plate.origin else "" for plate in plates]


def _accuracy(states: list[Label], others: list[Label]) -> None:
    full, foreign = ([read_image(label.path) for label in part] for part in (states, others))
    rows = [
        ["method", "full size", "wrong", "120x60", "wrong", f"of {len(others)} others, given US"]
    ]
    for name, overrides in _VARIANTS.items():
        reader, row = PlateReader(settings(None, overrides)), [name]
        for images in (full, list(map(small_crop, full))):
            pairs = list(zip(_regions(reader, images), states, strict=True))
            row.append(f"{mean(named == x.region for named, x in pairs):.1%}")
            row.append(f"{mean(named not in ('', 'US', x.region) for named, x in pairs):.1%}")
        rows.append([*row, str(sum(map(is_us, _regions(reader, foreign))))])
    print(f"The right state, of {len(states)} crops")
    print_table(rows)


def _cpu_ms(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return (time.process_time() - start) * 1000


def _nearby_first(
    reader: PlateReader, templates: list[Template], subjects: list[tuple[str, Subject]]
) -> None:
    config = reader.config.origin.logo
    plain, times, changed = Logo(templates, [], config, None), list[list[float]](), 0
    homes = {state: Logo(templates, [], config, state) for state in STATE_CENTRES}
    for state, subject in subjects:
        searches = plain, homes[state], homes[states_by_distance(state)[25]]
        answers = {tuple(e.region for e in search.examine(subject)) for search in searches}
        changed += len(answers) > 1
        if len(next(iter(answers))) == 1:
            times.append([_cpu_ms(partial(search.examine, subject)) for search in searches])
    names = "no home region", "plate from the home state", "plate from far away"
    rows = [
        [name, f"{mean(column):.2f}"]
        for name, column in zip(names, zip(*times, strict=True), strict=True)
    ]
    print(f"\nLogo search, on the {len(times)} plates with a logo of their own")
    print_table([["order", "mean ms"], *rows])
    print(f"The order changed {changed} of {len(subjects)} answers")


def _correlation(templates: list[Template], subjects: list[Subject]) -> None:
    images = [template.image_bgr for template in templates]
    bank = TemplateBank(images, "serial")

    def ours(subject: Subject) -> object:
        upright = subject.upright
        return bank.peaks(prepare(upright.canvas_bgr, "serial"), upright.characters_xyxy[:, ::2])

    def opencv(subject: Subject) -> object:
        strip = search_strip(subject.upright.canvas_bgr, "serial")
        return [
            cv2.minMaxLoc(cv2.matchTemplate(strip, image, cv2.TM_CCOEFF_NORMED)) for image in images
        ]

    pairs = [(_cpu_ms(partial(ours, s)), _cpu_ms(partial(opencv, s))) for s in subjects]
    fast, slow = map(median, zip(*pairs, strict=True))
    print(f"\n{len(images)} templates: {fast:.2f} ms, against {slow:.2f} ms for cv2.matchTemplate")
    print(f"That is {slow / fast:.1f} times as fast")


def main(
    table: Annotated[Path, typer.Argument(help="A crops.csv with regions.")],
    validation: Annotated[
        bool, typer.Option(help="Use only a training table's held-out groups.")
    ] = False,
) -> None:
    """Unknown counts as a miss. Times are CPU time; set OPENBLAS_NUM_THREADS=1."""
    labels = [x for x in read_labels(table) if is_validation(x) or not validation]
    states = [x for x in labels if x.region in STATE_CENTRES]
    foreign_sets = {x.set for x in labels if x.region and not is_us(x.region)}
    _accuracy(states, [x for x in labels if x.set in foreign_sets and not is_us(x.region)])

    reader = PlateReader(settings(None, [_BOTH]))
    templates = TemplateFile.model_validate_json(reader.models.read(LOGOS_NAME)).templates
    readings = [(x.region, reader.text.read(read_image(x.path))) for x in states]
    subjects = [(state, Subject(r, reader.config.origin.upright)) for state, r in readings if r]
    subjects = [(state, subject) for state, subject in subjects if subject.could_be_us]
    _nearby_first(reader, templates, subjects)
    _correlation(templates, [subject for _, subject in subjects])


if __name__ == "__main__":
    typer.run(main)
