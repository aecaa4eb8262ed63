"""Video files."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from edge.arrays import Image
from edge.errors import InputError
from edge.sources.images import MAX_PIXELS, TOO_LARGE, check_file

VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .ts .mts .wmv .flv .3gp .h264 .h265 .mjpeg".split()
)
_USUAL_FPS = 25.0
# The readers already fill the cores, and each decoding thread would keep frames of its own.
_ONE_THREAD = (cv2.CAP_PROP_N_THREADS, 1)


class Video:
    """A file's frames, upright. `length` is the header's frame count, where it has one."""

    def __init__(self, path: Path) -> None:
        check_file(path)
        self.path = path
        # An absolute path keeps FFmpeg from taking a name with a colon for a protocol.
        self._capture = capture = cv2.VideoCapture(
            str(path.absolute()), cv2.CAP_FFMPEG, _ONE_THREAD
        )
        if not capture.isOpened():
            raise InputError(f"{path}: not a video, or a damaged one")
        if (
            capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            > MAX_PIXELS
        ):
            raise InputError(f"{path}: its frames are {TOO_LARGE}")
        self.fps = capture.get(cv2.CAP_PROP_FPS) or _USUAL_FPS
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None

    def frames(self) -> Iterator[tuple[float, Image]]:
        """Each frame with its time in seconds. A file that is cut short raises at its end."""
        count, time_s = 0, 0.0
        try:
            while (result := self._capture.read())[0]:
                stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                time_s = stamp_s if stamp_s > time_s or not count else time_s + 1 / self.fps
                count += 1
                yield time_s, result[1]
        finally:
            self._capture.release()
        # Some containers only estimate their length, from a duration that includes the sound.
        reached, expected = max(count, time_s * self.fps), self.length or 0
        if not count or reached < 0.85 * expected - 1:
            raise InputError(f"{self.path}: the video is damaged; it ends after {count} frames")
