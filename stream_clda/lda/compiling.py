"""How this package's loops become machine code."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the code on disk.

    A kernel works on the arrays that it is given. It cannot allocate, so it counts no references.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable, so every process compiles
        dispatcher.enable_caching()
        # numba would watch only the kernel's own file, and not those of its subroutines.
        folder = Path(function.__code__.co_filename).parent
        dispatcher._cache._cache_file._source_stamp = _digest(folder)
    return cast(Function, dispatcher)


@cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py"))))).digest()


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile as a part of the kernels that call it."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def has_code(function: Any) -> bool:
    """Whether a kernel has been compiled for this machine, by this process or an earlier one."""
    if function.signatures:
        return True
    index = getattr(function._cache, "_cache_file", None)
    machine = function.targetctx.codegen().magic_tuple()
    return index is not None and any(key[1] == machine for key in index._load_index())
