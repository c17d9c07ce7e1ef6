"""How kernels are compiled, and where the machine code is kept."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name

# Numba notices an edit only in a kernel's own file. These are the files that other files' kernels call into.
SHARED_SOURCES = ("jit.py", "simd.py", "kernels.py")


def _cache_folder() -> str:
    """One folder per processor type and version of the shared kernels, so that cluster nodes never mix entries."""
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in SHARED_SOURCES)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("speakertree")
    folder = Path(root, f"kernels-{get_host_cpu_name()}-{hashlib.sha256(sources).hexdigest()[:12]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # a read-only home: compile afresh rather than fail
        return tempfile.mkdtemp(prefix="speakertree-")
    return str(folder)


_CACHE_FOLDER = _cache_folder()


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_lazily(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        theirs, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER  # read once, when the function is decorated
        try:
            return numba.njit(nogil=True, error_model="numpy", **options)(function)
        finally:
            config.CACHE_DIR = theirs

    return compile_lazily


# Without reference counts (`_nrt`) a kernel cannot allocate, and passing arrays between kernels costs nothing.
kernel = _compiler(cache=True, _nrt=False, no_cfunc_wrapper=True)
inner = _compiler(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)  # called by kernels only
# A call copies seven or more words for each array, which in a hot loop costs as much as the arithmetic.
inline = _compiler(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
