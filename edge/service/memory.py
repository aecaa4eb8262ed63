"""Keeping glibc's allocator from hoarding memory. With another C library these do nothing."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """By default each thread gets a heap of its own, and each heap keeps its own spare frames."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_spare() -> None:
    """Give back what loading the models needed for a moment."""
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
