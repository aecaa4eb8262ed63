"""The families of plates that the generator draws."""

import re
from collections.abc import Callable

from numpy.random import Generator

from edge.regions import REGION_OF_CODE
from export.synth import decor
from export.synth.canvas import Canvas, Colour, any_colour, choose, fill_pattern
from export.synth.decor import BLACK, WHITE
from export.synth.fonts import Fonts
from export.synth.foreign import foreign
from export.synth.looks import BLUE, GREEN, NAVY, RED, YELLOW
from export.synth.national import national
from export.synth.north_america import american, canadian, mexican
from export.synth.serials import any_serial
from export.synth.south_america import argentine, brazilian
from export.synth.unusual import personal, with_emblems

_SCHEMES: list[tuple[Colour, Colour]] = [
    *[(WHITE, BLACK)] * 12,
    *[(YELLOW, BLACK)] * 3,
    (GREEN, BLACK),
    (BLACK, WHITE),
    (WHITE, RED),
    (WHITE, (50, 120, 20)),
    (NAVY, WHITE),
]
_EUROPEAN = (
    "LL-DDD-LL,LL DDDLL,L*LL DDDD,LL*LL DDD,LLL*L DD,LLL*LL DDD,DD-LLL-D,DD-LL-LL,"
    "L-DDD-LL,D-LLL-DDD,DDDD LLL,LL DDDDD,LLL DDXX,LL DDDDL,DLD*DDDD,LL#DDDLL,L#DDDDD L,"
    "LLL DDD,LLL#DDD,LLL-DDD,LL DD LLL,DD LLL DD,DD LL DDDD,DDDD LL DD,DDD LLL DD,"
    "LL DDDD LL,LL-DDDD,DD-L-DDDDD,LL DD DDD,LL#DDD-LL"
).split(",")
_TWO_ROW = (
    "LL|DDD LL,LL#|DDD LL,#LL#|DDD DDD,LL*|LL DDD,DD-LL|LL,LLL|DDDD,DD-LD|DDD.DD,"
    "DD-LD|DDDD,LL-|DDD-LL,D-LLL|DDD"
).split(",")
_PLAIN = (
    "LLLDDD,LLLDDD,LLDDDD,LLDD LLL,LLDD LLL,LDDD LLL,LLL DDDL,LLL DDD,DDD LLL,LLL DDDD,"
    "LLDDLLDDDD,DLL DLL"
).split(",")
_PLAIN_SIZES_MM = [(360, 125), (360, 125), (520, 111), (520, 111), (372, 134), (440, 120)]
_CODES = sorted(REGION_OF_CODE)
# Codes of countries that cannot be named, so that their letters are read as they are.
_FOREIGN_CODES = ("BR", "IL", "MA", "IR", "TM", "CH", "EU", "SCO", "ENG", "UAE", "WA", "DZ")


def _code(rng: Generator) -> str:
    kind = rng.random()
    if kind < 0.08:
        return ""
    if kind < 0.2:
        return choose(rng, [*_FOREIGN_CODES, *[fill_pattern(rng, "L" * rng.integers(1, 4))] * 13])
    return choose(rng, _CODES)


def _start(rng: Generator, fonts: Fonts, width: float, height: float) -> tuple[Canvas, Colour]:
    canvas = Canvas(rng, width, height, emblems=fonts.emblems)
    paper, ink = choose(rng, _SCHEMES)
    decor.blank(canvas, paper, ink)
    return canvas, ink


def european(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, fonts, choose(rng, [520, 520, 520, 440]), 112)
    left, right = 12.0, canvas.width - 12
    if rng.random() < 0.85:
        left = rng.uniform(36, 52)
        decor.band(canvas, fonts, _code(rng), (1, 2, left, 110), blue=rng.random() < 0.92, ink=ink)
        left += rng.uniform(3, 12)
    if rng.random() < 0.25:  # A French department or an Italian province: not part of the serial.
        right -= 38
        canvas.rectangle((right + 5, 2, right + 48, 110), choose(rng, [(180, 70, 10)] * 4 + [RED]))
        canvas.blot((right + 10, 12, right + 44, 50), any_colour(rng, 100))
        text = fill_pattern(rng, choose(rng, ["DD", "DD", "LL"]))
        canvas.write(
            text, fonts.pick(rng), (right + 8, rng.uniform(62, 78), right + 46, 100), WHITE
        )
    inset = rng.uniform(13, 21)
    face, place = fonts.pick(rng, german=0.25), (left, inset, right, 112 - inset)
    canvas.write(any_serial(rng, _EUROPEAN), face, place, ink, "serial")
    if rng.random() < 0.4:
        decor.dealer_frame(canvas, fonts, overlap=2)
    return canvas


def russian(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, fonts, 520, 112)
    face, canvas.region = fonts.pick(rng), "RU"
    letters = "".join(choose(rng, "ABEKMHOPCTYX") for _ in range(3))
    canvas.write(letters[0], face, (22, 40, 76, 98), ink, "serial", widest=0.95)
    canvas.write(fill_pattern(rng, "DDD"), face, (82, 22, 248, 98), ink, "serial", widest=0.75)
    canvas.write(letters[1:], face, (256, 40, 366, 98), ink, "serial", widest=0.95)
    canvas.rectangle((378, 3, 517, 109), ink, 2)
    region = fill_pattern(rng, choose(rng, ["DD", "DDD"]))
    canvas.write(region, face, (388, 13, 508, 70), ink, "serial", widest=0.75)
    canvas.write("RUS", fonts.pick(rng), (395, 80, 458, 101), ink, "code", widest=0.95)
    decor.flag(canvas, (464, 80, 502, 101), (WHITE, BLUE, RED))
    if rng.random() < 0.5:
        decor.dealer_frame(canvas, fonts, overlap=2)
    return canvas


def two_row(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, fonts, choose(rng, [220, 280, 340]), 200)
    upper, lower = fill_pattern(rng, choose(rng, _TWO_ROW)).split("|")
    left, right, face = 12, canvas.width - 12, fonts.pick(rng, german=0.2, british=0.1)
    if rng.random() < 0.6:
        left = 52
        decor.band(canvas, fonts, _code(rng), (2, 2, 44, 98), blue=True, ink=ink)
    canvas.write(upper, face, (left, rng.uniform(12, 22), right, 92), ink, "serial")
    canvas.write(lower, face, (12, 108, right, rng.uniform(178, 188)), ink, "serial")
    return canvas


def plain(rng: Generator, fonts: Fonts, text: str = "") -> Canvas:
    """Characters on a panel and nothing else, as in New Zealand and Britain."""
    width, height = choose(rng, [size for size in _PLAIN_SIZES_MM if len(text) * 42 <= size[0]])
    canvas = Canvas(rng, width, height, emblems=fonts.emblems)
    coloured = WHITE, choose(rng, [NAVY, RED, any_colour(rng, 0, 120)])
    schemes = [(WHITE, BLACK)] * 5 + [(YELLOW, BLACK)] * 3 + [(BLACK, WHITE), coloured]
    paper, ink = choose(rng, schemes)
    decor.blank(canvas, paper, ink)
    if not text:
        text = fill_pattern(rng, choose(rng, [p for p in _PLAIN if len(p) * 42 <= width]))
        if rng.random() < 0.2:  # Narrow characters side by side.
            text = re.sub(r"\d\d", "11", text, count=1)
    tall, side = height * rng.uniform(0.56, 0.76), rng.uniform(8, 30)
    box = (side, (height - tall) / 2, width - side, (height + tall) / 2)
    face = fonts.pick(rng, german=0.03, british=0.2, sign=0.35)
    canvas.write(text, face, box, ink, "serial", widest=rng.uniform(0.55, 0.8))
    return canvas


def specimen(rng: Generator, fonts: Fonts, serial: str, code: str) -> Canvas:
    """A clean European plate with a chosen serial and code. A `|` starts a second row."""
    rows = serial.split("|")
    canvas = Canvas(rng, 520 if len(rows) == 1 else 300, 12 + 100 * len(rows))
    decor.blank(canvas, WHITE, BLACK)
    if code:
        decor.band(canvas, fonts, code, (1, 2, 48, 110), blue=True, ink=BLACK)
    face = fonts.pick(rng, german=0.97)
    for number, row in enumerate(rows):
        place = (56, 18 + 100 * number, canvas.width - 10, 94 + 100 * number)
        canvas.write(row, face, place, BLACK, "serial")
    return canvas


LAYOUTS: dict[Callable[[Generator, Fonts], Canvas], float] = {
    national: 0.28,
    european: 0.07,
    russian: 0.01,
    two_row: 0.015,
    plain: 0.1,
    american: 0.2,
    canadian: 0.05,
    mexican: 0.035,
    brazilian: 0.035,
    argentine: 0.02,
    foreign: 0.08,
    with_emblems: 0.065,
    personal: 0.04,
}


def draw_plate(rng: Generator, fonts: Fonts) -> Canvas:
    """A random plate, flat and sharp."""
    layout = list(LAYOUTS)[rng.choice(len(LAYOUTS), p=list(LAYOUTS.values()))]
    canvas = layout(rng, fonts)
    decor.wear(canvas)
    return canvas
