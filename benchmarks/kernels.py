"""Keep kernel compilation out of the timed runs."""

from benchmarks.setup import Setup
from benchmarks.workflow import Run


def compile_kernels(setup: Setup) -> Run:
    """The demo uses every study's kernels. Once it has run, only the jobs whose code has changed run again."""
    run = Run(setup.work / "warm-up", {})
    run.snakemake()
    return run


def compiled_kernels(setup: Setup) -> dict[str, int]:
    """Each file of machine code, with the time when it was written."""
    return {str(path): path.stat().st_mtime_ns for path in setup.kernel_cache.rglob("*.nbc")}
