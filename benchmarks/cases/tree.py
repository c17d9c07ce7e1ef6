"""The exact speaker tree of the paper's size, against scikit-learn and against the machine's arithmetic."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.arithmetic import matrix_product_rate, operations_per_score, scoring_rate
from benchmarks.machine import CORES
from benchmarks.merges import candidate_sizes, estimate_scikit_learn
from benchmarks.setup import Setup
from benchmarks.table import Row
from benchmarks.timing import Timing, in_fresh_process, on_each_core, timed
from benchmarks.workflow import Run, shipped_recipe
from speakertree import store
from speakertree.parallel import use_threads
from speakertree.settings import Tree
from speakertree.tree.agglomerate import Leaves, build_tree
from speakertree.tree.tree import SpeakerTree

FOLD = 1
SCORING_SHAPES = ((16, 39), (512, 39))  # Gaussians and dimensions: an HMM state's mixture, and a large GMM


def measure(setup: Setup) -> Iterator[Row]:
    config = shipped_recipe("speechocean762-children") | {"corpus": str(setup.path("speechocean"))}
    run = Run(setup.work / "tree", config)
    with run.plan() as plan:
        job, settings = plan.leaves(plan.population, [FOLD]), plan.config.tree
        exact = settings.model_copy(update={"exact_up_to": len(plan.population)})
    run.snakemake(job)
    yield from _compare(run.folder / job / f"fold{FOLD}.npz", exact)


def _build(leaves: Leaves, settings: Tree) -> tuple[Timing, SpeakerTree]:
    use_threads(CORES)
    return timed(build_tree, leaves, settings)


def _rates() -> list[float]:
    return [matrix_product_rate(), *(scoring_rate(*shape) for shape in SCORING_SHAPES)]


def _compare(path: Path, settings: Tree) -> Iterator[Row]:
    leaves = store.load(Leaves, path)
    ours, tree = in_fresh_process(_build, leaves, settings)
    seconds, sampled = np.mean(on_each_core(estimate_scikit_learn, tree, leaves, settings.iterations), axis=0)
    sizes, (peak, *scoring) = candidate_sizes(tree), np.sum(on_each_core(_rates), axis=0)

    # Each EM iteration scores and then accumulates, a product of the same size; one more scoring gives the likelihood.
    operations = sum(sizes.values()) * operations_per_score(leaves.gmms.dim) * (2 * settings.iterations + 1)
    yield Row(
        f"the exact tree of {len(tree.speakers)} speakers, against scikit-learn (extrapolated)",
        ours,
        Timing(seconds / CORES),
        "50x",
        notes=f"{settings.iterations} EM iterations. The peer's time is an estimate from {sampled:.0f} of {len(sizes)} "
        f"candidate merges, sampled by size, the largest on a part of their frames, with a process on each core. At "
        f"the rate of a matrix product, ours would take {operations / peak:.0f} s.",
    )
    rates = {"the tree": operations / ours.wall}
    for (gaussians, dim), rate in zip(SCORING_SHAPES, scoring, strict=True):
        rates[f"scoring {gaussians} Gaussians of {dim} dimensions"] = rate
    for work, rate in rates.items():
        yield Row(f"arithmetic of {work}", notes=f"{rate / peak:.0%} of {peak / 1e9:.0f} float32 GFLOP/s on all cores.")
