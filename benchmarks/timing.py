"""Wall time, CPU time and memory, of commands and of functions."""

import os
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.machine import CORES
from speakertree.pipeline.runner import free_memory_rarely, single_threaded_libraries

Result = TypeVar("Result")
REPEATS = 3  # of work that takes only seconds


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float | None = None  # unknown for an estimate
    cores: int = CORES

    @property
    def efficiency(self) -> float | None:
        return self.cpu / self.wall / self.cores if self.cpu is not None and self.cores > 1 else None


def median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.wall)[len(timings) // 2]


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(function: Callable[..., Result], *arguments: Any, cores: int = CORES) -> tuple[Timing, Result]:
    wall, cpu = time.perf_counter(), _cpu_seconds()
    result = function(*arguments)
    return Timing(time.perf_counter() - wall, _cpu_seconds() - cpu, cores), result


def run_command(command: Sequence[str | Path], log: Path, **environment: str) -> Timing:
    def run() -> int:
        with log.open("w") as output:
            return subprocess.call(command, stdout=output, stderr=output, env=os.environ | environment)

    log.parent.mkdir(parents=True, exist_ok=True)
    timing, status = timed(run)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}\nsee {log}")
    return timing


def _as_a_job() -> None:
    free_memory_rarely()
    single_threaded_libraries()


def in_fresh_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call the library as a job of the workflow does: with one BLAS thread, and with its own peak of memory."""
    return on_each_core(function, *arguments, cores=1)[0]


def on_each_core(function: Callable[..., Result], *arguments: Any, cores: int = CORES) -> list[Result]:
    """The same call in several processes at once. Cores that share their arithmetic units slow each other down."""
    with ProcessPoolExecutor(cores, get_context("spawn"), _as_a_job) as pool:
        return [call.result() for call in [pool.submit(function, *arguments) for _ in range(cores)]]
