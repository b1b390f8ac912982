"""Numba decorators for cached kernels that release the global interpreter lock."""

import numba

jit_compile = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
jit_inline = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
