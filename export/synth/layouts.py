"""The families of plates that the generator draws."""

from collections.abc import Callable

from numpy.random import Generator

from edge.origin.regions import OTHER, REGION_NAMES, REGION_OF_CODE, STATE_CENTRES
from export.synth import decor
from export.synth.canvas import Canvas, Colour, any_colour, choose, fill_pattern
from export.synth.decor import BLACK, WHITE
from export.synth.fonts import Fonts
from export.synth.looks import BLUE, GREEN, NAVY, RED, YELLOW
from export.synth.national import national
from export.synth.serials import joined, serial_groups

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
_AMERICAN = (
    "DLLLDDD,LLL DDDD,LLL-DDDD,DDD LLL,LLL#DDD,DDD#LLL,LLD LDL,LD DDDDD,DDDDDD,DLL DDD,"
    "DD-LDDD,LDD#DLL,LLL.DDD,LLL#DDDD,#DDDD,LLDDD#,DLLDDDD,LLLLLLL,LLLLLL,DDD-DDD,"
    "DLDDDDD"
).split(",")
_TWO_ROW = (
    "LL|DDD LL,LL#|DDD LL,#LL#|DDD DDD,LL*|LL DDD,DD-LL|LL,LLL|DDDD,DD-LD|DDD.DD,"
    "DD-LD|DDDD,LL-|DDD-LL,D-LLL|DDD"
).split(",")
_CODES = sorted(REGION_OF_CODE)
_FOREIGN_NAMES = (
    "Ontario,Quebec,Alberta,British Columbia,Manitoba,Saskatchewan,Nova Scotia,New Brunswick,"
    "Yukon,Jalisco,Sonora,Chihuahua,Nuevo Leon,Baja California,Queensland,Victoria,Tasmania,"
    "New South Wales,Panama,Costa Rica,Colombia,Ecuador,Chile,Bahamas,Pilipinas,Guatemala"
).split(",")
# Codes of countries that cannot be named, so that their letters are read as they are.
_FOREIGN_CODES = ("BR", "IL", "MA", "IR", "TM", "CH", "EU", "SCO", "ENG", "UAE", "NZ", "WA", "DZ")


def _serial(rng: Generator, patterns: list[str]) -> str:
    if rng.random() < 0.7:
        return fill_pattern(rng, choose(rng, patterns))
    groups = ["X" * rng.integers(1, 5), "X" * rng.integers(2, 5)]
    return fill_pattern(rng, choose(rng, ["", " ", "-"]).join(groups))


def _code(rng: Generator) -> str:
    kind = rng.random()
    if kind < 0.08:
        return ""
    if kind < 0.2:
        return choose(rng, [*_FOREIGN_CODES, *[fill_pattern(rng, "L" * rng.integers(1, 4))] * 13])
    return choose(rng, _CODES)


def _start(rng: Generator, width: float, height: float) -> tuple[Canvas, Colour]:
    canvas = Canvas(rng, width, height)
    paper, ink = choose(rng, _SCHEMES)
    decor.blank(canvas, paper, ink)
    return canvas, ink


def european(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, choose(rng, [520, 520, 520, 440]), 112)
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
    canvas.write(_serial(rng, _EUROPEAN), face, place, ink, "serial")
    if rng.random() < 0.4:
        decor.dealer_frame(canvas, fonts, overlap=2)
    return canvas


def foreign(rng: Generator, fonts: Fonts) -> Canvas:
    """A long plate from a country that is not supported, with its own code or with none."""
    canvas, ink = _start(rng, choose(rng, [520, 440, 372]), choose(rng, [112, 134]))
    left, canvas.region = 12, OTHER
    if rng.random() < 0.5:
        left, box = 56, (1, 2, 48, canvas.height - 2)
        code = choose(rng, ["IL", "MA", "IR", "TM", "UAE", "NZ", "WA", "DZ", "IND", "MAL", "EAK"])
        emblem = [any_colour(rng) for _ in range(rng.integers(4))]
        decor.band(canvas, fonts, code, box, blue=rng.random() < 0.6, ink=ink, emblem=emblem)
    patterns = "DD-DDD-DD,DDD-DD-DDD,LL DD LL DDDD,LLL DDDL,LLL DDDD L,DDDDD-L-DD,LLL DDD LL,"
    patterns += "DDDDD DDD DD,L DDDD LLL,DLLL-DDD,LL-DD-LL-DD,L DDDDD"
    text = fill_pattern(rng, choose(rng, patterns.split(",")))
    place = (left, 17, canvas.width - 12, 95)
    canvas.write(text, fonts.pick(rng, german=0.15, british=0.15), place, ink, "serial")
    if canvas.height > 112:
        decor.small_print(canvas, fonts, (70, 108, canvas.width - 40, 125), ink)
    return canvas


def russian(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, 520, 112)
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


def american(rng: Generator, fonts: Fonts, region: str = "") -> Canvas:
    """A US state's plate, or one of that shape from elsewhere. Only its name says which."""
    region = region or (choose(rng, list(STATE_CENTRES)) if rng.random() < 0.85 else OTHER)
    canvas = Canvas(rng, 305, 152, region)
    light, dark = choose(rng, [WHITE, WHITE, any_colour(rng, 170)]), any_colour(rng, 0, 110)
    paper, ink = (light, choose(rng, [dark, NAVY, RED])) if rng.random() < 0.85 else (dark, light)
    decor.blank(canvas, paper, ink)
    decor.artwork(canvas, paper)
    face, text = fonts.pick(rng, german=0, british=0), _serial(rng, _AMERICAN)
    if region != OTHER and rng.random() < 0.5:
        text = joined(serial_groups(rng, region), choose(rng, "  -#."))
    top, left = rng.uniform(40, 52), rng.uniform(5, 18)
    right, bottom = 305 - left, top + rng.uniform(62, 76)
    if rng.random() < 0.2:
        left, text = 70.0, text[:6].rstrip(" -.#")
        canvas.blot((8, top, 68, bottom), any_colour(rng))
    stacked = int(rng.choice([0, 2, 3], p=[0.72, 0.24, 0.04]))
    if stacked:
        text = fill_pattern(rng, "X" * rng.integers(4, 6))
        cut = choose(rng, [0, 0, 0, 0, 1, 2, len(text), len(text)])
        column = rng.uniform(22, 36)
        pitch = (right - left - column) / len(text)
        x, step = left + cut * pitch, (bottom - top + 4) / stacked
        if cut:
            canvas.write(text[:cut], face, (left, top, x, bottom), ink, "serial", widest=0.55)
        for row in range(stacked):
            place = (x + 2, top + row * step, x + column - 2, top + (row + 1) * step - 4)
            canvas.write(
                fill_pattern(rng, choose(rng, "LLLX")), face, place, ink, "serial", widest=1.0
            )
        left, text = x + column, text[cut:]
    if text:
        canvas.write(text, face, (left, top, right, bottom), ink, "serial", widest=0.55)
    strips = [(52, rng.uniform(7, 20), 253, top - 6), (45, max(bottom + 4, 124), 260, 146)]
    name_box, slogan_box = strips if rng.random() < 0.7 else strips[::-1]
    name = REGION_NAMES.get(region) or choose(rng, _FOREIGN_NAMES)
    decor.title(canvas, fonts, name, name_box, choose(rng, [ink, ink, RED]))
    decor.small_print(canvas, fonts, (*slogan_box[:3], slogan_box[1] + 15), ink)
    for x in (8, 257):
        if rng.random() < 0.6:
            y = choose(rng, [7, 7, 122])
            decor.sticker(canvas, fonts, (x, y, x + 40, y + 26))
    if rng.random() < 0.35:
        decor.dealer_frame(canvas, fonts, overlap=rng.uniform(6, min(22, 149 - bottom)))
        canvas.region = ""
    return canvas


def brazilian(rng: Generator, fonts: Fonts) -> Canvas:
    canvas = Canvas(rng, 400, 130, "BR")
    grey = (int(rng.integers(140, 240)),) * 3
    paper, ink = choose(rng, [(grey, BLACK)] * 6 + [((40, 40, 190), WHITE)])
    decor.blank(canvas, paper, ink)
    if rng.random() < 0.2:  # Mercosur.
        canvas.rectangle((3, 3, 397, 33), (170, 60, 10))
        canvas.write("BRASIL", fonts.pick(rng), (150, 10, 250, 27), WHITE, widest=1)
        canvas.write("BR", fonts.pick(rng), (8, 100, 36, 116), ink, "code", widest=0.9)
        face = fonts.pick(rng, german=1, british=0)
        canvas.write(fill_pattern(rng, "LLLDLDD"), face, (42, 45, 385, 114), ink, "serial")
        return canvas
    if rng.random() < 0.3:
        canvas.rectangle((60, 10, 340, 36), ink, 1)
    town = "-".join(fill_pattern(rng, "L" * count) for count in (2, rng.integers(5, 17)))
    canvas.write(town, fonts.pick(rng), (70, rng.uniform(15, 20), 330, 32), ink, widest=0.95)
    if rng.random() < 0.6:  # The seal.
        canvas.disc(rng.uniform(24, 40), 22, rng.uniform(6, 11), any_colour(rng))
    for x in (135, 265) if rng.random() < 0.6 else ():
        for y in (11, 120):
            canvas.rectangle((x - 7, y - 3, x + 7, y + 3), any_colour(rng, 0, 120))
    text = fill_pattern(rng, choose(rng, ["LLL-DDDD", "LLL.DDDD", "LLL.DDDD"]))
    inset = rng.uniform(14, 34)
    place = (inset, rng.uniform(42, 50), 400 - inset, rng.uniform(108, 116))
    canvas.write(text, fonts.pick(rng, german=0, british=0.6), place, ink, "serial", widest=0.85)
    return canvas


def two_row(rng: Generator, fonts: Fonts) -> Canvas:
    canvas, ink = _start(rng, choose(rng, [220, 280, 340]), 200)
    upper, lower = fill_pattern(rng, choose(rng, _TWO_ROW)).split("|")
    left, right, face = 12, canvas.width - 12, fonts.pick(rng, german=0.2, british=0.1)
    if rng.random() < 0.6:
        left = 52
        decor.band(canvas, fonts, _code(rng), (2, 2, 44, 98), blue=True, ink=ink)
    canvas.write(upper, face, (left, rng.uniform(12, 22), right, 92), ink, "serial")
    canvas.write(lower, face, (12, 108, right, rng.uniform(178, 188)), ink, "serial")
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
    national: 0.42,
    european: 0.12,
    foreign: 0.04,
    russian: 0.025,
    american: 0.285,
    brazilian: 0.08,
    two_row: 0.03,
}


def draw_plate(rng: Generator, fonts: Fonts) -> tuple[str, Canvas]:
    """A random plate, flat and sharp, and the name of its layout."""
    layout = list(LAYOUTS)[rng.choice(len(LAYOUTS), p=list(LAYOUTS.values()))]
    canvas = layout(rng, fonts)
    decor.wear(canvas)
    return layout.__name__, canvas
