"""Giving back memory that only the start needed. With another C library than glibc, a no-op."""

import ctypes
import gc
import mmap
import platform
from pathlib import Path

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


def release_code(library: str) -> None:
    """Drop a library's machine code from this process. Any that runs later is read back."""
    maps = Path("/proc/self/maps")
    if not _GLIBC or not maps.exists():
        return
    for line in maps.read_bytes().splitlines():
        span, rights, *_, file = line.split()
        # Only code is surely the same as in the file. Other read-only parts hold relocations.
        if rights == b"r-xp" and library.encode() in file.rpartition(b"/")[2]:
            start, end = (int(address, 16) for address in span.split(b"-"))
            _GLIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
