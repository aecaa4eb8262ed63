"""Give real crops character boxes, by aligning their known text to what a model detects."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from tqdm import tqdm

from edge.arrays import Floats
from edge.config import Config
from edge.evaluation.labels import Label
from edge.origin.regions import CODES_OF_REGION, is_us
from edge.plate import ALPHABET, fold
from edge.sources.images import read_image
from edge.vision.centernet import overlaps
from edge.vision.characters import CharacterDetector
from edge.vision.glyphs import Glyphs
from edge.vision.lines import arrange
from edge.vision.text import Reading, TextReader
from export.annotations import Annotation, Glyph, read_annotations, write_annotations
from export.data import DataFolder, fitting_labels
from export.float_network import FloatNetwork

_FAINT = 0.12
_TRUSTED_OCR_SCORE = 0.9
_SURE_ALONE = 0.85
_SAVE_EVERY = 2000


def best_match(glyphs: Glyphs, text: str) -> list[int]:
    """Pick one glyph for each character of `text`, in order, so as to explain the glyphs best."""
    if len(glyphs) < len(text):
        return []
    gains = np.log(_chances(glyphs, text) + 0.01) + _log_odds(glyphs.presence)[:, None]
    paths: list[tuple[float, list[int]]] = [
        (-np.inf if n else 0.0, []) for n in range(len(text) + 1)
    ]
    for index, gain in enumerate(gains):
        for done in range(len(text), 0, -1):
            score, path = paths[done - 1]
            paths[done] = max(paths[done], (score + gain[done - 1], [*path, index]))
    return paths[-1][1]


def _log_odds(chance: Floats) -> Floats:
    return np.asarray(np.log(chance / (1.001 - chance)))


def _chances(glyphs: Glyphs, text: str) -> Floats:
    """Each glyph's chance of being each character of `text`, with O and 0 folded."""
    same = np.array([[fold(a) == fold(b) for b in text] for a in ALPHABET])
    return np.asarray(glyphs.probabilities @ same)


def _labelled(glyphs: Glyphs, text: str) -> tuple[Glyph, ...]:
    pairs = zip(text, glyphs.boxes_xyxy.round(2).tolist(), strict=True)
    return tuple(Glyph(text=character, box_xyxy=box) for character, box in pairs)


def _has_extra_tall(seen: Glyphs, label: Label) -> bool:
    """Against a trusted guess, the model may add stacked letters but no full-height character."""
    tall = seen.sizes_wh[:, 1] > 0.7 * seen.sizes_wh[:, 1].max()
    return label.ocr_score >= _TRUSTED_OCR_SCORE and int(tall.sum()) > len(label.ocr_text)


def _with_stacks(serial: tuple[Glyph, ...], seen: Glyphs) -> tuple[Glyph, ...]:
    """Put in each stacked pair that is plain to see. Where one is doubtful, give the plate up."""
    boxes = np.array([glyph.box_xyxy for glyph in serial])
    top, bottom = np.median(boxes[:, 1::2], axis=0)
    small = seen[
        (seen.sizes_wh[:, 1] < 0.6 * (bottom - top))
        & (np.abs(seen.centres_xy[:, 1] - (top + bottom) / 2) < 0.4 * (bottom - top))
    ]
    small = small[np.argsort(small.centres_xy[:, 1])]
    for index, (x, _) in enumerate(small.centres_xy):
        column = np.flatnonzero(np.abs(small.centres_xy[:, 0] - x) < small.sizes_wh[index, 0] / 2)
        if len(column) < 2 or column[0] != index:
            continue
        stack = small[column]
        if len(stack) > 2 or stack.confidences.min() < 0.75 or not stack.text.isalpha():
            return ()
        clear = [
            g
            for g in serial
            if overlaps(np.array([g.box_xyxy]), stack.boxes_xyxy, of_smaller=True).max() < 0.4
        ]
        before = sum(glyph.box_xyxy[0] < stack.extent_xyxy[0] for glyph in clear)
        serial = (*clear[:before], *_labelled(stack, stack.text), *clear[before:])
    return serial


class Aligner:
    """`witness` is a model that has seen generated plates only.

    OCR guesses leave out stacked letters, so a model that is trained on them learns to as well.
    """

    def __init__(self, detector: CharacterDetector, witness: CharacterDetector | None) -> None:
        self._witness = witness
        self._detector, self._config = detector, Config()
        self._reader = TextReader(detector, self._config)

    def align(self, label: Label) -> Annotation | None:
        image = read_image(label.path)
        size = np.array(image.shape[1::-1])
        reading = self._reader.read(image)
        serial = self._serial(label, reading) if reading else ()
        if reading and serial and self._witness and not label.text and is_us(label.region):
            serial = _with_stacks(
                serial,
                self._witness.serial(
                    self._witness.look(image, reading.sighting.window), _FAINT * 2
                ),
            )
        if not reading or not serial:
            return None
        border = size * label.margin / (1 + 2 * label.margin)
        return Annotation(
            path=label.path.absolute(),
            set=label.set,
            plate_xyxy=(*border, *(size - border)),
            serial=serial,
            code=self._code(label, reading),
        )

    def _serial(self, label: Label, reading: Reading) -> tuple[Glyph, ...]:
        """A label may overrule the model. An OCR guess may do so only where the model is unsure."""
        seen = reading.serial.glyphs
        text = label.text or label.ocr_text
        if text and set(text) <= set(ALPHABET):
            if fold(seen.text) == fold(text):
                return _labelled(seen, text)
            if label.text or label.ocr_score >= _TRUSTED_OCR_SCORE:
                found = self._forced(reading, text, is_guess=not label.text)
                if found is not None:
                    return found
        if not label.text and len(seen) >= 4 and reading.serial.confidence > _SURE_ALONE:
            nothing_faint = len(self._detector.serial(reading.sighting, 0.2)) == len(seen)
            # Text that only the OCR saw may be part of the serial, and must not become background.
            if nothing_faint and len(seen) >= len(text) and not _has_extra_tall(seen, label):
                return _labelled(seen, seen.text)
        return ()

    def _forced(self, reading: Reading, text: str, *, is_guess: bool) -> tuple[Glyph, ...] | None:
        """What the text leaves over becomes background. That is how emblems are unlearned."""
        faint = self._detector.serial(reading.sighting, _FAINT)
        strong = faint[range(min(len(faint), len(text) // 2 + 1))]
        usual, gap = np.median(strong.sizes_wh[:, 1]), self._config.characters.gap_widths
        for least_height in (0.0, 0.7 * usual):
            ordered = arrange(faint[faint.sizes_wh[:, 1] >= least_height], gap).glyphs
            path = best_match(ordered, text)
            if not path:
                continue
            chosen, chances = ordered[path], _chances(ordered[path], text).diagonal()
            if chances.min() < 0.03 if is_guess else (chances < 0.1).sum() > 2:
                continue
            rest = faint[~np.isin(faint.boxes_xyxy[:, 0], chosen.boxes_xyxy[:, 0])]
            _, top, _, bottom = chosen.extent_xyxy
            beside = rest[(top < rest.centres_xy[:, 1]) & (rest.centres_xy[:, 1] < bottom)]
            plain = (beside.presence > 0.8) & (beside.confidences > 0.9)
            stacked = (beside.sizes_wh[:, 1] < 0.6 * usual) & (beside.confidences > 0.5)
            # An OCR skips stacked letters, and any source may skip a character.
            if plain.sum() > (not is_guess) or (is_guess and stacked.sum() > 1):
                return None
            return _labelled(chosen, text)
        return None

    def _code(self, label: Label, reading: Reading) -> tuple[Glyph, ...] | None:
        if label.code_visible == "no" or (label.region and not CODES_OF_REGION.get(label.region)):
            return ()
        hints = self._detector.small_letters(reading.sighting, _FAINT / 2)
        if not label.region or label.code_visible == "illegible" or not len(hints):
            return None
        close = self._detector.magnify(reading.image_bgr, hints, reading.serial.tilt_deg)
        letters = self._detector.small_letters(close, _FAINT)
        letters = letters[np.argsort(letters.centres_xy[:, 0])]
        least = 0.01 if label.code_visible == "yes" else 0.15
        for code in sorted(CODES_OF_REGION[label.region], key=len, reverse=True):
            path = best_match(letters, code)
            left_over = np.delete(letters.presence, path).max(initial=0)
            if path and _chances(letters[path], code).diagonal().min() > least and left_over < 0.5:
                return _labelled(letters[path], code)
        return None


def _detector(weights: Path) -> CharacterDetector:
    return CharacterDetector(FloatNetwork("characters", weights), Config().characters)


def main(
    weights: Annotated[Path, typer.Argument(exists=True, help="Character model weights.")],
    out: Annotated[Path, typer.Argument(help="Output file. One found there is continued.")],
    data: DataFolder,
    witness: Annotated[
        Path | None, typer.Option(help="Weights trained on generated plates only.")
    ] = None,
    threads: int = 1,
) -> None:
    """Write model-labelled character boxes for the real crops that align well."""
    torch.set_num_threads(threads)
    aligner = Aligner(_detector(weights), _detector(witness) if witness else None)
    labels = fitting_labels(data, "crops")
    plates = read_annotations(out) if out.exists() else []
    start = [x.path.absolute() for x in labels].index(plates[-1].path) + 1 if plates else 0
    for number, label in enumerate(tqdm(labels[start:], "aligning", mininterval=5), 1):
        if plate := aligner.align(label):
            plates.append(plate)
        if number % _SAVE_EVERY == 0:
            write_annotations(out, plates)
    write_annotations(out, plates)
    aligned, coded = Counter(p.set for p in plates), Counter(p.set for p in plates if p.code)
    for name, total in Counter(label.set for label in labels).items():
        typer.echo(f"{name}: {aligned[name]} of {total} aligned, {coded[name]} with a code")


if __name__ == "__main__":
    typer.run(main)
