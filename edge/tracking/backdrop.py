"""What the scene looked like before a vehicle came. If that shows again, the vehicle has gone."""

from collections import deque
from collections.abc import Sequence

import cv2

from edge.arrays import Image
from edge.picture import Picture
from edge.tracking.trajectory import Position

_WIDTH_PX, _KEPT, _EVERY_S = 160, 10, 1.0
# Grey levels. Two patches whose mean difference is smaller show the same thing.
_SAME = 5
# Nothing can be seen in a patch that is darker than this, or in a picture that varies less.
_DARK, _BLANK = 30, 4


def thumbnail(picture: Picture) -> Image:
    return picture.shrunk(_WIDTH_PX / picture.size_wh[0])[0].copy()


class Backdrops:
    """Thumbnails of one camera's latest seconds."""

    def __init__(self) -> None:
        self._noted_s = float("-inf")
        self.latest: deque[Image] = deque(maxlen=_KEPT)

    def note(self, picture: Picture, time_s: float) -> None:
        if time_s - self._noted_s >= _EVERY_S:
            self._noted_s = time_s
            self.latest.append(thumbnail(picture))


def shows_again(earlier: Sequence[Image], now: Image, place: Position, frame_width: int) -> bool:
    """Whether a vehicle's width around a plate's place looks as it did in an earlier thumbnail."""
    patch = now[around := _around(place, now.shape[1] / frame_width)]
    alike = (picture for picture in earlier if picture.shape == now.shape)
    return patch.size > 0 and any(cv2.absdiff(p[around], patch).mean() < _SAME for p in alike)


def shows_nothing(now: Image, place: Position, frame_width: int) -> bool:
    """Whether a plate's place is in the dark, or the lens is covered or dazzled."""
    patch = now[_around(place, now.shape[1] / frame_width)]
    return bool(now.std() < _BLANK or (patch.size > 0 and patch.mean() < _DARK))


def _around(place: Position, scale: float) -> tuple[slice, slice]:
    x, y, reach = place.x * scale, place.y * scale, place.width * scale
    rows = slice(max(round(y - reach), 0), round(y + reach / 2) + 1)
    return rows, slice(max(round(x - 1.5 * reach), 0), round(x + 1.5 * reach) + 1)
