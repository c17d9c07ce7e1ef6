"""Run one job. Its files appear whole or not at all."""

import atexit
import gc
import json
import os
import re
import resource
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from speakertree.errors import UserError

USAGE = "usage.json"
BLAS_THREADS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def single_threaded_libraries() -> None:
    """Call before numpy is imported. Our own threads cut work in a fixed way; BLAS's would change the rounding."""
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))


def free_memory_rarely() -> None:
    """Python's collector would take a third of a short job's time, and page faults half of the MFCCs'."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    bytes(30 << 20)  # having freed a block this large, glibc keeps smaller ones for reuse


def peak_mb() -> float:
    """Of this process alone. On Linux, getrusage would start from the size of the process that started it."""
    if sys.platform == "linux":
        return int(re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _execute(spec: Path, out: Path, threads: int) -> None:
    free_memory_rarely()
    single_threaded_libraries()
    from pydantic import validate_call

    from speakertree.parallel import use_threads

    use_threads(threads)
    head, arguments = map(json.loads, spec.read_text(encoding="utf-8").splitlines())
    validate_call(import_module(head["module"]).run)(out, **arguments)


def reporting(log: str, work: Callable[[], None]) -> None:
    """A user's mistake or a full disk goes to the console as one message; anything else as a traceback."""
    try:
        work()
    except Exception as error:
        text = f"\nspeakertree: {error}\n" if isinstance(error, UserError | OSError) else traceback.format_exc()
        print(text, file=sys.stderr)
        Path(log).write_text(text, encoding="utf-8")
        sys.exit(1)
    Path(log).write_text("finished\n")


def run_cached(folder: str, log: str, threads: int) -> None:
    def work() -> None:
        final, started = Path(folder), time.perf_counter()
        out = final.with_suffix(".partial")
        shutil.rmtree(out, ignore_errors=True)  # left by a run that was killed
        out.mkdir()
        try:
            _execute(final.with_suffix(".json"), out, threads)
            (out / USAGE).write_text(json.dumps({"seconds": time.perf_counter() - started, "peak_mb": peak_mb()}))
            out.rename(final)
        finally:
            shutil.rmtree(out, ignore_errors=True)

    reporting(log, work)


def run_publisher(spec: str, outputs: Sequence[str], log: str, threads: int) -> None:
    """Whatever the job makes replaces its namesake in results/<name>; so a folder never keeps an older run's files."""

    def work() -> None:
        results = Path(spec).parents[1]
        with tempfile.TemporaryDirectory(dir=Path(spec).parent) as scratch:
            out = Path(scratch)
            _execute(Path(spec), out, threads)
            if missing := [name for name in outputs if not (out / Path(name).relative_to(results)).exists()]:
                raise RuntimeError(f"the job did not write {missing}")
            for made in out.iterdir():
                shutil.rmtree(results / made.name, ignore_errors=True)
                made.replace(results / made.name)

    reporting(log, work)
