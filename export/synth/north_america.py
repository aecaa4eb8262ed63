"""Plates of 12 by 6 inches: the United States, Canada and Mexico."""

from dataclasses import dataclass

from numpy.random import Generator

from edge.regions import OTHER, PROVINCES, REGION_NAMES, STATE_CENTRES
from export.annotations import BoxXYXY
from export.synth import decor
from export.synth.canvas import Canvas, Colour, any_colour, choose, fill_pattern
from export.synth.decor import BLACK, WHITE
from export.synth.fonts import Face, Fonts
from export.synth.looks import BLUE, DARK_GREEN, NAVY, RED
from export.synth.serials import any_serial, joined, serial_groups
from export.synth.words import foreign_place, made_up_word, phrase

SIZE_MM = (305, 152)
_AMERICAN = (
    "DLLLDDD,LLL DDDD,LLL-DDDD,DDD LLL,LLL#DDD,DDD#LLL,LLD LDL,LD DDDDD,DDDDDD,DLL DDD,"
    "DD-LDDD,LDD#DLL,LLL.DDD,LLL#DDDD,#DDDD,LLDDD#,DLLDDDD,LLLLLLL,LLLLLL,DDD-DDD,"
    "DLDDDDD"
).split(",")
_MEXICAN_STATES = (
    "Aguascalientes,Baja California,Campeche,Chiapas,Chihuahua,Coahuila,Colima,CDMX,Durango,"
    "Ciudad de México,Estado de México,Guanajuato,Guerrero,Hidalgo,Jalisco,Michoacán,Morelos,"
    "Nayarit,Nuevo León,Oaxaca,Puebla,Querétaro,Quintana Roo,San Luis Potosí,Sinaloa,Sonora,"
    "Tabasco,Tamaulipas,Tlaxcala,Veracruz,Yucatán,Zacatecas"
).split(",")


@dataclass(frozen=True)
class _Province:
    """The print above and below the serial, and the mark in its gap."""

    upper: str
    lower: str
    ink: Colour
    mark: str = " "
    has_artwork: bool = False


_PROVINCES = {
    "CA-AB": _Province("Alberta", "Wild Rose Country", RED, "-"),
    "CA-BC": _Province("Beautiful British Columbia", "", NAVY, "#"),
    "CA-MB": _Province("Friendly Manitoba", "", NAVY, has_artwork=True),
    "CA-NB": _Province("New Nouveau Brunswick", "Canada", RED, has_artwork=True),
    "CA-NL": _Province("", "Newfoundland Labrador", BLUE),
    "CA-NS": _Province("Nova Scotia", "Canada's Ocean Playground", BLUE, has_artwork=True),
    "CA-NT": _Province("Spectacular", "Northwest Territories", NAVY, has_artwork=True),
    "CA-NU": _Province("", "Nunavut", BLACK, has_artwork=True),
    "CA-ON": _Province("Ontario", "Yours to discover", BLUE, "#"),
    "CA-PE": _Province("Prince Edward Island", "Canada", DARK_GREEN, "#", has_artwork=True),
    "CA-QC": _Province("Québec", "Je me souviens", NAVY),
    "CA-SK": _Province("Saskatchewan", "Land of Living Skies", DARK_GREEN, "#"),
    "CA-YT": _Province("The Klondike", "Yukon", BLACK, has_artwork=True),
}


def american(rng: Generator, fonts: Fonts, region: str = "", text: str = "") -> Canvas:
    """A US state's plate, or one of that shape from elsewhere. Only its name says which."""
    region = region or (choose(rng, list(STATE_CENTRES)) if rng.random() < 0.8 else OTHER)
    canvas = Canvas(rng, *SIZE_MM, region, fonts.emblems)
    light, dark = choose(rng, [WHITE, WHITE, any_colour(rng, 170)]), any_colour(rng, 0, 110)
    paper, ink = (light, choose(rng, [dark, NAVY, RED])) if rng.random() < 0.85 else (dark, light)
    decor.blank(canvas, paper, ink)
    decor.artwork(canvas, paper)
    face = fonts.pick(rng, german=0, british=0)
    top, left = rng.uniform(40, 52), rng.uniform(5, 18)
    place = (left, top, 305 - left, top + rng.uniform(62, 76))
    if text:
        canvas.write(text, face, place, ink, "serial", widest=0.55)
    else:
        _any_american_serial(canvas, face, place, ink)
    strips = [(52, rng.uniform(7, 20), 253, top - 6), (45, max(place[3] + 4, 124), 260, 146)]
    name_box, slogan_box = strips if rng.random() < 0.7 else strips[::-1]
    name = REGION_NAMES.get(region) or foreign_place(rng)
    decor.title(canvas, fonts, name, name_box, choose(rng, [ink, ink, RED]))
    if rng.random() < 0.75:
        decor.small_print(canvas, fonts, (*slogan_box[:3], slogan_box[1] + 15), ink)
    _stickers(canvas, fonts)
    if rng.random() < 0.25:
        decor.dealer_frame(canvas, fonts, overlap=rng.uniform(6, min(22, 149 - place[3])))
        canvas.region = ""
    return canvas


def _any_american_serial(canvas: Canvas, face: Face, place: BoxXYXY, ink: Colour) -> None:
    rng, (left, top, right, bottom) = canvas.rng, place
    text = any_serial(rng, _AMERICAN)
    if canvas.region != OTHER and rng.random() < 0.5:
        text = joined(serial_groups(rng, canvas.region), choose(rng, "  -#."))
    if rng.random() < 0.15:
        left, text = 70.0, text[:6].rstrip(" -.#")
        canvas.blot((8, top, 68, bottom), any_colour(rng))
    elif rng.random() < 0.15:  # A portrait or a landmark behind the first or the last character.
        x = choose(rng, [0.0, 0.0, 240.0])
        for _ in range(2):
            canvas.blot((x, rng.uniform(0, 40), x + 65, 150), any_colour(rng, 70, 190))
    if stacked := int(rng.choice([0, 2, 3], p=[0.62, 0.23, 0.15])):
        text = fill_pattern(rng, choose(rng, "DDX") * rng.integers(4, 6))
        cut = choose(rng, [0, 0, 0, 1, 1, 2, len(text), len(text)])
        column = rng.uniform(18, 36)
        x, step = left + cut * (right - left - column) / len(text), (bottom - top + 4) / stacked
        if cut:
            canvas.write(text[:cut], face, (left, top, x, bottom), ink, "serial", widest=0.55)
        for row in range(stacked):
            cell = (x + 2, top + row * step, x + column - 2, top + (row + 1) * step - 4)
            letter = fill_pattern(rng, choose(rng, "LLLX"))
            canvas.write(letter, face, cell, ink, "serial", widest=1.0)
        left, text = x + column, text[cut:]
    if text:
        canvas.write(text, face, (left, top, right, bottom), ink, "serial", widest=0.55)


def _stickers(canvas: Canvas, fonts: Fonts) -> None:
    for x in (8, 257):
        if canvas.rng.random() < 0.5:
            y = choose(canvas.rng, [7, 7, 122])
            decor.sticker(canvas, fonts, (x, y, x + 40, y + 26))


def canadian(rng: Generator, fonts: Fonts, region: str = "") -> Canvas:
    region = region or choose(rng, [*PROVINCES, *["CA-ON", "CA-QC", "CA-BC", "CA-AB"] * 3])
    province, canvas = _PROVINCES[region], Canvas(rng, *SIZE_MM, region, fonts.emblems)
    decor.blank(canvas, WHITE, province.ink)
    if province.has_artwork:
        decor.artwork(canvas, WHITE)
    top, text = rng.uniform(40, 50), joined(serial_groups(rng, region), province.mark)
    place = (rng.uniform(8, 22), top, rng.uniform(283, 297), top + rng.uniform(62, 72))
    canvas.write(text, fonts.pick(rng, german=0, british=0), place, province.ink, "serial", 0.55)
    upper, lower = province.upper, province.lower
    if rng.random() < 0.25:  # Older and special designs carry the name alone.
        upper, lower = REGION_NAMES[region], ""
    print_ink = choose(rng, [province.ink, NAVY])
    if upper:
        reach, x = min(12 * len(upper), 125), rng.uniform(135, 160)
        decor.title(
            canvas, fonts, upper, (x - reach, rng.uniform(8, 18), x + reach, top - 6), print_ink
        )
    if lower:
        decor.title(canvas, fonts, lower, (50, 126, 255, rng.uniform(138, 146)), print_ink)
    _stickers(canvas, fonts)
    return canvas


def mexican(rng: Generator, fonts: Fonts) -> Canvas:
    """Each state has its own artwork. All have dashes, a barcode and small print in the corners."""
    canvas = Canvas(rng, *SIZE_MM, "MX", fonts.emblems)
    ink = choose(rng, [BLACK, BLACK, DARK_GREEN, (40, 30, 110), NAVY])
    decor.blank(canvas, WHITE, ink)
    decor.artwork(canvas, WHITE)
    for top, bottom in ((2, rng.uniform(15, 42)), (rng.uniform(120, 140), 150)):
        if rng.random() < 0.45:
            paint = canvas.rectangle if rng.random() < 0.5 else canvas.blot
            paint((2, top, 303, bottom), any_colour(rng, 60))
    top, text = rng.uniform(44, 52), joined(serial_groups(rng, "MX"), "-")
    place = (rng.uniform(8, 18), top, rng.uniform(287, 297), top + rng.uniform(58, 70))
    canvas.write(text, fonts.pick(rng, german=0, british=0), place, ink, "serial", widest=0.5)
    name_ink = choose(rng, [ink, any_colour(rng, 0, 180)])
    decor.title(canvas, fonts, choose(rng, _MEXICAN_STATES), (75, 12, 230, top - 8), name_ink)
    lower = choose(rng, ["México", "Transporte privado automovil", made_up_word(rng, 9)])
    decor.title(canvas, fonts, lower, (95, 128, 210, rng.uniform(136, 144)), ink)
    for x in (12, 250):
        canvas.blot((x, 8, x + rng.uniform(25, 44), 40), any_colour(rng))
    decor.title(canvas, fonts, choose(rng, ["Trasera", "Delantera"]), (240, 132, 292, 140), ink)
    for x in range(16, 70, 3):
        canvas.rectangle((x, 130, x + rng.uniform(0, 1.5), 140), BLACK)
    return canvas


def frame_overlay(rng: Generator, fonts: Fonts) -> tuple[Canvas, Colour]:
    """A dealer's frame for a plate of this size, and the colour that marks where it is not."""
    canvas, clear, grey = Canvas(rng, *SIZE_MM), (255, 0, 255), int(rng.integers(120, 235))
    canvas.image[:] = clear
    schemes = [(BLACK, any_colour(rng, 120)), ((grey,) * 3, BLACK), (any_colour(rng), WHITE)]
    shade, ink = choose(rng, [(BLACK, WHITE)] * 3 + schemes)
    side = rng.uniform(2, 11)
    canvas.rectangle((-5, -5, 310, 157), shade)
    canvas.rectangle((side, side, 305 - side, 152 - side), clear)
    bars = [(152 - rng.uniform(14, 26), 152 + rng.uniform(3, 12)), (-5, rng.uniform(10, 25))]
    for top, bottom in bars[: choose(rng, [0, 1, 2, 2])]:
        notch = choose(rng, [0, 0, 50])
        canvas.rectangle((notch, top, 305 - notch, bottom), shade)
        decor.title(canvas, fonts, phrase(rng), (notch + 12, top + 3, 293 - notch, bottom - 3), ink)
    return canvas, clear
