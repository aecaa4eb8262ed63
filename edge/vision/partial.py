"""Whether a reading may be only part of its plate."""

from statistics import median

from edge.vision.reading import Reading

# The "is cut short" logit that about 1 in 200 whole validation plates reach.
_CUT_LOGIT = -1.0
# A higher one hints at it: too little to mark a plate, but enough to look again or to wait.
SUSPECT_LOGIT = -3.0
# With less room than this before the picture's edge, in character heights, the edge could hide
# another character: right beside the last one, or after a gap if the plate reaches the edge too.
_ROOM, _ROOM_WITH_GAP, _ROOM_ABOVE = 0.3, 1.0, 0.05
# A plate that spans this much of the picture was cropped on purpose.
_CROPPED_SHARE = 0.8


def is_partial(reading: Reading) -> bool:
    return reading.cut_logit > _CUT_LOGIT or is_at_the_edge(reading)


def is_at_the_edge(reading: Reading) -> bool:
    glyphs, (height, width) = reading.serial.glyphs, reading.image_bgr.shape[:2]
    start, _, end, _ = reading.plate_xyxy
    if end - start >= _CROPPED_SHARE * width:
        return False
    (left, top, right, bottom), tall = glyphs.extent_xyxy, median(glyphs.heights)
    return min(top, height - bottom) < _ROOM_ABOVE * tall or any(
        room < (_ROOM_WITH_GAP if beyond < 0.2 * tall else _ROOM) * tall
        for room, beyond in ((left, start), (width - right, width - end))
    )
