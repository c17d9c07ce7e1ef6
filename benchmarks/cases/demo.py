"""The demo as a new user meets it, and how much of that is kernel compilation."""

from collections.abc import Iterator

from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import Timing
from benchmarks.workflow import Run


def measure(setup: Setup) -> Iterator[Row]:
    folder = emptied(setup.work / "demo")
    kernels = str(emptied(folder / "kernels"))
    first, second = (Run(folder / name, {}).snakemake(NUMBA_CACHE_DIR=kernels) for name in ("first", "second"))
    yield Row("the demo, kernel compilation included", first, target="under 120 s")
    yield Row("the demo, kernels compiled", second)
    yield Row("kernel compilation", Timing(first.wall - second.wall), notes="The difference between those two runs.")
