"""Taking in uploaded pictures, without starving the cameras."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import anyio
from fastapi import HTTPException

from edge.arrays import Image
from edge.config.web import WebConfig
from edge.errors import InputError
from edge.sources.images import TooLargeError, UnknownFormatError, decode_image

T = TypeVar("T")
_FORMATS, _LONGEST_SIDE_PX = ("JPEG", "PNG", "WebP", "BMP"), 16_384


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
    """Upright BGR, or a refusal with the status that fits."""
    max_pixels = config.max_upload_megapixels * 1e6
    try:
        return decode_image(io.BytesIO(content), _FORMATS, max_pixels, _LONGEST_SIDE_PX)
    except TooLargeError as error:
        raise HTTPException(
            413,
            f"the picture is over the limit of {config.max_upload_megapixels:g} megapixels"
            f" (web.max_upload_megapixels), or of {_LONGEST_SIDE_PX} px a side",
        ) from error
    except UnknownFormatError as error:
        raise HTTPException(415, f"upload is {error}") from error
    except InputError as error:
        raise HTTPException(400, str(error)) from error
