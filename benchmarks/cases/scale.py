"""How time and memory grow from 250 speakers and 5 hours to ten times that."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.perturbed_corpus import write_corpus
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.workflow import Run, describe_jobs, shipped_recipe, usage_by_stage
from speakertree.pipeline.cache import spec_of

SPEAKERS = (250, 2500)


def measure(setup: Setup) -> Iterator[Row]:
    small, large = (list(_stages(setup, speakers)) for speakers in SPEAKERS)
    for (before, old_peak), (after, new_peak) in zip(small, large, strict=True):
        growth = f"Time grew {after.ours.wall / before.ours.wall:.1f}x, and memory {new_peak / old_peak:.1f}x."
        yield before
        yield replace(after, target="under 8 GB", notes=f"{after.notes} {growth}")


def _stages(setup: Setup, speakers: int) -> Iterator[tuple[Row, float]]:
    """Each stage's row, and the megabytes of its largest job."""
    speechocean, folder = setup.path("speechocean"), setup.work / "scale"
    corpus = write_corpus(speechocean, speakers, folder / "audio")
    lexicon = shipped_recipe("speechocean762")["lexicon"].format(corpus=speechocean)
    run = Run(emptied(folder / f"run-{speakers}"), {"name": "scale", "corpus": str(corpus), "lexicon": lexicon})
    for stage in ("features", "tree", "identification", "tri"):
        before = run.finished_jobs()
        timing = run.snakemake(_training_job(run) if stage == "tri" else stage)
        jobs = run.finished_jobs() - before
        with run.plan() as plan:  # only now, or it would spare the first timed run its look at every file
            work = f"`{stage}` on {speakers} speakers, {plan.hours(plan.main.train):.1f} h"
        yield Row(work, timing, notes=describe_jobs(jobs)), max(peak for _, peak in usage_by_stage(jobs).values())


def _training_job(run: Run) -> Path:
    """The job that trains `tri` on everybody, without the twin and the tuning that follow it."""
    with run.plan() as plan:
        _, arguments = spec_of(plan.main.tuned("tri")).read_text(encoding="utf-8").splitlines()
    return Path(json.loads(arguments)["trained"])
