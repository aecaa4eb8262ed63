"""Still images, decoded to 8-bit BGR the way a viewer would show them."""

import io
import warnings
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from edge.arrays import Image
from edge.errors import InputError

MAX_PIXELS = 100_000_000
IMAGE_SUFFIXES = frozenset(".jpg .jpeg .jfif .png .webp .bmp .tif .tiff .avif .heic .heif".split())
_FORMATS = ("JPEG", "PNG", "WebP", "BMP", "TIFF", "AVIF", "HEIF")
Source = Image | str | PathLike[str] | bytes | bytearray | Pillow.Image
TOO_LARGE = f"over the limit of {MAX_PIXELS // 1_000_000} megapixels"


class TooLargeError(InputError):
    """A picture's header gives a size over the limit."""


class UnknownFormatError(InputError):
    """The content is in none of the formats that are allowed."""


def check_file(path: Path) -> None:
    """Refuse a missing, unreadable or empty file, and a pipe or device, which could hang."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path}: the file is empty")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_image(path: Path) -> Image:
    check_file(path)
    try:
        return decode_image(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def decode_image(
    file: Path | IO[bytes],
    formats: Sequence[str] = _FORMATS,
    max_pixels: float = MAX_PIXELS,
    max_side_px: int = MAX_PIXELS,
) -> Image:
    """Upright BGR. The size is checked from the header, before decoding."""
    over = f"over the limit of {max_pixels / 1e6:g} megapixels"
    try:
        with warnings.catch_warnings():
            # Pillow warns of large images and odd metadata; neither stops a picture being read.
            warnings.simplefilter("ignore")
            with _opened(file, [name.upper() for name in formats]) as picture:
                width, height = picture.size
                if width * height > max_pixels:
                    raise TooLargeError(f"{width}x{height} is {over}")
                if max(width, height) > max_side_px:
                    raise TooLargeError(f"{width}x{height} is over {max_side_px} px a side")
                ImageOps.exif_transpose(picture, in_place=True)
                return _to_bgr(picture)
    except InputError:
        raise
    except Pillow.DecompressionBombError as error:
        raise TooLargeError(f"the image is {over}") from error
    except UnidentifiedImageError as error:
        raise UnknownFormatError(
            f"not a {', '.join(formats[:-1])} or {formats[-1]} image"
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or f"the image is damaged ({error})"
        raise InputError(reason) from error


def _opened(file: Path | IO[bytes], formats: list[str]) -> Pillow.Image:
    """Nearly all pictures are JPEG or PNG, and only the others wait for more decoders to load."""
    with suppress(UnidentifiedImageError):
        return Pillow.open(file, formats=formats[:2])
    if "HEIF" in formats:
        import pillow_heif

        pillow_heif.register_heif_opener()
    return Pillow.open(file, formats=formats)


def is_one_picture(given: object) -> bool:
    """Paths, bytes and arrays are iterable too, though not over pictures."""
    if isinstance(given, np.ndarray):
        return given.ndim < 4
    return isinstance(given, str | PathLike | bytes | bytearray | Pillow.Image)


def as_bgr(source: Source) -> Image:
    """Any picture that a program may hand over."""
    if isinstance(source, str | PathLike):
        return read_image(Path(source))
    if isinstance(source, bytes | bytearray):
        return decode_image(io.BytesIO(source))
    if isinstance(source, Pillow.Image):
        return _to_bgr(ImageOps.exif_transpose(source))
    expected = "expected a path, bytes, a PIL image, or a uint8 array in BGR or in grey"
    if not isinstance(source, np.ndarray):
        raise InputError(f"{expected}, got {type(source).__name__}")
    is_picture = source.ndim > 1 and source.shape[2:] in ((), (1,), (3,)) and source.size
    if source.dtype != np.uint8 or not is_picture:
        raise InputError(f"{expected}, got {source.dtype} of shape {source.shape}")
    return source if source.shape[2:] == (3,) else cv2.cvtColor(source, cv2.COLOR_GRAY2BGR)


def _to_bgr(picture: Pillow.Image) -> Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep grey at 255. Cameras often fill only 10 or 12 of the 16 bits.
        deep = np.nan_to_num(np.asarray(picture, np.float32))
        grey = cv2.convertScaleAbs(deep, alpha=255 / max(float(deep.max()), 1.0))
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    if picture.has_transparency_data:
        white = Pillow.new("RGBA", picture.size, "white")
        picture = Pillow.alpha_composite(white, picture.convert("RGBA"))
    pixels = (picture if picture.mode == "RGB" else picture.convert("RGB")).tobytes("raw", "BGR")
    return np.frombuffer(bytearray(pixels), np.uint8).reshape(picture.height, picture.width, 3)


def write_image(path: Path, image_bgr: Image) -> None:
    """Save in the format that the suffix names, making the folder if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix, image_bgr)[1].tobytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
