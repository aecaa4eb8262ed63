"""What every kind of live source gives."""

from collections.abc import Callable, Generator

from edge.arrays import Image

Frames = Generator[Callable[[], Image], None, None]
"""A live source's frames. Each is converted to BGR when called, so a dropped one costs less."""
