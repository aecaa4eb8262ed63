"""Plates that follow one country's own look and formats."""

import numpy as np
from numpy.random import Generator

from edge.origin.regions import CODES_OF_REGION
from export.synth import decor
from export.synth.canvas import Canvas, Colour, any_colour, choose, fill_pattern
from export.synth.decor import WHITE
from export.synth.fonts import Fonts
from export.synth.looks import LOOKS, RED, Look
from export.synth.serials import joined, serial_groups

_SHARES = np.array([look.share for look in LOOKS.values()])
# Where the serial has a boxed group of region digits: its index among the groups.
_BOXED_GROUP = {"KZ": -1, "KG": 0, "UZ": 0}


def national(rng: Generator, fonts: Fonts, region: str = "") -> Canvas:
    region = region or list(LOOKS)[rng.choice(len(LOOKS), p=_SHARES / _SHARES.sum())]
    look, groups = LOOKS[region], serial_groups(rng, region)
    two_rows = len(groups) > 1 and rng.random() < 0.12
    size = (
        (choose(rng, [240, 300, 340]), 200) if two_rows else (choose(rng, [520] * 5 + [440]), 112)
    )
    canvas = Canvas(rng, *size, region)
    paper, ink = choose(rng, look.others) if rng.random() < 0.07 * len(look.others) else look.usual
    decor.blank(canvas, paper, ink)
    if look.rim:
        canvas.rectangle((2, 4, canvas.width - 2, canvas.height - 4), look.rim, 2)
    marks = look.marks
    # Plates from before 2009 have no second band and no dashes.
    old_french = region == "FR" and groups[0].isdigit()
    left = _left_end(canvas, fonts, look, ink)
    right = canvas.width - 12
    if look.right_band and not two_rows and not old_french and rng.random() < 0.88:
        right = _right_band(canvas, fonts, look.right_band)
    if old_french or (marks[:1] == "#" and region in ("PL", "LT") and rng.random() < 0.4):
        marks = " "
    if region == "HU" and len(groups) == 3:
        marks = "#-"
    if region == "CH" and rng.random() < 0.6:
        left, right = _swiss_arms(canvas)
    face, inset = fonts.pick(rng, german=look.german, british=look.british), rng.uniform(13, 20)
    if two_rows:
        cut = len(groups) // 2 + (len(groups) == 3 and rng.random() < 0.3)
        upper = joined(groups[:cut], marks) + (marks[0] if marks[:1] in ("*", "#") else "")
        canvas.write(upper, face, (left, inset, right, 92), ink, "serial")
        lower = (12, 108, canvas.width - 12, 200 - inset)
        canvas.write(joined(groups[cut:], marks[-1:]), face, lower, ink, "serial")
        return canvas
    if region == "IE":
        decor.small_print(canvas, fonts, (180, 6, 380, 19), ink)
    top = 25 if region == "IE" else inset
    place, letters = (left, top, right, 112 - inset), 1.0
    if look.short_letters and groups[0].isdigit():
        letters = rng.uniform(0.7, 0.85)
    canvas.write(joined(groups, marks), face, place, ink, "serial", letter_height=letters)
    if region in _BOXED_GROUP and groups[_BOXED_GROUP[region]].isdigit():
        _divide(canvas, 2 if _BOXED_GROUP[region] == 0 else -2, ink)
    if rng.random() < 0.45:
        decor.dealer_frame(canvas, fonts, overlap=2)
    return canvas


def _left_end(canvas: Canvas, fonts: Fonts, look: Look, ink: Colour) -> float:
    """Draw the band, if there is one, and return where the serial may start."""
    rng = canvas.rng
    if look.band == "none" or rng.random() < look.bandless:
        return 12
    width = rng.uniform(46, 62) if look.band == "flag" else rng.uniform(36, 50)
    box = (4 if look.band == "flag" else 1, 3, width, min(canvas.height, 102) + 7)
    code = choose(rng, CODES_OF_REGION[canvas.region][: 1 if canvas.region == "KG" else 2])
    blue, stars = look.band != "flag", look.band == "stars"
    decor.band(canvas, fonts, code, box, blue=blue, ink=ink, emblem="stars" if stars else look.flag)
    return width + rng.uniform(3, 10)


def _right_band(canvas: Canvas, fonts: Fonts, colour: Colour) -> float:
    rng, left = canvas.rng, canvas.width - 44
    canvas.rectangle((left, 2, left + 42, 110), colour)
    if canvas.region == "FR":
        canvas.blot((left + 5, 12, left + 38, 50), any_colour(rng, 100))
        text, top = fill_pattern(rng, "DD"), rng.uniform(60, 72)
    else:
        canvas.disc(left + 21, 30, 14, (40, 200, 235))
        canvas.disc(left + 21, 30, 12, colour)
        text, top = fill_pattern(rng, "LL" if canvas.region == "IT" else "DD"), 76
    if canvas.region == "FR" or rng.random() < 0.7:
        ink = WHITE if sum(colour) < 400 else decor.BLACK
        canvas.write(text, fonts.pick(rng), (left + 3, top, left + 40, 100), ink)
    return left - 5


def _swiss_arms(canvas: Canvas) -> tuple[float, float]:
    right = canvas.width - 10
    canvas.rectangle((10, 30, 52, 82), RED)
    canvas.rectangle((26, 40, 36, 70), WHITE)
    canvas.rectangle((17, 50, 45, 60), WHITE)
    canvas.rectangle((right - 42, 30, right, 82), any_colour(canvas.rng))
    canvas.blot((right - 42, 30, right, 82), any_colour(canvas.rng))
    return 58, right - 48


def _divide(canvas: Canvas, before: int, ink: Colour) -> None:
    """Rule a line before one of the serial's characters."""
    glyphs = canvas.glyphs["serial"]
    x = round((glyphs[before - 1].box_xyxy[2] + glyphs[before].box_xyxy[0]) / 2)
    _, top, _, bottom = canvas.to_pixels((0, 3, 0, canvas.height - 3))
    canvas.image[top:bottom, x - 1 : x + 1] = ink
