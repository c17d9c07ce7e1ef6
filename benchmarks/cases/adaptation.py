"""The supervised adaptation table on top of a finished baseline, against Kaldi's `adapt` stage."""

import shutil
from collections.abc import Iterator

from benchmarks.kaldi.recipe import read_results
from benchmarks.kaldi.stages import run_stages
from benchmarks.peer import trained_tri1
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import timed
from benchmarks.workflow import Run, describe_jobs, finished_baseline

SYSTEMS = ["none", "map", "global", "auto-2", "auto-8", "auto-32", "fmllr"]


def measure(setup: Setup) -> Iterator[Row]:
    options, baseline = trained_tri1(setup), finished_baseline(setup)
    config = baseline.config | {"acoustic_model": {"system": "tri"}, "mllr": {"systems": SYSTEMS}}
    # A copy, so that the next measurement finds none of this one's jobs in the cache.
    run = Run(emptied(baseline.folder.with_name("adaptation")), config)
    shutil.copytree(baseline.folder, run.folder, dirs_exist_ok=True)
    before = run.finished_jobs()
    ours = run.snakemake("mllr")
    peer, _ = timed(run_stages, options, ["adapt"])

    scores, kaldi = run.scores("mllr"), read_results(options.work)
    yield Row(
        f"`mllr` on {setup.corpus}, against Kaldi's `adapt`",
        ours,
        peer,
        "5x",
        scores["wer"].to_dict(),
        {method: errors["wer"] for method, errors in kaldi["adaptation"].items()},
        f"Words scored: {scores['words'].iloc[0]} and {kaldi['adaptation']['none']['words']}. Kaldi's time includes "
        f"{kaldi['seconds']['graph-tri1']['wall']:.1f} s for its graph. {describe_jobs(run.finished_jobs() - before)}",
    )
