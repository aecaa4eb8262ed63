"""`edge-alpr teach`."""

import re
from itertools import count
from pathlib import Path
from typing import Annotated, get_args

import typer

from edge.cli.common import ConfigFile, Failures, Overrides, printable, settings
from edge.errors import InputError
from edge.origin.regions import REGION_NAMES
from edge.origin.taught import load_taught, save_taught, taught_folder
from edge.origin.teaching import LEAST_CROPS, MOST_CROPS, teach_template
from edge.origin.templates import FORMAT_VERSION, LOGOS_NAME, Part, TemplateFile
from edge.reader import PlateReader
from edge.sources.files import list_files
from edge.sources.images import read_image
from edge.vision.upright import Upright, make_upright

_PART_WORDS = {
    "serial": "logo",
    "upper": "design above the serial",
    "lower": "design below the serial",
}


def teach(
    region: Annotated[str, typer.Argument(help="ISO 3166 code, such as US-TX or CA-ON.")],
    crops: Annotated[
        list[str], typer.Argument(metavar="CROP...", help="Crops or folders, of one design.")
    ],
    part: Annotated[
        Part | None, typer.Option(help="Where its mark is. Default: the first part that works.")
    ] = None,
    region_name: Annotated[
        str | None, typer.Option(help="What to call a region that is not built in.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Add a logo or a plate design, from three or more different plates."""
    reader = PlateReader(settings(config, [*(overrides or ()), "origin.methods=[]"]))
    folder = taught_folder(reader.config.origin.logo)
    taught, region = load_taught(folder), region.strip().upper()
    if not re.fullmatch(r"[A-Z]{2}(-[A-Z0-9]{1,3})?", region):
        raise typer.BadParameter(f"{region!r} is not an ISO 3166 code such as US-TX")
    title = REGION_NAMES.get(region) or region_name or taught.names.get(region)
    if not title:
        raise typer.BadParameter(f"{region} is not built in; if you mean it, give --region-name")

    plates = _straightened(reader, crops)
    learned = TemplateFile.model_validate_json(reader.models.read(LOGOS_NAME))
    paths = (folder / f"{region}-taught-{number}.json" for number in count(1))
    path = next(path for path in paths if not path.exists())
    parts = [part] if part else get_args(Part)
    template = teach_template(
        plates, region, path.stem, parts, learned.templates + taught.templates
    )
    names = {} if region in REGION_NAMES else {region: title}
    save_taught(
        path, TemplateFile(format_version=FORMAT_VERSION, names=names, templates=[template])
    )
    print(
        printable(f"Taught the {_PART_WORDS[template.part]} of {title}, from {len(plates)} crops.")
    )
    print(printable(f"To undo that, delete {path}"))


def _straightened(reader: PlateReader, crops: list[str]) -> list[Upright]:
    failures, plates, serials = Failures(), [], set()
    files = list_files(crops, failures.report)
    if len(files) > MOST_CROPS:
        raise typer.BadParameter(f"{len(files)} crops is over the limit of {MOST_CROPS}")
    for file in files:
        try:
            reading = reader.text.read(read_image(Path(file)))
            if reading is None or reading.serial.rows > 1:
                raise InputError(f"{file}: not a crop of a plate with one row of characters")
            plates.append(make_upright(reading, reader.config.origin.upright))
            serials.add(reading.serial.glyphs.text)
        except InputError as error:
            failures.report(error)
    if failures.count:
        failures.exit()
    # From one car, the template would be of its stickers and its dealer's frame.
    if len(serials) < LEAST_CROPS:
        raise InputError(
            f"the crops show {len(serials)} different plates; {LEAST_CROPS} are needed"
        )
    return plates
