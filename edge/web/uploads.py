"""Taking in uploaded pictures, without starving the cameras."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import anyio
import cv2
import numpy as np
from fastapi import HTTPException
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from edge.arrays import Image
from edge.config.web import WebConfig

T = TypeVar("T")
_FORMATS, _LONGEST_SIDE_PX = ("JPEG", "PNG", "WEBP", "BMP"), 16_384


class Uploads:
    """A few may arrive at once, but only one is read at a time. Use it from the event loop."""

    def __init__(self, config: WebConfig, *, has_cameras: bool) -> None:
        self._most, self._admitted = config.max_uploads, 0
        self._rest_per_s = 1 / config.upload_share - 1 if has_cameras else 0.0
        self._turn, self._rested_s = anyio.Lock(), 0.0

    @contextmanager
    def admit(self) -> Iterator[None]:
        if self._admitted >= self._most:
            raise HTTPException(
                429,
                f"{self._most} uploads are in progress (web.max_uploads); try again",
                {"Retry-After": "1"},
            )
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def run(self, job: Callable[[], T]) -> T:
        """Each job is followed by a rest in proportion to the time that it took."""
        async with self._turn:
            await anyio.sleep(max(self._rested_s - time.monotonic(), 0))
            start_s = time.monotonic()
            try:
                return await anyio.to_thread.run_sync(job)
            finally:
                end_s = time.monotonic()
                self._rested_s = end_s + (end_s - start_s) * self._rest_per_s


def decode_picture(content: bytes, config: WebConfig) -> Image:
    """Upright BGR. The size is checked from the header, before decoding."""
    too_large = HTTPException(
        413,
        f"the picture is over the limit of {config.max_upload_megapixels:g} megapixels"
        f" (web.max_upload_megapixels), or of {_LONGEST_SIDE_PX} px a side",
    )
    try:
        with Pillow.open(io.BytesIO(content), formats=_FORMATS) as picture:
            megapixels = picture.width * picture.height / 1e6
            if megapixels > config.max_upload_megapixels or max(picture.size) > _LONGEST_SIDE_PX:
                raise too_large
            ImageOps.exif_transpose(picture, in_place=True)
            return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)
    except Pillow.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise HTTPException(415, "upload is not a JPEG, PNG, WebP or BMP picture") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise HTTPException(400, f"the picture is damaged ({error})") from error
