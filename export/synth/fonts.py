"""Typefaces for the generator, held as one cached mask per character."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from edge.arrays import Image
from edge.plate import ALPHABET
from export.synth.emblems import load_emblems
from export.synth.strokes import stroke_glyphs

Face = dict[str, Image]
_FONT_SUFFIXES = {".ttf", ".otf", ".woff"}
_STROKE_FACES = 24
# Signs are set in these faces, so plates must be too, or the face alone would tell them apart.
_SIGN_FACES = ("DejaVuSans", "LiberationMono", "Roboto-", "montserrat-latin-700-normal")
_PLAIN_TITLE = ImageFont.load_default(40)


def _load(path: Path) -> Face:
    font = ImageFont.truetype(path, 110)
    face = {}
    for character in ALPHABET:
        canvas = Pillow.new("L", (220, 220))
        ImageDraw.Draw(canvas).text((30, 20), character, 255, font)
        glyph = canvas.crop(canvas.getbbox())
        face[character] = np.asarray(glyph.resize((glyph.width * 80 // glyph.height + 1, 80)))
    return face


def _short_tailed_q(rng: Generator, letter_o: Image) -> Image:
    """Many plates' Q is their O with a short tail."""
    mask, (height, width) = letter_o.copy(), letter_o.shape
    start = int(width * rng.uniform(0.45, 0.7)), int(height * rng.uniform(0.62, 0.82))
    thick = max(int((mask[height // 2] > 128).sum() / 2 * rng.uniform(0.7, 1)), 2)
    return cv2.line(mask, start, (width - 2, height - 2), (255,), thick, cv2.LINE_AA)


class Fonts:
    """The built-in stroke faces, and every font file under the given folders.

    Files in a folder named `titles` are used for regions' names and for signs only, and those in
    one named `emblems` for pictures of things.
    """

    def __init__(self, folders: Sequence[Path], rng: Generator) -> None:
        paths = sorted(p for f in folders for p in f.rglob("*") if p.suffix in _FONT_SUFFIXES)
        pictorial = [path for path in paths if path.parent.name == "emblems"]
        self.emblems = [emblem for path in pictorial for emblem in load_emblems(path)]
        paths = [path for path in paths if path not in pictorial]
        self._strokes = [stroke_glyphs(rng, british=False) for _ in range(_STROKE_FACES)]
        self._british = [stroke_glyphs(rng, british=True) for _ in range(_STROKE_FACES // 3)]
        loaded = {path.name: _load(path) for path in paths if path.parent.name != "titles"}
        self._titles = [ImageFont.truetype(path, 40) for path in paths]
        self._files = list(loaded.values()) or self._strokes
        self._german = [f for name, f in loaded.items() if "Nummernschild" in name] or self._files
        self._sign = [_load(p) for p in paths if p.name.startswith(_SIGN_FACES)] or self._files

    def title(self, rng: Generator, text: str) -> Image:
        """A line of text as a mask."""
        font = self._titles[rng.integers(len(self._titles))] if self._titles else _PLAIN_TITLE
        if font is _PLAIN_TITLE:  # It has no accented letters.
            text = unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
        canvas = Pillow.new("L", (40 * len(text) + 40, 110))
        bold = rng.random() < 0.3
        ImageDraw.Draw(canvas).text((15, 15), text, 255, font, stroke_width=int(bold))
        return np.asarray(canvas.crop(canvas.getbbox()))

    def pick(
        self, rng: Generator, *, german: float = 0.05, british: float = 0.03, sign: float = 0.0
    ) -> Face:
        """A face, with the given chances of the German FE style, the British one and a sign's."""
        rest = 1 - german - british - sign
        families = self._german, self._british, self._sign, self._strokes, self._files
        family = families[rng.choice(5, p=[german, british, sign, rest * 0.3, rest * 0.7])]
        face = family[rng.integers(len(family))]
        if (own := rng.spawn(1)[0]).random() < 0.5:
            face = face | {"Q": _short_tailed_q(own, face["O"])}
        if rng.random() < 0.25:
            kernel = np.ones((rng.integers(2, 5),) * 2, np.uint8)
            change = cv2.erode if face["H"].mean() > 140 else cv2.dilate
            return {character: change(mask, kernel) for character, mask in face.items()}
        return face
