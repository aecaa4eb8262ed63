"""Count the character model's errors, from which the edit distance takes its costs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.random import Generator
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from edge.config import Config
from edge.inference.backends import load_network
from edge.inference.manifest import ModelFolder
from edge.origin.country_code import CountryCode, letter_groups
from edge.origin.edit_costs import CONFUSIONS_NAME, Confusions
from edge.sources.images import read_image
from edge.vision.characters import CharacterDetector
from edge.vision.text import TextReader
from export.annotations import Annotation, read_annotations
from export.model_folder import ModelsOption, publish
from export.synth.photo import photograph


def trace_errors(pairs: Iterable[tuple[str, str]]) -> Confusions:
    """Trace back the edits from each seen string to its true one (section 3.3.1)."""
    counts: dict[str, Counter[str]] = {tag: Counter() for tag in ("replace", "delete", "insert")}
    for seen, truth in pairs:
        for edit in Levenshtein.editops(seen, truth):
            old = seen[edit.src_pos] if edit.tag != "insert" else ""
            new = truth[edit.dest_pos] if edit.tag != "delete" else ""
            counts[edit.tag][old + new] += 1
    swaps, drops, misses = (dict(sorted(counter.items())) for counter in counts.values())
    return Confusions(substitutions=swaps, deletions=drops, insertions=misses)


def _readings(
    plates: Iterable[Annotation], models: Path, rng: Generator
) -> Iterator[tuple[str, str]]:
    """Seen and true strings, for each plate's serial and for its code."""
    config = Config()
    network = load_network(ModelFolder.open(models), "characters", config.runtime)
    detector = CharacterDetector(network, config.characters)
    reader = TextReader(detector, config)
    code_reader = CountryCode(detector, Confusions(), config.origin.country_code)
    for plate in plates:
        photo = photograph(rng, plate, read_image(plate.path), rng.uniform(12, 40), severity=0.6)
        reading = reader.read(photo.image, photo.plate_xyxy)
        if reading is None:
            continue
        yield reading.serial.glyphs.text, "".join(glyph.text for glyph in plate.serial)
        groups = letter_groups(code_reader.small_letters(reading), config.origin.country_code)
        if plate.code and groups:
            yield max(groups, key=len).text, "".join(glyph.text for glyph in plate.code)


def main(
    annotations: Annotated[
        list[Path], typer.Argument(exists=True, help="Generated and aligned plates, as .jsonl.")
    ],
    models: ModelsOption = Path("models"),
    count: Annotated[int, typer.Option(help="Plates to read from each file.")] = 4000,
    seed: int = 0,
) -> None:
    """Read degraded plates with the exported character model, and write confusions.json."""
    rng, plates = np.random.default_rng(seed), []
    for path in annotations:
        known = read_annotations(path)
        plates += [known[index] for index in rng.permutation(len(known))[:count]]
    confusions = trace_errors(_readings(tqdm(plates, "reading", mininterval=5), models, rng))
    publish(models, {CONFUSIONS_NAME: confusions.model_dump_json().encode() + b"\n"})


if __name__ == "__main__":
    typer.run(main)
