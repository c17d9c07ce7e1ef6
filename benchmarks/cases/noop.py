"""A run with nothing to do."""

from collections.abc import Iterator

from benchmarks.setup import Setup
from benchmarks.table import Row
from benchmarks.workflow import finished_baseline


def measure(setup: Setup) -> Iterator[Row]:
    run = finished_baseline(setup)
    timing = run.snakemake("baseline")
    notes = "" if "Nothing to be done" in run.log.read_text() else "**Snakemake ran jobs again.**"
    yield Row(f"a second `baseline` on {setup.corpus}", timing, target="under 5 s", notes=notes)
