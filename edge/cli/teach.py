"""`edge-alpr teach`."""

import re
from itertools import count
from pathlib import Path
from typing import Annotated, get_args

import typer

from edge.cli.common import ConfigFile, Failures, Overrides, printable, settings
from edge.errors import InputError
from edge.origin.design_space import DesignSpace
from edge.origin.logo.templates import LOGOS_NAME, Part, TemplateFile
from edge.origin.taught.designs import teach_design
from edge.origin.taught.lessons import (
    LESSON_VERSION,
    Lessons,
    load_lessons,
    save_lesson,
    taught_folder,
)
from edge.origin.taught.marks import teach_template
from edge.origin.upright import make_upright
from edge.reader import PlateReader
from edge.regions import REGION_NAMES
from edge.sources.files import list_files
from edge.sources.images import read_image
from edge.vision.reading import Reading

LEAST_CROPS, MOST_CROPS = 3, 100
_PART_WORDS = {
    "serial": "logo",
    "upper": "design above the serial",
    "lower": "design below the serial",
}


def teach(
    region: Annotated[str, typer.Argument(help="ISO 3166 code, such as US-TX or MX-JAL.")],
    crops: Annotated[
        list[str], typer.Argument(metavar="CROP...", help="Crops or folders, of one design.")
    ],
    part: Annotated[
        Part | None, typer.Option(help="Learn only the mark in this part of the plate.")
    ] = None,
    region_name: Annotated[
        str | None, typer.Option(help="What to call a region that is not built in.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Add a plate design or a logo, from three or more different plates."""
    reader = PlateReader(settings(config, [*(overrides or ()), "origin.methods=[]"]))
    folder = taught_folder(reader.config.origin.logo)
    taught, region = load_lessons(folder), region.strip().upper()
    if not re.fullmatch(r"[A-Z]{2}(-[A-Z0-9]{1,3})?", region):
        raise typer.BadParameter(f"{region!r} is not an ISO 3166 code such as US-TX")
    title = REGION_NAMES.get(region) or region_name or taught.names.get(region)
    if not title:
        raise typer.BadParameter(f"{region} is not built in; if you mean it, give --region-name")

    plates = _plates_in(reader, crops)
    paths = (folder / f"{region}-taught-{number}.json" for number in count(1))
    path = next(path for path in paths if not path.exists())
    lesson, strays = _lesson(reader, plates, region, path.stem, part, taught)
    names = {} if region in REGION_NAMES else {region: title}
    save_lesson(path, lesson.model_copy(update={"names": names}))
    for file in strays:
        print(printable(f"{file} is unlike the others, and was left out."))
    learned = ["look"] * len(lesson.designs) + [_PART_WORDS[t.part] for t in lesson.templates]
    used = len(plates) - len(strays)
    print(printable(f"Taught the {' and the '.join(learned)} of {title}, from {used} crops."))
    print(printable(f"To undo that, delete {path}"))


def _plates_in(reader: PlateReader, crops: list[str]) -> dict[str, Reading]:
    failures, plates = Failures(), {}
    files = list_files(crops, failures.report)
    if len(files) > MOST_CROPS:
        raise typer.BadParameter(f"{len(files)} crops is over the limit of {MOST_CROPS}")
    for file in files:
        try:
            if (reading := reader.find_in_crop(read_image(Path(file)))) is None:
                raise InputError(f"{file}: not a crop of a plate")
            plates[file] = reading
        except InputError as error:
            failures.report(error)
    if failures.count:
        failures.exit()
    # From one car, the lesson would be of its stickers and its dealer's frame.
    if (different := len({r.serial.glyphs.text for r in plates.values()})) < LEAST_CROPS:
        raise InputError(f"the crops show {different} different plates; {LEAST_CROPS} are needed")
    return plates


def _lesson(
    reader: PlateReader,
    plates: dict[str, Reading],
    region: str,
    name: str,
    part: Part | None,
    taught: Lessons,
) -> tuple[Lessons, list[str]]:
    """Whatever can be learned of the look and of a mark, and the files that were left out."""
    designs, templates, strays, refusals = [], [], list[str](), []
    if part is None:
        try:
            space = DesignSpace.load(reader.models)
            design, strays = teach_design(
                plates, region, name, reader.stages.models.quick, space, taught.designs
            )
            designs.append(design)
        except InputError as error:
            refusals.append(f"their look: {error}")
    upright = {
        file: make_upright(reading, reader.config.origin.upright)
        for file, reading in plates.items()
        if reading.serial.rows == 1 and file not in strays
    }
    known = TemplateFile.model_validate_json(reader.models.read(LOGOS_NAME)).templates
    try:
        if len(upright) < LEAST_CROPS:
            raise InputError(f"a mark needs {LEAST_CROPS} plates with one row of characters")
        parts = [part] if part else get_args(Part)
        templates.append(teach_template(upright, region, name, parts, known + taught.templates))
    except InputError as error:
        refusals.append(str(error))
    if not designs and not templates:
        raise InputError(f"the crops share no mark or look of their own ({'; '.join(refusals)})")
    return Lessons(format_version=LESSON_VERSION, templates=templates, designs=designs), strays
