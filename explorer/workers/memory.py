"""Returning the free memory of a long-lived process to the operating system."""

import ctypes
import gc
import platform


def release_memory() -> None:
    """Collect garbage and trim the heap, whose free interior pages glibc would otherwise keep."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
