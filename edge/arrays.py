"""The array types that pass between stages, and the check on arrays from outside."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError

Image = NDArray[Any]
"""Height x width x channels (BGR), or height x width (grey); uint8."""

Floats = NDArray[Any]
"""Any other array of numbers. The variable's name gives the layout."""


def check_bgr(image: object) -> None:
    expected = "expected a uint8 BGR array of shape (height, width, 3)"
    if not isinstance(image, np.ndarray):
        raise InputError(f"{expected}, got {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(f"{expected}, got {image.dtype} of shape {image.shape}")
