"""Our side: the workflow in a folder of its own, run as a user runs it."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.machine import CORES
from benchmarks.setup import Setup
from benchmarks.timing import Timing, run_command
from speakertree.pipeline.cache import CACHE, RESULTS
from speakertree.pipeline.config import read_config
from speakertree.pipeline.plan import Plan
from speakertree.pipeline.runner import USAGE
from speakertree.pipeline.sources import workflow_root


@dataclass(frozen=True)
class Run:
    folder: Path
    config: dict[str, Any]

    @property
    def log(self) -> Path:
        return self.folder.with_suffix(".log")

    @property
    def results(self) -> Path:
        return self.folder / RESULTS / read_config(self.config).run_name

    def snakemake(self, *targets: str | Path, **environment: str) -> Timing:
        self.folder.mkdir(parents=True, exist_ok=True)
        config = self.folder.with_suffix(".json")
        config.write_text(json.dumps(self.config))
        command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", workflow_root() / "Snakefile"]
        options = ["--cores", str(CORES), "--directory", self.folder, "--configfile", config]
        return run_command([*command, *options], self.log, **environment)

    @contextmanager
    def plan(self) -> Iterator[Plan]:
        """A plan's paths are relative to the run's folder, so that is the current one meanwhile."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with chdir(self.folder):
            yield Plan(read_config(self.config))

    def scores(self, study: str) -> pd.DataFrame:
        """The pooled scores, by system."""
        summary = read_tsv(self.results / study / "summary.tsv").astype({"wer": float, "words": int})
        return summary[summary["adaptation_sessions"] == "all"].set_index("system")

    def finished_jobs(self) -> set[Path]:
        return {usage.parent for usage in (self.folder / CACHE).glob(f"*/*/{USAGE}")}


def read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def usage_by_stage(jobs: Iterable[Path]) -> dict[str, tuple[float, float]]:
    """The summed seconds of each stage's jobs, and the megabytes of its largest."""
    stages = defaultdict(list)
    for job in sorted(jobs):
        stages[job.parent.name].append(json.loads((job / USAGE).read_text()))
    return {stage: (sum(u["seconds"] for u in own), max(u["peak_mb"] for u in own)) for stage, own in stages.items()}


def describe_jobs(jobs: Iterable[Path]) -> str:
    stages = (f"{stage} {seconds:.1f} s, {peak:.0f} MB" for stage, (seconds, peak) in usage_by_stage(jobs).items())
    return f"Our jobs: {'; '.join(stages)}."


def shipped_recipe(name: str) -> dict[str, Any]:
    return yaml.safe_load((workflow_root() / "config" / f"{name}.yaml").read_text())


def baseline_run(setup: Setup, corpus: str) -> Run:
    if corpus == "an4":
        given: dict[str, Any] = {"corpus": str(setup.path("an4"))}
    else:
        given = {
            "corpus": str(setup.path("speechocean")),
            "lm": str(setup.path("speechocean_lm")),
            "roles": {"target": {"part": "test", "every": 5}},
        }
    return Run(setup.work / corpus / "ours", shipped_recipe(corpus) | given)


def finished_baseline(setup: Setup) -> Run:
    """The baseline case's folder. Whatever is missing there, or older than the code, is made now, untimed."""
    run = baseline_run(setup, setup.corpus)
    run.snakemake("baseline")
    return run
