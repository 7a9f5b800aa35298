"""How the C library treats freed memory. This is process-wide, so the library leaves it to the command."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def keep_buffers() -> None:
    """For training, which frees and asks for the same large buffers at every step."""
    return_large_buffers(1 << 29)


def return_large_buffers(size: int) -> None:
    """Give freed buffers of `size` bytes or more back to the system. A smaller size saves memory and costs time.

    By default glibc keeps them, in a heap for each thread, which adds 20 MiB on frames of mixed sizes.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_M_MMAP_THRESHOLD, size), (_M_TRIM_THRESHOLD, 2 * size), (_M_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(option, value)
