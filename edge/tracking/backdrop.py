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
_VEHICLE_ROOM, _OTHER_SHARE = 2.5, 0.05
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


def shows_again(
    earlier: Sequence[Image], now: Image, place: Position, frame_width: int, *, stood: bool
) -> bool:
    """Whether a plate's surroundings look as they did in an earlier thumbnail.

    Something flat that passes before a plate that `stood` can look like the road, so then a
    vehicle's whole room must match, in nearly every pixel.
    """
    around = _around(place, now.shape[1] / frame_width, _VEHICLE_ROOM if stood else 1)
    alike = (picture for picture in earlier if picture.shape == now.shape)
    changes = (cv2.absdiff(picture[around], now[around]) for picture in alike)
    return now[around].size > 0 and any(
        change.mean() < _SAME and (not stood or (change > 3 * _SAME).mean() < _OTHER_SHARE)
        for change in changes
    )


def shows_nothing(now: Image, place: Position, frame_width: int) -> bool:
    """Whether a plate's place is in the dark, or the lens is covered or dazzled."""
    patch = now[_around(place, now.shape[1] / frame_width)]
    return bool(now.std() < _BLANK or (patch.size > 0 and patch.mean() < _DARK))


def _around(place: Position, scale: float, room: float = 1) -> tuple[slice, slice]:
    x, y, reach = place.x * scale, place.y * scale, place.width * scale * room
    rows = slice(max(round(y - reach), 0), round(y + reach / 2) + 1)
    return rows, slice(max(round(x - 1.5 * reach), 0), round(x + 1.5 * reach) + 1)
