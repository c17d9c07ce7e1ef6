"""The conditions that both sides run under."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CORES = 2
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def prepare_environment(kernel_cache: Path) -> None:
    """Every measurement runs in a child process, which inherits this."""
    for name in BLAS_OVERRIDES:
        os.environ.pop(name, None)
    os.environ["NUMBA_CACHE_DIR"] = str(kernel_cache)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Kaldi's pipes would otherwise spread over more cores than its number of jobs."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < count:
        raise SystemExit(f"The benchmarks need {count} cores.")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def proc_field(file: str, name: str) -> str:
    """A value from one of Linux's `name: value` files, or an empty string."""
    fields = (line.partition(":") for line in Path("/proc", file).read_text().splitlines())
    return next((value.strip() for key, _, value in fields if key.strip() == name), "")


def describe_machine() -> str:
    processor = proc_field("cpuinfo", "model name") or platform.machine()
    return f"{CORES} cores of {processor}, Python {platform.python_version()}"
