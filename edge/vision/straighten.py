"""Levelling a plate by the line of its own characters."""

import math
from statistics import fmean, median

from edge.geometry import Box, hull, turned
from edge.vision.lines import Serial
from edge.vision.window import Window

# A plate's height over its serial's: from a European plate with a tight border to a US one.
_HEIGHT_RATIOS = {1: (1.65, 2.4), 2: (1.25, 1.45)}
_END_ROOM_HEIGHTS = 0.45
# In character heights, from the outermost characters' centres: along the serial, and across it.
_MOST_BEYOND, _SHORTEST_HEIGHTS = (2.0, 1.4), 5.5
# In character heights, from the serial's outline. A long serial has less above it than a US one.
_LEAST_ROOM, _MOST_BESIDE, _MOST_ABOVE, _LONG_HEIGHTS = 0.15, 1.2, (0.4, 0.8), 4.3
_LONG_BOX, _LONGEST_HEIGHTS = 6.5, 8.0


def _levelled_extent(serial: Serial) -> Box:
    glyphs = serial.glyphs
    centres = (turned(x, y, serial.tilt_deg) for x, y in glyphs.centres_xy)
    each = zip(centres, glyphs.widths, glyphs.heights, strict=True)
    return hull((x - w / 2, y - h / 2, x + w / 2, y + h / 2) for (x, y), w, h in each)


def _turned_window(
    left: float, right: float, middle: float, height: float, tilt_deg: float
) -> Window:
    return Window(turned((left + right) / 2, middle, -tilt_deg), (right - left, height), tilt_deg)


def serial_window(serial: Serial) -> Window:
    """The characters and nothing else, however they are tilted."""
    left, top, right, bottom = _levelled_extent(serial)
    return _turned_window(left, right, (top + bottom) / 2, 1.1 * (bottom - top), serial.tilt_deg)


def level_window(first: Window, serial: Serial) -> Window:
    """A window along the serial, as long as the `first` one, that cuts none of it."""
    left, top, right, bottom = _levelled_extent(serial)
    first_width, first_height = first.size_wh
    tilt = math.radians(abs(serial.tilt_deg - first.angle_deg))

    least, most = (ratio * (bottom - top) for ratio in _HEIGHT_RATIOS[serial.rows])
    height = min(max((first_height - first_width * math.tan(tilt)) * math.cos(tilt), least), most)
    half_length = (first_width - height * math.sin(tilt) / 2) / math.cos(tilt) / 2
    middle = turned(*first.centre_xy, serial.tilt_deg)[0]
    # The room at each end lets in a character that the first window cut off.
    room = _END_ROOM_HEIGHTS * fmean(serial.glyphs.heights)
    left, right = min(left - room, middle - half_length), max(right + room, middle + half_length)
    return _turned_window(left, right, (top + bottom) / 2, height, serial.tilt_deg)


def tightened(window: Window, serial: Serial) -> Window:
    """A window cut down to the most that a plate reaches beyond its serial, for loose crops."""
    cos, sin = math.cos(math.radians(window.angle_deg)), math.sin(math.radians(window.angle_deg))
    (x, y), (width, height) = window.centre_xy, window.size_wh
    centres = serial.glyphs.centres_xy
    along = [cos * (cx - x) + sin * (cy - y) for cx, cy in centres]
    across = [cos * (cy - y) - sin * (cx - x) for cx, cy in centres]
    tallest = max(serial.glyphs.heights)
    ends = max(
        _MOST_BEYOND[0] * tallest, (_SHORTEST_HEIGHTS * tallest - max(along) + min(along)) / 2
    )
    rows = _MOST_BEYOND[1] * tallest
    left, right = max(-width / 2, min(along) - ends), min(width / 2, max(along) + ends)
    top, bottom = max(-height / 2, min(across) - rows), min(height / 2, max(across) + rows)
    u, v = (left + right) / 2, (top + bottom) / 2
    centre = x + cos * u - sin * v, y + sin * u + cos * v
    return Window(centre, (right - left, bottom - top), window.angle_deg)


def serial_box(serial: Serial) -> Box:
    """About where the plate's edges are, going by its characters."""
    (left, top, right, bottom), height = serial.glyphs.extent_xyxy, median(serial.glyphs.heights)
    beside, above = _END_ROOM_HEIGHTS * height, 0.2 * height
    return left - beside, top - above, right + beside, bottom + above


def fitted_box(plate_xyxy: Box, serial: Serial) -> Box:
    """The locator's box, brought within the room that plates have around such a serial."""
    left, top, right, bottom = serial.glyphs.extent_xyxy
    tall = max(serial.glyphs.heights)
    is_long = (
        right - left > _LONG_HEIGHTS * tall or plate_xyxy[2] - plate_xyxy[0] > _LONG_BOX * tall
    )
    is_snug = serial.rows > 1 or is_long
    longest = _LONGEST_HEIGHTS * tall if serial.rows == 1 else 0
    beside = max(_MOST_BESIDE * tall, (longest - right + left) / 2)
    above = (_MOST_ABOVE[0] if is_snug else _MOST_ABOVE[1]) * tall
    above += _MOST_BESIDE * tall * abs(math.sin(math.radians(serial.tilt_deg)))
    least = _LEAST_ROOM * tall
    return (
        min(max(plate_xyxy[0], left - beside), left - least),
        min(max(plate_xyxy[1], top - above), top - least),
        max(min(plate_xyxy[2], right + beside), right + least),
        max(min(plate_xyxy[3], bottom + above), bottom + least),
    )
