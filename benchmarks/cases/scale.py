"""How each stage's time and memory grow with ten times the speakers, on a synthetic corpus."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.perturbed_corpus import write_corpus
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.workflow import Run, describe_jobs, shipped_recipe, usage_by_stage
from speakertree.pipeline.cache import spec_of


class Series(NamedTuple):
    sizes: tuple[tuple[int, int], tuple[int, int]]  # training speakers and targets, of 72 s each
    stages: tuple[str, ...]  # in this order, so that each is timed without those before it


LARGE = Series(((250, 1), (2500, 1)), ("features", "tree", "identification", "tri"))
EVERY_TARGET = Series(
    ((10, 1), (100, 10)),
    (
        *("corpus", "features", "vad", "speaker_gmms", "tree", "folds", "identification", "acoustic_model"),
        *("alignments", "baseline", "selection", "mllr", "curve", "model", "report"),
    ),
)


def measure(setup: Setup, series: Series) -> Iterator[Row]:
    small, large = (list(_stages(setup, *size, series.stages)) for size in series.sizes)
    for (before, old_peak), (after, new_peak) in zip(small, large, strict=True):
        growth = f"Time grew {after.ours.wall / before.ours.wall:.1f}x"
        growth += f", and memory {new_peak / old_peak:.1f}x." if old_peak else "."
        yield before
        yield replace(after, target="under 8 GB", notes=f"{after.notes} {growth}")


def _stages(setup: Setup, speakers: int, targets: int, stages: tuple[str, ...]) -> Iterator[tuple[Row, float]]:
    """Each stage's row, and the megabytes of its largest cached job."""
    speechocean, folder = setup.path("speechocean"), setup.work / "scale"
    config = {
        "name": "scale",
        "corpus": str(write_corpus(speechocean, speakers, targets, folder / "audio")),
        "lexicon": shipped_recipe("speechocean762")["lexicon"].format(corpus=speechocean),
        "selection": {"splits_per_size": 1},
    }
    run = Run(emptied(folder / f"run-{speakers}"), config)
    for stage in stages:
        before = run.finished_jobs()
        timing = run.snakemake(_training_job(run) if stage == "tri" else stage)
        jobs = run.finished_jobs() - before
        with run.plan() as plan:  # only now, or it would spare the first timed run its look at every file
            work = f"`{stage}` on {speakers} speakers, {plan.hours(plan.main.train):.1f} h"
        notes, peaks = describe_jobs(jobs) if jobs else "", [peak for _, peak in usage_by_stage(jobs).values()]
        print(f"{work}: {timing.wall:.1f} s. {notes}", file=sys.stderr)
        yield Row(work, timing, notes=notes), max(peaks, default=0)


def _training_job(run: Run) -> Path:
    """The job that trains `tri` on everybody, without the twin and the tuning that follow it."""
    with run.plan() as plan:
        _, arguments = spec_of(plan.main.tuned("tri")).read_text(encoding="utf-8").splitlines()
    return Path(json.loads(arguments)["trained"])
